//! A transaction that holds locks, and publishes what it has stored once it has committed.

use uuid::Uuid;

use super::log_edit::LogEdit;
use crate::bus::{Bus, Signal};
use crate::domain::{DialogId, Error, IdempotencyKey, LogId, Owner, Result};
use crate::store::{Db, changes, dialogs, keys, locks};

/// Dropping it rolls it back. `store::locks` gives the order in which its locks must be taken.
pub struct Transaction {
    pub db: Db,
    bus: Bus,
    edits: Vec<LogEdit>,
    signals: Vec<Signal>,
}

impl Transaction {
    pub(super) fn new(db: Db, bus: Bus) -> Self {
        Self { db, bus, edits: Vec::new(), signals: Vec::new() }
    }

    /// The edit must have been made from a read under its log's lock.
    pub async fn save(&mut self, edit: LogEdit) -> Result<()> {
        if changes::save(&mut self.db, &[&edit.change]).await? != [true] {
            return Err(Error::Internal("a log changed while it was locked".into()));
        }
        self.edits.push(edit);
        Ok(())
    }

    /// Locks the owner. Then it returns what an earlier request with this key has made, or else
    /// takes the key for `making`. A rival with the same key waits here until the first has ended.
    pub async fn lock_owner_and_use_key<Id: From<Uuid> + Into<Uuid>>(
        &mut self,
        owner: &Owner,
        key: Option<&IdempotencyKey>,
        making: Id,
    ) -> Result<Option<Id>> {
        locks::lock_owner(&mut self.db, owner).await?;
        let Some(key) = key else { return Ok(None) };
        let earlier = made_with(&mut self.db, owner, key).await?;
        if earlier.is_none() {
            keys::insert(&mut self.db, owner, key, making.into()).await?;
        }
        Ok(earlier)
    }

    /// Removes a locked dialog with all that is in it, stops its runs and closes its streams.
    pub(super) async fn delete_dialog(&mut self, id: DialogId) -> Result<()> {
        let unfinished = dialogs::delete(&mut self.db, id).await?;
        self.signals.extend(unfinished.into_iter().map(Signal::Stop));
        self.close_streams(id.into());
        Ok(())
    }

    /// For a log that this transaction deletes.
    pub fn close_streams(&mut self, id: LogId) {
        self.signals.push(Signal::LogDeleted(id));
    }

    pub async fn commit(mut self) -> Result<()> {
        self.db.commit().await?;
        self.edits.into_iter().for_each(|edit| edit.report_committed(&mut self.signals));
        self.bus.publish(self.signals);
        Ok(())
    }
}

/// What an earlier request with this key has made. It is an error if that request was another.
pub(super) async fn made_with<Id: From<Uuid>>(
    db: &mut Db,
    owner: &Owner,
    key: &IdempotencyKey,
) -> Result<Option<Id>> {
    key.made_before(keys::find(db, owner, key).await?.as_ref())
}
