//! Tells an operator's endpoint that a run has ended or needs approval.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use reqwest::header::CONTENT_TYPE;
use surfaced_shared::config::{Config, ConfigError, WebhookConfig};
use surfaced_shared::engine::Engine;
use surfaced_shared::features::webhooks;
use surfaced_shared::store::outbox::OutboxEntry;
use url::Url;

use super::feature::{BackgroundTask, Feature};
use crate::aside::Aside;
use crate::outbox::{self, DeliveryLimits};
use crate::tools::{Secrets, Signer, http_client};

/// With pauses that double up to an hour, the tries last three days.
const LIMITS: DeliveryLimits = DeliveryLimits::polled(32, Duration::from_secs(15), 84);

pub(super) struct WebhooksFeature {
    engine: Engine,
    webhooks: Vec<Arc<Webhook>>,
}

impl WebhooksFeature {
    pub fn new(config: &Config, engine: &Engine) -> Result<Self, ConfigError> {
        let webhooks =
            config.webhooks.iter().map(|(name, hook)| Webhook::new(name, hook).map(Arc::new));
        Ok(Self { engine: engine.clone(), webhooks: webhooks.collect::<Result<_, _>>()? })
    }
}

impl Feature for WebhooksFeature {
    fn background_tasks(&self, _: &[Aside]) -> Vec<BackgroundTask> {
        let deliver = |webhook: &Arc<Webhook>| webhook.clone().deliver_all(self.engine.clone());
        self.webhooks.iter().map(|webhook| deliver(webhook).boxed()).collect()
    }
}

struct Webhook {
    name: String,
    url: Url,
    client: reqwest::Client,
    signer: Signer,
}

impl Webhook {
    fn new(
        name: &str,
        WebhookConfig { url, secret_env }: &WebhookConfig,
    ) -> Result<Self, ConfigError> {
        let table = format!("webhooks.{name}");
        Ok(Self {
            name: name.into(),
            url: url.clone(),
            client: http_client(&table, url, |client| client)?,
            signer: Signer::new(&table, secret_env, &mut Secrets::default())?,
        })
    }

    async fn deliver_all(self: Arc<Self>, engine: Engine) {
        outbox::drain(&engine, webhooks::recipient(&self.name), LIMITS, |entry| self.send(entry))
            .await;
    }

    async fn send(&self, entry: OutboxEntry) -> anyhow::Result<()> {
        let body = entry.body.to_string();
        let request = self.client.post(self.url.clone()).header(CONTENT_TYPE, "application/json");
        let request = self.signer.sign(request, &entry.id.to_string(), &body).body(body);
        let status = request.send().await.map_err(reqwest::Error::without_url)?.status();
        anyhow::ensure!(status.is_success(), "the receiver answered {status}");
        Ok(())
    }
}
