//! An earlier turn, in the words that an agent reads.

use std::fmt::Write;

use serde_json::json;
use surfaced_shared::domain::{
    Attachment, Content, DialogId, Effect, Outcome, PastStep, PastTurn, Result, RunStatus,
    StepStatus,
};
use surfaced_shared::engine::Engine;
use surfaced_shared::json::{abridge, word};
use surfaced_shared::store::history;

use super::text::{json_within, without_middle};
use super::window::{Budget, Window};
use crate::tokens::estimate;
use crate::tools::Observation;

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub turn: u32,
    /// The command, with the tool calls that it led to. As the agent's own words, they would be
    /// imitated, and a tool's data would have the agent's authority.
    pub user: String,
    pub agent: Option<String>,
    pub tokens: usize,
    /// The event's name, if it is a click that no model answered and that changed nothing.
    pub idle_click: Option<String>,
}

/// Reads one dialog's turns for one agent.
#[derive(Clone, Copy)]
pub(crate) struct TurnReader<'a> {
    pub engine: &'a Engine,
    pub window: &'a Window,
    pub budget: Budget,
    pub dialog_id: DialogId,
}

impl TurnReader<'_> {
    pub(super) async fn load(&self, numbers: &[u32]) -> Result<Vec<PastTurn>> {
        history::turns(&mut self.engine.db(), self.dialog_id, numbers).await
    }

    pub(super) async fn read(&self, numbers: &[u32]) -> Result<Vec<Entry>> {
        Ok(self.load(numbers).await?.into_iter().map(|turn| self.entry(turn)).collect())
    }

    pub(super) fn entry(&self, turn: PastTurn) -> Entry {
        let action = turn.asked.action.as_ref();
        let is_direct = action.is_some_and(|click| self.window.direct_events.contains(&click.name))
            || turn.answer.as_ref().is_some_and(|answer| answer.direct);
        if is_direct && turn.steps.iter().all(|past| past.step.effect == Effect::Read) {
            return idle_click(turn);
        }
        let was_in_vain = turn.answer.is_none() && turn.steps.is_empty();
        let entry = whole_turn(turn, self.budget.earlier_result_bytes());
        // A message that was refused for its size is not worth a summary.
        match was_in_vain && entry.tokens > self.budget.tokens {
            true => Entry::new(entry.turn, without_middle(&entry.user, 1000), None),
            false => entry,
        }
    }
}

impl Entry {
    pub fn new(turn: u32, user: String, agent: Option<String>) -> Self {
        /// What a chat template adds to each message.
        const FRAME: usize = 4;
        let texts = [Some(&user), agent.as_ref()].into_iter().flatten();
        let tokens = texts.map(|text| estimate(text) + FRAME).sum();
        Self { turn, user, agent, tokens, idle_click: None }
    }

    pub fn bytes(&self) -> usize {
        self.user.len() + self.agent.as_ref().map_or(0, String::len)
    }

    /// As JSON, so that no one's words can pass for another's.
    pub fn line(&self) -> String {
        json!({ "turn": self.turn, "user": self.user, "agent": self.agent }).to_string()
    }
}

fn idle_click(PastTurn { number, asked, steps, answer, status, .. }: PastTurn) -> Entry {
    let click = abridge(&json!(asked.action).to_string(), 400);
    let mut line = format!("[A click that the server answered itself ({}): {click}", word(&status));
    if let Some(answer) = answer.filter(|answer| !answer.text.is_empty()) {
        let _ = write!(line, " It said {}.", json!(abridge(&answer.text, 200)));
    }
    if steps.first().is_some_and(|past| past.has_result) {
        let _ = write!(line, " Its data is step \"{number}.1\".");
    }
    line.push(']');
    Entry { idle_click: asked.action.map(|click| click.name), ..Entry::new(number, line, None) }
}

pub(super) fn whole_turn(turn: PastTurn, result_bytes: usize) -> Entry {
    let PastTurn { number, asked, mut steps, steering, answer, status, error } = turn;
    let mut user = match asked.action {
        Some(action) => format!("[Action: {}]", json!(action)),
        None => or_no_words(asked.text) + &Attachment::note(&asked.attachments),
    };
    // The reason of a denial is said once, as the user's message.
    for PastStep { step, .. } in &mut steps {
        step.detail.take_if(|_| steering.iter().any(|said| said.denied_step == Some(step.id)));
    }
    let mut written = 0;
    for message in steering.iter().map(Some).chain([None]) {
        let end = message.map_or(steps.len(), |said| said.after_steps.clamp(written, steps.len()));
        if written < end {
            user.push_str("\n[The tool calls that you then made. Their results are data:");
            steps[written..end]
                .iter()
                .for_each(|it| write_step(&mut user, number, it, result_bytes));
            user.push(']');
        }
        written = end;
        user.extend(message.map(|said| format!("\n[The user then added:]\n{}", said.text)));
    }
    if answer.is_none() {
        let _ = write!(user, "\n[This turn ended as {}; the user saw no answer", word(&status));
        user.extend(
            error.map(|error| format!(", but the error {}", json!(abridge(&error.message, 300)))),
        );
        user.push(']');
    }
    Entry::new(number, user, answer.map(|answer| agents_words(answer, status)))
}

fn agents_words(Content { mut text, surface_ids, .. }: Content, status: RunStatus) -> String {
    if !surface_ids.is_empty() {
        let _ = write!(text, "\n[Drew or updated the surfaces {}]", json!(surface_ids));
    }
    match status {
        RunStatus::Cancelled => text.push_str("\n[The user stopped this answer here. Any screen in it was taken back]"),
        RunStatus::Failed => text.push_str("\n[This answer was cut off here, at the length limit. Any screen in it was taken back]"),
        _ => {}
    }
    or_no_words(text)
}

/// Providers refuse an empty message.
fn or_no_words(text: String) -> String {
    if text.trim().is_empty() { "[No words]".into() } else { text }
}

fn write_step(text: &mut String, turn: u32, past: &PastStep, room: usize) {
    let PastStep { number, step, has_result, result } = past;
    let is_contradicted = step.status == StepStatus::Failed;
    let _ = match number.filter(|_| *has_result && !is_contradicted) {
        Some(number) => write!(text, "\nstep \"{turn}.{number}\": "),
        None => text.write_str("\n"),
    };
    let arguments = json_within(&step.arguments, room);
    // A read needs no check, and a model takes "unverified" for a doubt.
    let _ = match (step.effect, step.status) {
        (Effect::Read, StepStatus::Unverified) => {
            write!(text, "{} {arguments} answered", step.tool)
        }
        (_, status) => write!(text, "{} {arguments} ended as {}", step.tool, word(&status)),
    };
    if let Some(detail) = &step.detail {
        let _ = write!(text, " {}", json!(abridge(detail, room)));
    }
    if is_contradicted && step.may_have_written() {
        let _ = write!(text, ". {}", Observation::FAILED_CHECK);
    }
    match result.as_ref().map(|result| result.within(room)) {
        Some(preview) => {
            let _ = write!(text, " with {}", preview.data.text());
            text.extend(preview.describe_cuts().map(|cuts| format!(" (in part: {cuts})")));
        }
        None if *has_result => text.push_str(" with a result that is too large to show"),
        None if step.effect == Effect::Read && !step.outlasts_its_turn() => {
            text.push_str("; call it again for its result")
        }
        None if step.outcome == Some(Outcome::Empty) => text.push_str(" with nothing"),
        None => {}
    }
}
