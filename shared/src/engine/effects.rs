//! Turns a run's transition into the edit that stores it.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use surfaced_catalog::{RawJson, Surfaces, Touched, addresses_in};

use super::log_edit::{LogEdit, RunMeasures};
use super::new_run::{job_for, new_urls};
use crate::domain::life::{AttemptEnd, Completion, RunEffect, RunState, Transition};
use crate::domain::{
    Content, Decision, Effect, Event, MessageId, NumberedEvent, Preview, Record, Result, RunStatus,
    Step, SurfaceRevision, place_surfaces,
};
use crate::json::word;
use crate::store::changes::{
    DialogChange, NewMessage, RecordBatch, RunUpdate, StepUpdate, SurfaceUpdate,
};
use crate::store::run_states::LoadedRun;
use crate::store::{JsonText, json};

pub(super) struct Staged<'a> {
    pub edit: LogEdit,
    /// As it is afterwards.
    pub run: RunState,
    pub events: Vec<NumberedEvent>,
    pub completion: Option<&'a Completion>,
    /// The effects that no edit can hold. They need a transaction.
    pub follow_ups: Vec<RunEffect<'a>>,
}

/// What [`stage`] must be given in order to end a draft.
#[derive(Default)]
pub(super) struct Stored {
    /// Those that the draft touched.
    pub surfaces: Surfaces,
    /// The draft's text.
    pub prose: String,
}

/// The ids of the surfaces that [`Stored`] must hold.
pub(super) fn surfaces_to_restore<'t>(transition: &'t Transition<'_>) -> Vec<&'t str> {
    let touched = transition.effects.iter().filter_map(|effect| match effect {
        RunEffect::DiscardDraft { touched, .. } | RunEffect::KeepProse(touched) => {
            Some(touched.ids())
        }
        _ => None,
    });
    touched.flatten().collect()
}

pub(super) fn keeps_prose(transition: &Transition<'_>) -> bool {
    transition.effects.iter().any(|effect| matches!(effect, RunEffect::KeepProse(_)))
}

pub(super) fn stage<'a>(
    before: &LoadedRun,
    transition: Transition<'a>,
    stored: &Stored,
) -> Result<Staged<'a>> {
    let Transition { run, effects, .. } = transition;
    // A tick of a draft changes nothing but the log.
    let is_tick = run == before.state
        && effects.iter().all(|effect| {
            matches!(effect, RunEffect::Emit(Event::TextDelta { .. } | Event::UiDelta { .. }))
        });
    let mut staged = Staged {
        edit: LogEdit::new(run.dialog_id, before.head),
        run,
        events: Vec::new(),
        completion: None,
        follow_ups: Vec::new(),
    };
    if !is_tick {
        staged.store_state(&before.state)?;
    }
    for effect in effects {
        staged.apply(effect, stored)?;
    }
    Ok(staged)
}

fn optional_json(value: Option<&impl Serialize>) -> Result<Option<JsonText>> {
    value.map(json).transpose()
}

impl<'a> Staged<'a> {
    fn store_state(&mut self, before: &RunState) -> Result<()> {
        let run = &self.run;
        let has_moved = run.status != before.status;
        let dialog = self.edit.dialog(&run.caller.owner);
        dialog.run = Some(RunUpdate {
            id: run.id,
            status: run.status,
            roles: run.caller.roles.clone(),
            is_unattended: run.is_unattended,
            leases_lost: run.leases_lost,
            draft: optional_json(run.draft.as_ref())?,
            expires_at: run.expires_at,
            relayed_approval: optional_json(run.relayed_approval.as_ref())?,
            ran_for: Duration::new(run.ran_for.as_secs(), run.ran_for.subsec_micros() * 1000),
            input_tokens: 0,
            output_tokens: 0,
            plan: None,
            task_state: None,
            result: None,
            error: None,
            cause: None,
            final_seq: None,
            attempt_ended_as: None,
            removes_job: has_moved,
            cached_input_tokens: 0,
        });
        // It has had to wait its turn once, so it is put behind none of its user's other runs.
        dialog.job = (has_moved && run.status == RunStatus::Queued).then(|| job_for(run, 0));
        self.edit.measures = Some(RunMeasures {
            agent: run.agent.clone(),
            has_lost_lease: run.leases_lost > before.leases_lost,
            ..RunMeasures::default()
        });
        Ok(())
    }

    fn apply(&mut self, effect: RunEffect<'a>, stored: &Stored) -> Result<()> {
        match effect {
            RunEffect::Emit(event) => self.emit(event)?,
            RunEffect::DiscardDraft { reason, touched } => {
                self.emit(Event::DraftDiscarded {
                    reason,
                    a2ui: stored.surfaces.restore(&touched),
                })?;
            }
            RunEffect::KeepProse(touched) => self.keep_prose(stored, &touched)?,
            RunEffect::StartStep(step) => {
                self.store_step(&step, None, None)?;
                self.note_urls(&addresses_in(&step.arguments), false);
                self.emit(Event::StepStarted { step: step.for_clients() })?;
            }
            RunEffect::UpdateStep(step) => self.store_step(&step, None, None)?,
            RunEffect::KeepDecision(step, decision) => {
                self.store_step(&step, None, Some(decision))?
            }
            RunEffect::FinishStep { step, result, urls } => {
                self.store_step(&step, result.as_ref(), None)?;
                self.note_urls(urls, true);
                self.emit(Event::StepFinished { step })?;
            }
            RunEffect::KeepCause(cause) => self.set(json(&cause)?, |run| &mut run.cause),
            RunEffect::KeepTaskState(state) => self.set(json(state)?, |run| &mut run.task_state),
            RunEffect::KeepRecords(records) => self.keep_records(records)?,
            RunEffect::Complete(completion) => self.complete(completion)?,
            RunEffect::EndAttempt(end) => self.end_attempt(end),
            RunEffect::KeepRejection { .. }
            | RunEffect::MergeSteering
            | RunEffect::WithdrawWaiting
            | RunEffect::StartChild { .. }
            | RunEffect::CancelChild(_)
            | RunEffect::AdoptUrlsOf(_)
            | RunEffect::TellParent(_) => self.follow_ups.push(effect),
        }
        Ok(())
    }

    /// The run's row also keeps what some events say.
    fn emit(&mut self, event: Event) -> Result<()> {
        let numbered = self.edit.emit(self.run.id, event)?;
        match &numbered.event {
            Event::PlanUpdated { plan } => self.set(json(plan)?, |run| &mut run.plan),
            Event::RunFailed { error } => {
                self.set(json(error)?, |run| &mut run.error);
                self.end(numbered.seq, word(&error.code));
            }
            Event::RunCompleted { .. } | Event::RunCancelled => {
                self.end(numbered.seq, word(&self.run.status))
            }
            _ => {}
        }
        self.events.push(numbered);
        Ok(())
    }

    fn end(&mut self, final_seq: i64, outcome: String) {
        self.set(final_seq, |run| &mut run.final_seq);
        if let Some(measures) = &mut self.edit.measures {
            measures.end = Some((outcome, self.run.ran_for));
        }
    }

    fn end_attempt(&mut self, end: AttemptEnd) {
        self.set(word(&end), |run| &mut run.attempt_ended_as);
    }

    fn keep_records(&mut self, records: &[Record]) -> Result<()> {
        let RunState { id, caller, agent, .. } = &self.run;
        self.edit.change.records =
            Some(RecordBatch::new(Some(*id), &caller.owner, agent, records)?);
        if let Some(measures) = &mut self.edit.measures {
            measures.requests = RunMeasures::of_requests(agent, records).requests;
        }
        let usage = Record::usage_of_run(records);
        if let Some(run) = &mut self.dialog().run {
            run.input_tokens = usage.input_tokens.into();
            run.cached_input_tokens = usage.cached_input_tokens.into();
            run.output_tokens = usage.output_tokens.into();
        }
        Ok(())
    }

    fn complete(&mut self, completion: &'a Completion) -> Result<()> {
        let Completion { result, surfaces: live, changed, placements, task_state, .. } = completion;
        let seq = self.edit.next_seq();
        let placed = place_surfaces(placements, live, changed, seq);
        for id in changed {
            let place = placed.iter().find(|place| place.id == *id);
            let position = place.map_or(0, |place| place.position);
            self.dialog().surfaces.push(SurfaceUpdate::new(id, position, seq, live.get(id))?);
            if let Some(surface) = live.get(id) {
                self.note_urls(&addresses_in(&surface.source_arguments()), false);
            }
        }
        let surface_ids = changed.iter().filter(|id| live.get(id).is_some()).cloned().collect();
        let (text, links, direct) = (result.text.clone(), result.links.clone(), completion.direct);
        let (attachments, citations) = (result.attachments.clone(), result.citations.clone());
        let content = Content {
            attachments,
            surface_ids,
            links,
            citations,
            direct,
            ..Content::of_answer(text)
        };
        self.add_answer(&content, task_state.as_ref())?;
        self.set(json(result)?, |run| &mut run.result);
        self.completion = Some(completion);
        let surfaces = placed
            .into_iter()
            .map(|place| SurfaceRevision { id: place.id, revision: place.revision });
        let Content { text, attachments, links, citations, .. } = content;
        self.emit(Event::RunCompleted {
            text,
            attachments,
            surfaces: surfaces.collect(),
            links,
            citations,
            direct,
        })
    }

    fn keep_prose(&mut self, stored: &Stored, touched: &Touched) -> Result<()> {
        let mut prose = stored.prose.clone();
        // The write that ends the run may bring its last words.
        for NumberedEvent { event, .. } in &self.events {
            if let Event::TextDelta { text } = event {
                prose.push_str(text);
            }
        }
        if !prose.trim().is_empty() {
            self.add_answer(&Content::of_answer(prose.trim().into()), None)?;
        }
        let a2ui = stored.surfaces.restore(touched);
        if a2ui.is_empty() { Ok(()) } else { self.emit(Event::UiDiscarded { a2ui }) }
    }

    fn add_answer(&mut self, content: &Content, task_state: Option<&Value>) -> Result<()> {
        let message = NewMessage {
            id: MessageId::generate(),
            seq: self.edit.next_seq(),
            run_id: self.run.id,
            content: json(content)?,
            title: None,
            task_state: optional_json(task_state)?,
            clears_renderer_errors: false,
            starts_context: false,
        };
        self.dialog().message = Some(message);
        Ok(())
    }

    fn store_step(
        &mut self,
        step: &Step,
        result: Option<&RawJson>,
        decision: Option<Decision>,
    ) -> Result<()> {
        let update = StepUpdate {
            id: step.id,
            run_id: self.run.id,
            seq: self.edit.next_seq(),
            is_write: step.effect == Effect::Write,
            is_open: !step.status.is_finished(),
            step: json(step)?,
            result: optional_json(result)?,
            decision,
            provider_state: optional_json(step.provider_state.as_ref())?,
            preview: optional_json(result.and_then(Preview::to_store).as_ref())?,
        };
        self.dialog().steps.push(update);
        Ok(())
    }

    fn note_urls(&mut self, urls: &[String], trusted: bool) {
        let urls = new_urls(urls, self.edit.next_seq(), trusted);
        self.dialog().urls.extend(urls);
    }

    fn set<T>(&mut self, value: T, column: impl FnOnce(&mut RunUpdate) -> &mut Option<T>) {
        if let Some(run) = &mut self.dialog().run {
            *column(run) = Some(value);
        }
    }

    fn dialog(&mut self) -> &mut DialogChange {
        self.edit.dialog(&self.run.caller.owner)
    }
}
