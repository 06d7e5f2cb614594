//! `surfaced check --url`: whether a live server's Agent Cards say what this config says.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::StatusCode;
use serde_json::Value;
use surfaced_api::{agent_card, card_path};
use surfaced_shared::a2a::{CARD_PATH, Version};
use surfaced_shared::config::{AgentConfig, Config};
use surfaced_shared::outbound;
use url::Url;

use crate::catalogs::Source;

const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct LiveServer<'a> {
    config: &'a Config,
    base: &'a str,
    http: reqwest::Client,
}

impl<'a> LiveServer<'a> {
    pub fn new(config: &'a Config, url: &'a Url) -> Result<Self> {
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "--url must start with http:// or https://"
        );
        let http = outbound::client_for(url).timeout(TIMEOUT).build()?;
        Ok(Self { config, base: url.as_str().trim_end_matches('/'), http })
    }

    /// Of an agent with an `allow` rule, only that strangers get no card.
    pub async fn check_cards(&self, name: &str, agent: &AgentConfig) -> Result<()> {
        let is_default = self.config.default_agent() == Some(name);
        for path in [card_path(name)].into_iter().chain(is_default.then(|| CARD_PATH.into())) {
            let request = self.http.get(format!("{}{path}", self.base));
            let response = request.header("a2a-version", Version::V1.number()).send().await?;
            let status = response.status();
            if !agent.allow.is_open() {
                let is_hidden = status == StatusCode::NOT_FOUND;
                ensure!(is_hidden, "{path} answered {status} to a stranger, in spite of `allow`");
                continue;
            }
            ensure!(status.is_success(), "{path} answered {status}");
            let live = response.json().await.with_context(|| format!("{path} is not JSON"))?;
            let found = differences("", &self.expected(name, agent).await?, &live);
            ensure!(found.is_empty(), "{path} differs:\n        {}", found.join("\n        "));
        }
        Ok(())
    }

    async fn expected(&self, name: &str, agent: &AgentConfig) -> Result<Value> {
        let mut catalogs = Vec::new();
        for catalog in agent.catalog_names() {
            catalogs.push(Source::named(self.config, catalog)?.load().await?);
        }
        let ids: Vec<_> = catalogs.iter().map(|catalog| catalog.id()).collect();
        Ok(agent_card(self.config, name, &ids, self.base))
    }
}

/// Fields that only the live card has are let be: a gateway may add its own.
fn differences(path: &str, ours: &Value, live: &Value) -> Vec<String> {
    match (ours, live) {
        _ if ours == live => Vec::new(),
        (Value::Object(fields), Value::Object(_)) => (fields.iter())
            .flat_map(|(key, ours)| differences(&format!("{path}/{key}"), ours, &live[key]))
            .collect(),
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => (0..items
            .len())
            .flat_map(|at| differences(&format!("{path}/{at}"), &items[at], &others[at]))
            .collect(),
        _ => vec![format!("{path} is {live}, and this config gives {ours}")],
    }
}
