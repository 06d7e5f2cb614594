use chrono::{DateTime, Utc};
use sqlx::types::Json;
use uuid::Uuid;

use super::{PageRequest, Result, Store};
use crate::{Content, Message, Owner, Page, RunStatus};

#[derive(sqlx::FromRow)]
struct MessageRow {
    seq: i64,
    id: Uuid,
    run_id: Uuid,
    run_status: RunStatus,
    content: Json<Content>,
    created_at: DateTime<Utc>,
}

impl From<MessageRow> for Message {
    fn from(MessageRow { id, run_id, run_status, content, created_at, .. }: MessageRow) -> Self {
        Self { id, run_id, run_status, content: content.0, created_at }
    }
}

impl Store {
    /// Newest first.
    pub async fn messages(
        &self,
        owner: &Owner,
        dialog_id: Uuid,
        request: &PageRequest,
    ) -> Result<Page<Message>> {
        self.kept_events(owner, dialog_id).await?;
        let rows: Vec<MessageRow> = sqlx::query_as(
            "SELECT m.seq, m.id, m.run_id, coalesce(r.status, m.run_status) AS run_status,
                 m.content, m.created_at
             FROM messages m LEFT JOIN runs r ON r.id = m.run_id
             WHERE m.dialog_id = $1 AND m.seq < $2 ORDER BY m.seq DESC LIMIT $3",
        )
        .bind(dialog_id)
        .bind(request.after()?.unwrap_or(i64::MAX))
        .bind(request.rows())
        .fetch_all(&self.pool)
        .await?;
        request.page(rows, |row| row.seq)
    }
}
