//! One request for an answer, planned again for as long as it does not fit the model's window.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use super::Attempt;
use super::planning::Planning;
use super::surfaces::SurfaceLoader;
use crate::agents::{Agent, AgentError, ErrorKind, Overflow, Prompt, Reader, Reply, Turn};
use crate::context::Progress;

/// Enough to get from the usual window to the smallest.
const MOST_REFUSALS: usize = 8;

impl Attempt<'_> {
    pub(super) async fn ask_within_window(
        &self,
        agent: &dyn Agent,
        mut planning: Planning<'_>,
    ) -> Result<(), AgentError> {
        let (window, mut refusals) = (&self.served.window, 0);
        // An agent that runs elsewhere may have acted before its own model refused.
        let config = self.worker.config.agents.get(&self.context.agent);
        let may_have_acted = config.is_some_and(|agent| agent.is_outside());
        let mut is_own_window = true;
        // The size of the plan that failed last, and how many steps it had.
        let mut failed: Option<(usize, usize, AgentError)> = None;
        loop {
            let progress = self.tools.begin_answer(planning.budget.result_room());
            let mut plan = planning.plan(&progress).await?;
            let steps = progress.steps.len();
            if let Some((tokens, steps_then, error)) = failed.take() {
                let is_no_better = steps == steps_then && plan.tokens >= tokens;
                if error.kind == ErrorKind::Outgrown && steps == steps_then {
                    // What grew was no step, so planning again would lead to the same end.
                    plan.prompt.budget_tokens = None;
                } else if is_no_better || refusals > MOST_REFUSALS {
                    let sized = planning.too_large(&progress);
                    let causes = Vec::from_iter([error.cause, sized.cause].into_iter().flatten());
                    return Err(AgentError { cause: Some(causes.join("; ")), ..sized });
                }
                if may_have_acted && refusals > 1 {
                    window.learn(planning.budget);
                    let message = "The dialog was too long for the agent. It will be shown less.";
                    return Err(AgentError {
                        cause: error.cause,
                        ..AgentError::transient(message)
                    });
                }
                plan.prompt.resumed |= steps > 0 || may_have_acted;
            }
            if planning.budget.reader != Reader::Nobody {
                self.recorder.record(plan.record(planning.offers, self.recorder.keeps_prompts()));
            }
            let is_bounded = plan.prompt.budget_tokens.is_some();
            let ending = self.ask_once(agent, plan.prompt, progress, planning.loader).await;
            match ending.as_ref().map_err(|error| error.kind) {
                Err(ErrorKind::PromptTooLarge(overflow)) => {
                    let has_grown = self.tools.progress().steps.len() > steps;
                    let sent_tokens = match overflow.sent_tokens {
                        sent if has_grown => sent.max(plan.tokens),
                        _ => plan.tokens,
                    };
                    refusals += 1;
                    is_own_window &= !ending.as_ref().is_err_and(|error| error.is_of_fallback);
                    let overflow = Overflow { sent_tokens, ..overflow };
                    planning.budget = window.shrink(
                        planning.budget,
                        overflow,
                        refusals + usize::from(may_have_acted),
                    );
                }
                Err(ErrorKind::Outgrown) if is_bounded => {}
                Err(ErrorKind::Other | ErrorKind::Outgrown) => return ending,
                Ok(()) | Err(ErrorKind::CutOff) if !is_own_window => return ending,
                Ok(()) | Err(ErrorKind::CutOff) => {
                    if refusals > 0 {
                        window.learn(planning.budget);
                    }
                    // Only now, since a small model server answers one request at a time.
                    if let Some(through_turn) = plan.summary_due
                        && config.is_some_and(|agent| agent.summaries)
                    {
                        planning.request_summary(through_turn).await;
                    }
                    return ending;
                }
            }
            self.tools.earlier_results().restart();
            failed = ending.err().map(|error| (plan.tokens, steps, error));
        }
    }

    async fn ask_once(
        &self,
        agent: &dyn Agent,
        prompt: Prompt,
        progress: Progress,
        loader: &SurfaceLoader<'_>,
    ) -> Result<(), AgentError> {
        let (context, earlier) = (self.context, self.tools.earlier_results());
        let turn = Turn {
            task_state: progress.task_state.unwrap_or_else(|| context.task_state.clone()),
            prompt,
            command: context.request.command.clone(),
            owner: context.caller.owner.clone(),
            dialog_id: context.lease.dialog_id.into(),
            run_id: context.lease.run_id.into(),
            catalog_id: context.catalog.id().into(),
            surfaces: self.reply.surfaces(),
            tools: Arc::new(self.tools.clone()),
            mcp: self.worker.mcp.clone(),
            reply: earlier.clone(),
            steering: self.tools.steering(),
        };
        earlier.begin();
        self.reply.begin();
        let answered = AssertUnwindSafe(agent.answer(turn)).catch_unwind();
        let written = CancellationToken::new();
        let answer = async {
            let _when_over = written.drop_guard_ref();
            Ok(tokio::select! {
                answered = answered => {
                    answered.unwrap_or_else(|_| Err(AgentError::transient("The agent crashed.")))
                }
                () = self.reply.overflowed() => Ok(()),
            })
        };
        let (ending, (), ()) = tokio::try_join!(
            answer,
            loader.follow_reply(&written),
            earlier.follow_reply(&written)
        )?;
        earlier.load_missing().await.and(ending)
    }
}
