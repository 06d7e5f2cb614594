//! Tool calls as they are recorded, and the approvals and plans that go with them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};
use surfaced_catalog::RawJson;
use utoipa::ToSchema;

use super::approval_form::{ApprovalField, ApprovalForm, with_changes};
use super::ids::{RunId, StepId};
use super::title::name_in_words;

/// One tool call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(remote = "Self")]
pub struct Step {
    /// Also the idempotency key that the tool is given.
    pub id: StepId,
    pub tool: String,
    pub effect: Effect,
    /// What the call does, in one line that the server made from the tool's config and the
    /// arguments. Only an event that was stored by version 0.1.0 has none.
    #[serde(default)]
    pub title: String,
    /// The agent's own remark on why it calls, which may be untrue. Empty if it made none.
    pub intent: String,
    pub arguments: Value,
    /// What the agent asked for, if the user changed it before approving.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposed_arguments: Option<Value>,
    pub status: StepStatus,
    /// What the tool answered, once it has.
    pub outcome: Option<Outcome>,
    /// Why there is no data: the refusal, the error or the user's reason for a denial.
    pub detail: Option<String>,
    /// The check of the result, if the tool has one.
    pub verification: Option<Verification>,
    /// Whether the tool is the server's own. Those change only what the user keeps here.
    pub builtin: bool,
    /// The run that `delegate` started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub child_run_id: Option<RunId>,
    /// Set if the call has had to wait for the user to connect this account.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub connect: Option<Box<AccountToConnect>>,
    /// What the model's provider needs back with the call. No client sees it.
    #[serde(skip)]
    pub provider_state: Option<Value>,
    /// Stored while the step waits for approval. No client sees it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(ignore, value_type = Option<Object>)]
    pub form: Option<Box<ApprovalForm>>,
}

impl Step {
    /// The step, ended without an answer from its tool.
    pub fn closed(self, status: StepStatus, outcome: Outcome, detail: Option<String>) -> Self {
        Self { status, outcome: Some(outcome), detail, form: None, ..self }
    }

    pub fn for_clients(self) -> Self {
        Self { form: None, ..self }
    }

    /// The arguments as the agent wrote them.
    pub fn asked_arguments(&self) -> &Value {
        self.proposed_arguments.as_ref().unwrap_or(&self.arguments)
    }

    /// The step with the changes that its user made while approving it, or why they cannot be made.
    pub fn edited(self, changes: &Map<String, Value>) -> Result<Self, String> {
        if changes.is_empty() {
            return Ok(self);
        }
        let form = self.form.as_ref().ok_or("No argument of this approval is editable.")?;
        let (arguments, title) = form.edit(&self.tool, &self.arguments, changes)?;
        let proposed_arguments = Some(self.asked_arguments().clone()).filter(|it| *it != arguments);
        Ok(Self { arguments, proposed_arguments, title, ..self })
    }

    /// Whether these changes lead to the arguments that it has.
    pub fn has_changes(&self, changes: &Map<String, Value>) -> bool {
        with_changes(self.asked_arguments(), changes) == self.arguments
    }

    /// Whether it changes something where we can neither stop it nor fence it.
    pub fn is_outside_write(&self) -> bool {
        self.effect == Effect::Write && !self.builtin
    }

    /// Whether it is a finished write that reached its tool and was not refused. A failed check
    /// does not prove that nothing changed.
    pub fn may_have_written(&self) -> bool {
        self.is_outside_write() && self.may_have_taken_effect()
    }

    /// Whether it reached its tool, and was not refused.
    pub fn may_have_taken_effect(&self) -> bool {
        matches!(self.outcome, Some(Outcome::Data | Outcome::Empty | Outcome::Unknown))
    }

    /// Whether later turns may read its result. What a built-in has read can be read again, and
    /// the user may have had it deleted since. `remember` reads too: it answers with similar facts.
    pub fn outlasts_its_turn(&self) -> bool {
        let only_writes = self.effect == Effect::Write && self.tool != "remember";
        !self.builtin || only_writes || self.child_run_id.is_some()
    }

    /// Whether this is a write that may be changing something right now.
    pub fn is_write_under_way(&self) -> bool {
        self.is_outside_write() && self.status == StepStatus::Running
    }
}

/// Wraps the functions that `remote = "Self"` derives, so that a step or an approval which was
/// stored without a title is named after its tool wherever it is read.
macro_rules! serde_with_title {
    ($kind:ident) => {
        impl Serialize for $kind {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $kind::serialize(self, serializer)
            }
        }

        impl<'de> Deserialize<'de> for $kind {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let mut stored = $kind::deserialize(deserializer)?;
                if stored.title.is_empty() {
                    stored.title = name_in_words(&stored.tool);
                }
                Ok(stored)
            }
        }
    };
}
serde_with_title!(Step);
serde_with_title!(Approval);

/// A step with its tool's data, which agents see and clients do not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepRecord {
    pub step: Step,
    pub result: Option<RawJson>,
}

impl StepRecord {
    /// The tool's data, unless a check contradicted it.
    pub fn data(&self) -> Option<&RawJson> {
        self.result.as_ref().filter(|_| self.step.status != StepStatus::Failed)
    }

    pub fn result_bytes(&self) -> usize {
        self.result.as_ref().map_or(0, |result| result.text().len())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    WaitingApproval,
    /// Approved, and waiting for a worker.
    Approved,
    Running,
    /// Another agent is working on it.
    WaitingChild,
    /// The result passed the tool's check.
    Verified,
    /// The tool answered, and nothing checked the answer.
    Unverified,
    Failed,
    Denied,
    Cancelled,
    /// A write was sent, and nobody knows whether it happened.
    OutcomeUnknown,
}

impl StepStatus {
    pub fn is_finished(self) -> bool {
        !matches!(self, Self::WaitingApproval | Self::Approved | Self::Running | Self::WaitingChild)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Data,
    /// The source answered, and has nothing.
    Empty,
    /// The call was wrong or not allowed.
    Refused,
    /// The source failed, so nothing is known about what it holds.
    SourceError,
    Cancelled,
    Denied,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Verification {
    pub method: Method,
    pub passed: bool,
    /// What the check saw.
    pub evidence: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = VerificationMethod)]
pub enum Method {
    ResultSchema,
    ReadBack,
    Code,
}

/// An account of the user's that a tool needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AccountToConnect {
    /// As in `/v1/connections/{account}`.
    pub account: String,
    pub name: String,
    /// A page at which a browser that is signed in by a cookie can connect it.
    pub url: String,
}

/// The question whether a write may run, or a request to connect an account.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(remote = "Self")]
pub struct Approval {
    /// The id of the step that waits.
    pub id: StepId,
    pub tool: String,
    /// What the call does, in one line that the server made from the tool's config and the
    /// arguments. Only an event that was stored by version 0.1.0 has none.
    #[serde(default)]
    pub title: String,
    /// The agent's own remark on why it calls, which may be untrue. Empty if it made none.
    pub intent: String,
    /// Exactly what will run.
    pub arguments: Value,
    /// The arguments as a person reads them, and those that the user may change.
    #[serde(default)]
    pub fields: Vec<ApprovalField>,
    /// The messages of a surface to show beside the fields, drawn from the operator's outline.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub a2ui: Vec<Value>,
    /// Set if the run waits only for this account, and goes on once it is connected. A write is
    /// then still to be approved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub connect: Option<Box<AccountToConnect>>,
    pub expires_at: DateTime<Utc>,
    pub decision: Option<Decision>,
}

impl Approval {
    pub fn of(step: &Step, expires_at: DateTime<Utc>, decision: Option<Decision>) -> Self {
        Self {
            id: step.id,
            tool: step.tool.clone(),
            title: match &step.connect {
                Some(account) => format!("Connect your {} account", account.name),
                None => step.title.clone(),
            },
            connect: step.connect.clone(),
            a2ui: step.form.as_ref().map(|form| form.a2ui.clone()).unwrap_or_default(),
            intent: step.intent.clone(),
            arguments: step.arguments.clone(),
            fields: step.form.as_ref().map(|form| form.fields(&step.arguments)).unwrap_or_default(),
            expires_at,
            decision,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Approve,
    Deny,
}

/// What the owner says to an approval.
#[derive(Clone, Debug)]
pub struct ApprovalAnswer {
    pub decision: Decision,
    /// Given to the agent with a denial.
    pub reason: Option<String>,
    /// Changes to the editable arguments, as a JSON merge patch.
    pub changes: Map<String, Value>,
}

impl ApprovalAnswer {
    /// In bytes. A reason is repeated in events and in every read of its run.
    pub const LONGEST_REASON: usize = 4096;

    /// With no changes.
    pub fn new(decision: Decision, reason: Option<String>) -> Self {
        Self { decision, reason, changes: Map::new() }
    }
}

/// One line of the plan that an agent publishes. It is the agent's word, where a step is a record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PlanItem {
    pub title: String,
    pub status: PlanStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PlanStatus {
    Pending,
    InProgress,
    Done,
}
