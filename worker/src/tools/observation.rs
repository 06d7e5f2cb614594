use serde_json::{Value, json};
use surfaced_shared::domain::{Outcome, Picture, StepRecord, StepStatus};

/// What an agent is told about a tool call.
#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    pub outcome: Outcome,
    /// Whether the call failed, or its check contradicted it.
    pub is_error: bool,
    /// For a model: `{outcome, step?, data?, detail?, verification?}`. `step` is the number by
    /// which a reply can refer to the data. A long result comes as the text `partial_data`
    /// instead of `data`, with `partial: true`.
    pub json: Value,
    /// Those that the result holds. For a model, `json` only names them.
    pub pictures: Vec<Picture>,
}

impl Observation {
    /// An agent that reads only "failed" would make the write again.
    pub(crate) const FAILED_CHECK: &str = "Only the check failed. The write was sent and may have \
        taken effect, so do not repeat it unasked.";

    /// Describes a finished step in at most about `budget` bytes of its result.
    pub fn of(number: u64, record: &StepRecord, budget: usize) -> Self {
        let StepRecord { step, result } = record;
        let outcome = step.outcome.unwrap_or(Outcome::Unknown);
        let mut json = json!({ "outcome": outcome });
        if record.data().is_some() {
            json["step"] = json!(number);
        }
        if let Some(detail) = &step.detail {
            json["detail"] = json!(detail);
        }
        if let Some(verification) = &step.verification {
            json["verification"] = json!(verification);
        }
        if step.status == StepStatus::Failed && step.may_have_written() {
            json["note"] = json!(Self::FAILED_CHECK);
        }
        if let Some(result) = result {
            let text = result.text();
            if text.len() <= budget {
                json["data"] = result.parse();
            } else {
                json["partial"] = json!(true);
                json["detail"] = json!(format!("Cut to {budget} of {} bytes.", text.len()));
                json["partial_data"] = json!(text[..text.floor_char_boundary(budget)]);
            }
        }
        let is_error = !matches!(step.status, StepStatus::Verified | StepStatus::Unverified);
        Self { outcome, is_error, json, pictures: Vec::new() }
    }

    /// An answer that belongs to no step.
    pub fn plain(outcome: Outcome, detail: &str) -> Self {
        let is_error = !matches!(outcome, Outcome::Data | Outcome::Empty);
        let json = json!({ "outcome": outcome, "detail": detail });
        Self { outcome, is_error, json, pictures: Vec::new() }
    }

    /// The tool's data, if it came whole and no check contradicted it.
    pub fn data(&self) -> Option<&Value> {
        self.json.get("data").filter(|_| !self.is_error)
    }
}
