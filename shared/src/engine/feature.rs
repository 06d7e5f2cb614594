//! The one way in which a feature takes part in the engine's work.

use async_trait::async_trait;
use chrono::{DateTime, Utc};

use super::storage::Storage;
use super::transaction::Transaction;
use crate::config::Config;
use crate::domain::life::{Completion, RunState};
use crate::domain::{
    Attachment, DialogId, Feedback, NumberedEvent, Owner, Result, RunContext, RunId, Source,
};
use crate::store::credentials::SecretHash;
use crate::store::personal_data::PersonalTable;
use crate::store::retention::{Cutoffs, Pruned};
use crate::store::{Db, Statement, announcements};

/// Each method's default is to do nothing.
#[async_trait]
pub trait Feature: Send + Sync + 'static {
    /// Adds to the `background` of a run that a worker is about to answer.
    async fn add_context(&self, _storage: &Storage, _context: &mut RunContext) -> Result<()> {
        Ok(())
    }

    /// What comes with a user's message, which has these names for it, or does not say.
    async fn attachments(
        &self,
        _storage: &Storage,
        _owner: &Owner,
        _dialog_id: DialogId,
        _names: Option<&[String]>,
    ) -> Result<Vec<Attachment>> {
        Ok(Vec::new())
    }

    /// Whether [`Feature::run_changed`] has anything to do. If so, the change cannot share a commit.
    fn watches(&self, _config: &Config, _change: &RunChange<'_>) -> bool {
        false
    }

    /// Runs in the transaction that stores the change, under the dialog's lock.
    async fn run_changed(
        &self,
        _config: &Config,
        _tx: &mut Transaction,
        _change: &RunChange<'_>,
    ) -> Result<()> {
        Ok(())
    }

    /// Takes back what these runs have left with it. This runs in the rewind's transaction, under the
    /// dialog's lock.
    async fn rewind(
        &self,
        _config: &Config,
        _tx: &mut Transaction,
        _rewind: &Rewind<'_>,
    ) -> Result<()> {
        Ok(())
    }

    /// Whether this is a built-in tool of its own whose writes others see. Replacing a turn that has
    /// called it must be confirmed, as for a project's tool.
    fn reaches_others(&self, _tool: &str) -> bool {
        false
    }

    /// Copies what a fork needs. This runs under the locks of the original and of its owner.
    async fn fork(&self, _config: &Config, _tx: &mut Transaction, _fork: &Fork<'_>) -> Result<()> {
        Ok(())
    }

    /// Runs in the transaction that stores or withdraws a run's feedback, under the dialog's lock.
    async fn feedback_changed(
        &self,
        _config: &Config,
        _tx: &mut Transaction,
        _change: &FeedbackChange<'_>,
    ) -> Result<()> {
        Ok(())
    }

    /// Whether a waiting command from this source must go on waiting, since its agent does not take it.
    fn holds_back(&self, _config: &Config, _agent: &str, _source: &Source) -> bool {
        false
    }

    /// Its upkeep: what it has stored that must end once no process is configured for it.
    fn leftover_kinds(&self) -> &'static [LeftoverKind] {
        &[]
    }

    /// Its tables with users' data, for an export.
    fn personal_tables(&self) -> &'static [PersonalTable] {
        &[]
    }

    /// Erases what does not go with the user's dialogs. It runs before those are deleted.
    async fn erase(&self, _storage: &Storage, _owner: &Owner) -> Result<()> {
        Ok(())
    }

    /// Counts what is past its age and does not go with a dialog. With `apply`, it deletes that.
    async fn prune(&self, _storage: &Storage, _cutoffs: Cutoffs, _apply: bool) -> Result<Pruned> {
        Ok(Pruned::default())
    }

    /// Those of these credentials that it has issued, and that are still good.
    async fn live_credentials(
        &self,
        _db: &mut Db,
        _hashes: &[SecretHash],
    ) -> Result<Vec<SecretHash>> {
        Ok(Vec::new())
    }
}

/// What one commit does to one run.
pub struct RunChange<'a> {
    /// As it is afterwards.
    pub run: &'a RunState,
    pub events: &'a [NumberedEvent],
    /// If it has completed: what it started from, and what it came to.
    pub completion: Option<(&'a RunContext, &'a Completion)>,
    pub now: DateTime<Utc>,
}

/// The runs that an edit or a regeneration takes out of a dialog's history.
pub struct Rewind<'a> {
    pub owner: &'a Owner,
    pub dialog_id: DialogId,
    /// Oldest first.
    pub run_ids: &'a [RunId],
    /// The runs that those have delegated to, at any depth.
    pub delegated_run_ids: &'a [RunId],
}

/// A new dialog, into which another's history and surfaces have been copied.
pub struct Fork<'a> {
    pub owner: &'a Owner,
    pub from: DialogId,
    pub to: DialogId,
}

pub struct FeedbackChange<'a> {
    pub owner: &'a Owner,
    pub agent: &'a str,
    pub dialog_id: DialogId,
    pub run_id: RunId,
    /// `None` if it was withdrawn.
    pub feedback: Option<&'a Feedback>,
    pub now: DateTime<Utc>,
}

/// Stored work that depends on something in the config that has a name, such as an agent.
pub struct LeftoverKind {
    /// One word. Other releases must use the same.
    pub kind: &'static str,
    /// Completed by the name, as in "schedules of the agent".
    pub description: &'static str,
    /// The names that this config has.
    pub configured: fn(&Config) -> Vec<&String>,
    /// Gives each name that work is stored for, and how much.
    pub count: fn() -> Statement,
    /// Deletes a batch of one name's.
    pub delete: fn(&str) -> Statement,
}

impl LeftoverKind {
    /// Whether any live process has this name.
    pub async fn is_announced(&self, db: &mut Db, name: &str) -> Result<bool> {
        announcements::has(db, &self.announcement(name)).await
    }

    pub(super) fn announcement(&self, name: &str) -> String {
        format!("{} {name}", self.kind)
    }
}
