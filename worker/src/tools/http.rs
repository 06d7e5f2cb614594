//! A tool behind an HTTP endpoint: `[tools.NAME]`.

use std::sync::Arc;

use async_trait::async_trait;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, RequestBuilder};
use serde_json::json;
use surfaced_shared::config::{Config, ConfigError, HttpToolConfig};
use url::Url;

use super::credentials::Need;
use super::http_caller::{Answer, Destination, HttpCaller};
use super::remote::{context_of, timeout_of, unless_cancelled};
use super::signature::Signer;
use super::{RawOutput, Secrets, Tool, ToolCall, ToolError, ToolOutput, ToolSpec};

pub(super) struct HttpTool {
    spec: ToolSpec,
    url: Url,
    caller: HttpCaller,
    signer: Option<Signer>,
}

impl HttpTool {
    pub fn new(config: &Config, name: &str, tool: &HttpToolConfig) -> Result<Self, ConfigError> {
        let setting = format!("tools.{name}");
        let missing = |key| ConfigError(format!("{setting}.{key}: this key is missing"));
        let url = tool.url.clone().ok_or_else(|| missing("url"))?;
        let effect = tool.effect.ok_or_else(|| missing("effect"))?;
        let mut secrets = Secrets::default();
        let headers = secrets.headers(&setting, &tool.headers_env)?;
        let signer = tool.secret_env.as_ref().map(|name| Signer::new(&setting, name, &mut secrets));
        let signer = signer.transpose()?;
        let timeout = timeout_of(tool.timeout_seconds);
        let spec = ToolSpec {
            name: name.into(),
            title: tool.title.clone(),
            editable: tool.editable.clone().unwrap_or_default(),
            description: tool.description.clone().ok_or_else(|| missing("description"))?,
            input_schema: tool.input_schema.clone().ok_or_else(|| missing("input_schema"))?,
            effect,
            timeout,
            checks: tool.verify.clone().unwrap_or_default(),
            allow: tool.allow.clone().unwrap_or_default(),
        };
        let need = Need::of(config, &setting, tool.credential, tool.exchange.as_ref())?;
        if need.is_some() && !headers.is_empty() {
            return Err(ConfigError(format!(
                "{setting}.headers_env: a call with the user's credential carries no other, so remove one of the two"
            )));
        }
        let destination = Arc::new(Destination {
            setting,
            url: url.clone(),
            headers,
            secrets,
            need,
            sign_in_header: None,
        });
        Ok(Self { spec, url, caller: HttpCaller::new(destination, effect, timeout)?, signer })
    }

    fn request(&self, call: &ToolCall) -> RequestBuilder {
        let body = json!({ "arguments": call.arguments, "context": context_of(call) }).to_string();
        let mut request = self.caller.request(Method::POST, self.url.clone());
        if let Some(signer) = &self.signer {
            request = signer.sign(request, &call.step_id.to_string(), &body);
        }
        request.header(CONTENT_TYPE, "application/json").body(body)
    }

    async fn exchange(&self, call: &ToolCall) -> Result<RawOutput, ToolError> {
        match self.caller.send(call, self.request(call)).await? {
            Answer::Accepted(reply, secrets) => {
                Ok(HttpCaller::output(self.caller.text_of(reply).await?, secrets))
            }
            Answer::Refused { status, reason } if reason.is_empty() => {
                Err(ToolError::Refused(format!("The tool answered {status}.")))
            }
            Answer::Refused { reason, .. } => Err(ToolError::Refused(reason)),
        }
    }
}

#[async_trait]
impl Tool for HttpTool {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        self.call_unparsed(call).await?.parse()
    }

    async fn call_unparsed(&self, call: ToolCall) -> Result<RawOutput, ToolError> {
        unless_cancelled(&call, self.spec.effect, self.exchange(&call)).await
    }
}
