//! Accepting a command: one transaction, so a refused one leaves nothing and a repeat runs once.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::types::Json;
use surfaced_catalog::{
    Catalog, apply_edits, check_action, urls_from_user, urls_in_text, urls_in_value,
};
use uuid::Uuid;

use super::dialogs::{self, Locked};
use super::history::{self, Entry};
use super::journal::{self, Journal};
use super::surfaces::{self, StoredSurface};
use super::urls::{self, Origin};
use super::{IdempotencyKey, NewDialog, Result, Store, StoreError, Tx, json, queue, threads};
use crate::json::abridge;
use crate::{
    Command, Content, Event, Identity, Input, Owner, Role, Run, RunStatus, Usage, telemetry,
};

const TITLE_BYTES: usize = 60;

/// Where a command goes.
#[derive(Clone, Debug)]
pub enum Target {
    Dialog(Uuid),
    /// A dialog of its own, which is never listed or continued.
    OneShot(NewDialog),
    /// The dialog that the client calls by this name, made if there is none or it gives no name.
    Thread(Option<String>, NewDialog),
}

/// What a run was asked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// Without its `data_model`, of which only `edits` was taken.
    pub command: Command,
    /// The `updateDataModel` messages that stored what the user had typed.
    pub edits: Vec<Value>,
    pub renderer_errors: Vec<Value>,
}

impl Store {
    pub async fn accept(
        &self,
        who: &Identity,
        target: &Target,
        command: Command,
        key: Option<&IdempotencyKey>,
    ) -> Result<Run> {
        let (owner, run_id) = (&who.owner, Uuid::now_v7());
        let mut tx = self.pool.begin().await?;
        let earlier = match key {
            Some(key) => key.take(&mut tx, owner, run_id).await,
            None => Ok(None),
        };
        // Ownership is judged first, so its error comes before the key's.
        let (dialog_id, dialog) = open_target(&mut tx, owner, target).await?;
        if let Some(made) = earlier? {
            tx.rollback().await?;
            return self.run(owner, made).await;
        }
        if self.allowed.get(&dialog.agent).is_some_and(|allow| !allow.admits(who)) {
            return Err(StoreError::AgentForbidden(dialog.agent));
        }
        dialog.ensure_idle()?;

        let mut journal = Journal::new(dialog_id, dialog.last_seq);
        let (seq, message_id) = (journal.next_seq(), Uuid::now_v7());
        let (edits, user_urls) = self.check_input(&mut tx, dialog_id, &dialog, &command).await?;
        urls::record(&mut tx, dialog_id, seq, Origin::User, &user_urls).await?;
        let content = &content_of(&command.input);
        history::add(&mut tx, Entry { id: message_id, dialog_id, run_id, seq, content }).await?;
        let input = command.input.clone();
        journal.record(run_id, Event::RunQueued { input, message_id, a2ui: edits.clone() })?;

        let command = Command { data_model: None, ..command };
        let request = Request { command, edits, renderer_errors: dialog.renderer_errors.0 };
        let origin = telemetry::Origin::current();
        let created_at: DateTime<Utc> = sqlx::query_scalar(
            "WITH active AS (
                 UPDATE dialogs SET active_at = now(), title = coalesce(title, $8), renderer_errors = '[]'
                 WHERE id = $2 AND listed)
             INSERT INTO runs (id, dialog_id, tenant, user_name, roles, status, first_seq, request,
                               expires_at, request_id, traceparent)
             VALUES ($1, $2, $3, $4, $9, 'queued', $5, $6::json, now() + $7, $10, $11)
             RETURNING created_at",
        )
        .bind(run_id)
        .bind(dialog_id)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .bind(seq)
        .bind(json(&request)?)
        .bind(self.limits.queued_seconds.duration())
        .bind(title_from(&content.text))
        .bind(&who.roles)
        .bind(origin.request_id)
        .bind(origin.traceparent)
        .fetch_one(&mut *tx)
        .await?;
        queue::push(&mut tx, &dialog.agent, run_id).await?;
        self.admit(&mut tx, owner).await?;
        self.commit(tx, vec![journal]).await?;
        Ok(Run {
            id: run_id,
            dialog_id,
            status: RunStatus::Queued,
            attempt: 0,
            result: None,
            error: None,
            plan: Vec::new(),
            steps: Vec::new(),
            approval: None,
            rejections: Vec::new(),
            usage: Usage::default(),
            created_at,
            finished_at: None,
        })
    }

    /// Checks the command against the UI that was shown, and stores what the user typed.
    /// Returns those edits, and the URLs that the user brought.
    async fn check_input(
        &self,
        tx: &mut Tx,
        dialog_id: Uuid,
        dialog: &Locked,
        command: &Command,
    ) -> Result<(Vec<Value>, Vec<String>)> {
        let (mut urls, action) = match &command.input {
            Input::Message { text } => (urls_in_text(text), None),
            Input::Action { action, revision } => (Vec::new(), Some((action, *revision))),
        };
        urls.extend(urls_in_value(&json!(command.context)));
        if action.is_none() && command.data_model.is_none() {
            return Ok((Vec::new(), urls));
        }

        let catalog = self.catalogs.get(&mut **tx, &dialog.catalog_hash).await?;
        let mut stored = surfaces::load(tx, dialog_id).await?;
        let target =
            action.map(|(a, revision)| current(&stored, &a.surface_id, revision)).transpose()?;
        let shown = stored.iter().map(|stored| stored.surface.clone()).collect();
        let edits = self.store_edits(tx, dialog_id, &catalog, &mut stored, command).await?;
        if let Some(((action, _), index)) = action.zip(target) {
            check_action(&catalog, &stored[index].surface, action)?;
        }
        // What the agent put into a form or a button does not become the user's by coming back.
        let sent = json!([edits, action.map(|(action, _)| &action.context)]);
        urls.extend(urls_from_user(&sent, &shown));
        Ok((edits, urls))
    }

    async fn store_edits(
        &self,
        tx: &mut Tx,
        dialog_id: Uuid,
        catalog: &Catalog,
        stored: &mut [StoredSurface],
        command: &Command,
    ) -> Result<Vec<Value>> {
        let mut all = Vec::new();
        for StoredSurface { surface, .. } in stored {
            let Some(model) = command.data_model.as_ref().and_then(|all| all.get(surface.id()))
            else {
                continue;
            };
            let edits = apply_edits(catalog, surface, model, &self.limits.ui)?;
            if !edits.is_empty() {
                surfaces::save_edited(tx, dialog_id, surface).await?;
            }
            all.extend(edits);
        }
        Ok(all)
    }
}

async fn open_target(tx: &mut Tx, owner: &Owner, target: &Target) -> Result<(Uuid, Locked)> {
    let id = match target {
        Target::Dialog(id) => *id,
        Target::Thread(name, new) => threads::open(tx, owner, name.as_deref(), new).await?,
        // Nobody else can see the new dialog before the commit, so it needs no lock.
        Target::OneShot(new) => {
            let id = dialogs::insert(tx, owner, Uuid::now_v7(), new, false).await?.id;
            let dialog = Locked {
                agent: new.agent.clone(),
                catalog_hash: new.catalog.hash().into(),
                last_seq: 0,
                active_run: None,
                renderer_errors: Json::default(),
            };
            return Ok((id, dialog));
        }
    };
    journal::lock(tx, id).await?;
    Ok((id, Locked::read(tx, owner, id).await?))
}

/// Finds the surface that an action came from, if the user saw it as it is now.
fn current(stored: &[StoredSurface], id: &str, seen: Option<i64>) -> Result<usize> {
    let stale = |why| StoreError::StaleAction(format!("{why} Reload the dialog and try again."));
    let Some(index) = stored.iter().position(|stored| stored.surface.id() == id) else {
        return Err(stale(format!("The surface {id:?} is not live.")));
    };
    let revision = stored[index].revision;
    match seen {
        Some(seen) if seen != revision => {
            Err(stale(format!("The surface {id:?} is at revision {revision}, not {seen}.")))
        }
        _ => Ok(index),
    }
}

fn content_of(input: &Input) -> Content {
    let (text, action) = match input {
        Input::Message { text } => (text.clone(), None),
        Input::Action { action, .. } => (String::new(), Some(action.clone())),
    };
    let surface_ids = action.iter().map(|action| action.surface_id.clone()).collect();
    Content { role: Role::User, text, action, surface_ids }
}

fn title_from(text: &str) -> Option<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty());
    let start = words.take(TITLE_BYTES).collect::<Vec<_>>().join(" ");
    (!start.is_empty()).then(|| abridge(&start, TITLE_BYTES))
}
