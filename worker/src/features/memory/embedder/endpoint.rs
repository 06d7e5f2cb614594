//! A model behind an OpenAI-style `POST /embeddings`.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use async_trait::async_trait;
use reqwest::header::{AUTHORIZATION, HeaderValue};
use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use surfaced_shared::config::{ConfigError, EmbeddingsConfig};
use surfaced_shared::outbound;
use url::Url;

use super::model::{Embedded, Model, Refusal};
use crate::tokens::estimate;
use crate::tools::Secrets;

const TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Endpoint {
    http: reqwest::Client,
    url: Url,
    model: String,
    identity: String,
    secrets: Secrets,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Item>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Item {
    /// Some servers leave out a zero.
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

#[derive(Deserialize)]
struct Usage {
    prompt_tokens: Option<u32>,
    total_tokens: Option<u32>,
}

impl Endpoint {
    pub fn new(
        setting: &str,
        config: &EmbeddingsConfig,
        model: &str,
        base: &Url,
    ) -> Result<Self, ConfigError> {
        let fault = |fault: &str| ConfigError(format!("{setting}.{fault}"));
        if !["http", "https"].contains(&base.scheme()) {
            return Err(fault("base_url must begin with http:// or https://"));
        }
        let mut url = base.clone();
        url.set_path(&format!("{}/embeddings", base.path().trim_end_matches('/')));
        let mut secrets = Secrets::default();
        let mut headers = secrets.headers(setting, &config.headers_env)?;
        if let Some(variable) = &config.api_key_env {
            let key = secrets.read(&format!("{setting}.api_key_env"), variable)?;
            let mut value = HeaderValue::try_from(format!("Bearer {}", key.trim()))
                .map_err(|_| fault("api_key_env: the key does not make a valid header"))?;
            value.set_sensitive(true);
            headers.insert(AUTHORIZATION, value);
        }
        let http = outbound::client_for(&url).default_headers(headers).timeout(TIMEOUT).build();
        let http = http.map_err(|error| ConfigError(format!("{setting}: {error}")))?;
        // A server with one model answers to any name, so its address counts too.
        let place = Sha256::digest(&url[..url::Position::AfterPath]);
        let identity = format!("{model} at {}", hex::encode(&place[..8]));
        Ok(Self { http, url, model: model.into(), identity, secrets })
    }
}

#[async_trait]
impl Model for Endpoint {
    fn identity(&self) -> &str {
        &self.identity
    }

    async fn embed(&self, texts: Vec<String>) -> anyhow::Result<Embedded> {
        let request = json!({ "model": self.model, "input": texts });
        let response = self.http.post(self.url.clone()).json(&request).send().await;
        let response = response.map_err(reqwest::Error::without_url)?;
        let status = response.status();
        let body = response.bytes().await.map_err(reqwest::Error::without_url)?;
        if !status.is_success() {
            let said =
                format!("{status}: {}", self.secrets.redact(&String::from_utf8_lossy(&body)));
            // llama.cpp answers 500 to a text that is too long for its batch.
            return Err(match status.as_u16() {
                400 | 413 | 422 => Refusal(said).into(),
                500 if said.contains("too large") => Refusal(said).into(),
                _ => anyhow!(said),
            });
        }
        let Answer { mut data, usage } =
            serde_json::from_slice(&body).context("the answer is not a list of embeddings")?;
        ensure!(
            data.len() == texts.len(),
            "{} embeddings came for {} texts",
            data.len(),
            texts.len()
        );
        data.sort_by_key(|item| item.index);
        let counted = usage.and_then(|usage| usage.prompt_tokens.or(usage.total_tokens));
        Ok(Embedded {
            vectors: data.into_iter().map(|item| item.embedding).collect(),
            tokens: counted.unwrap_or_else(|| texts.iter().map(|text| estimate(text) as u32).sum()),
            is_estimate: counted.is_none(),
        })
    }
}
