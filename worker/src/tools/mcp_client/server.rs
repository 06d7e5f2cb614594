//! The connection to an external MCP server.
//!
//! No call is ever sent twice. Instead a ping goes before each one, and a connection that fails
//! it is replaced while nothing is at stake.
//!
//! A call with a user's credential has a session of its own, which ends with it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use reqwest::StatusCode;
use reqwest::header::{ACCEPT, HeaderMap};
use rmcp::model::{
    ClientCapabilities, ClientConfig, ClientRequest, DiscoverRequest, DiscoverRequestParams,
    ErrorCode, Implementation, PingRequest, ProtocolVersion,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{RoleClient, ServiceError};
use serde_json::json;
use surfaced_shared::config::{Config, ConfigError, McpServerConfig};
use tokio::sync::Mutex;
use tokio::time::timeout;
use url::Url;

use crate::tools::Secrets;
use crate::tools::credentials::Need;
use crate::tools::remote::{REPLY_BYTES, http_client};

/// Long enough for `npx` or `uvx` to fetch a server first.
const START_UP: Duration = Duration::from_secs(60);
/// All that a stdio server inherits unasked.
const INHERITED: [&str; 4] = ["PATH", "HOME", "LANG", "TMPDIR"];

pub(super) type Session = Arc<RunningService<RoleClient, ClientConfig>>;

pub(super) struct Server {
    pub secrets: Secrets,
    /// Set if calls are made with the user's own credential.
    pub for_users: Option<ForUsers>,
    transport: Transport,
    /// A replaced session lives on until the calls that hold it have ended.
    current: Mutex<Option<Session>>,
}

pub(super) struct ForUsers {
    pub need: Need,
    url: Url,
    /// It has none of the headers that the tools are listed with.
    client: reqwest::Client,
}

impl ForUsers {
    /// `None` if the server answers 401.
    pub async fn session(&self, user: &HeaderMap) -> anyhow::Result<Option<Session>> {
        let (url, client) = (self.url.clone(), self.client.clone());
        let failure = match (Transport::Http { url, client, user: user.clone() }).connect().await {
            Ok(session) => return Ok(Some(session)),
            Err(failure) => failure,
        };
        // The library's errors do not keep the status.
        let ping = json!({ "jsonrpc": "2.0", "id": 0, "method": "ping" });
        let request = self.client.post(self.url.clone()).headers(user.clone()).json(&ping);
        match request.header(ACCEPT, "application/json, text/event-stream").send().await {
            Ok(answer) if answer.status() == StatusCode::UNAUTHORIZED => Ok(None),
            _ => Err(failure),
        }
    }
}

enum Transport {
    Http { url: Url, client: reqwest::Client, user: HeaderMap },
    Stdio { program: PathBuf, args: Vec<String>, env: BTreeMap<String, OsString>, folder: PathBuf },
}

impl Server {
    pub fn new(
        config: &Config,
        setting: &str,
        server: &McpServerConfig,
    ) -> Result<Self, ConfigError> {
        let (mut secrets, mut for_users) = (Secrets::default(), None);
        let has_stdio_keys =
            !(server.args.is_empty() && server.env.is_empty() && server.pass_env.is_empty());
        let transport = match (&server.url, &server.command) {
            (Some(url), None) if !has_stdio_keys => {
                let headers = secrets.headers(setting, &server.headers_env)?;
                if let Some(need) =
                    Need::of(config, setting, server.credential, server.exchange.as_ref())?
                {
                    let client = http_client(setting, url, |client| client)?;
                    for_users = Some(ForUsers { need, url: url.clone(), client });
                }
                let client = http_client(setting, url, |client| client.default_headers(headers))?;
                Transport::Http { url: url.clone(), client, user: HeaderMap::new() }
            }
            (None, Some(command)) if server.headers_env.is_empty() => {
                let program = crate::program::find(config, command).ok_or_else(|| {
                    ConfigError(format!(
                        "{setting}.command: cannot find the program `{}`",
                        command.display()
                    ))
                })?;
                let inherited = INHERITED
                    .iter()
                    .filter_map(|&name| Some((name.into(), std::env::var_os(name)?)));
                let mut env: BTreeMap<String, OsString> = inherited.collect();
                env.extend(server.env.iter().map(|(name, value)| (name.clone(), value.into())));
                for name in &server.pass_env {
                    env.insert(
                        name.clone(),
                        secrets.read(&format!("{setting}.pass_env"), name)?.into(),
                    );
                }
                let folder = config.path(Path::new("."));
                Transport::Stdio { program, args: server.args.clone(), env, folder }
            }
            _ => {
                return Err(ConfigError(format!(
                    "{setting} needs either `url` (with headers_env) or `command` (with args, env and pass_env)"
                )));
            }
        };
        Ok(Self { secrets, for_users, transport, current: Mutex::default() })
    }

    /// Reads every page of the listing.
    pub async fn list_tools(&self) -> anyhow::Result<Vec<rmcp::model::Tool>> {
        let session = self.session(START_UP).await?;
        Ok(timeout(START_UP, session.list_all_tools()).await.context("no answer")??)
    }

    /// A session that has just answered.
    pub async fn session(&self, time_limit: Duration) -> anyhow::Result<Session> {
        let find = async {
            let known = self.current.lock().await.clone();
            // A program that takes one call at a time cannot answer a ping while it works. Each
            // call holds the session, as do `current` and `known`.
            let is_busy = |session| {
                matches!(self.transport, Transport::Stdio { .. }) && Arc::strong_count(session) > 2
            };
            if let Some(session) = &known
                && timeout(time_limit / 2, answers(session))
                    .await
                    .unwrap_or_else(|_| is_busy(session))
            {
                return Ok(session.clone());
            }
            let mut current = self.current.lock().await;
            // Of the calls that found it dead, only the first connects again.
            current
                .take_if(|session| known.as_ref().is_some_and(|dead| Arc::ptr_eq(dead, session)));
            match &*current {
                Some(session) => Ok(session.clone()),
                None => Ok(current.insert(self.transport.connect().await?).clone()),
            }
        };
        timeout(time_limit, find).await.context("no answer")?
    }

    /// An error as it may be logged.
    pub fn describe(&self, error: &anyhow::Error, secrets: &Secrets) -> String {
        let mut text = format!("{error:#}");
        if let Transport::Http { url, .. } = &self.transport {
            // Some hosted servers have their key in the address.
            text = text.replace(url.as_str(), &url.origin().ascii_serialization());
        }
        secrets.redact(&text)
    }
}

impl Transport {
    /// The older handshake goes first: some servers exit at a request that they do not know.
    async fn connect(&self) -> anyhow::Result<Session> {
        let refusal = match self.connect_by(ClientLifecycleMode::Initialize).await {
            Ok(session) => return Ok(session),
            Err(refusal) => refusal,
        };
        let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
        let discovered =
            self.connect_by(ClientLifecycleMode::Discover { preferred_versions }).await;
        discovered.map_err(|error| anyhow!("initialize: {refusal:#}; server/discover: {error:#}"))
    }

    async fn connect_by(&self, handshake: ClientLifecycleMode) -> anyhow::Result<Session> {
        let us = Implementation::new("surfaced", env!("CARGO_PKG_VERSION"));
        let us = ClientConfig::new(ClientCapabilities::default(), us);
        let session = match self {
            Transport::Http { url, client, user } => {
                let user = user.iter().map(|(name, value)| (name.clone(), value.clone()));
                let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                    .custom_headers(user.collect())
                    .reinit_on_expired_session(false)
                    // The worker's concurrency is the limit; a queue here would hold up pings.
                    .max_concurrent_requests(4096)
                    .max_json_response_size(REPLY_BYTES)
                    .max_sse_event_size(REPLY_BYTES);
                let transport = StreamableHttpClientTransport::with_client(client.clone(), config);
                us.serve_with_lifecycle(transport, handshake).await?
            }
            Transport::Stdio { program, args, env, folder } => {
                let mut command = tokio::process::Command::new(program);
                command.args(args).env_clear().envs(env).current_dir(folder);
                let (child, _) =
                    TokioChildProcess::builder(command).max_line_length(REPLY_BYTES).spawn()?;
                us.serve_with_lifecycle(child, handshake).await?
            }
        };
        Ok(Arc::new(session))
    }
}

/// Whether the request itself was answered with 401.
pub(super) fn is_unauthorized(error: &ServiceError) -> bool {
    let ServiceError::TransportSend(failed) = error else { return false };
    match failed.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::AuthRequired(_)) => true,
        // Without a challenge, the library keeps the status only in its text.
        Some(StreamableHttpError::UnexpectedServerResponse(text)) => text.starts_with("HTTP 401"),
        _ => false,
    }
}

async fn answers(session: &Session) -> bool {
    let has_ping = session.peer_info().is_none_or(|info| info.protocol_version.has_initialize());
    let request = match has_ping {
        true => ClientRequest::PingRequest(PingRequest::default()),
        false => ClientRequest::DiscoverRequest(DiscoverRequest::new(DiscoverRequestParams {})),
    };
    match session.send_request(request).await {
        Ok(_) => true,
        // A server with no ping has answered all the same. Any other error may mean that it has
        // restarted and forgotten the session.
        Err(ServiceError::McpError(error)) => error.code == ErrorCode::METHOD_NOT_FOUND,
        Err(_) => false,
    }
}
