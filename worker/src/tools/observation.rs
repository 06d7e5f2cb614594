use serde_json::{Value, json};
use surfaced_shared::domain::{Outcome, Picture, Preview, StepRecord, StepStatus};

/// What an agent is told about a tool call.
#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    pub outcome: Outcome,
    /// Whether the call failed, or its check contradicted it.
    pub is_error: bool,
    /// For a model: `{outcome, step?, data?, detail?, verification?}`. `step` is the number by
    /// which a reply can refer to the data. A large result comes as `partial_data` instead
    /// of `data`, with `partial: true` and a `detail` that says what is cut.
    pub json: Value,
    /// Those that the result holds. For a model, `json` only names them.
    pub pictures: Vec<Picture>,
}

/// How much of one result an agent is shown.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ResultRoom {
    pub bytes: usize,
    /// A model is shown only the first rows of a long list, and files only by name.
    pub is_for_model: bool,
}

impl Observation {
    const MOST_PICTURES: usize = 4;

    /// An agent that reads only "failed" would make the write again.
    pub(crate) const FAILED_CHECK: &str = "Only the check failed. The write was sent and may have \
        taken effect, so do not repeat it unasked.";

    pub(crate) fn of(number: u64, record: &StepRecord, room: ResultRoom) -> Self {
        let StepRecord { step, result } = record;
        let outcome = step.outcome.unwrap_or(Outcome::Unknown);
        let mut json = json!({ "outcome": outcome });
        if record.data().is_some() {
            json["step"] = json!(number);
        }
        if step.proposed_arguments.is_some() {
            json["user_changed_arguments_to"] = step.arguments.clone();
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
        if let Some(account) = step.connect.as_ref().filter(|_| step.status == StepStatus::Denied) {
            json["note"] =
                json!(format!("The user did not connect their {} account.", account.name));
        }
        let mut pictures = Vec::new();
        if let Some(result) = result {
            let preview = match room {
                ResultRoom { is_for_model: false, bytes } if result.text().len() <= bytes => {
                    Preview::whole(result.clone())
                }
                // A built-in gives the page that was asked for.
                ResultRoom { bytes, .. } if step.builtin => Preview::if_too_large(result, bytes),
                ResultRoom { bytes, .. } => Preview::of(result, bytes),
            };
            match preview.describe_cuts() {
                None => json["data"] = preview.data.parse(),
                Some(cuts) => {
                    json["partial"] = json!(true);
                    json["detail"] = json!(format!(
                        "Shown in part: {cuts}. A reference to this step stands for all of it."
                    ));
                    json["partial_data"] = preview.data.parse();
                }
            }
            pictures.extend(Preview::pictures_in(result).take(Self::MOST_PICTURES + 1));
            if pictures.len() > Self::MOST_PICTURES {
                pictures.pop();
                json["note"] =
                    json!(format!("Only its first {} pictures are shown.", pictures.len()));
            }
        }
        let is_error = !matches!(step.status, StepStatus::Verified | StepStatus::Unverified);
        Self { outcome, is_error, json, pictures }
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
