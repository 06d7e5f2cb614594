//! The tools of an external MCP server: `[mcp_servers.NAME]`.

mod server;

use std::sync::Arc;

use anyhow::Context;
use async_trait::async_trait;
use rmcp::ServiceError;
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, ErrorCode, JsonObject};
use serde_json::{Value, json};
use surfaced_shared::config::{Config, ConfigError, McpServerConfig};
use surfaced_shared::domain::Effect;
use tokio::time::{Instant, timeout_at};

use super::credentials::UserHeaders;
use super::remote::{REPLY_BYTES, context_of, timeout_of, unless_cancelled};
use super::{Secrets, Tool, ToolCall, ToolError, ToolOutput, ToolSpec};
use server::{Server, Session, is_unauthorized};

/// The key in a call's `_meta` that says whom the call is for.
const CONTEXT_KEY: &str = "surfaced/context";
/// The key in an error result's `_meta` by which a tool says that it changed nothing.
const REFUSED_KEY: &str = "surfaced/refused";

struct McpTool {
    spec: ToolSpec,
    remote_name: String,
    server: Arc<Server>,
}

/// Connects to the server, and returns those of its tools that the config allows.
pub(super) async fn tools(
    config: &Config,
    name: &str,
    settings: &McpServerConfig,
) -> Result<Vec<Arc<dyn Tool>>, ConfigError> {
    let setting = format!("mcp_servers.{name}");
    let server = Arc::new(Server::new(config, &setting, settings)?);
    let listed = server.list_tools().await.map_err(|cause| {
        ConfigError(format!(
            "{setting}: cannot list the server's tools: {}",
            server.describe(&cause, &server.secrets)
        ))
    })?;
    let on_offer = || listed.iter().map(|tool| &*tool.name).collect::<Vec<_>>().join(", ");
    if settings.tools.is_empty() {
        return Err(ConfigError(format!(
            "{setting} allows no tool: add a [{setting}.tools.NAME] table for any of: {}",
            on_offer()
        )));
    }
    let allowed = settings.tools.iter().map(|(name, tool)| {
        let remote_name = tool.remote_name.as_ref().unwrap_or(name);
        let remote =
            listed.iter().find(|remote| remote.name == **remote_name).ok_or_else(|| {
                ConfigError(format!(
                    "{setting}.tools.{name}: the server has no tool `{remote_name}`; it has: {}",
                    on_offer()
                ))
            })?;
        let description = tool.description.as_deref().or(remote.description.as_deref());
        let spec = ToolSpec {
            name: name.clone(),
            title: tool.title.clone(),
            editable: tool.editable.clone(),
            description: description.unwrap_or(name).to_owned(),
            input_schema: remote.schema_as_json_value(),
            // The server's `readOnlyHint` is only its own word, so it is not consulted.
            effect: tool.effect,
            timeout: timeout_of(tool.timeout_seconds),
            checks: tool.verify.clone(),
            allow: tool.allow.clone(),
        };
        let tool = McpTool { spec, remote_name: remote_name.clone(), server: server.clone() };
        Ok(Arc::new(tool) as Arc<dyn Tool>)
    });
    allowed.collect()
}

#[async_trait]
impl Tool for McpTool {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        // Within half the time, so that a write which was never sent does not time out.
        let opening_ends = Instant::now() + self.spec.timeout / 2;
        let Server { secrets, for_users, .. } = &*self.server;
        let Some(for_users) = for_users else {
            let session = self.server.session(self.spec.timeout / 2).await;
            let session = session.map_err(|cause| self.unreachable(&cause, secrets))?;
            let output = self.send(&session, &call, secrets).await?;
            return output.ok_or_else(|| ToolError::Refused("The tool answered 401.".into()));
        };
        let call = &call;
        let as_user = |user: Arc<UserHeaders>| async move {
            let secrets = secrets.and(user.secrets());
            let opening = timeout_at(opening_ends, for_users.session(&user.headers)).await;
            match opening.context("no answer").and_then(|session| session) {
                Ok(Some(session)) => self.send(&session, call, &secrets).await,
                Ok(None) => Ok(None),
                Err(cause) => Err(self.unreachable(&cause, &secrets)),
            }
        };
        call.credential.send(&for_users.need, self.spec.timeout, as_user).await
    }
}

impl McpTool {
    /// `None` if the server answers 401, which proves that nothing was done.
    async fn send(
        &self,
        session: &Session,
        call: &ToolCall,
        secrets: &Secrets,
    ) -> Result<Option<ToolOutput>, ToolError> {
        let mut context = context_of(call);
        context["idempotency_key"] = json!(call.step_id);
        let mut request = CallToolRequestParams::new(self.remote_name.clone());
        request.arguments = call.arguments.as_object().cloned();
        request.meta = Some(JsonObject::from_iter([(CONTEXT_KEY.into(), context)]).into());

        let exchange = async {
            match session.peer().call_tool(request).await {
                Ok(result) => Ok(Some(secrets.hide(self.read(result, secrets)?))),
                Err(error) if is_unauthorized(&error) => Ok(None),
                Err(error) => Err(self.failure(error, secrets)),
            }
        };
        unless_cancelled(call, self.spec.effect, exchange).await
    }

    fn unreachable(&self, cause: &anyhow::Error, secrets: &Secrets) -> ToolError {
        self.log(cause, secrets);
        ToolError::Unreachable("The tool's server could not be reached.".into())
    }

    fn read(&self, result: CallToolResult, secrets: &Secrets) -> Result<ToolOutput, ToolError> {
        if result.is_error == Some(true) {
            let texts = result.content.iter().filter_map(ContentBlock::as_text);
            let reason = texts.map(|block| &*block.text).collect::<Vec<_>>().join("\n");
            let reason = if reason.is_empty() { "The tool failed." } else { &reason };
            let reason = secrets.redact(reason);
            // MCP has one flag for a refusal and a crash, so alone it does not say what changed.
            return Err(match json!(result.meta)[REFUSED_KEY] == true {
                true => ToolError::Refused(reason),
                false => ToolError::Source(reason),
            });
        }
        Ok(match (result.structured_content, &result.content[..]) {
            (Some(mut data), blocks) => {
                let pictures = blocks.iter().filter(|block| block.as_image().is_some());
                let pictures = Vec::from_iter(pictures.map(data_of));
                if let Some(fields) = data.as_object_mut().filter(|_| !pictures.is_empty()) {
                    fields.entry("pictures").or_insert(pictures.into());
                }
                ToolOutput::Data(data)
            }
            (None, []) => ToolOutput::Empty,
            (None, [block]) => ToolOutput::Data(data_of(block)),
            (None, blocks) => ToolOutput::Data(blocks.iter().map(data_of).collect()),
        })
    }

    fn failure(&self, error: ServiceError, secrets: &Secrets) -> ToolError {
        let failure = match &error {
            ServiceError::McpError(answer) => {
                let reason = secrets.redact(&answer.message);
                match answer.code {
                    // No code proves that the handler did not run: it may throw any of them, and
                    // SDKs answer "invalid params" when its output fails their validation.
                    _ if self.spec.effect == Effect::Write => ToolError::Source(reason),
                    ErrorCode::INVALID_PARAMS => ToolError::Refused(reason),
                    _ => ToolError::Source(reason),
                }
            }
            _ => ToolError::NoAnswer(format!(
                "The connection to the tool was lost, or its reply was unreadable or over {REPLY_BYTES} bytes."
            )),
        };
        self.log(&error.into(), secrets);
        failure
    }

    fn log(&self, cause: &anyhow::Error, secrets: &Secrets) {
        tracing::warn!(
            tool = self.spec.name,
            "an MCP tool failed: {}",
            self.server.describe(cause, secrets)
        );
    }
}

/// Most servers return their JSON as text, and a check needs it as JSON. A file becomes a data URL,
/// which a model is shown as a picture or by name, and never as base64.
fn data_of(block: &ContentBlock) -> Value {
    if let Some(block) = block.as_text() {
        return serde_json::from_str(&block.text).unwrap_or_else(|_| json!(block.text));
    }
    let mut block = json!(block);
    let (file, key) = match block.get_mut("resource") {
        Some(resource) => (resource, "blob"),
        None => (&mut block, "data"),
    };
    if let Some(base64) = file[key].as_str() {
        let media_type = file["mimeType"].as_str().unwrap_or("application/octet-stream");
        file[key] = format!("data:{media_type};base64,{base64}").into();
    }
    block
}
