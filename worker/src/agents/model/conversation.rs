//! The messages of one answer, in an order that every provider accepts.

use surfaced_shared::domain::Role;
use uuid::Uuid;

use super::api::Api;
use super::call::{Call, CallState, Exchange};
use super::message::{CallResult, Message, NativeCall, Part};
use super::{text_calls, tool_schema};
use crate::agents::steering::{SteeringMessage, in_words};
use crate::agents::{Passage, Picture, Prompt, Repair};
use crate::tokens::{PICTURE, estimate};
use crate::tools::ToolOffer;

/// Providers refuse an empty message, and some chat templates one that comes out of turn.
const NOTHING: &str = "(no text)";
const UNSEEN: &str = "(You cannot see the attached pictures.)";
const NO_ANSWER: &str = "Your last message was empty. Give the user your answer now.";

/// How a model wants its messages.
#[derive(Clone)]
pub(super) struct Dialect {
    pub api: Api,
    /// See [`CallState::origin`].
    pub origin: String,
    pub calls_in_text: bool,
    pub takes_pictures: bool,
    /// Whether the calls made so far go back as calls, with their state, and not as text.
    pub replays_calls: bool,
}

pub(super) struct Conversation {
    pub system: Vec<Part>,
    pub messages: Vec<Message>,
    /// Empty if the model calls tools in text.
    pub tools: Vec<ToolOffer>,
    /// An estimate for all but pictures and thinking.
    text_tokens: usize,
    pictures: usize,
    pub dialect: Dialect,
}

/// A model's whole response.
pub(super) struct Heard {
    pub parts: Vec<Part>,
    /// The text without its thinking.
    pub text: String,
    /// The end of `text` from the first `<tool_call>` on, which the user did not see.
    pub withheld: String,
}

/// What a response asks of the loop.
pub(super) enum Next {
    Finish,
    Call(Vec<Call>),
    /// The response broke the text protocol, in this way.
    Correct(String),
}

impl Conversation {
    /// `made` holds the calls that have been made for this answer since `prompt` was written.
    pub fn open(
        mut dialect: Dialect,
        prompt: &Prompt,
        offers: &[ToolOffer],
        made: &[Exchange],
    ) -> Self {
        dialect.calls_in_text &= !offers.is_empty();
        let (system, tools) = if dialect.calls_in_text {
            (format!("{}\n\n{}", prompt.system, text_calls::instructions(offers)), Vec::new())
        } else {
            (prompt.system.clone(), offers.iter().map(tool_schema::flatten).collect())
        };
        let tool_tokens = |tool: &ToolOffer| {
            estimate(&tool.description) + estimate(&tool.input_schema.to_string())
        };
        let mut this = Self {
            text_tokens: estimate(&system) + tools.iter().map(tool_tokens).sum::<usize>(),
            system: vec![Part::Text(system), Part::CacheMark],
            messages: Vec::new(),
            tools,
            pictures: 0,
            dialect,
        };
        this.add_history(&prompt.history);
        this.say(Role::User, &prompt.request);
        this.show(&prompt.pictures);
        this.add_progress(prompt, made);
        if let Some(Repair { reply, errors }) = &prompt.repair {
            this.say(Role::Agent, reply);
            this.say(Role::User, errors);
        }
        this
    }

    pub fn tokens(&self) -> usize {
        self.text_tokens + self.pictures * PICTURE
    }

    /// The texts that any server puts into its model's prompt.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.parts().filter_map(|part| match part {
            Part::Text(text) | Part::Result(CallResult { text, .. }) => Some(text.as_str()),
            _ => None,
        })
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        self.system.iter().chain(self.messages.iter().flat_map(|message| &message.parts))
    }

    pub fn has_pictures(&self) -> bool {
        self.pictures > 0
    }

    pub fn has_native_calls(&self) -> bool {
        self.parts().any(|part| matches!(part, Part::Call(_)))
    }

    /// Adds a response. After [`Next::Call`], [`Self::report`] must answer every call.
    pub fn hear(&mut self, Heard { mut parts, text, withheld }: Heard) -> Next {
        let calls = self.calls_among(&mut parts);
        if !calls.is_empty() {
            // The message goes back whole, with its thinking and its signatures.
            parts.retain(|part| !matches!(part, Part::Text(text) if text.trim().is_empty()));
            parts.into_iter().for_each(|part| self.add(Role::Agent, part));
            return Next::Call(calls);
        }
        self.say(Role::Agent, &text);
        if !self.dialect.calls_in_text {
            return Next::Finish;
        }
        match text_calls::parse(&text, &withheld) {
            Ok(calls) if calls.is_empty() => Next::Finish,
            Ok(calls) => Next::Call(calls),
            Err(breach) => Next::Correct(breach),
        }
    }

    pub fn report(&mut self, exchanges: &[Exchange]) {
        if exchanges.iter().any(|exchange| exchange.call.state.is_none()) {
            return self.report_as_text(exchanges);
        }
        for Exchange { call, observation } in exchanges {
            let mut result = CallResult {
                call_id: call.state.as_ref().map(|state| state.id.clone()).unwrap_or_default(),
                tool: call.tool.clone(),
                text: observation.json.to_string(),
                pictures: observation.pictures.clone(),
            };
            if !self.dialect.takes_pictures && !std::mem::take(&mut result.pictures).is_empty() {
                result.text += &format!("\n{UNSEEN}");
            }
            self.add(Role::User, Part::Result(result));
        }
    }

    pub fn steer(&mut self, message: &SteeringMessage) {
        self.say(Role::User, &in_words(message));
    }

    pub fn correct(&mut self, breach: &str) {
        self.say(Role::User, &text_calls::correction(breach));
    }

    pub fn ask_for_answer(&mut self) {
        self.say(Role::User, NO_ANSWER);
    }

    /// Marks the last two of the user's messages for the cache: the turn before this one wrote
    /// up to the first of them, and the next turn will read up to the second.
    fn add_history(&mut self, history: &[Passage]) {
        let mut unmarked = history.iter().filter(|passage| passage.role == Role::User).count();
        for Passage { role, text } in history {
            self.say(*role, text);
            if *role == Role::User {
                if unmarked <= 2 {
                    self.add(Role::User, Part::CacheMark);
                }
                unmarked -= 1;
            }
        }
    }

    /// Adds the calls that the run has made. They go back as calls only to the model that made
    /// them: any other may demand a signature that it never gave, or refuse one that it never would.
    fn add_progress(&mut self, prompt: &Prompt, made: &[Exchange]) {
        let stored = prompt.steps.iter().map(|(record, observation)| {
            let step = &record.step;
            let state = step.provider_state.clone().and_then(|it| serde_json::from_value(it).ok());
            let call = Call { tool: step.tool.clone(), arguments: step.arguments.clone(), state };
            Exchange { call, observation: observation.clone() }
        });
        let mut all = Vec::from_iter(stored.chain(made.iter().cloned()));
        let is_ours = |Exchange { call, .. }: &Exchange| {
            call.state.as_ref().is_some_and(|state| state.origin == self.dialect.origin)
        };
        let is_native =
            self.dialect.replays_calls && !self.tools.is_empty() && all.iter().all(is_ours);
        if !is_native && !all.is_empty() {
            self.say(Role::User, "You have already made these tool calls. Do not repeat them.");
            self.report_as_text(&all);
        }
        if prompt.resumed || !made.is_empty() {
            self.say(Role::User, Prompt::RESUMED);
        }
        let mut added = prompt.steering.iter().peekable();
        if is_native {
            let response = |it: &Exchange| it.call.state.as_ref().map(|state| state.response);
            let mut replayed = 0;
            for exchanges in all.chunk_by_mut(|a, b| response(a) == response(b)) {
                while let Some(message) = added.next_if(|it| it.after_steps <= replayed) {
                    self.steer(message);
                }
                self.replay(exchanges);
                replayed += exchanges.len();
            }
        }
        added.for_each(|message| self.steer(message));
    }

    /// Adds the calls of one response as if the model had just made them, and their results.
    fn replay(&mut self, exchanges: &mut [Exchange]) {
        exchanges.sort_by_key(|it| it.call.state.as_ref().map(|state| state.position));
        for (position, Exchange { call, .. }) in exchanges.iter().enumerate() {
            let Some(mut state) = call.state.clone() else { continue };
            if position == 0 {
                state.signature = state.signature.or(state.first_signature);
                state
                    .reasoning
                    .into_iter()
                    .for_each(|it| self.add(Role::Agent, Part::Reasoning(it)));
            }
            let call = NativeCall {
                id: state.id,
                index: None,
                tool: call.tool.clone(),
                arguments: call.arguments.to_string(),
                signature: state.signature,
            };
            self.add(Role::Agent, Part::Call(call));
        }
        self.report(exchanges);
    }

    /// The native calls of a response, each with its state.
    fn calls_among(&self, parts: &mut [Part]) -> Vec<Call> {
        let (mut reasoning, mut native) = (Vec::new(), Vec::new());
        for part in parts {
            match part {
                Part::Reasoning(block) => reasoning.push(block.clone()),
                Part::Call(call) => {
                    // The executor tells the model of its mistake. A provider would refuse "" back.
                    if call.tool.is_empty() {
                        call.tool = "unnamed".into();
                    }
                    native.push(&*call);
                }
                _ => {}
            }
        }
        let response = Uuid::now_v7();
        let call = |(position, call): (usize, &&NativeCall)| Call {
            tool: call.tool.clone(),
            arguments: call.parsed_arguments(),
            state: Some(CallState {
                origin: self.dialect.origin.clone(),
                response,
                position,
                id: call.id.clone(),
                signature: call.signature.clone(),
                first_signature: native[0].signature.clone().filter(|_| position > 0),
                reasoning: reasoning.clone(),
            }),
        };
        native.iter().enumerate().map(call).collect()
    }

    fn report_as_text(&mut self, exchanges: &[Exchange]) {
        self.say(Role::User, &text_calls::results(exchanges));
        exchanges.iter().for_each(|exchange| self.show(&exchange.observation.pictures));
    }

    fn show(&mut self, pictures: &[Picture]) {
        if self.dialect.takes_pictures {
            pictures.iter().for_each(|it| self.add(Role::User, Part::Picture(it.clone())));
        } else if !pictures.is_empty() {
            self.say(Role::User, UNSEEN);
        }
    }

    fn say(&mut self, role: Role, text: &str) {
        self.add(role, Part::Text(if text.trim().is_empty() { NOTHING } else { text }.into()));
    }

    /// Adds a part so that the user speaks first and the two sides take turns.
    fn add(&mut self, role: Role, part: Part) {
        if self.messages.is_empty() && role == Role::Agent {
            self.say(Role::User, NOTHING);
        }
        match &part {
            Part::Text(text) => self.text_tokens += estimate(text),
            Part::Call(call) => self.text_tokens += estimate(&call.arguments),
            Part::Picture(_) => self.pictures += 1,
            Part::Result(result) => {
                self.text_tokens += estimate(&result.text);
                self.pictures += result.pictures.len();
            }
            Part::Reasoning(_) | Part::CacheMark => {}
        }
        match self.messages.last_mut() {
            Some(last) if last.role == role => last.parts.push(part),
            _ => self.messages.push(Message { role, parts: vec![part] }),
        }
    }
}
