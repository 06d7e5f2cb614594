//! Rows in Postgres, filed by table. Postgres is the only truth.
//!
//! A function here runs statements and has no rules. It takes the verified owner if a caller asks
//! for it, and what is another's is not found. No statement depends on a session's settings, so a
//! transaction pooler can stand between us and Postgres.

pub mod admission;
pub mod announcements;
pub mod catalogs;
pub mod changes;
pub mod context;
pub mod credentials;
pub mod dialogs;
pub mod feedback;
pub mod fleet;
pub mod forks;
pub mod history;
pub mod inspect;
pub mod jobs;
pub mod keys;
pub mod locks;
pub mod logs;
pub mod messages;
pub mod outbox;
pub mod pending;
pub mod personal_data;
pub mod quotas;
pub mod records;
pub mod refreshes;
pub mod retention;
pub mod rewinds;
pub mod run_states;
pub mod runs;
pub mod schema;
pub mod search;
pub mod sign_ins;
pub mod sizes;
pub mod steps;
pub mod summaries;
pub mod surfaces;
pub mod threads;
pub mod transcript;
pub mod urls;
pub mod usage;
pub mod versions;
pub mod waiting;

mod database;
mod errors;
mod pool;
mod probe;
mod queue_schema;
mod statement;
mod types;

pub use database::{Database, Db, within};
pub(crate) use statement::sql;
pub use statement::{CheckedSql, Statement};
pub use types::JsonText;
pub(crate) use types::{json, stored_as, stored_as_text, stored_as_uuid};
