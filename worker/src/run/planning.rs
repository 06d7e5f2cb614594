//! Gathers what the planner needs for one request, and acts on what it finds.

use std::time::Instant;

use surfaced_shared::domain::{Error, Input, RunContext};
use surfaced_shared::store::summaries::{self, SummaryRequest};
use surfaced_shared::telemetry::{METRICS, agent_label};

use super::prompt::system;
use super::surfaces::SurfaceLoader;
use crate::agents::{AgentError, Overflow, Reader, Repair};
use crate::context::{self, Budget, History, Plan, Present, Progress, SEARCH_HISTORY, TurnReader};
use crate::served_agents::ServedAgent;
use crate::tools::ToolOffer;
use crate::turn_index::Asker;

pub(super) struct Planning<'a> {
    pub served: &'a ServedAgent,
    pub context: &'a RunContext,
    pub offers: &'a [ToolOffer],
    pub loader: &'a SurfaceLoader<'a>,
    pub repair: Option<&'a Repair>,
    pub budget: Budget,
}

impl Planning<'_> {
    pub async fn plan(&self, progress: &Progress) -> Result<Plan, AgentError> {
        let Self { context, budget, .. } = *self;
        let mut present = self.present(progress);
        if budget.reader == Reader::Nobody {
            return Ok(context::plan(&present, &History::default(), budget));
        }
        let (stable, command) = present.fixed_tokens();
        if self.served.window.rules_out(stable + command) {
            return Err(self.too_large(progress));
        }
        present.surfaces = self.loader.describe(budget.surface_bytes(stable + command)).await?;
        let (engine, window) = (self.loader.engine, &*self.served.window);
        let reader = TurnReader { engine, window, budget, dialog_id: context.lease.dialog_id };
        let history = self.loader.retry.run(|| History::load(reader, context.turn)).await;
        let history = history.map_err(unread)?;

        let began = Instant::now();
        let plan = context::plan(&present, &history, budget);
        let took = history.worked + began.elapsed();
        METRICS.planning.record(took.as_secs_f64(), &[agent_label(&context.agent)]);

        // A dialog that fits its window is never searched, so it costs no embeddings.
        let index = self.served.turn_index.as_deref();
        if let Some(index) = index.filter(|_| plan.hidden_through > 0 || plan.summary_due.is_some())
        {
            index.add_turns(reader.dialog_id).await;
        }

        // An agent that cannot search, or does not know what to search for, has it done for it.
        let can_search = self.offers.iter().any(|offer| offer.name == SEARCH_HISTORY);
        if let Input::Message { text } = &context.request.command.input
            && (plan.has_gap || (plan.hidden_through > 0 && !can_search))
        {
            let by_meaning = index.map(|index| (index, Asker::of_run(context)));
            let recall = || context::recall(reader, by_meaning, plan.hidden_through, text);
            present.recalled = self.loader.retry.run(recall).await.map_err(unread)?;
            return Ok(context::plan(&present, &history, budget));
        }
        Ok(plan)
    }

    /// The error for a prompt that cannot be made any smaller.
    pub fn too_large(&self, progress: &Progress) -> AgentError {
        let (stable, command) = self.present(progress).fixed_tokens();
        let error = match stable < self.budget.tokens {
            true => AgentError::too_large(Overflow::default()),
            false => AgentError::permanent(
                "The model's context window is too small for this agent's instructions and tools.",
            ),
        };
        error.because(format!(
            "about {stable} tokens of rules and tools, and {command} of the command"
        ))
    }

    /// If this fails, the next turn asks again.
    pub async fn request_summary(&self, through_turn: u32) {
        let RunContext { lease, caller, agent, .. } = self.context;
        let (owner, dialog_id, run_id) = (caller.owner.clone(), lease.dialog_id, lease.run_id);
        let request = SummaryRequest { owner, dialog_id, run_id, through_turn };
        match summaries::request(&mut self.loader.engine.db(), agent, &request).await {
            Ok(()) => self.served.summary_requested.notify_one(),
            Err(error) => tracing::warn!(%error, "could not ask for a summary"),
        }
    }

    fn present<'p>(&'p self, progress: &'p Progress) -> Present<'p> {
        // No one reads the rules, and measuring them would cost more than the rest of the run.
        let (system, offers) = match self.budget.reader {
            Reader::Nobody => (String::new(), &[][..]),
            _ => (system(self.served, self.context), self.offers),
        };
        Present::new(system, offers, self.context, progress, self.repair)
    }
}

fn unread(error: Error) -> AgentError {
    AgentError::transient("The server could not read this dialog's history.").because(error)
}
