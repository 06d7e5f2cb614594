//! What Surfaced is about, as types and pure rules. Nothing here does I/O, awaits or holds SQL.

pub mod life;

mod approval_form;
mod arguments;
mod attachment;
mod citation;
mod command;
mod context;
mod dialog;
mod error;
mod event;
mod feedback;
mod history;
mod idempotency;
mod ids;
mod log;
mod money;
mod owner;
mod page;
mod passwords;
mod pending;
mod preview;
mod quota;
mod record;
mod refresh;
mod rewind;
mod run;
mod search;
mod sign_in;
mod step;
mod surfaces;
mod title;

pub use approval_form::{ApprovalField, ApprovalForm, FieldEditor};
pub use arguments::{argument_choices, argument_kind, is_on_by_default, takes_list};
pub use attachment::Attachment;
pub use citation::Citation;
pub use command::{ActionSchema, Command, Input, Request, Source};
pub use context::{Background, Lease, Picture, RunContext};
pub use dialog::{Content, Dialog, DialogSummary, Message, NewDialog, Role, SurfaceRevision};
pub use error::{Error, Result};
pub use event::{DiscardReason, Event, NumberedEvent};
pub use feedback::{Feedback, Rating};
pub use history::{PastStep, PastTurn, Summary};
pub use idempotency::{IdempotencyKey, UsedKey};
pub(crate) use ids::id;
pub use ids::{
    DialogId, LogId, MessageId, OutboxId, PeerMessageId, ProcessId, RequestId, RunId, SignInId,
    StepId, TokenId,
};
pub use ids::{RecordId, time_of};
pub use log::{KeptEvents, LogHead, StoredEvent};
pub use money::{Money, Price};
pub use owner::{Identity, Owner};
pub use page::{Page, PageRequest};
pub use passwords::Passwords;
pub use pending::{
    PendingCommand, SteeringMark, SteeringMessage, WhenBusy, Withdrawal, WithdrawalCode,
    WithdrawnCommand,
};
pub use preview::Preview;
pub use quota::{CommandCount, CostLimits, QuotaLimits, QuotaUse, Spent};
pub use record::{
    ContextReport, Embedding, ModelRequest, PricedModel, Purpose, Record, RecordDetail,
    RefusedReply, RequestEnd,
};
pub use refresh::{
    NO_ROOM_TO_REFRESH, RefreshAnswer, RefreshId, RefreshJob, RefreshRoom, WATCHED_SURFACES,
};
pub use rewind::{ConfirmedWrites, FoundTurn, Replacement, StandingWrite, TurnStart, TurnVersion};
pub use run::{FailureCode, Rejection, Run, RunError, RunResult, RunStatus, Usage};
pub use search::{FoundMessage, ListedDialog, SearchQuery, searchable};
pub use sign_in::{Grant, Refresh, SignIn};
pub use step::{
    AccountToConnect, Approval, ApprovalAnswer, Decision, Effect, Method, Outcome, PlanItem,
    PlanStatus, Step, StepRecord, StepStatus, Verification,
};
pub use surfaces::{
    CheckedInput, MAX_URLS, Placement, StoredSurface, ensure_few_urls, place_surfaces,
};
pub use title::{INTENT, Title, name_in_words};
