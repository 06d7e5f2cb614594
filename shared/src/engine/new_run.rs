//! The one path from a command to a queued run, whoever sent it.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::Value;
use surfaced_catalog::{ButtonCall, PROTOCOL_VERSION};

use super::feature::RunChange;
use super::log_edit::LogEdit;
use crate::domain::life::RunState;
use crate::domain::{
    Command, Content, Event, MessageId, NumberedEvent, Passwords, Request, Result, Source,
    StoredSurface,
};
use crate::store::changes::{NewDialogRow, NewJob, NewMessage, NewRunRow, NewUrls, SurfaceUpdate};
use crate::store::json;
use crate::telemetry::Origin;

/// How far back in its tenant's line a run stands for each unfinished one that its user has. So
/// users take turns, and the many runs of one of them still cannot be passed for ever.
const DELAY_PER_RUN_AHEAD: Duration = Duration::from_secs(60);

pub(super) struct NewRun {
    pub run: RunState,
    /// Without its `data_model`.
    pub command: Command,
    /// The `updateDataModel` messages for what the user has typed, and the surfaces that they changed.
    pub edits: Vec<Value>,
    pub edited: Vec<StoredSurface>,
    pub click_in_words: Option<String>,
    pub call: Option<ButtonCall>,
    pub passwords: Passwords,
    pub urls: Vec<String>,
    pub renderer_errors: Vec<Value>,
    /// The unfinished runs that its user already has.
    pub runs_ahead: u32,
    pub now: DateTime<Utc>,
}

/// A run that an edit has queued.
pub(super) struct Queued {
    pub run: RunState,
    pub event: NumberedEvent,
    pub now: DateTime<Utc>,
}

impl Queued {
    pub fn as_change(&self) -> RunChange<'_> {
        let events = std::slice::from_ref(&self.event);
        RunChange { run: &self.run, events, completion: None, now: self.now }
    }
}

impl NewRun {
    /// For a command with nothing typed into a surface.
    pub fn plain(run: RunState, command: &Command, now: DateTime<Utc>) -> Self {
        Self {
            run,
            command: Command {
                input: command.input.clone(),
                attachments: command.attachments.clone(),
                context: command.context.clone(),
                data_model: None,
                fresh_context: command.fresh_context,
            },
            edits: Vec::new(),
            edited: Vec::new(),
            click_in_words: None,
            call: None,
            passwords: Passwords::default(),
            urls: command.urls(),
            renderer_errors: Vec::new(),
            runs_ahead: 0,
            now,
        }
    }

    pub fn add_to(self, edit: &mut LogEdit) -> Result<Queued> {
        let Self { run, command, edits, edited, urls, renderer_errors, runs_ahead, now, .. } = self;
        let (message_id, content) = (MessageId::generate(), Content::of_command(&command));
        let queued = Event::RunQueued {
            input: command.input.clone(),
            attachments: command.attachments.clone(),
            message_id,
            fresh_context: command.fresh_context,
            a2ui: edits.clone(),
        };
        let event = edit.emit(run.id, queued)?;
        let (seq, origin, dialog) = (event.seq, Origin::current(), edit.dialog(&run.caller.owner));

        dialog.message = Some(NewMessage {
            id: message_id,
            seq,
            run_id: run.id,
            content: json(&content)?,
            title: content.as_title(),
            task_state: None,
            clears_renderer_errors: !renderer_errors.is_empty(),
            starts_context: command.fresh_context,
        });
        let from_user = run.source.is_user();
        dialog
            .urls
            .extend(new_urls(&urls, seq, from_user).map(|urls| NewUrls { from_user, ..urls }));
        for StoredSurface { position, revision, surface } in edited {
            let update = SurfaceUpdate::new(surface.id(), position, revision, Some(&surface))?;
            dialog.surfaces.push(update);
        }
        dialog.new_run = Some(NewRunRow {
            id: run.id,
            roles: run.caller.roles.clone(),
            first_seq: seq,
            request: json(&Request {
                passwords: self.passwords,
                click_in_words: self.click_in_words,
                call: self.call,
                sign_in: run.caller.sign_in.filter(|_| run.source == Source::User),
                command,
                source: run.source.clone(),
                edits,
                renderer_errors,
            })?,
            ancestors: run.source.ancestors().into(),
            is_unattended: run.is_unattended,
            request_id: origin.request_id,
            traceparent: origin.traceparent,
            created_at: now,
            expires_at: run.expires_at,
        });
        dialog.job = Some(job_for(&run, runs_ahead));
        Ok(Queued { run, event, now })
    }
}

pub(super) fn job_for(run: &RunState, runs_ahead: u32) -> NewJob {
    NewJob {
        run_id: run.id,
        agent: run.agent.clone(),
        priority: (!run.is_unattended).into(),
        delay: DELAY_PER_RUN_AHEAD.saturating_mul(runs_ahead),
    }
}

pub(super) fn new_urls(urls: &[String], seq: i64, trusted: bool) -> Option<NewUrls> {
    let urls = Vec::from_iter(urls.iter().map(|url| url.as_bytes().to_vec()));
    (!urls.is_empty()).then_some(NewUrls { urls, seq, trusted, from_user: false })
}

/// A dialog that is not listed, and has neither title nor name.
pub(super) fn hidden_dialog(
    agent: &str,
    catalog_id: &str,
    catalog_hash: &str,
    now: DateTime<Utc>,
) -> NewDialogRow {
    NewDialogRow {
        agent: agent.into(),
        title: None,
        listed: false,
        protocol: PROTOCOL_VERSION.into(),
        catalog_id: catalog_id.into(),
        catalog_hash: catalog_hash.into(),
        thread: None,
        parent_run_id: None,
        created_at: now,
    }
}
