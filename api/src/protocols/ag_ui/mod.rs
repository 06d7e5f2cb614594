//! The AG-UI endpoint. One request sends a command, answers an interrupt, restores the thread, or
//! does what `forwardedProps.surfaced` asks.

mod activities;
mod extension;
mod input;
mod output;

use std::pin::pin;

use axum::extract::State;
use axum::response::Response;
use futures::StreamExt;
use serde_json::{Value, json};
use surfaced_catalog::{Action, REFRESH_EVENT};
use surfaced_shared::domain::{
    Command, Decision, Dialog, IdempotencyKey, Input, Message, MessageId, PageRequest, Replacement,
    Role, Run, RunId, WhenBusy, Withdrawal,
};
use surfaced_shared::engine::Target;
use surfaced_shared::store::{messages, runs};

use super::client::{AgentClient, Thread};
use super::frames;
use crate::app::App;
use crate::auth::SignedIn;
use crate::extract::Body;
use crate::memory::{RequestMemory, load_dialog, wait_for_dialog};
use crate::problem::{Code, Problem};
use crate::routes::{AgentName, refresh};
use extension::{Extension, Kind, missing};
use input::{Resume, ResumeStatus, RunInput, UserMessage};
use output::{Output, refusal};

/// How many of a thread's latest messages a restore gives.
const RESTORED: u16 = 1000;

/// What a request comes to.
enum Resolution {
    /// Show this run, from after the event `seen`. The request `is_repeated` if an earlier stream
    /// may have left a part of an answer in the client.
    Follow {
        run: Box<Run>,
        seen: i64,
        is_repeated: bool,
    },
    /// Show the whole thread once this run's turn has come, and then the run. The client cannot know
    /// what has come before it, or what has left the history for it.
    Rejoin(Box<Run>),
    Restore,
    /// Show the surface of this id, which has been refreshed with no run.
    Refreshed(Box<Dialog>, String),
    Result(Value),
    Nothing,
}

/// Run an agent over AG-UI
///
/// Sends the last message or an A2UI action, or answers an interrupt. With none of these it
/// restores the thread.
#[utoipa::path(post, path = "/v1/agents/{name}/ag-ui", tag = "Protocols", request_body = RunInput,
    params(("name" = String, Path)),
    responses(
        (status = 200, body = Value, content_type = "text/event-stream", description = "AG-UI events"),
        (status = 409, description = "`dialog_busy`, `stale_action`, `writes_made`, `cannot_rewind`"),
        (status = 422, description = "`invalid_request`, `invalid_action`, `no_common_catalog`"),
        (status = 429, description = "`quota_exceeded`, with `Retry-After`"),
    ))]
pub(super) async fn run_ag_ui(
    State(app): State<App>,
    axum::Extension(who): SignedIn,
    AgentName(agent): AgentName,
    Body(input): Body<RunInput>,
) -> Result<Response, Problem> {
    // Taken first, so that a refusal leaves no run.
    let permit = app.stream_permits.acquire(&who.owner)?;
    let client = AgentClient { app: app.clone(), who, agent };
    let dialect = input.dialect();
    let thread = client.thread(Some(&input.thread_id), &dialect).await?;
    let extension = Extension::read(&input.forwarded_props)?;
    let request =
        Request { client: &client, thread: &thread, input: &input, extension: &extension };
    // It has the page's `forwardedProps` too, whose commands are not meant for it.
    let is_suggestion = input.asks_for_suggestions();
    let result = match is_suggestion {
        true => None,
        false => extension.perform(&client, &thread, &input.run_id).await?,
    };
    let resolution = match input.resume.as_deref() {
        _ if is_suggestion => Ok(Resolution::Nothing),
        _ if let Some(result) = result => Ok(Resolution::Result(result)),
        None | Some([]) => Ok(request.command().await?),
        // The protocol wants a bad resume told in the stream.
        Some(answers) => request.resume(answers).await,
    };

    let mut output = Output::new(input, dialect, client.text_escaper());
    let (memory, mut rejoined) = (RequestMemory::current()?, None);
    let mut followed = match resolution {
        Ok(Resolution::Follow { run, seen, is_repeated }) => {
            let dialog =
                wait_for_dialog(&mut app.engine.db(), &client.who.owner, run.dialog_id).await?;
            let run = caught_up(&client, *run, &dialog).await?;
            output.begin(&dialog, Some(&run));
            if is_repeated {
                output.start_over();
            }
            Some((run, seen))
        }
        Ok(Resolution::Rejoin(run)) => {
            output.announce(run.dialog_id, Some(run.id));
            rejoined = Some(*run);
            None
        }
        Ok(Resolution::Refreshed(dialog, surface_id)) => {
            output.show_surface(&dialog, &surface_id);
            None
        }
        Ok(Resolution::Result(result)) => {
            output.give_result(result);
            None
        }
        Ok(Resolution::Restore) => {
            restore(&client, &thread, &mut output).await?.map(|run| (run, 0))
        }
        Ok(Resolution::Nothing) => {
            output.nothing_to_show();
            None
        }
        Err(problem) => {
            output.refuse(&problem);
            None
        }
    };
    let events = async_stream::stream! {
        yield output.take();
        if let Some(run) = rejoined {
            match memory.around(rejoin(&client, run, &mut output)).await {
                Ok(run) => followed = Some((run, 0)),
                Err(problem) => output.refuse(&problem),
            }
            yield output.take();
        }
        if let Some((run, seen)) = followed {
            let mut progress = pin!(client.follow(run, seen));
            while let Some(progress) = progress.next().await {
                output.show(progress);
                yield output.take();
            }
        }
    };
    Ok(frames::respond(&app, permit, events.flat_map(futures::stream::iter), |p| refusal(&p)))
}

/// The run as of `dialog`, or later if it has ended. Its events build on the dialog's surfaces
/// only while it is the active run.
async fn caught_up(client: &AgentClient, run: Run, dialog: &Dialog) -> Result<Run, Problem> {
    match &dialog.active_run {
        Some(active) if active.id == run.id => Ok(active.clone()),
        _ if run.status.is_finished() => Ok(run),
        _ => Ok(runs::get(&mut client.app.engine.db(), &client.who.owner, run.id).await?),
    }
}

/// Returns the run to follow.
async fn rejoin(client: &AgentClient, run: Run, output: &mut Output) -> Result<Run, Problem> {
    let (engine, owner) = (&client.app.engine, &client.who.owner);
    let run = client.when_its_turn_comes(run).await?;
    let dialog = wait_for_dialog(&mut engine.db(), owner, run.dialog_id).await?;
    let run = caught_up(client, run, &dialog).await?;
    let page = PageRequest { limit: RESTORED, cursor: None };
    let history = messages::list(&mut engine.db(), owner, run.dialog_id, &page).await?;
    output.start_from(&dialog, Some(&run));
    output.show_history(history.items);
    Ok(run)
}

/// Returns the run that is still to be followed.
async fn restore(
    client: &AgentClient,
    thread: &Thread,
    output: &mut Output,
) -> Result<Option<Run>, Problem> {
    let Some(named) = &thread.dialog else {
        output.nothing_to_show();
        return Ok(None);
    };
    let dialog =
        load_dialog(&mut client.app.engine.db(), &client.who.owner, named.dialog_id).await?;
    let history = latest(client, thread, RESTORED).await?;
    output.restore(&dialog, history);
    Ok(dialog.active_run)
}

/// Newest first.
async fn latest(
    client: &AgentClient,
    thread: &Thread,
    limit: u16,
) -> Result<Vec<Message>, Problem> {
    let Some(dialog) = &thread.dialog else { return Ok(Vec::new()) };
    let page = PageRequest { limit, cursor: None };
    Ok(messages::list(&mut client.app.engine.db(), &client.who.owner, dialog.dialog_id, &page)
        .await?
        .items)
}

struct Request<'a> {
    client: &'a AgentClient,
    thread: &'a Thread,
    input: &'a RunInput,
    extension: &'a Extension,
}

impl Request<'_> {
    /// The command that the request brings, and what tells it from any other.
    async fn read_command(&self) -> Result<Option<(Command, Value)>, Problem> {
        let Extension { kind, replaces, fresh_context, .. } = *self.extension;
        if kind == Kind::Regenerate {
            let (AgentClient { app, who, .. }, dialog_id) = (self.client, self.thread.dialog_id()?);
            let run_id = replaces.ok_or_else(|| missing("replaces"))?;
            let mut command = app.engine.command_to_repeat(&who.owner, dialog_id, run_id).await?;
            command.context = self.input.context().or(command.context);
            return Ok(Some((command, json!(["regenerate", run_id]))));
        }
        let (identity, input) = if let Some(mut action) = self.input.action()? {
            // Two clicks differ by their time, or else by the runs that carry them.
            let run_id = action.timestamp.is_empty().then_some(&self.input.run_id);
            let Action { name, surface_id, source_component_id, timestamp, .. } = &action;
            let identity = json!([name, surface_id, source_component_id, timestamp, run_id]);
            if action.timestamp.is_empty() {
                action.timestamp = chrono::Utc::now().to_rfc3339();
            }
            (identity, Input::Action { action, revision: None })
        } else {
            match self.input.last_message()? {
                Some(message) if replaces.is_some() || !self.is_restored(&message).await? => {
                    (message.identity(), Input::Message { text: message.text })
                }
                _ if replaces.is_some() => {
                    return Err(Problem::invalid(
                        "With `replaces`, the last message must be the user's.",
                    ));
                }
                _ => return Ok(None),
            }
        };
        let mut command = Command { context: self.input.context(), fresh_context, ..input.into() };
        if let Some(run_id) = replaces.filter(|_| !command.input.is_action()) {
            let (AgentClient { app, who, .. }, dialog_id) = (self.client, self.thread.dialog_id()?);
            command.attachments = app.engine.attachments_of(&who.owner, dialog_id, run_id).await?;
        }
        // An edit may keep the id of its message, and even the words.
        Ok(Some((command, replaces.map_or(identity.clone(), |run_id| json!([identity, run_id])))))
    }

    async fn command(&self) -> Result<Resolution, Problem> {
        let Some((command, identity)) = self.read_command().await? else {
            return Ok(Resolution::Restore);
        };
        if let Input::Action { action, .. } = &command.input
            && action.name == REFRESH_EVENT
        {
            let (AgentClient { app, who, .. }, id) = (self.client, self.thread.dialog_id()?);
            let _ = refresh::apply(app, who, id, action, None).await?;
            let dialog = wait_for_dialog(&mut app.engine.db(), &who.owner, id).await?;
            return Ok(Resolution::Refreshed(dialog.into(), action.surface_id.clone()));
        }
        let only_appends =
            self.extension.replaces.is_none() && self.extension.when_busy != WhenBusy::Interrupt;

        // A client tries again under a new run id, so the key is the message's. Sent again, it
        // finds its run; if that was in vain, the next key in the chain finds or makes another.
        let mut in_vain = None;
        loop {
            let run = self.submit(&command, &identity, in_vain).await?;
            let has_failed = run.error.as_ref().is_some_and(|error| error.retryable);
            if has_failed || run.withdrawal.as_ref().is_some_and(Withdrawal::is_refusal) {
                in_vain = Some(run.id);
            } else if only_appends && run.has_begun() {
                let is_repeated = in_vain.is_some() || run.attempt > 0;
                return Ok(Resolution::Follow { run: run.into(), seen: 0, is_repeated });
            } else {
                return Ok(Resolution::Rejoin(run.into()));
            }
        }
    }

    /// A click's values may hold a password, which could be guessed from a stored hash. So they join
    /// the key only if a click with other values has used it, as two rows of one list can.
    async fn submit(
        &self,
        command: &Command,
        identity: &Value,
        in_vain: Option<RunId>,
    ) -> Result<Run, Problem> {
        let name = self.key_name(identity, in_vain);
        let values = match &command.input {
            Input::Action { action, .. } => json!(action.context),
            Input::Message { .. } => Value::Null,
        };
        let Extension { when_busy, replaces, .. } = *self.extension;
        let target = match replaces {
            // A replacement that was in vain is what now stands in that place.
            Some(run_id) => Target::Replace(Replacement {
                dialog_id: self.thread.dialog_id()?,
                run_id: in_vain.unwrap_or(run_id),
                confirmed: self.extension.confirmed(),
            }),
            None => self.thread.target.clone(),
        };
        let key = IdempotencyKey::derived(name.clone(), values.clone());
        match self.client.submit(&target, command.clone(), when_busy, &key).await {
            Err(problem) if problem.code == Code::IdempotencyKeyReused => {
                let key = IdempotencyKey::derived(json!([name, values]), Value::Null);
                self.client.submit(&target, command.clone(), when_busy, &key).await
            }
            submitted => submitted,
        }
    }

    fn key_name(&self, identity: &Value, in_vain: Option<RunId>) -> Value {
        json!(["ag-ui", self.client.agent, self.input.thread_id.0, identity, in_vain])
    }

    /// Whether the client has this message from a restore.
    async fn is_restored(&self, message: &UserMessage<'_>) -> Result<bool, Problem> {
        // Our ids are UUIDv7 and clients' seldom are, which spares most requests the query.
        let id = message.id.parse::<MessageId>().ok().filter(|id| id.get_version_num() == 7);
        let Some(id) = id else { return Ok(false) };
        let history = latest(self.client, self.thread, RESTORED).await?;
        Ok(history.iter().any(|stored| stored.id == id && stored.content.text == message.text))
    }

    async fn resume(&self, answers: &[Resume]) -> Result<Resolution, Problem> {
        let unknown = || Problem::new(Code::NotFound, "This thread has no such interrupt.");
        let [answer] = answers else {
            return Err(Problem::invalid(
                "resume must have one entry: one interrupt is open at a time.",
            ));
        };
        let (run_id, approval_id) = answer.ids().ok_or_else(unknown)?;
        let run =
            runs::get(&mut self.client.app.engine.db(), &self.client.who.owner, run_id).await?;
        if self.thread.dialog.as_ref().is_none_or(|dialog| dialog.dialog_id != run.dialog_id) {
            return Err(unknown());
        }
        // The stock client holds on to an interrupt until some run finishes well, so one that is
        // long over must not stand in the way of what the user does next.
        let brings_a_command = self.extension.replaces.is_some() || self.brings_a_command().await?;
        // Both of these close the interrupt without approving it.
        let talks_over = matches!(self.extension.when_busy, WhenBusy::Steer | WhenBusy::Interrupt);
        match (run.status.is_finished(), brings_a_command) {
            (true, true) => self.command().await,
            (false, true) if talks_over && answer.decision()?.0 == Decision::Deny => {
                self.command().await
            }
            (true, false) if answer.status == ResumeStatus::Cancelled => Ok(Resolution::Restore),
            (false, true) => Err(Problem::new(
                Code::DialogBusy,
                "Answer the interrupt alone, and send the new message once its run has ended.",
            )),
            (_, false) => {
                let (decision, reason) = answer.decision()?;
                let (run, seen) = self.client.decide(run_id, approval_id, decision, reason).await?;
                let is_repeated = seen == 0 || run.approval.is_some();
                Ok(Resolution::Follow { run: run.into(), seen, is_repeated })
            }
        }
    }

    async fn brings_a_command(&self) -> Result<bool, Problem> {
        let history = latest(self.client, self.thread, RESTORED).await?;
        let mut said = history.iter().map(|m| &m.content).filter(|said| said.role == Role::User);
        if let Some(action) = self.input.action()? {
            return Ok(!said.any(|said| said.action.as_ref() == Some(&action)));
        }
        let Some(message) = self.input.last_message()? else { return Ok(false) };
        // Keys last a day, so the same words are new only if the client also has them once more.
        let stored = said.filter(|said| said.text == message.text).count();
        let key = IdempotencyKey::derived(self.key_name(&message.identity(), None), Value::Null);
        let engine = &self.client.app.engine;
        Ok(self.input.copies_of_last() > stored
            && engine.made_before::<RunId>(&self.client.who.owner, &key).await?.is_none())
    }
}
