//! Reads for streams. Each borrows a connection for one statement only.

use std::collections::HashMap;

use serde_json::value::RawValue;
use sqlx::types::Json;
use uuid::Uuid;

use super::{Result, Store, StoreError};
use crate::{Owner, RunStatus, StoredEvent};

/// Where a run's events lie among its dialog's. A dialog is sequential, so they lie together.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct RunSpan {
    pub dialog_id: Uuid,
    pub status: RunStatus,
    pub first_seq: i64,
    /// The terminal event, once there is one.
    pub final_seq: Option<i64>,
    #[sqlx(flatten)]
    pub kept: KeptEvents,
}

/// A dialog has the events after `pruned_seq`, up to `last_seq`.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct KeptEvents {
    pub pruned_seq: i64,
    pub last_seq: i64,
}

impl Store {
    pub async fn kept_events(&self, owner: &Owner, dialog_id: Uuid) -> Result<KeptEvents> {
        sqlx::query_as(
            "SELECT pruned_seq, last_seq FROM dialogs
             WHERE id = $1 AND tenant = $2 AND user_name = $3 AND listed",
        )
        .bind(dialog_id)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .fetch_optional(&self.pool)
        .await?
        .ok_or(StoreError::NotFound)
    }

    pub async fn run_span(&self, owner: &Owner, run_id: Uuid) -> Result<RunSpan> {
        sqlx::query_as(
            "SELECT r.dialog_id, r.status, r.first_seq, r.final_seq, d.pruned_seq, d.last_seq
             FROM runs r JOIN dialogs d ON d.id = r.dialog_id
             WHERE r.id = $1 AND r.tenant = $2 AND r.user_name = $3",
        )
        .bind(run_id)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .fetch_optional(&self.pool)
        .await?
        .ok_or(StoreError::NotFound)
    }

    /// A page of events ends with the one that takes it to this size.
    pub const EVENT_PAGE_BYTES: usize = 256 * 1024;

    pub async fn events_after(
        &self,
        owner: &Owner,
        dialog_id: Uuid,
        after: i64,
        limit: u16,
    ) -> Result<Vec<StoredEvent>> {
        // A row numbered 0 tells pruned events from none yet, with no second statement.
        let rows: Vec<(i64, Uuid, String, Json<Box<RawValue>>)> = sqlx::query_as(
            "WITH d AS (SELECT id, pruned_seq FROM dialogs
                        WHERE id = $1 AND tenant = $2 AND user_name = $3)
             (SELECT seq, run_id, kind, data FROM (
                  SELECT *, sum(octet_length(data::text)) OVER (
                      ORDER BY seq ROWS UNBOUNDED PRECEDING) - octet_length(data::text) AS bytes_before
                  FROM events WHERE dialog_id = (SELECT id FROM d) AND seq > $4
                  ORDER BY seq LIMIT $5) page
              WHERE bytes_before < $6 ORDER BY seq)
             UNION ALL SELECT 0, id, '', 'null' FROM d WHERE pruned_seq > $4",
        )
        .bind(dialog_id)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .bind(after)
        .bind(i64::from(limit))
        .bind(Self::EVENT_PAGE_BYTES as i64)
        .fetch_all(&self.pool)
        .await?;
        if rows.iter().any(|(seq, ..)| *seq == 0) {
            return Err(StoreError::CursorExpired);
        }
        let event = |(seq, run_id, kind, Json(data))| StoredEvent { seq, run_id, kind, data };
        Ok(rows.into_iter().map(event).collect())
    }

    /// The latest event of each dialog that still exists.
    pub async fn last_seqs(&self, dialog_ids: &[Uuid]) -> Result<HashMap<Uuid, i64>> {
        let sql = "SELECT id, last_seq FROM dialogs WHERE id = ANY($1)";
        let rows = sqlx::query_as(sql).bind(dialog_ids).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().collect())
    }
}
