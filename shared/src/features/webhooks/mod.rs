//! Webhooks: an entry in the outbox for each run that ends, asks for approval or is rated.

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use crate::config::Config;
use crate::domain::{DialogId, Event, NumberedEvent, Owner, Result, RunId};
use crate::engine::{Feature, FeedbackChange, LeftoverKind, RunChange, Transaction};
use crate::store::outbox::{self, Recipient};

const KIND: &str = "webhook";

pub fn recipient(name: &str) -> Recipient<'_> {
    Recipient { kind: KIND, name }
}

pub struct WebhooksFeature;

#[async_trait]
impl Feature for WebhooksFeature {
    fn watches(&self, config: &Config, change: &RunChange<'_>) -> bool {
        news_in(change).is_some() && !webhooks_of(config, &change.run.agent).is_empty()
    }

    async fn run_changed(
        &self,
        config: &Config,
        tx: &mut Transaction,
        change: &RunChange<'_>,
    ) -> Result<()> {
        let Some(event) = news_in(change) else { return Ok(()) };
        let run = change.run;
        let news = News {
            owner: &run.caller.owner,
            agent: &run.agent,
            dialog_id: run.dialog_id,
            run_id: run.id,
            event: json!(event),
            now: change.now,
        };
        news.put(config, tx).await
    }

    async fn feedback_changed(
        &self,
        config: &Config,
        tx: &mut Transaction,
        change: &FeedbackChange<'_>,
    ) -> Result<()> {
        let FeedbackChange { owner, agent, dialog_id, run_id, feedback, now } = *change;
        let event = json!({ "type": "run.feedback", "run_id": run_id, "feedback": feedback });
        News { owner, agent, dialog_id, run_id, event, now }.put(config, tx).await
    }

    fn leftover_kinds(&self) -> &'static [LeftoverKind] {
        &[LeftoverKind {
            kind: KIND,
            description: "unsent events for the webhook",
            configured: |config| config.webhooks.keys().collect(),
            count: || outbox::count_by_name(KIND),
            delete: |name| outbox::delete_batch(recipient(name)),
        }]
    }
}

struct News<'a> {
    owner: &'a Owner,
    agent: &'a str,
    dialog_id: DialogId,
    run_id: RunId,
    event: Value,
    now: DateTime<Utc>,
}

impl News<'_> {
    /// Puts it in the outbox of each of the agent's webhooks.
    async fn put(self, config: &Config, tx: &mut Transaction) -> Result<()> {
        let body = json!({
            "type": self.event["type"],
            "timestamp": self.now,
            "data": {
                "tenant": self.owner.tenant,
                "user": self.owner.user,
                "agent": self.agent,
                "dialog_id": self.dialog_id,
                "run_id": self.run_id,
                "event": self.event,
            },
        });
        for name in webhooks_of(config, self.agent) {
            outbox::put(&mut tx.db, self.dialog_id, recipient(name), &body).await?;
        }
        Ok(())
    }
}

/// A delegated run is reported through its parent.
fn news_in<'a>(change: &RunChange<'a>) -> Option<&'a NumberedEvent> {
    let is_news = |last: &&NumberedEvent| {
        change.run.status.is_finished() || matches!(last.event, Event::ApprovalRequested { .. })
    };
    change.events.last().filter(is_news).filter(|_| change.run.parent().is_none())
}

fn webhooks_of<'c>(config: &'c Config, agent: &str) -> &'c [String] {
    config.agents.get(agent).map_or(&[], |agent| &agent.webhooks)
}
