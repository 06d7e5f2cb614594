//! One statement that stores changes to many logs, and to the dialogs that have them.
//!
//! These types are the arguments of the SQL function `save`. Their fields are in the same order there.

use std::time::Duration;

use chrono::{DateTime, Utc};
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::postgres::types::PgRecordEncoder;
use sqlx::postgres::{PgArgumentBuffer, PgHasArrayType, PgTypeInfo};
use sqlx::{Encode, Postgres, Type};

use super::database::Db;
use super::statement::sql;
use super::types::JsonText;
use crate::domain::{Decision, LogId, MessageId, RequestId, Result, RunId, RunStatus, StepId};
use crate::domain::{Money, RecordId};

/// Stores each change whose log is not locked by another transaction, and still has the version
/// that the change was made from. Says of each whether it did.
pub async fn save(db: &mut Db, changes: &[&LogChange]) -> Result<Vec<bool>> {
    sql!("SELECT surfaced.save($1)", changes).value(db).await
}

/// Declares structs that are sent as composite types of Postgres.
macro_rules! composites {
    ($($(#[$meta:meta])* $name:ident as $sql:literal { $($(#[$doc:meta])* $field:ident: $type:ty,)+ })+) => {$(
        $(#[$meta])*
        #[derive(Debug)]
        pub struct $name { $($(#[$doc])* pub $field: $type,)+ }

        impl Type<Postgres> for $name {
            fn type_info() -> PgTypeInfo {
                PgTypeInfo::with_name(concat!("surfaced.", $sql))
            }
        }

        impl PgHasArrayType for $name {
            fn array_type_info() -> PgTypeInfo {
                PgTypeInfo::with_name(concat!("surfaced._", $sql))
            }
        }

        impl Encode<'_, Postgres> for $name {
            fn encode_by_ref(&self, buffer: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
                let mut record = PgRecordEncoder::new(buffer);
                $(record.encode(&self.$field)?;)+
                record.finish();
                Ok(IsNull::No)
            }
        }
    )+};
}

composites! {
    LogChange as "log_change" {
        id: LogId,
        /// `None` makes a new log.
        version: Option<i64>,
        last_seq: i64,
        writes: i32,
        events: Vec<NewEvent>,
        dialog: Option<DialogChange>,
        records: Option<RecordBatch>,
    }

    RecordBatch as "record_batch" {
        /// Without a run, only `usage` is stored.
        run_id: Option<RunId>,
        tenant: String,
        user_name: String,
        agent: String,
        records: Vec<NewRecord>,
        usage: Vec<UsageEntry>,
    }

    NewRecord as "new_record" {
        id: RecordId,
        kind: String,
        record: JsonText,
        prompt: Option<JsonText>,
    }

    UsageEntry as "usage_entry" {
        id: RecordId,
        model: String,
        estimated: bool,
        input_tokens: i64,
        cached_input_tokens: i64,
        output_tokens: i64,
        cost: Option<Money>,
    }

    NewEvent as "new_event" {
        log_id: LogId,
        seq: i64,
        run_id: Option<RunId>,
        kind: String,
        data: JsonText,
    }

    #[derive(Default)]
    DialogChange as "dialog_change" {
        tenant: String,
        user_name: String,
        admission: Option<Admission>,
        new_dialog: Option<NewDialogRow>,
        new_run: Option<NewRunRow>,
        run: Option<RunUpdate>,
        job: Option<NewJob>,
        message: Option<NewMessage>,
        steps: Vec<StepUpdate>,
        surfaces: Vec<SurfaceUpdate>,
        urls: Vec<NewUrls>,
        /// The change is not stored if a waiting command is due in the dialog.
        needs_no_waiting_command: bool,
    }

    /// Counts a command against its owner. The change is not stored if the owner is locked, has had
    /// another command admitted since `quota_version`, or has used the key.
    Admission as "admission" {
        quota_version: i64,
        since: DateTime<Utc>,
        commands: i64,
        key: Option<String>,
        fingerprint: Option<Vec<u8>>,
    }

    NewDialogRow as "new_dialog" {
        agent: String,
        title: Option<String>,
        listed: bool,
        protocol: String,
        catalog_id: String,
        catalog_hash: String,
        /// The name that its client has for it.
        thread: Option<String>,
        parent_run_id: Option<RunId>,
        created_at: DateTime<Utc>,
    }

    NewRunRow as "new_run" {
        id: RunId,
        roles: Vec<String>,
        first_seq: i64,
        request: JsonText,
        ancestors: Vec<RunId>,
        is_unattended: bool,
        request_id: Option<RequestId>,
        traceparent: Option<String>,
        created_at: DateTime<Utc>,
        expires_at: Option<DateTime<Utc>>,
    }

    RunUpdate as "run_update" {
        id: RunId,
        status: RunStatus,
        roles: Vec<String>,
        is_unattended: bool,
        leases_lost: i32,
        draft: Option<JsonText>,
        expires_at: Option<DateTime<Utc>>,
        relayed_approval: Option<JsonText>,
        /// In whole microseconds.
        ran_for: Duration,
        /// Tokens are added.
        input_tokens: i64,
        output_tokens: i64,
        /// `plan`, `task_state` and `cause` stay as they are unless set.
        plan: Option<JsonText>,
        task_state: Option<JsonText>,
        result: Option<JsonText>,
        error: Option<JsonText>,
        cause: Option<JsonText>,
        /// The number of its terminal event.
        final_seq: Option<i64>,
        attempt_ended_as: Option<String>,
        removes_job: bool,
        cached_input_tokens: i64,
    }

    NewJob as "new_job" {
        run_id: RunId,
        agent: String,
        /// 1 if a person waits for it, and else 0.
        priority: i32,
        /// Puts it behind the jobs that its tenant's other users queue within this time. A free
        /// worker takes it at once all the same.
        delay: Duration,
    }

    /// An entry in the history, which also moves the dialog to the top of its owner's list.
    NewMessage as "new_message" {
        id: MessageId,
        seq: i64,
        run_id: RunId,
        content: JsonText,
        /// The dialog's, if it has none yet.
        title: Option<String>,
        /// The dialog's from now on.
        task_state: Option<JsonText>,
        clears_renderer_errors: bool,
        /// Whether the agent sees no earlier turn from here on.
        starts_context: bool,
    }

    StepUpdate as "step_update" {
        id: StepId,
        run_id: RunId,
        /// The number of its `step.started`. It counts only for a new step.
        seq: i64,
        is_write: bool,
        is_open: bool,
        step: JsonText,
        result: Option<JsonText>,
        decision: Option<Decision>,
        /// It stays as it is unless set.
        provider_state: Option<JsonText>,
        preview: Option<JsonText>,
    }

    SurfaceUpdate as "surface_update" {
        id: Vec<u8>,
        position: i32,
        revision: i64,
        /// `None` deletes it.
        surface: Option<JsonText>,
        sizes: Option<JsonText>,
        excerpts: Option<Vec<Option<String>>>,
    }

    /// The first origin of a URL stands, except that the user can vouch for any URL by typing it.
    NewUrls as "new_urls" {
        urls: Vec<Vec<u8>>,
        seq: i64,
        trusted: bool,
        from_user: bool,
    }
}

impl LogChange {
    /// About how many bytes it sends.
    pub fn size(&self) -> usize {
        let events = self.events.iter().map(|event| &event.data);
        let json = events.chain(self.dialog.iter().flat_map(DialogChange::large_values));
        let records = self.records.iter().flat_map(|batch| &batch.records);
        let json = json.chain(records.flat_map(|record| &record.prompt));
        let urls = self.dialog.iter().flat_map(|dialog| &dialog.urls).flat_map(|new| &new.urls);
        json.map(|json| json.0.get().len()).chain(urls.map(Vec::len)).sum()
    }
}

impl DialogChange {
    fn large_values(&self) -> impl Iterator<Item = &JsonText> {
        let of_run = self.run.iter().flat_map(|run| [&run.result, &run.task_state]);
        let optional = of_run
            .chain(self.steps.iter().map(|step| &step.result))
            .chain(self.surfaces.iter().map(|surface| &surface.surface));
        optional
            .flatten()
            .chain(self.new_run.iter().map(|run| &run.request))
            .chain(self.message.iter().map(|message| &message.content))
    }
}
