//! Logs of events. Whoever reads one must first have checked that its dialog or space is the caller's.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use sqlx::types::Json;

use super::database::Db;
use super::statement::sql;
use crate::domain::{Error, LogHead, LogId, Result, RunId, StoredEvent};

/// How many events a reader holds in memory while it catches up.
const PAGE_EVENTS: usize = 64;
/// A page ends with the event that takes it to this size.
const PAGE_BYTES: usize = 256 * 1024;

pub struct EventPage {
    pub events: Vec<StoredEvent>,
    pub bytes: usize,
    /// Whether more may follow.
    pub is_full: bool,
}

/// Its number, run, kind and data.
type EventRow = (i64, Option<RunId>, String, Json<Box<RawValue>>);

pub async fn head(db: &mut Db, id: LogId) -> Result<LogHead> {
    sql!("SELECT last_seq, version, writes FROM surfaced.logs WHERE id = $1", id).one(db).await
}

pub async fn events_after(db: &mut Db, id: LogId, after: i64) -> Result<EventPage> {
    // A row numbered 0 tells pruned events from none yet, with no second statement.
    let rows: Vec<EventRow> = sql!(
        "(SELECT seq, run_id, kind, data FROM (
              SELECT *, sum(octet_length(data::text)) OVER (
                  ORDER BY seq ROWS UNBOUNDED PRECEDING) - octet_length(data::text) AS bytes_before
              FROM surfaced.events WHERE log_id = $1 AND seq > $2 AND seq <= $2 + $3) page
          WHERE bytes_before < $4 ORDER BY seq)
         UNION ALL SELECT 0, NULL, '', 'null' FROM surfaced.logs WHERE id = $1 AND pruned_seq > $2",
        id,
        after,
        PAGE_EVENTS as i64,
        PAGE_BYTES as i64,
    )
    .all(db)
    .await?;
    if rows.iter().any(|(seq, ..)| *seq == 0) {
        return Err(Error::CursorExpired);
    }
    let event = |(seq, run_id, kind, Json(data))| StoredEvent { seq, run_id, kind, data };
    let events: Vec<_> = rows.into_iter().map(event).collect();
    let bytes: usize = events.iter().map(|event| event.data.get().len()).sum();
    Ok(EventPage { is_full: events.len() == PAGE_EVENTS || bytes >= PAGE_BYTES, bytes, events })
}

/// The prose that an unfinished run has streamed, and not taken back.
pub async fn draft_text(db: &mut Db, run_id: RunId) -> Result<String> {
    #[derive(Deserialize)]
    struct Delta {
        text: String,
    }
    let deltas: Vec<Json<Delta>> = sql!(
        "SELECT e.data FROM surfaced.runs r, LATERAL (
             SELECT seq, data FROM surfaced.events
             WHERE log_id = r.dialog_id AND kind = 'text.delta' AND seq > coalesce((
                 SELECT max(seq) FROM surfaced.events
                 WHERE log_id = r.dialog_id AND seq > r.first_seq AND kind = 'draft.discarded'
             ), r.first_seq) OFFSET 0) e
         WHERE r.id = $1 ORDER BY e.seq",
        run_id
    )
    .values(db)
    .await?;
    Ok(deltas.into_iter().map(|delta| delta.0.text).collect())
}

/// The latest event of each log that still exists.
pub async fn last_seqs(db: &mut Db, ids: &[LogId]) -> Result<HashMap<LogId, i64>> {
    let rows =
        sql!("SELECT id, last_seq FROM surfaced.logs WHERE id = ANY($1)", ids).all(db).await?;
    Ok(rows.into_iter().collect())
}
