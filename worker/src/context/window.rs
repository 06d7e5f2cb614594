//! How many tokens an agent's model takes, and how they are shared out.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use surfaced_shared::config::{AgentConfig, Limits};

use crate::agents::{Overflow, Reader};
use crate::tools::{ResultRoom, SearchRoom};

/// The window of the smallest hosted models in common use.
const USUAL_WINDOW: usize = 128_000;
/// After this long a learnt size is put to the test again, since the server may have been enlarged.
const LEARNT_FOR: Duration = Duration::from_secs(3600);
const RESULT_BYTES: usize = 64 * 1024;
/// In JSON and outlines, which have more marks than prose has.
const BYTES_PER_TOKEN: usize = 3;
/// No result or surface is given less.
pub(super) const LEAST_BYTES: usize = 256;

/// One agent's, on one worker.
pub(crate) struct Window {
    /// The events that the server answers with no model.
    pub(super) direct_events: BTreeSet<String>,
    configured: Option<usize>,
    output_tokens: Option<usize>,
    usual: Budget,
    learnt: Mutex<Option<(usize, Instant)>>,
}

/// The room in one request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Budget {
    /// For all input, by our own estimate.
    pub tokens: usize,
    pub reader: Reader,
    pub(super) history_bytes: Option<usize>,
    tool_result_bytes: Option<usize>,
    surface_bytes: usize,
}

impl Window {
    pub fn new(reader: Reader, agent: &AgentConfig, limits: &Limits) -> Self {
        let configured = agent.context_tokens.map(|tokens| tokens.get() as usize);
        let output_tokens = agent.max_output_tokens.map(|tokens| tokens.get() as usize);
        let tokens = input_share(configured.unwrap_or(USUAL_WINDOW), output_tokens);
        Self {
            direct_events: agent.actions.keys().cloned().collect(),
            configured,
            output_tokens,
            usual: Budget::new(tokens, reader, limits),
            learnt: Mutex::default(),
        }
    }

    /// The room for a summary, which the model must be able to write in one answer.
    pub(super) fn summary_bytes(&self, budget: Budget) -> usize {
        let written = self.output_tokens.map_or(usize::MAX, |tokens| tokens * BYTES_PER_TOKEN);
        budget.bytes(7).min(12_000).min(written.max(LEAST_BYTES))
    }

    pub fn budget(&self) -> Budget {
        let learnt = self.learnt.lock().filter(|(_, at)| at.elapsed() < LEARNT_FOR);
        Budget { tokens: learnt.map_or(self.usual.tokens, |(tokens, _)| tokens), ..self.usual }
    }

    /// Whether the config says that a request of this size cannot fit. Near the limit the provider
    /// decides, since our estimate may be too high.
    pub fn rules_out(&self, tokens: usize) -> bool {
        self.configured.is_some_and(|window| tokens > window + window / 2)
    }

    /// The budget to try after a request was too large. `refusals` counts this one.
    pub fn shrink(&self, refused: Budget, overflow: Overflow, refusals: usize) -> Budget {
        let sent = overflow.sent_tokens;
        let guess = if refusals == 1 { sent / 4 * 3 } else { sent / 2 };
        let tokens = match (overflow.window_tokens, overflow.counted_tokens) {
            (Some(window), counted) => {
                let share = input_share(window, self.output_tokens);
                // The provider's count says how far our estimate falls short for this kind of text.
                let shortfall = counted.map_or(1.0, |counted| sent as f64 / counted.max(1) as f64);
                let stated = (share as f64 * shortfall.clamp(0.5, 1.0)) as usize;
                if stated < sent { stated } else { guess }
            }
            (None, _) => guess,
        };
        Budget { tokens: tokens.min(refused.tokens / 10 * 9), ..refused }
    }

    /// Call it once a smaller budget has worked. A refusal alone may say more about one huge message
    /// than about the model.
    pub fn learn(&self, budget: Budget) {
        tracing::info!(input_tokens = budget.tokens, "learnt the size of the model's window");
        *self.learnt.lock() = Some((budget.tokens, Instant::now()));
    }
}

/// What is left of a window beside the answer.
fn input_share(window: usize, output_tokens: Option<usize>) -> usize {
    window - output_tokens.map_or((window / 5).min(16_000), |tokens| tokens.min(window / 2))
}

impl Budget {
    pub(super) fn new(tokens: usize, reader: Reader, limits: &Limits) -> Self {
        Self {
            tokens,
            reader,
            history_bytes: limits.history_bytes,
            tool_result_bytes: limits.tool_result_bytes,
            surface_bytes: limits.ui.context_bytes,
        }
    }

    /// An agent's direct actions have no reader, whatever its adapter has.
    pub fn for_reader(self, reader: Reader) -> Self {
        Self { reader, ..self }
    }

    /// For one result of this run.
    pub fn result_room(self) -> ResultRoom {
        let most = self.tool_result_bytes.unwrap_or(RESULT_BYTES);
        match self.reader {
            Reader::Model => ResultRoom { bytes: most.min(self.bytes(4)), is_for_model: true },
            Reader::Code | Reader::Nobody => ResultRoom { bytes: most, is_for_model: false },
        }
    }

    pub fn search_room(self) -> SearchRoom {
        SearchRoom { offer_bytes: self.bytes(5), result_bytes: self.result_room().bytes }
    }

    /// For one result of an earlier turn.
    pub(super) fn earlier_result_bytes(self) -> usize {
        self.result_room().bytes.min(self.bytes(12))
    }

    /// For all surfaces, when rules, tools and the command take so many tokens.
    pub fn surface_bytes(self, taken: usize) -> usize {
        if self.reader != Reader::Model {
            return self.surface_bytes;
        }
        let left = Self { tokens: self.tokens.saturating_sub(taken), ..self };
        self.surface_bytes.min(self.bytes(5)).min(left.bytes(3))
    }

    /// So that the first results of a run's tools fit with no new plan.
    pub(super) fn headroom(self) -> usize {
        self.tokens / 8
    }

    /// The bytes in one of so many equal parts.
    pub(super) fn bytes(self, parts: usize) -> usize {
        (self.tokens / parts * BYTES_PER_TOKEN).max(LEAST_BYTES)
    }
}

#[test]
fn each_refusal_leads_to_a_smaller_request() {
    let agent = serde_json::from_value(serde_json::json!({ "adapter": "openai" })).unwrap();
    let window = Window::new(Reader::Model, &agent, &Limits::default());
    let after = |sent_tokens, counted_tokens, window_tokens, refusals| {
        let overflow = Overflow { sent_tokens, counted_tokens, window_tokens };
        window.shrink(window.budget(), overflow, refusals).tokens
    };

    assert_eq!(window.budget().tokens, 112_000);
    assert_eq!(after(20_000, None, Some(10_000), 1), 8_000);
    assert_eq!(after(9_000, Some(12_000), Some(10_000), 1), 6_000);
    assert_eq!(after(7_000, None, Some(10_000), 1), 5_250);
    assert_eq!((after(20_000, None, None, 1), after(20_000, None, None, 2)), (15_000, 10_000));
    assert_eq!(after(900_000, None, None, 1), 100_800);
}
