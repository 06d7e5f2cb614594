//! `run_python`: the agent's code, on its dialog's files, in a sandbox.

mod sandbox;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use surfaced_shared::engine::Engine;
use surfaced_shared::features::files::{self, IfExists};
use surfaced_shared::json::is_too_deep;

use super::tools::read_back;
use crate::features::tool_support::lease_of;
use crate::tools::{Tool, ToolCall, ToolError, ToolOutput, ToolSpec};

pub(crate) use sandbox::Sandbox;

struct RunPython {
    engine: Engine,
    sandbox: Arc<Sandbox>,
}

pub(super) fn tool(engine: &Engine, sandbox: &Arc<Sandbox>) -> Arc<dyn Tool> {
    Arc::new(RunPython { engine: engine.clone(), sandbox: sandbox.clone() })
}

#[async_trait]
impl Tool for RunPython {
    fn spec(&self) -> ToolSpec {
        let description = "Runs a Python program. It has no network. You get what it prints; \
            printed JSON comes as `json`. This dialog's files are in its working folder. If it \
            succeeds, files that it writes there return to the dialog, so keep scratch files in \
            /tmp. Show a picture by its url.";
        let schema = json!({ "type": "object", "properties": { "code": { "type": "string" } }, "required": ["code"] });
        ToolSpec::write("run_python", description, schema)
            .with_timeout(self.sandbox.time_limit())
            .checked_by_code()
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        let (engine, owner) = (&self.engine, &call.owner);
        let run = async {
            // Before the files are read, so that those who wait hold none in memory.
            let _turn = self.sandbox.turn().await;
            let mut given = Vec::new();
            for file in files::list(engine, owner, call.dialog_id.into()).await? {
                given.push((
                    file.name.clone(),
                    files::read(engine, owner, call.dialog_id.into(), &file.name).await?.1,
                ));
            }
            let code = call.arguments["code"].as_str().unwrap_or_default();
            self.sandbox.run(code, given).await.map_err(|error| {
                tracing::warn!("the sandbox failed: {error:#}");
                ToolError::Source("The sandbox failed.".into())
            })
        };
        let ran = call.cancel.run_until_cancelled(run).await.ok_or(ToolError::Cancelled)??;

        let mut result = match serde_json::from_str::<Value>(&ran.stdout) {
            Ok(data) if (data.is_object() || data.is_array()) && !is_too_deep(&json!([data])) => {
                json!({ "json": data })
            }
            _ => json!({ "stdout": ran.stdout }),
        };
        result["stderr"] = ran.stderr.into();
        // A program that failed may have left an upload half overwritten.
        let stored = match ran.failure {
            Some(failure) => Err(ToolError::Refused(failure)),
            None => {
                files::write_as_agent(engine, lease_of(&call), owner, &ran.files, IfExists::Replace)
                    .await
                    .map_err(Into::into)
            }
        };
        (result["files"], result["failure"]) = match stored {
            Ok(written) => (files::shown_to_agent(&written), Value::Null),
            Err(ToolError::Refused(why)) => (json!([]), format!("{why} No file was kept.").into()),
            Err(error) => return Err(error),
        };
        Ok(ToolOutput::Data(result))
    }

    async fn verify(&self, call: &ToolCall, output: &ToolOutput) -> Result<String, String> {
        match output {
            ToolOutput::Data(result) if let Some(failure) = result["failure"].as_str() => {
                Err(failure.into())
            }
            _ => Ok(format!(
                "The program exited with 0. {}",
                read_back(&self.engine, call, output).await?
            )),
        }
    }
}
