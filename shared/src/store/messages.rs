//! A dialog's history.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::types::Json;

use super::database::Db;
use super::dialogs;
use super::statement::sql;
use crate::domain::{
    Content, DialogId, Feedback, Message, MessageId, Owner, Page, PageRequest, Result, Role, RunId,
    RunStatus,
};

#[derive(sqlx::FromRow, Deserialize)]
pub(super) struct Row {
    seq: i64,
    id: MessageId,
    run_id: RunId,
    run_status: RunStatus,
    content: Json<Content>,
    created_at: DateTime<Utc>,
    version: Option<i32>,
    feedback: Option<Json<Feedback>>,
}

impl From<Row> for Message {
    fn from(
        Row { id, run_id, run_status, content, created_at, version, feedback, .. }: Row,
    ) -> Self {
        let version = version.filter(|version| *version > 1);
        let feedback = feedback.map(|feedback| feedback.0).filter(|_| content.role == Role::Agent);
        Self { id, run_id, run_status, content: content.0, created_at, version, feedback }
    }
}

/// Newest first.
pub async fn list(
    db: &mut Db,
    owner: &Owner,
    dialog_id: DialogId,
    request: &PageRequest,
) -> Result<Page<Message>> {
    dialogs::row(db, owner, dialog_id).await?;
    let rows: Vec<Row> = sql!(
        "SELECT m.seq, m.id, m.run_id, coalesce(r.status, m.run_status) AS run_status,
             m.content, m.created_at, r.version, r.feedback
         FROM surfaced.messages m LEFT JOIN surfaced.runs r ON r.id = m.run_id
         WHERE m.dialog_id = $1 AND m.seq < $2 ORDER BY m.seq DESC LIMIT $3",
        dialog_id,
        request.after()?.unwrap_or(i64::MAX),
        request.rows(),
    )
    .all(db)
    .await?;
    request.page(rows, |row| row.seq)
}
