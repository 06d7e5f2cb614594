//! The dialog's lock, and the numbered events that a locked transaction adds.

use sqlx::AssertSqlSafe;
use uuid::Uuid;

use super::{Result, Store, Tx};
use crate::bus::Notice;
use crate::{Event, NumberedEvent, StoredEvent};

/// The two-integer key of a dialog's advisory lock: the random half of its id. apalis and sqlx
/// lock in the one-integer space. Two dialogs that share a key only wait for each other.
fn lock_key(dialog_id: Uuid) -> (i32, i32) {
    let (_, random) = dialog_id.as_u64_pair();
    ((random >> 32) as i32, random as i32)
}

pub(super) async fn lock(tx: &mut Tx, dialog_id: Uuid) -> Result<()> {
    let (high, low) = lock_key(dialog_id);
    sqlx::query("SELECT pg_advisory_xact_lock($1, $2)")
        .bind(high)
        .bind(low)
        .execute(&mut **tx)
        .await?;
    Ok(())
}

/// Locks those dialogs that are free, and says for each whether it was.
pub(super) async fn try_lock(tx: &mut Tx, dialog_ids: &[Uuid]) -> Result<Vec<bool>> {
    let (highs, lows): (Vec<_>, Vec<_>) = dialog_ids.iter().copied().map(lock_key).unzip();
    let sql = "SELECT pg_try_advisory_xact_lock(high, low) FROM unnest($1, $2) AS key (high, low)";
    Ok(sqlx::query_scalar(sql).bind(highs).bind(lows).fetch_all(&mut **tx).await?)
}

/// The events that one transaction adds to one dialog, whose lock it holds.
pub(super) struct Journal {
    pub dialog_id: Uuid,
    last_seq: i64,
    events: Vec<StoredEvent>,
}

impl Journal {
    /// `last_seq` must come from a statement after the one that locked.
    pub fn new(dialog_id: Uuid, last_seq: i64) -> Self {
        Self { dialog_id, last_seq, events: Vec::new() }
    }

    pub fn next_seq(&self) -> i64 {
        self.last_seq + 1
    }

    pub fn record(&mut self, run_id: Uuid, event: Event) -> Result<i64> {
        let (seq, kind) = (self.next_seq(), event.kind().to_owned());
        let data = serde_json::value::to_raw_value(&NumberedEvent { seq, run_id, event })?;
        self.events.push(StoredEvent { seq, run_id, kind, data });
        self.last_seq = seq;
        Ok(seq)
    }
}

impl Store {
    /// Begins a transaction that holds the dialog's lock, in one round trip.
    pub(super) async fn begin_locked(&self, dialog_id: Uuid) -> Result<Tx> {
        let (high, low) = lock_key(dialog_id);
        let begin = format!("BEGIN; SELECT pg_advisory_xact_lock('{high}'::int, '{low}'::int)");
        Ok(self.pool.begin_with(AssertSqlSafe(begin)).await?)
    }

    /// Stores the events, commits, and only then tells the API processes.
    pub(super) async fn commit(&self, mut tx: Tx, mut journals: Vec<Journal>) -> Result<()> {
        journals.retain(|journal| !journal.events.is_empty());
        if !journals.is_empty() {
            append(&mut tx, &journals).await?;
        }
        tx.commit().await?;
        for Journal { dialog_id, events, .. } in journals {
            self.bus.notices.publish(Notice::Events { dialog_id, events });
        }
        Ok(())
    }
}

async fn append(tx: &mut Tx, journals: &[Journal]) -> Result<()> {
    let events = || journals.iter().flat_map(|journal| &journal.events);
    let dialog_ids = journals.iter().flat_map(|j| j.events.iter().map(|_| j.dialog_id));
    sqlx::query(
        "WITH added AS (
             INSERT INTO events (dialog_id, seq, run_id, kind, data)
             SELECT dialog_id, seq, run_id, kind, data::json
             FROM unnest($1, $2, $3, $4, $5) AS new (dialog_id, seq, run_id, kind, data)
             RETURNING dialog_id, seq)
         UPDATE dialogs SET last_seq = (SELECT max(seq) FROM added WHERE dialog_id = dialogs.id)
         WHERE id = ANY($1)",
    )
    .bind(dialog_ids.collect::<Vec<_>>())
    .bind(events().map(|event| event.seq).collect::<Vec<_>>())
    .bind(events().map(|event| event.run_id).collect::<Vec<_>>())
    .bind(events().map(|event| event.kind.as_str()).collect::<Vec<_>>())
    .bind(events().map(|event| event.data.get()).collect::<Vec<_>>())
    .execute(&mut **tx)
    .await?;
    Ok(())
}
