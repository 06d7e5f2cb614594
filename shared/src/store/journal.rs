//! The dialog's lock, and the numbered events that a locked transaction adds.

use serde::Serialize;
use sqlx::AssertSqlSafe;
use uuid::Uuid;

use super::{Result, Store, Tx, json};
use crate::bus::Notice;
use crate::json::abridge;
use crate::{Content, Event, NumberedEvent, Owner, Role, StoredEvent};

const TITLE_BYTES: usize = 60;

/// The two-integer key of a dialog's advisory lock: the random half of its id. apalis and sqlx
/// lock in the one-integer space. Two dialogs that share a key only wait for each other.
fn lock_key(dialog_id: Uuid) -> (i32, i32) {
    let (_, random) = dialog_id.as_u64_pair();
    ((random >> 32) as i32, random as i32)
}

/// A new id with the same lock, so that a delegated run and those above it change as one.
pub(super) fn id_under(parent_dialog_id: Uuid) -> Uuid {
    Uuid::from_u64_pair(Uuid::now_v7().as_u64_pair().0, parent_dialog_id.as_u64_pair().1)
}

/// Makes a count of what a user has stored exact. It is the last lock of its transaction.
pub(super) async fn lock_owner(tx: &mut Tx, owner: &Owner) -> Result<()> {
    let sql = "SELECT pg_advisory_xact_lock(hashtextextended($1 || '/' || $2, 1))";
    sqlx::query(sql).bind(&owner.tenant).bind(&owner.user).execute(&mut **tx).await?;
    Ok(())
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
    let sql = "SELECT pg_try_advisory_xact_lock(high, low)
               FROM unnest($1::int[], $2::int[]) AS key (high, low)";
    Ok(sqlx::query_scalar(sql).bind(highs).bind(lows).fetch_all(&mut **tx).await?)
}

/// What one transaction adds to one dialog, whose lock it holds. One statement writes it all.
pub(super) struct Journal {
    pub dialog_id: Uuid,
    last_seq: i64,
    events: Vec<StoredEvent>,
    entry: Option<Entry>,
}

/// An entry in the dialog's history, which also moves the dialog to the top of the list.
struct Entry {
    id: Uuid,
    run_id: Uuid,
    seq: i64,
    content: String,
    /// The dialog's, if it has none yet.
    title: Option<String>,
}

impl Journal {
    /// `last_seq` must come from a statement after the one that locked.
    pub fn new(dialog_id: Uuid, last_seq: i64) -> Self {
        Self { dialog_id, last_seq, events: Vec::new(), entry: None }
    }

    pub fn next_seq(&self) -> i64 {
        self.last_seq + 1
    }

    pub fn record(&mut self, run_id: Uuid, event: Event) -> Result<i64> {
        let (seq, kind) = (self.next_seq(), event.kind());
        self.record_as(kind, run_id, &NumberedEvent { seq, run_id, event })
    }

    /// `data` must carry [`Self::next_seq`].
    pub fn record_as(&mut self, kind: &str, run_id: Uuid, data: &impl Serialize) -> Result<i64> {
        let (seq, data) = (self.next_seq(), serde_json::value::to_raw_value(data)?);
        self.events.push(StoredEvent { seq, run_id, kind: kind.into(), data });
        self.last_seq = seq;
        Ok(seq)
    }

    /// Adds the history's entry for the next event, and returns its id.
    pub fn enter(&mut self, run_id: Uuid, content: &Content) -> Result<Uuid> {
        let (id, seq) = (Uuid::now_v7(), self.next_seq());
        let title = title_from(&content.text).filter(|_| content.role == Role::User);
        self.entry = Some(Entry { id, run_id, seq, content: json(content)?, title });
        Ok(id)
    }

    pub fn events(&self) -> &[StoredEvent] {
        &self.events
    }
}

fn title_from(text: &str) -> Option<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty());
    let start = words.take(TITLE_BYTES).collect::<Vec<_>>().join(" ");
    (!start.is_empty()).then(|| abridge(&start, TITLE_BYTES))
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
        for journal in &journals {
            if let Some(entry) = &journal.entry {
                append_with_entry(&mut tx, journal, entry).await?;
            }
        }
        let plain: Vec<_> = journals.iter().filter(|journal| journal.entry.is_none()).collect();
        if !plain.is_empty() {
            append(&mut tx, &plain).await?;
        }
        tx.commit().await?;
        for Journal { dialog_id, events, .. } in journals {
            self.bus.notices.publish(Notice::Events { dialog_id, events });
        }
        Ok(())
    }
}

type Statement = sqlx::query::Query<'static, sqlx::Postgres, sqlx::postgres::PgArguments>;

/// Binds the events as four arrays.
fn with_events<'e>(sql: &'static str, events: impl Iterator<Item = &'e StoredEvent>) -> Statement {
    let columns: (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
        events.map(|event| (event.seq, event.run_id, &*event.kind, event.data.get())).collect();
    sqlx::query(sql).bind(columns.0).bind(columns.1).bind(columns.2).bind(columns.3)
}

async fn append(tx: &mut Tx, journals: &[&Journal]) -> Result<()> {
    let sql = "WITH added AS (
                   INSERT INTO events (seq, run_id, kind, data, dialog_id)
                   SELECT unnest($1::int8[]), unnest($2::uuid[]), unnest($3::text[]),
                          unnest($4::text[])::json, unnest($5::uuid[]))
               UPDATE dialogs SET last_seq = ($7::int8[])[array_position($6::uuid[], id)]
               WHERE id = ANY($6)";
    let dialog_ids = journals.iter().flat_map(|j| j.events.iter().map(|_| j.dialog_id));
    with_events(sql, journals.iter().flat_map(|journal| &journal.events))
        .bind(dialog_ids.collect::<Vec<_>>())
        .bind(journals.iter().map(|journal| journal.dialog_id).collect::<Vec<_>>())
        .bind(journals.iter().map(|journal| journal.last_seq).collect::<Vec<_>>())
        .execute(&mut **tx)
        .await?;
    Ok(())
}

async fn append_with_entry(tx: &mut Tx, journal: &Journal, entry: &Entry) -> Result<()> {
    let sql = "WITH added AS (
                   INSERT INTO events (seq, run_id, kind, data, dialog_id)
                   SELECT unnest($1::int8[]), unnest($2::uuid[]), unnest($3::text[]),
                          unnest($4::text[])::json, $5),
               entered AS (
                   INSERT INTO messages (dialog_id, id, run_id, seq, content)
                   VALUES ($5, $7, $8, $9, $10::json))
               UPDATE dialogs SET last_seq = $6, active_at = now(), title = coalesce(title, $11)
               WHERE id = $5";
    with_events(sql, journal.events.iter())
        .bind(journal.dialog_id)
        .bind(journal.last_seq)
        .bind(entry.id)
        .bind(entry.run_id)
        .bind(entry.seq)
        .bind(&entry.content)
        .bind(&entry.title)
        .execute(&mut **tx)
        .await?;
    Ok(())
}
