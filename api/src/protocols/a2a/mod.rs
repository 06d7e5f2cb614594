//! The A2A endpoint: JSON-RPC, in versions 1.0 and 0.3. A context is a dialog, and a task is a run.

mod approval_surface;
pub(super) mod card;
mod message;
mod refresh;
mod renderer;
mod rpc;
mod task;

use std::pin::pin;

use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use futures::StreamExt;
use serde::Deserialize;
use serde_json::{Value, json};
use surfaced_catalog::{Action, REFRESH_EVENT, RendererError};
use surfaced_shared::a2a::{Kind, Method, Version};
use surfaced_shared::domain::{Command, IdempotencyKey, Identity, Input, Run, RunStatus, WhenBusy};
use surfaced_shared::store::{runs, threads};
use uuid::Uuid;

use super::client::{AgentClient, Thread, ThreadName};
use super::frames;
use super::progress::Progress;
use crate::app::App;
use crate::auth::SignedIn;
use crate::extract::{Body, at_most};
use crate::memory::{RequestMemory, wait_for_dialog};
use crate::problem::Problem;
use crate::routes::{AgentName, LARGEST_REPORT, LONGEST_WAIT, wait};
use crate::stream_permits::StreamPermit;
use approval_surface::Decided;
use message::{Message, SendParams};
use renderer::Renderer;
use rpc::{Call, Refusal};
use task::Task;

/// Each report is a write, and the agent reads no more than these.
const MOST_REPORTS: usize = 8;

/// Call an agent over A2A
///
/// `SendMessage`, `SendStreamingMessage`, `GetTask`, `CancelTask` and `SubscribeToTask`, or their
/// names in A2A 0.3.
#[utoipa::path(post, path = "/v1/agents/{name}/a2a", tag = "Protocols", request_body = Call,
    params(("name" = String, Path)),
    responses(
        (status = 200, description = "A JSON-RPC result or error, or a stream of them",
            content((Value = "application/json"), (Value = "text/event-stream"))),
        (status = 400, body = Value, description = "A JSON-RPC error: the body is no call"),
        (status = 429, description = "`quota_exceeded`, with `Retry-After`"),
    ))]
pub(super) async fn call_a2a(
    State(app): State<App>,
    Extension(who): SignedIn,
    AgentName(agent): AgentName,
    headers: HeaderMap,
    call: Result<Body<Call>, Problem>,
) -> Response {
    let mut call = match call {
        Ok(Body(call)) => call,
        Err(problem) => return Refusal::of_body(problem).respond(&Value::Null),
    };
    let answered = answer(AgentClient { app, who, agent }, &mut call, &headers).await;
    answered.unwrap_or_else(|refusal| refusal.respond(&call.id))
}

async fn answer(
    client: AgentClient,
    call: &mut Call,
    headers: &HeaderMap,
) -> Result<Response, Refusal> {
    if call.jsonrpc != "2.0" {
        return Err(Refusal::new(rpc::INVALID_REQUEST, "jsonrpc must be \"2.0\"."));
    }
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let asked = header("a2a-version");
    if !asked.is_empty() && !asked.starts_with("1.") && !asked.starts_with("0.3") {
        return Err(Refusal::new(rpc::VERSION_NOT_SUPPORTED, "A2A-Version must be 1.0 or 0.3."));
    }
    let (method, version) =
        Method::named(&call.method).ok_or_else(|| Refusal::of_method(&call.method))?;
    let renderer = Renderer::of(version, headers);
    let extension = renderer.extension;
    let exchange = Exchange { client, version, renderer, id: call.id.clone() };
    let mut response = match method {
        Method::Send => exchange.send(call.params()?).await?,
        Method::Stream => exchange.send_and_stream(call.params()?).await?,
        Method::Get => exchange.get(call.params()?).await?,
        Method::Cancel => exchange.cancel(call.params()?).await?,
        Method::Subscribe => exchange.subscribe(call.params()?).await?,
    };
    if let Some(extension) = extension {
        let uri = HeaderValue::from_static(extension.uri());
        response.headers_mut().insert(version.extensions_header(), uri);
    }
    Ok(response)
}

#[derive(Deserialize)]
struct TaskParams {
    id: String,
}

struct Exchange {
    client: AgentClient,
    version: Version,
    renderer: Renderer,
    /// The call's.
    id: Value,
}

/// What a message comes to.
enum Submitted {
    /// A run, to be followed from after that event.
    Task(Box<(Task, Run)>, i64),
    /// It starts no run, and these are the results: one, unless they are streamed.
    Reply(Vec<Value>),
}

impl Exchange {
    async fn send(mut self, params: SendParams) -> Result<Response, Refusal> {
        let result = match self.take(&params, false).await? {
            Submitted::Reply(mut results) => results.pop().unwrap_or_default(),
            Submitted::Task(taken, _) => {
                let (mut task, mut run) = *taken;
                if params.waits() {
                    drop(params);
                    run = wait(&self.client.app, &self.client.who.owner, run, LONGEST_WAIT).await?;
                }
                redraw_if_forgetful(&self.client, &mut task, &run).await?;
                self.version.wrap(Kind::Task, task.snapshot(&run))
            }
        };
        Ok(self.reply(result))
    }

    async fn send_and_stream(mut self, params: SendParams) -> Result<Response, Refusal> {
        // Taken first, so that a refusal leaves no run.
        let permit = self.client.app.stream_permits.acquire(&self.client.who.owner)?;
        Ok(match self.take(&params, true).await? {
            Submitted::Task(taken, seen) => self.stream(permit, taken.0, taken.1, seen)?,
            Submitted::Reply(results) => {
                let frames = results.into_iter().map(|result| rpc::success(&self.id, result));
                let frames = futures::stream::iter(Vec::from_iter(frames));
                frames::respond(&self.client.app, permit, frames, |p| {
                    Refusal::from(p).body(&self.id)
                })
            }
        })
    }

    async fn get(self, params: TaskParams) -> Result<Response, Refusal> {
        let (task, run) = self.find(&params.id).await?;
        Ok(self.reply(self.version.tag(Kind::Task, task.snapshot(&run))))
    }

    async fn cancel(self, params: TaskParams) -> Result<Response, Refusal> {
        let (task, run) = self.find(&params.id).await?;
        let run = self.client.app.engine.cancel(&self.client.who.owner, run.id).await?;
        if run.status != RunStatus::Cancelled {
            return Err(Refusal::new(rpc::TASK_NOT_CANCELABLE, "The task has already ended."));
        }
        Ok(self.reply(self.version.tag(Kind::Task, task.snapshot(&run))))
    }

    async fn subscribe(self, params: TaskParams) -> Result<Response, Refusal> {
        let (task, run) = self.find(&params.id).await?;
        if run.status.is_finished() {
            return Err(Refusal::new(rpc::UNSUPPORTED_OPERATION, "The task has ended. Get it."));
        }
        let permit = self.client.app.stream_permits.acquire(&self.client.who.owner)?;
        self.stream(permit, task, run, 0)
    }

    async fn take(&mut self, params: &SendParams, is_streamed: bool) -> Result<Submitted, Refusal> {
        self.renderer.learn_from(&params.message)?;
        let (client, message) = (&self.client, &params.message);
        if params.wants_push() {
            return Err(Refusal::no_push());
        }
        if let Some(task_id) = message.task_id() {
            return self.take_decision(task_id, message).await;
        }
        let (command, reports) = message.contents()?;
        let click = command.as_ref().and_then(|Command { input, .. }| match input {
            Input::Action { action, .. } => Some(action),
            _ => None,
        });
        let is_forgetful = click.is_some() && message.context_id().is_none();
        if let Some(decided) = click.and_then(Decided::by) {
            return self.take_decision_by_click(decided, is_forgetful).await;
        }
        let name = match (message.context_id(), click) {
            (Some(id), _) => Some(id.to_owned()),
            (None, Some(click)) => self.context_of(click).await?,
            (None, None) => None,
        };
        let name = name.map(ThreadName::try_from).transpose();
        let name = name.map_err(|fault| Problem::invalid(format!("contextId {fault}.")))?;
        let thread = client.thread(name.as_ref(), &self.renderer.dialect).await?;
        self.report(&thread, &reports).await?;
        let Some(command) = command else {
            let reply = json!({
                "messageId": Uuid::now_v7(),
                "contextId": message.context_id(),
                "role": self.version.pick("ROLE_AGENT", "agent"),
                "parts": [self.version.data_part(json!({ "reported": reports.len() }))],
            });
            return Ok(Submitted::Reply(vec![self.version.wrap(Kind::Message, reply)]));
        };
        if let Input::Action { action, .. } = &command.input
            && action.name == REFRESH_EVENT
        {
            let (id, models) = (thread.dialog_id()?, command.data_model.as_ref());
            let a2ui = refresh::apply(client, id, action, models, is_forgetful).await?;
            let context_id = name.map_or_else(|| id.to_string(), |name| name.0);
            let results = refresh::results(&self.renderer, &context_id, a2ui, is_streamed);
            return Ok(Submitted::Reply(results));
        }
        let key = json!(["a2a", client.agent, message.context_id(), message.message_id]);
        let run = client
            .submit(
                &thread.target,
                command,
                WhenBusy::Reject,
                &IdempotencyKey::derived(key, json!(message)),
            )
            .await?;
        let context_id = name.map_or_else(|| run.dialog_id.to_string(), |name| name.0);
        let mut task = Task::new(self.renderer.clone(), run.id, context_id, client.text_escaper());
        task.is_forgetful = is_forgetful;
        Ok(Submitted::Task(Box::new((task, run)), 0))
    }

    /// The official samples name no context, so their click is on the latest surface of its name.
    async fn context_of(&self, click: &Action) -> Result<Option<String>, Problem> {
        let AgentClient { app, who, agent } = &self.client;
        Ok(threads::latest_with(&mut app.engine.db(), &who.owner, agent, &click.surface_id).await?)
    }

    async fn take_decision_by_click(
        &self,
        Decided { task_id, approval_id, decision }: Decided,
        is_forgetful: bool,
    ) -> Result<Submitted, Refusal> {
        let (mut task, run) = self.find(&task_id).await?;
        let (run, seen) = self.client.decide(run.id, approval_id, decision, None).await?;
        task.is_forgetful = is_forgetful;
        task.unsent.push(approval_surface::removal(approval_id));
        Ok(Submitted::Task(Box::new((task, run)), seen))
    }

    async fn take_decision(&self, task_id: &str, message: &Message) -> Result<Submitted, Refusal> {
        let (task, run) = self.find(task_id).await?;
        if message.context_id().is_some_and(|id| id != task.context_id) {
            return Err(Problem::invalid("contextId is not that of the task.").into());
        }
        let Some(answer) = message.answer()? else {
            let detail = "A task takes only a data part {approvalId, decision}. \
                To go on with the dialog, send its contextId and no taskId.";
            return Err(Refusal::new(rpc::UNSUPPORTED_OPERATION, detail));
        };
        let decided =
            self.client.decide(run.id, answer.approval_id, answer.decision, answer.reason);
        let (run, seen) = decided.await?;
        Ok(Submitted::Task(Box::new((task, run)), seen))
    }

    async fn report(&self, thread: &Thread, reports: &[RendererError]) -> Result<(), Problem> {
        for report in reports.iter().take(MOST_REPORTS).map(|report| json!(report)) {
            let no_dialog = || Problem::invalid("An error needs the contextId of its surface.");
            let dialog_id = thread.dialog.as_ref().ok_or_else(no_dialog)?.dialog_id;
            at_most("error", report.to_string().len(), LARGEST_REPORT)?;
            self.client
                .app
                .engine
                .report_renderer_error(&self.client.who.owner, dialog_id, report)
                .await?;
        }
        Ok(())
    }

    async fn find(&self, id: &str) -> Result<(Task, Run), Problem> {
        let AgentClient { app, who: Identity { owner, .. }, agent } = &self.client;
        let id = id.parse().map_err(|_| Problem::not_found())?;
        let context_id = threads::name_of_run(&mut app.engine.db(), owner, agent, id).await?;
        let task = Task::new(self.renderer.clone(), id, context_id, self.client.text_escaper());
        Ok((task, runs::get(&mut app.engine.db(), owner, id).await?))
    }

    fn reply(&self, result: Value) -> Response {
        Json(rpc::success(&self.id, result)).into_response()
    }

    fn stream(
        self,
        permit: StreamPermit,
        mut task: Task,
        run: Run,
        seen: i64,
    ) -> Result<Response, Refusal> {
        let Self { client, version, id, .. } = self;
        let (app, call_id) = (client.app.clone(), id.clone());
        let memory = RequestMemory::current()?;
        let frames = async_stream::stream! {
            yield rpc::success(&id, version.wrap(Kind::Task, task.opening(&run)));
            let mut progress = pin!(client.clone().follow(run, seen));
            while let Some(progress) = progress.next().await {
                let results = match progress {
                    Progress::Event(event) => task.updates(*event),
                    Progress::Settled(run) => {
                        let redraw = redraw_if_forgetful(&client, &mut task, &run);
                        if let Err(problem) = memory.around(redraw).await {
                            return yield Refusal::from(problem).body(&id);
                        }
                        task.last_updates(&run)
                    }
                    Progress::Lost(problem) => return yield Refusal::from(problem).body(&id),
                };
                for result in results {
                    yield rpc::success(&id, result);
                }
            }
        };
        Ok(frames::respond(&app, permit, frames, |problem| Refusal::from(problem).body(&call_id)))
    }
}

async fn redraw_if_forgetful(
    client: &AgentClient,
    task: &mut Task,
    run: &Run,
) -> Result<(), Problem> {
    if task.is_forgetful {
        let (mut db, owner) = (client.app.engine.db(), &client.who.owner);
        task.unsent = wait_for_dialog(&mut db, owner, run.dialog_id).await?.a2ui;
    }
    Ok(())
}
