//! The transactions: accept, claim, write, decide, cancel, sweep.
//!
//! Each loads rows, asks the domain what follows, saves that and publishes it. It can do so in two
//! ways, which store the same [`LogEdit`] with the same statement:
//!
//! - **Without waiting for a lock.** The edit is stored only if its log has not changed since it was
//!   read, and shares its commit with whatever else the process is storing. Nearly all go this way.
//! - **In a [`Transaction`]** that takes the dialog's lock first. This is for an edit that lost a
//!   race, or that needs more than one log or a feature's rows.

mod accept;
mod admission;
mod backlog;
mod busy;
mod catalogs;
mod claim;
mod core;
mod decide;
mod dialogs;
mod effects;
mod feature;
mod feedback;
mod fork;
mod group_commit;
mod ledger;
mod leftovers;
mod log_edit;
mod new_run;
mod pending;
mod personal_data;
mod refresh;
mod retention;
mod rewind;
mod search;
mod storage;
mod surfaces;
mod sweep;
mod timeline;
mod transaction;
mod transitions;
mod upkeep;
mod vault;
mod waiting;
mod write;

pub use self::core::Engine;
pub use accept::{Accepted, Target};
pub use feature::{Feature, FeedbackChange, Fork, LeftoverKind, Rewind, RunChange};
pub use leftovers::{Dependency, Leftover};
pub use log_edit::LogEdit;
pub use storage::Storage;
pub use timeline::{InspectedRun, TimelineEntry, TimelineEvent, WorkStart};
pub use transaction::Transaction;
pub use upkeep::{ProcessRole, Upkeep};
pub use vault::{Opened, Vault};
pub use write::{HeldRun, Pace};
