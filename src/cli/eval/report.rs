//! How each case did, and how that compares with another agent or an earlier run.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use surfaced_shared::config::read_text;
use surfaced_shared::domain::{Money, Usage};
use surfaced_shared::json::abridge;

use super::judge;
use super::trial::Tried;
use crate::cli::output::print;
use crate::cli::table::{Format, inert};

/// Of a failed answer, in the terminal. The JSON report has all of it.
const ANSWER_BYTES: usize = 600;

#[derive(Serialize)]
pub(super) struct Report {
    /// By agent.
    pub summary: Vec<Total>,
    pub cases: Vec<CaseResult>,
}

#[derive(Default, Serialize)]
pub(super) struct Total {
    pub agent: String,
    cases: usize,
    passed: usize,
    better: usize,
    worse: usize,
    usage: Usage,
    cost: Option<Money>,
}

#[derive(Serialize)]
pub(super) struct CaseResult {
    #[serde(flatten)]
    pub score: Score,
    pub passed: bool,
    pass_rate: f64,
    /// Its score in the earlier report, or else that of the first agent.
    compared_with: Option<Score>,
    /// Of all its trials.
    usage: Usage,
    cost: Option<Money>,
    pub trials: Vec<TrialResult>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Score {
    pub name: String,
    pub agent: String,
    pub passes: usize,
    pub repeats: usize,
}

#[derive(Serialize)]
pub(super) struct TrialResult {
    pub failures: Vec<String>,
    prose: String,
    screen: String,
    calls: Vec<serde_json::Value>,
    repairs: usize,
    usage: Usage,
    first_ui_ms: Option<u128>,
    pub ms: u128,
}

pub(super) fn read_earlier(file: &Path) -> Result<Vec<Score>> {
    #[derive(Deserialize)]
    struct Earlier {
        cases: Vec<Score>,
    }
    let earlier: Earlier = serde_json::from_str(&read_text(file)?)
        .with_context(|| format!("{} is not a report of `eval --json` on cases", file.display()))?;
    Ok(earlier.cases)
}

impl Score {
    fn rate(&self) -> f64 {
        self.passes as f64 / self.repeats.max(1) as f64
    }
}

impl CaseResult {
    fn new(Tried { case, agent, trials }: &Tried, needed: f64, others: &[Score]) -> Self {
        let cost = Money::total(trials.iter().map(|trial| trial.cost));
        let trials = Vec::from_iter(trials.iter().map(|trial| TrialResult {
            failures: judge::failures(case, trial),
            prose: trial.prose.clone(),
            screen: trial.screen.clone(),
            calls: Vec::from_iter(
                trial.calls.iter().map(|c| json!({ "tool": c.tool, "arguments": c.arguments })),
            ),
            repairs: trial.rejections.len(),
            usage: trial.usage,
            first_ui_ms: trial.first_ui_ms,
            ms: trial.time.as_millis(),
        }));
        let passes = trials.iter().filter(|trial| trial.failures.is_empty()).count();
        let (name, agent) = (case.name.clone(), agent.clone());
        let score = Score { name, agent, passes, repeats: trials.len() };
        let same_case = others.iter().filter(|other| other.name == score.name);
        let compared_with = same_case.min_by_key(|other| other.agent != score.agent).cloned();
        let mut usage = Usage::default();
        trials.iter().for_each(|trial| usage += trial.usage);
        let pass_rate = score.rate();
        Self { passed: pass_rate >= needed, pass_rate, score, compared_with, usage, cost, trials }
    }

    /// Above 0 if it did better than what it is compared with.
    fn gain(&self) -> f64 {
        self.compared_with.as_ref().map_or(0.0, |other| self.pass_rate - other.rate())
    }

    fn row(&self) -> [String; 8] {
        let Score { name, agent, passes, repeats } = &self.score;
        let mean = |sum: u128| sum / *repeats as u128;
        let change =
            self.compared_with.as_ref().map(|Score { passes, repeats, .. }| match self.gain() {
                gain if gain > 0.0 => format!("better than {passes}/{repeats}"),
                gain if gain < 0.0 => format!("WORSE than {passes}/{repeats}"),
                _ => "same".into(),
            });
        [
            if self.passed { "passed" } else { "FAILED" }.into(),
            format!("{passes}/{repeats}"),
            name.clone(),
            agent.clone(),
            mean(self.usage.input_tokens.into()).to_string(),
            mean(self.usage.output_tokens.into()).to_string(),
            format!("{} ms", mean(self.trials.iter().map(|trial| trial.ms).sum())),
            change.unwrap_or_default(),
        ]
    }

    /// Each distinct failure, and then the answer of the first trial that failed.
    pub fn explanation(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for failure in self.trials.iter().flat_map(|trial| &trial.failures) {
            if !lines.contains(failure) {
                lines.push(failure.clone());
            }
        }
        if let Some(trial) = self.trials.iter().find(|trial| !trial.failures.is_empty()) {
            let answer = abridge(&format!("{}\n{}", trial.prose, trial.screen), ANSWER_BYTES);
            lines.extend(answer.trim().lines().map(|line| format!("> {line}")));
        }
        lines
    }
}

impl Report {
    pub fn new(results: &[Tried], needed: f64, earlier: Option<&[Score]>) -> Self {
        let (mut summary, mut cases) = (Vec::<Total>::new(), Vec::<CaseResult>::new());
        for of_case in results.chunk_by(|a, b| a.case.name == b.case.name) {
            let mut first = Vec::new();
            for (place, tried) in of_case.iter().enumerate() {
                let result = CaseResult::new(tried, needed, earlier.unwrap_or(&first));
                if place == 0 {
                    first.push(result.score.clone());
                }
                if place == summary.len() {
                    summary.push(Total { agent: tried.agent.clone(), ..Total::default() });
                }
                let total = &mut summary[place];
                total.cases += 1;
                total.passed += usize::from(result.passed);
                total.better += usize::from(result.gain() > 0.0);
                total.worse += usize::from(result.gain() < 0.0);
                total.usage += result.usage;
                total.cost = Money::total([total.cost, result.cost]);
                cases.push(result);
            }
        }
        Self { summary, cases }
    }

    pub fn print(&self, format: Format) -> Result<()> {
        let compares = self.cases.iter().any(|case| case.compared_with.is_some());
        let change = if compares { "CHANGE" } else { "" };
        let header =
            ["RESULT", "PASSES", "CASE", "AGENT", "TOKENS IN", "TOKENS OUT", "TIME", change];
        format.print(json!(self), header, self.cases.iter().map(CaseResult::row))?;
        if format.json {
            return Ok(());
        }
        for case in self.cases.iter().filter(|case| case.score.passes < case.score.repeats) {
            print(format!("\n{} ({})", inert(&case.score.name), case.score.agent))?;
            case.explanation().iter().try_for_each(|line| print(format!("  {}", inert(line))))?;
        }
        print("")?;
        self.summary.iter().try_for_each(|total| {
            let Total { agent, cases, passed, better, worse, usage, cost } = total;
            let cost = cost.map(|cost| format!(". Cost: {cost}")).unwrap_or_default();
            let change = match better + worse {
                0 => String::new(),
                _ => format!(" ({better} better, {worse} worse)"),
            };
            print(format!(
                "{agent}: {passed} of {cases} cases passed{change}. Tokens: {} in, {} out{cost}",
                usage.input_tokens, usage.output_tokens
            ))
        })
    }

    pub fn verdict(&self) -> Result<()> {
        let failed = self.cases.iter().filter(|case| !case.passed).count();
        ensure!(failed == 0, "{failed} of {} cases failed", self.cases.len());
        Ok(())
    }
}
