//! One dialog on a server, as a client sees it. `surfaced chat` and the test support share it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use eventsource_stream::Eventsource;
use futures::stream::{BoxStream, StreamExt};
use reqwest::{Method, RequestBuilder, Response};
use serde::Deserialize;
use serde_json::{Value, json};
use surfaced_catalog::{Action, Catalog, Sketch, Surfaces};
use surfaced_shared::{Decision, Input, Run, SurfaceRevision};
use url::Url;
use uuid::Uuid;

const RETRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// Several of a stream's heartbeats.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

/// A server, and the token to show it.
#[derive(Clone)]
pub(crate) struct Endpoint {
    http: reqwest::Client,
    url: Url,
    token: Option<String>,
}

impl Endpoint {
    pub fn new(url: Url, token: Option<String>) -> Result<Self> {
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        let is_local = matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"));
        let http = if is_local { http.no_proxy() } else { http };
        Ok(Self { http: http.read_timeout(LONGEST_SILENCE).build()?, url, token })
    }

    fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push("v1").extend(path);
        }
        let request = self.http.request(method, url);
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    async fn get<T: for<'a> Deserialize<'a>>(&self, path: &[&str]) -> Result<T> {
        Ok(self.send(|| self.request(Method::GET, path)).await?.json().await?)
    }

    async fn post<T: for<'a> Deserialize<'a>>(&self, path: &[&str], body: Value) -> Result<T> {
        let key = Uuid::now_v7().to_string();
        let request = || self.request(Method::POST, path).header("idempotency-key", &key);
        Ok(self.send(|| request().json(&body)).await?.json().await?)
    }

    /// Repeating is safe: every request here is a read, or has an idempotency key.
    async fn send(&self, request: impl Fn() -> RequestBuilder) -> Result<Response> {
        let mut retry = 0;
        let response = loop {
            match request().send().await {
                Ok(response) if !response.status().is_server_error() => break response,
                last if retry == RETRIES => {
                    let origin = self.url.origin().ascii_serialization();
                    break last.with_context(|| format!("no server answers at {origin}"))?;
                }
                _ => tokio::time::sleep(FIRST_PAUSE * 2u32.pow(retry)).await,
            }
            retry += 1;
        };
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let problem: Value = response.json().await.unwrap_or_default();
        match (problem["code"].as_str(), problem["detail"].as_str()) {
            (Some(code), Some(detail)) => bail!("{code}: {detail}"),
            _ => bail!("the server answered {status}"),
        }
    }
}

pub(crate) struct Conversation {
    pub id: String,
    endpoint: Endpoint,
    catalog: Arc<Catalog>,
}

#[derive(Deserialize)]
pub(crate) struct Snapshot {
    id: String,
    a2ui: Vec<Value>,
    pub surfaces: Vec<SurfaceRevision>,
    pub active_run: Option<Run>,
}

impl Snapshot {
    /// The command for a click on what this snapshot shows.
    pub fn click(&self, action: &Action) -> Input {
        let surface = self.surfaces.iter().find(|surface| surface.id == action.surface_id);
        Input::Action {
            action: Action { timestamp: chrono::Utc::now().to_rfc3339(), ..action.clone() },
            revision: surface.map(|surface| surface.revision),
        }
    }
}

impl Conversation {
    pub async fn start(endpoint: Endpoint, agent: Option<&str>) -> Result<Self> {
        let dialog = endpoint.post(&["dialogs"], json!({ "agent": agent })).await?;
        Self::of(endpoint, dialog).await
    }

    pub async fn resume(endpoint: Endpoint, id: Uuid) -> Result<Self> {
        let dialog = endpoint.get(&["dialogs", &id.to_string()]).await?;
        Self::of(endpoint, dialog).await
    }

    async fn of(endpoint: Endpoint, dialog: Snapshot) -> Result<Self> {
        let document = endpoint.get(&["dialogs", &dialog.id, "catalog"]).await?;
        let catalog = Arc::new(Catalog::from_document(document)?);
        Ok(Self { id: dialog.id, endpoint, catalog })
    }

    pub async fn snapshot(&self) -> Result<Snapshot> {
        self.endpoint.get(&["dialogs", &self.id]).await
    }

    /// Draws the snapshot's surfaces whose revision is at least `since`.
    pub fn sketch(&self, snapshot: &Snapshot, since: i64) -> Sketch {
        let (surfaces, mut sketch) = (Surfaces::from_replay(&snapshot.a2ui), Sketch::default());
        let wanted = snapshot.surfaces.iter().filter(|surface| surface.revision >= since);
        for surface in wanted.filter_map(|surface| surfaces.get(&surface.id)) {
            sketch.draw(&self.catalog, surface);
        }
        sketch
    }

    pub async fn send(&self, input: Input) -> Result<Run> {
        self.endpoint.post(&["dialogs", &self.id, "commands"], json!(input)).await
    }

    pub async fn run(&self, run: Uuid) -> Result<Run> {
        self.endpoint.get(&["runs", &run.to_string()]).await
    }

    pub async fn cancel(&self, run: Uuid) -> Result<Run> {
        self.endpoint.post(&["runs", &run.to_string(), "cancel"], json!({})).await
    }

    pub async fn decide(
        &self,
        (run, approval): (Uuid, Uuid),
        decision: Decision,
        reason: Option<&str>,
    ) -> Result<Run> {
        let path = ["runs", &run.to_string(), "approvals", &approval.to_string()];
        self.endpoint.post(&path, json!({ "decision": decision, "reason": reason })).await
    }

    /// Each of the run's events once, to its last, however often the connection breaks.
    pub fn events(&self, run: Uuid) -> BoxStream<'static, Result<Value>> {
        let endpoint = self.endpoint.clone();
        Box::pin(async_stream::try_stream! {
            let (run, mut last) = (run.to_string(), None::<String>);
            loop {
                let request = || {
                    let request = endpoint.request(Method::GET, &["runs", &run, "events"]);
                    last.iter().fold(request, |request, id| request.header("last-event-id", id))
                };
                let response = endpoint.send(request).await?;
                if response.status() == reqwest::StatusCode::NO_CONTENT {
                    return;
                }
                let mut frames = response.bytes_stream().eventsource();
                while let Some(Ok(frame)) = frames.next().await {
                    last = Some(frame.id);
                    yield serde_json::from_str(&frame.data)
                        .map_err(|_| anyhow!("the server sent an event that is not JSON"))?;
                    if matches!(&*frame.event, "run.completed" | "run.failed" | "run.cancelled") {
                        return;
                    }
                }
                tokio::time::sleep(FIRST_PAUSE).await;
            }
        })
    }
}
