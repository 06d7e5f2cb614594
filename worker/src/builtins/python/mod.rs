//! `run_python`: the agent's code, on its dialog's files, in a sandbox.

mod sandbox;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;
use surfaced_shared::store::Store;

use super::{files, lease_of};
use crate::tools::{Tool, ToolCall, ToolError, ToolOutput, ToolSpec};

pub(crate) use sandbox::Sandbox;

struct RunPython {
    store: Store,
    sandbox: Arc<Sandbox>,
}

pub(super) fn tool(store: &Store, sandbox: &Arc<Sandbox>) -> Arc<dyn Tool> {
    Arc::new(RunPython { store: store.clone(), sandbox: sandbox.clone() })
}

#[async_trait]
impl Tool for RunPython {
    fn spec(&self) -> ToolSpec {
        let description = "Runs a Python program with no network, and returns what it prints; \
            printed JSON comes as `json`. This dialog's files are in its working folder, and files \
            that it writes there return to the dialog. Show a picture by its url.";
        let schema = json!({ "type": "object", "properties": { "code": { "type": "string" } }, "required": ["code"] });
        ToolSpec::write("run_python", description, schema)
            .with_timeout(self.sandbox.patience())
            .checked_by_code()
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        let (store, owner) = (&self.store, &call.owner);
        let run = async {
            // Before the files are read, so that those who wait hold none in memory.
            let _turn = self.sandbox.turn().await;
            let mut given = Vec::new();
            for file in store.files(owner, call.dialog_id).await? {
                given.push((
                    file.name.clone(),
                    store.file(owner, call.dialog_id, &file.name).await?.1,
                ));
            }
            let code = call.arguments["code"].as_str().unwrap_or_default();
            self.sandbox.run(code, given).await.map_err(|error| {
                tracing::warn!("the sandbox failed: {error:#}");
                ToolError::Source("The sandbox failed.".into())
            })
        };
        let ran = call.cancel.run_until_cancelled(run).await.ok_or(ToolError::Cancelled)??;

        let mut result = match serde_json::from_str::<serde_json::Value>(&ran.stdout) {
            Ok(data)
                if (data.is_object() || data.is_array())
                    && !surfaced_shared::json::is_too_deep(&json!([data])) =>
            {
                json!({ "json": data })
            }
            _ => json!({ "stdout": ran.stdout }),
        };
        result["stderr"] = ran.stderr.into();
        result["failure"] = json!(ran.failure);
        result["files"] =
            files::shown(&store.write_files(lease_of(&call), owner, &ran.files).await?);
        Ok(ToolOutput::Data(result))
    }

    async fn verify(&self, call: &ToolCall, output: &ToolOutput) -> Result<String, String> {
        match output {
            ToolOutput::Data(result) if let Some(failure) = result["failure"].as_str() => {
                Err(failure.into())
            }
            _ => Ok(format!(
                "The program exited with 0. {}",
                files::read_back(&self.store, call, output).await?
            )),
        }
    }
}
