//! One try of one case: plays the user's part in a dialog, and keeps what came of it.

use std::iter::Peekable;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Map, Value};
use surfaced_catalog::{Sketch, Surface, Surfaces};
use surfaced_shared::domain::{
    ApprovalAnswer, Command, Decision, DialogId, Error, Event, Identity, Input, Money, NewDialog,
    Outcome, Rejection, Run, RunError, StepRecord, Usage,
};
use surfaced_shared::engine::{Engine, Target};
use surfaced_shared::json::word;
use surfaced_shared::store::{dialogs, logs, runs, transcript};

use super::answers::Script;
use super::case::{Call, Case, Move, is_part_of};

const LOOK_EVERY: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct Trial {
    /// What kept the case from being played as it is written.
    pub mishaps: Vec<String>,
    pub calls: Vec<Call>,
    /// Calls that were turned down, such as for their arguments.
    pub refused_calls: Vec<Call>,
    /// The last turn's, as is `screen`.
    pub prose: String,
    pub screen: String,
    pub rejections: Vec<Rejection>,
    pub error: Option<RunError>,
    pub usage: Usage,
    /// With that of delegated runs.
    pub cost: Option<Money>,
    /// In the last turn, until the first component of the reply that was kept.
    pub first_ui_ms: Option<u128>,
    pub time: Duration,
}

/// Every repeat of one case on one agent.
pub(super) struct Tried<'a> {
    pub case: &'a Case,
    pub agent: String,
    pub trials: Vec<Trial>,
}

impl Trial {
    pub fn note(&mut self, Script { calls, unanswered, .. }: Script) {
        for call in calls {
            if !self.calls.iter().any(|step| call.matches(step)) {
                self.calls.push(call);
            }
        }
        let unanswered = unanswered.iter().map(|call| format!("the case has no answer for {call}"));
        self.mishaps.extend(unanswered);
    }
}

type Moves<'a> = Peekable<std::slice::Iter<'a, Move>>;

/// An `Err` is a fault of ours. Whatever the agent or the case did wrong is in the trial.
pub(super) async fn play(
    engine: &Engine,
    who: &Identity,
    agent: &NewDialog,
    moves: &[Move],
) -> Result<Trial> {
    let began = Instant::now();
    let dialog = engine.create_dialog(&who.owner, agent, None).await?.summary.id;
    let mut player = Player { engine, who, agent, dialog, seen: 0, trial: Trial::default() };
    let mut moves = moves.iter().peekable();
    while let Some(next) = moves.next() {
        match player.take_turn(next, &mut moves).await {
            Ok(()) => continue,
            Err(error @ (Error::Unavailable(_) | Error::Internal(_))) => return Err(error.into()),
            Err(mishap) => player.trial.mishaps.push(mishap.to_string()),
        }
        break;
    }
    Ok(Trial { time: began.elapsed(), ..player.trial })
}

struct Player<'a> {
    engine: &'a Engine,
    who: &'a Identity,
    agent: &'a NewDialog,
    dialog: DialogId,
    /// The number of the last event that was read.
    seen: i64,
    trial: Trial,
}

impl Player<'_> {
    async fn take_turn(&mut self, next: &Move, later: &mut Moves<'_>) -> Result<(), Error> {
        let command = match next {
            Move::Say(text) => Input::Message { text: text.clone() }.into(),
            Move::Click { name, with } => self.click(name, with).await?,
            Move::Decide(_) => return Err(Error::Invalid("no approval was asked for".into())),
        };
        let before = self.seen;
        let run = self.follow(&command, later).await?;
        let surfaces = self.surfaces().await?;
        let drawn = surfaces.iter().filter(|(_, revision)| *revision > before);
        self.trial.screen = self.sketch(drawn.map(|(surface, _)| surface)).to_string();

        let steps = transcript::steps_below(&mut self.engine.db(), run.id).await?;
        let cost = self.engine.inspect_run(run.id).await?.total_cost;
        let trial = &mut self.trial;
        trial.cost = Money::total([trial.cost, cost]);
        trial.prose = run.text().unwrap_or_default().into();
        trial.usage += run.usage;
        trial.rejections.extend(run.rejections);
        for StepRecord { step, .. } in steps {
            let is_refused = step.outcome == Some(Outcome::Refused);
            let calls = if is_refused { &mut trial.refused_calls } else { &mut trial.calls };
            calls.push(Call { tool: step.tool, arguments: step.arguments });
        }
        trial.error = run.error;
        let Some(RunError { code, message, .. }) = &trial.error else { return Ok(()) };
        let cause =
            self.engine.inspect_run(run.id).await?.report.provider_error.unwrap_or_default();
        let failure = format!("the run failed with {}: {message} {cause}", word(code));
        Err(Error::Invalid(failure.trim_end().into()))
    }

    /// An approval that the case does not decide is denied.
    async fn follow(&mut self, command: &Command, later: &mut Moves<'_>) -> Result<Run, Error> {
        let (engine, began) = (self.engine, Instant::now());
        let run = engine.accept(self.who, &Target::Dialog(self.dialog), command, None).await?.run;
        let first_ui_ms = &mut self.trial.first_ui_ms;
        *first_ui_ms = None;
        loop {
            let news = logs::events_after(&mut engine.db(), self.dialog.into(), self.seen).await?;
            for stored in news.events {
                self.seen = stored.seq;
                match stored.read()? {
                    Event::DraftDiscarded { .. } => *first_ui_ms = None,
                    Event::UiDelta { a2ui }
                        if a2ui.iter().any(surfaced_catalog::toolkit::draws) =>
                    {
                        first_ui_ms.get_or_insert(began.elapsed().as_millis());
                    }
                    Event::ApprovalRequested { approval } => {
                        let answer = match later.next_if(|next| matches!(next, Move::Decide(_))) {
                            Some(Move::Decide(answer)) => answer.clone(),
                            _ => ApprovalAnswer::new(Decision::Deny, None),
                        };
                        engine.decide(self.who, run.id, approval.id, answer).await?;
                    }
                    _ if stored.ends_run() => {
                        return runs::get(&mut engine.db(), &self.who.owner, run.id).await;
                    }
                    _ => {}
                }
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    /// The first such click on the newest surface that has one.
    async fn click(&self, name: &str, with: &Map<String, Value>) -> Result<Command, Error> {
        let mut surfaces = self.surfaces().await?;
        surfaces.sort_by_key(|(_, revision)| -revision);
        for (surface, revision) in &surfaces {
            let mut surface = surface.clone();
            let rest = with.iter().filter(|(input, value)| !surface.fill_in(input, value));
            let rest = Vec::from_iter(rest.map(|(_, value)| value));
            let sketch = self.sketch([&surface]);
            let found = sketch.clicks().find(|(label, action)| {
                // By value, since a model names a click's context as it likes.
                let carries = |value| action.context.values().any(|sent| is_part_of(value, sent));
                (*label == name || action.name == name) && rest.iter().copied().all(carries)
            });
            if let Some((_, action)) = found {
                let mut action = action.clone();
                action.timestamp = chrono::Utc::now().to_rfc3339();
                let typed = Map::from_iter([(surface.id().into(), surface.data().clone())]);
                let input = Input::Action { action, revision: Some(*revision) };
                return Ok(Command { data_model: Some(typed), ..input.into() });
            }
        }
        let screen = self.sketch(surfaces.iter().map(|(surface, _)| surface));
        let labels = Vec::from_iter(screen.clicks().map(|(label, _)| label).take(20));
        let with = if with.is_empty() {
            String::new()
        } else {
            format!(" with {}", Value::from(with.clone()))
        };
        Err(Error::Invalid(format!(
            "there is no {name:?} to click{with}; the screen has {labels:?}"
        )))
    }

    /// Each with its revision.
    async fn surfaces(&self) -> Result<Vec<(Surface, i64)>, Error> {
        let dialog = dialogs::get(&mut self.engine.db(), &self.who.owner, self.dialog).await?;
        let all = Surfaces::from_replay(&dialog.a2ui);
        let listed = dialog.surfaces.iter();
        Ok(listed.filter_map(|one| Some((all.get(&one.id)?.clone(), one.revision))).collect())
    }

    fn sketch<'s>(&self, surfaces: impl IntoIterator<Item = &'s Surface>) -> Sketch {
        let mut sketch = Sketch::default();
        surfaces.into_iter().for_each(|surface| sketch.draw(&self.agent.catalog, surface));
        sketch
    }
}
