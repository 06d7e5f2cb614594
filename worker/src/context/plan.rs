//! Fits a dialog into a budget of tokens. It does no I/O.

use serde_json::{Value, json};
use surfaced_catalog::RawJson;
use surfaced_shared::domain::{
    ContextReport, Preview, Record, RecordDetail, RunContext, StepRecord,
};

use super::history::{History, Room, Shown};
use super::request::{Progress, Request, command};
use super::text::without_middle;
use super::window::{Budget, LEAST_BYTES};
use crate::agents::{Prompt, Reader, Repair};
use crate::model_keys;
use crate::tokens::{PICTURE, estimate};
use crate::tools::{Observation, ResultRoom, ToolOffer};

/// For the notes that say what is left out, and that the agent was interrupted.
const NOTE_TOKENS: usize = 100;

/// All that goes into a prompt beside earlier turns.
pub(crate) struct Present<'a> {
    pub context: &'a RunContext,
    pub progress: &'a Progress,
    pub repair: Option<&'a Repair>,
    pub surfaces: String,
    /// What a search for the command's words has found in turns that are not shown.
    pub recalled: Option<Value>,
    system: String,
    has_tools: bool,
    /// Of the rules and the tools.
    stable_tokens: usize,
}

pub(crate) struct Plan {
    pub prompt: Prompt,
    /// With the tools.
    pub tokens: usize,
    /// The turns up to this one are not shown whole.
    pub hidden_through: u32,
    /// Whether some of them are not even in a summary.
    pub has_gap: bool,
    /// The last turn that a new summary should cover, if one is due.
    pub summary_due: Option<u32>,
    report: ContextReport,
}

impl Plan {
    /// For the run's timeline.
    pub fn record(&self, offers: &[ToolOffer], keeps_prompt: bool) -> Record {
        let report = ContextReport { summary_due: self.summary_due, ..self.report.clone() };
        let tools = offers.iter().map(|ToolOffer { name, description, input_schema, .. }| {
            json!({ "name": name, "description": description, "input_schema": input_schema })
        });
        let prompt = keeps_prompt.then(|| {
            let (system, conversation) = (&self.prompt.system, self.prompt.conversation_text());
            let tools = Value::from_iter(tools);
            model_keys::hide(
                json!({ "system": system, "conversation": conversation, "tools": tools }),
            )
        });
        Record { prompt, ..Record::new(RecordDetail::Context(report)) }
    }
}

pub(crate) fn plan(present: &Present<'_>, history: &History, budget: Budget) -> Plan {
    let headroom = if present.has_tools { budget.headroom() } else { 0 };
    let free = budget.tokens.saturating_sub(present.stable_tokens + headroom + NOTE_TOKENS);
    let (mut prompt, tokens, data_bytes) =
        present.fit(free.saturating_sub(history.tokens().min(free / 4)), budget);
    let room = Room {
        usual: free.saturating_sub(estimate(&present.surfaces) + budget.tokens / 16),
        now: free.saturating_sub(tokens),
        most_bytes: budget.history_bytes,
    };
    let shown = history.show(room);
    if let Some(turns) = &shown.missing {
        let (first, last) = (turns.start(), turns.end());
        let note =
            format!("(Turns {first} to {last} of this dialog are left out for lack of room.)");
        prompt.request = format!("{note}\n\n{}", prompt.request);
    }
    let tokens = present.stable_tokens + tokens + shown.tokens + NOTE_TOKENS;
    Plan {
        report: ContextReport {
            tokens,
            budget_tokens: budget.tokens,
            data_cut_to_bytes: (data_bytes < usize::MAX).then_some(data_bytes),
            ..present.report(&prompt, &shown, history.hidden_turns + 1)
        },
        prompt: Prompt {
            system: present.system.clone(),
            history: shown.passages,
            resumed: present.context.lease.attempt > 1,
            budget_tokens: (tokens + headroom <= budget.tokens).then_some(budget.tokens),
            ..prompt
        },
        tokens,
        hidden_through: shown.hidden_through,
        has_gap: shown.missing.is_some(),
        summary_due: history.summary_due(room).filter(|_| budget.reader == Reader::Model),
    }
}

/// The tokens that every request of an agent begins with.
pub(crate) fn stable_tokens(system: &str, offers: &[ToolOffer]) -> usize {
    let tools = offers.iter().map(|ToolOffer { name, description, input_schema, .. }| {
        estimate(name) + estimate(description) + estimate(&input_schema.to_string()) + 12
    });
    estimate(system) + tools.sum::<usize>()
}

impl<'a> Present<'a> {
    pub fn new(
        system: String,
        offers: &[ToolOffer],
        context: &'a RunContext,
        progress: &'a Progress,
        repair: Option<&'a Repair>,
    ) -> Self {
        Self {
            stable_tokens: stable_tokens(&system, offers),
            has_tools: !offers.is_empty(),
            surfaces: String::new(),
            recalled: None,
            system,
            context,
            progress,
            repair,
        }
    }

    /// The tokens of what is never cut: the rules, the tools and the command.
    pub fn fixed_tokens(&self) -> (usize, usize) {
        let added = self.progress.added_messages().map(|message| estimate(&message.text));
        (self.stable_tokens, estimate(&command(self.context).1) + added.sum::<usize>())
    }

    fn report(&self, prompt: &Prompt, shown: &Shown, first_turn: u32) -> ContextReport {
        let turns = |first: u32, last: u32| (first <= last).then_some(first..=last);
        let summarised = shown.missing.as_ref().map_or(shown.hidden_through, |gap| gap.start() - 1);
        let partial = prompt.steps.iter().filter(|(_, seen)| seen.json["partial"] == true);
        let pictures = self.context.background.pictures.len();
        ContextReport {
            rules_and_tools_tokens: self.stable_tokens,
            kept_turns: turns(shown.hidden_through + 1, self.context.turn.saturating_sub(1)),
            summarised_turns: turns(first_turn, summarised),
            left_out_turns: shown.missing.clone(),
            shortened_turns: shown.shortened.clone(),
            shortened_steps: partial.map(|(record, _)| record.step.id).collect(),
            left_out_pictures: pictures.saturating_sub(prompt.pictures.len()),
            recalled: self.recalled.is_some(),
            ..ContextReport::default()
        }
    }

    /// The request, steps and repair in their longest form that fits, or else in their shortest.
    /// With their tokens, and the bytes that each section of data was given.
    fn fit(&self, room: usize, budget: Budget) -> (Prompt, usize, usize) {
        let (mut bytes, mut newest_bytes) = (usize::MAX, usize::MAX);
        loop {
            let mut prompt = self.write(budget.result_room(), bytes, newest_bytes);
            let tokens = tokens_of(&prompt);
            // Code has no window, and would trip over a result that is whole only at times.
            if tokens <= room || budget.reader != Reader::Model {
                return (prompt, tokens, bytes);
            }
            if newest_bytes == LEAST_BYTES {
                if !std::mem::take(&mut prompt.pictures).is_empty() {
                    let note = "(The attached pictures are left out for lack of room.)\n\n";
                    prompt.request.insert_str(0, note);
                }
                let tokens = tokens_of(&prompt);
                return (prompt, tokens, bytes);
            }
            // The agent has had no chance to read its newest result, so that shrinks last.
            let smaller = |bytes: usize| (bytes.min(budget.bytes(2)) / 2).max(LEAST_BYTES);
            match bytes {
                LEAST_BYTES => newest_bytes = smaller(newest_bytes),
                _ => bytes = smaller(bytes),
            }
        }
    }

    fn write(&self, results: ResultRoom, bytes: usize, newest_bytes: usize) -> Prompt {
        let Self { context, progress, surfaces, recalled, .. } = self;
        let newest = progress.steps.last().map(|(number, _)| *number);
        let steps = progress.steps.iter().map(|(number, record)| {
            let bytes = if Some(*number) == newest { newest_bytes } else { bytes };
            let room = ResultRoom { bytes: results.bytes.min(bytes), ..results };
            let mut observation = Observation::of(*number, record, room);
            if bytes == LEAST_BYTES && !std::mem::take(&mut observation.pictures).is_empty() {
                observation.json["note"] = "Its pictures are left out for lack of room.".into();
            }
            (with_short_arguments(record, room), observation)
        });
        let repair = self.repair.map(|repair| Repair {
            reply: without_middle(&repair.reply, newest_bytes),
            errors: without_middle(&repair.errors, newest_bytes.saturating_mul(4)),
        });
        let request = Request { context, progress, surfaces, recalled: recalled.as_ref() };
        Prompt {
            request: request.write(bytes),
            pictures: context.background.pictures.clone(),
            steps: steps.collect(),
            steering: progress.added_messages().cloned().collect(),
            repair,
            ..Prompt::default()
        }
    }
}

/// A reference may have put a whole table into a call's arguments.
fn with_short_arguments(record: &StepRecord, room: ResultRoom) -> StepRecord {
    let mut record = record.clone();
    let arguments = &mut record.step.arguments;
    if room.is_for_model && arguments.is_object() {
        let preview = Preview::of(&RawJson::from(&*arguments), room.bytes);
        if let Some(cuts) = preview.describe_cuts() {
            *arguments = preview.data.parse();
            arguments["(sent whole, and cut only here)"] = cuts.into();
        }
    }
    record
}

fn tokens_of(Prompt { request, pictures, steps, steering, repair, .. }: &Prompt) -> usize {
    let steps = steps.iter().map(|(StepRecord { step, .. }, observation)| {
        let json = [&step.arguments, &observation.json].map(|json| estimate(&json.to_string()));
        json.iter().sum::<usize>() + observation.pictures.len() * PICTURE + 20
    });
    let repair = repair.iter().map(|repair| estimate(&repair.reply) + estimate(&repair.errors));
    let added = steering.iter().map(|message| estimate(&message.text) + 12);
    estimate(request) + pictures.len() * PICTURE + steps.chain(repair).chain(added).sum::<usize>()
}
