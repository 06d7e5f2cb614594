//! An OpenAI-style embeddings server that knows a few topics, each by several words.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use parking_lot::Mutex;
use tokio::sync::RwLock;

use crate::support::*;

const TOPICS: [&[&str]; 4] = [
    &["refund", "money back", "返金"],
    &["cat", "kitten", "猫"],
    &["berlin", "lisbon", "hometown"],
    &["peanut", "walnut"],
];
/// A test cannot set a variable in its own process, so one that is always there stands in for a key.
const KEY_VARIABLE: &str = "PATH";

#[derive(Default)]
pub struct Service {
    /// Each text that was sent, with its model.
    pub texts: Mutex<Vec<(String, String)>>,
    pub is_down: Mutex<bool>,
    /// While a test holds it for writing, no request is answered.
    pub gate: RwLock<()>,
}

pub struct Embedder {
    server: TestServer,
    pub service: Arc<Service>,
}

impl Embedder {
    pub async fn start() -> Self {
        let service = Arc::new(Service::default());
        let router = axum::Router::new().route("/v1/embeddings", post(embed));
        Self { server: TestServer::start(router.with_state(service.clone())).await, service }
    }

    /// The tables that end a config.
    pub fn config(&self, model: &str) -> String {
        let url = &self.server.url;
        format!(
            "\n[worker]\nlease_seconds = 5\n[memory.embeddings]\nmodel = '{model}'\n\
             base_url = '{url}/v1'\napi_key_env = '{KEY_VARIABLE}'\n"
        )
    }

    /// How often this model was sent a text with these words.
    pub fn count(&self, model: &str, words: &str) -> usize {
        let texts = self.service.texts.lock();
        texts.iter().filter(|sent| sent.0 == model && sent.1.contains(words)).count()
    }
}

async fn embed(
    State(service): State<Arc<Service>>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Result<Json<Value>, StatusCode> {
    if headers["authorization"] != format!("Bearer {}", std::env::var(KEY_VARIABLE).unwrap()) {
        return Err(StatusCode::UNAUTHORIZED);
    }
    let model = request["model"].as_str().unwrap();
    let texts: Vec<String> = serde_json::from_value(request["input"].clone()).unwrap();
    service.texts.lock().extend(texts.iter().map(|text| (model.into(), text.clone())));
    let _open = service.gate.read().await;
    if *service.is_down.lock() {
        return Err(StatusCode::SERVICE_UNAVAILABLE);
    }
    let is_refused = |text: &String| text.is_empty() || text.len() > 8192 || text.contains("☠");
    if !(1..=2048).contains(&texts.len()) || texts.iter().any(is_refused) {
        return Err(StatusCode::BAD_REQUEST);
    }
    let item = |(index, text): (usize, &String)| json!({ "index": index, "embedding": vector(model, text) });
    // Only `index` says which text an embedding is of.
    let data = Vec::from_iter(texts.iter().enumerate().rev().map(item));
    Ok(Json(json!({ "data": data, "usage": { "prompt_tokens": 7 * texts.len() } })))
}

/// The model `second` has the topics in other dimensions, so its vectors do not fit the first's.
fn vector(model: &str, text: &str) -> Vec<f32> {
    let (text, mut vector) = (text.to_lowercase(), vec![0.0; 64]);
    match TOPICS.iter().position(|words| words.iter().any(|word| text.contains(word))) {
        Some(topic) => vector[(topic + usize::from(model == "second")) % TOPICS.len()] = 1.0,
        None => vector[TOPICS.len() + text.len() % 60] = 1.0,
    }
    vector
}

/// Waits until the current model has been through every text that it has not refused.
pub async fn indexed(database: &Database) {
    let pending = "embeddings WHERE due_at < now() + '30 minutes'
                   AND generation < (SELECT greatest(generation, 1) FROM embedding_model)";
    eventually("the texts to be embedded", async || database.count(pending).await == 0).await;
}
