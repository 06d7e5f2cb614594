//! Work that a run leaves behind. It is stored with the run's change, and done at least once.

use std::time::Duration;

use serde_json::{Value, json};
use uuid::Uuid;

use super::open_run::OpenRun;
use super::{Result, Store, Tx, json};

#[derive(Clone, Copy, Debug)]
pub enum Recipient<'a> {
    Webhook(&'a str),
    /// The agent that is to draw a lesson.
    Learner(&'a str),
}

impl Recipient<'_> {
    fn address(self) -> String {
        match self {
            Self::Webhook(name) => format!("webhook {name}"),
            Self::Learner(name) => format!("learner {name}"),
        }
    }
}

#[derive(Debug, sqlx::FromRow)]
pub struct Letter {
    pub id: Uuid,
    pub body: Value,
    /// This one included.
    pub tries: i32,
}

pub(super) async fn put(
    tx: &mut Tx,
    dialog_id: Uuid,
    to: Recipient<'_>,
    body: &Value,
) -> Result<()> {
    sqlx::query(
        "INSERT INTO outbox (id, dialog_id, recipient, body) VALUES ($1, $2, $3, $4::json)",
    )
    .bind(Uuid::now_v7())
    .bind(dialog_id)
    .bind(to.address())
    .bind(json(body)?)
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// Tells the agent's webhooks if the run has just ended or asked for approval. A delegated run is
/// reported through its parent.
pub(super) async fn notify(run: &mut OpenRun<'_>) -> Result<()> {
    let agent = run.store.config.agents.get(&run.agent).filter(|_| run.ancestors.is_empty());
    let news =
        run.journal.events().last().filter(|event| event.ends_run() || event.asks_approval());
    let Some((agent, event)) = agent.filter(|agent| !agent.webhooks.is_empty()).zip(news) else {
        return Ok(());
    };
    let (owner, dialog_id) = (&run.who.owner, run.journal.dialog_id);
    let body = json!({
        "type": event.kind,
        "timestamp": run.now,
        "data": {
            "tenant": owner.tenant,
            "user": owner.user,
            "agent": run.agent,
            "dialog_id": dialog_id,
            "run_id": run.id,
            "event": event.data,
        },
    });
    for name in &agent.webhooks {
        put(&mut run.tx, dialog_id, Recipient::Webhook(name), &body).await?;
    }
    Ok(())
}

impl Store {
    /// Takes letters that are due. Nobody else gets them for as long as `patience`.
    pub async fn take_letters(
        &self,
        to: Recipient<'_>,
        most: u16,
        patience: Duration,
    ) -> Result<Vec<Letter>> {
        Ok(sqlx::query_as(
            "UPDATE outbox SET due_at = now() + $3, tries = tries + 1 WHERE id = ANY(ARRAY(
                 SELECT id FROM outbox WHERE recipient = $1 AND due_at <= now()
                 ORDER BY due_at LIMIT $2 FOR UPDATE SKIP LOCKED))
             RETURNING id, body, tries",
        )
        .bind(to.address())
        .bind(i64::from(most))
        .bind(patience)
        .fetch_all(&self.pool)
        .await?)
    }

    /// Deletes the letter, or makes it due again after a pause.
    pub async fn settle_letter(&self, id: Uuid, again_in: Option<Duration>) -> Result<()> {
        let statement = match again_in {
            None => sqlx::query("DELETE FROM outbox WHERE id = $1").bind(id),
            Some(pause) => sqlx::query("UPDATE outbox SET due_at = now() + $2 WHERE id = $1")
                .bind(id)
                .bind(pause),
        };
        statement.execute(&self.pool).await?;
        Ok(())
    }
}
