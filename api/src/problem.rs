//! Errors as `application/problem+json`. This is the one place where they meet HTTP.

use std::any::Any;
use std::time::Duration;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use surfaced_shared::domain::{Error, RequestId, RunId, Step};
use surfaced_shared::json::abridge;
use utoipa::ToSchema;

use crate::request_id;

/// What a handler that answers with JSON returns.
pub(crate) type Reply<T> = Result<axum::Json<T>, Problem>;

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";

/// A stable name for what went wrong. Expect new ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ProblemCode)]
pub(crate) enum Code {
    MalformedJson,
    Unauthenticated,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    TooSlow,
    DialogBusy,
    StaleAction,
    ApprovalClosed,
    AgentGone,
    WritesMade,
    CannotRewind,
    CursorExpired,
    TooLarge,
    InvalidRequest,
    InvalidAction,
    IdempotencyKeyReused,
    NoCommonCatalog,
    QuotaExceeded,
    Internal,
    Unavailable,
}

impl Code {
    fn status(self) -> StatusCode {
        match self {
            Self::MalformedJson => StatusCode::BAD_REQUEST,
            Self::Unauthenticated => StatusCode::UNAUTHORIZED,
            Self::Forbidden => StatusCode::FORBIDDEN,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Self::TooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::DialogBusy | Self::StaleAction | Self::ApprovalClosed | Self::AgentGone => {
                StatusCode::CONFLICT
            }
            Self::WritesMade | Self::CannotRewind => StatusCode::CONFLICT,
            Self::CursorExpired => StatusCode::GONE,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::InvalidRequest
            | Self::InvalidAction
            | Self::IdempotencyKeyReused
            | Self::NoCommonCatalog => StatusCode::UNPROCESSABLE_ENTITY,
            Self::QuotaExceeded => StatusCode::TOO_MANY_REQUESTS,
            Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct Problem {
    title: &'static str,
    status: u16,
    pub code: Code,
    /// What happened, and what to do about it.
    pub detail: Box<str>,
    /// Names this request in the server's log.
    #[schema(value_type = String, format = Uuid)]
    request_id: RequestId,
    /// With `dialog_busy`: the run that is under way.
    #[serde(skip_serializing_if = "Option::is_none")]
    run_id: Option<RunId>,
    /// With `writes_made`: the writes that replacing those turns would not undo, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<Step>>)]
    writes: Option<Box<[Step]>>,
    /// With `unauthenticated`: where to send a browser, if it can sign in here.
    #[serde(skip_serializing_if = "Option::is_none")]
    login_url: Option<Box<str>>,
    #[serde(skip)]
    retry_after_seconds: Option<u32>,
}

impl Problem {
    pub fn new(code: Code, detail: impl AsRef<str>) -> Self {
        Self {
            title: code.status().canonical_reason().unwrap_or_default(),
            status: code.status().as_u16(),
            code,
            // It may quote the request.
            detail: abridge(detail.as_ref(), 2000).into(),
            request_id: request_id::current(),
            run_id: None,
            writes: None,
            login_url: None,
            retry_after_seconds: None,
        }
    }

    pub fn invalid(detail: impl AsRef<str>) -> Self {
        Self::new(Code::InvalidRequest, detail)
    }

    pub fn not_found() -> Self {
        Self::new(Code::NotFound, "You have nothing with this id.")
    }

    pub fn retry_after(self, wait: Duration) -> Self {
        let seconds = wait.as_secs().max(1).try_into().unwrap_or(u32::MAX);
        Self { retry_after_seconds: Some(seconds), ..self }
    }

    pub fn login_at(self, url: Option<&str>) -> Self {
        Self { login_url: url.map(Into::into), ..self }
    }

    pub fn of_panic(_: Box<dyn Any + Send>) -> Response {
        Self::internal().into_response()
    }

    fn internal() -> Self {
        Self::new(
            Code::Internal,
            "The server failed. Its log has the cause, under this request id.",
        )
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::NotFound => Self::not_found(),
            Error::AgentForbidden(agent) => {
                Self::new(Code::Forbidden, format!("You may not use the agent {agent:?}."))
            }
            Error::AgentGone(agent) => Self::new(
                Code::AgentGone,
                format!("The agent {agent:?} is no longer available. Use another."),
            ),
            Error::CursorExpired => Self::new(
                Code::CursorExpired,
                "Those events are past their age. Read the dialog, and stream from its cursor.",
            ),
            Error::DialogBusy(run_id) => {
                let detail = format!(
                    "Run {run_id} is under way. Wait for it, cancel it, or send a command with `when_busy`."
                );
                Self { run_id: Some(run_id), ..Self::new(Code::DialogBusy, detail) }
            }
            Error::WritesMade(writes) => {
                let detail = "The turns that this would replace have made writes, which cannot be \
                              undone. To replace them all the same, list their ids in \
                              `confirmed_writes`, or add `confirm_writes: true`.";
                Self { writes: Some(writes.into()), ..Self::new(Code::WritesMade, detail) }
            }
            Error::CannotRewind(detail) => Self::new(Code::CannotRewind, detail),
            Error::StaleAction(detail) => Self::new(Code::StaleAction, detail),
            Error::InvalidAction(detail) => Self::new(Code::InvalidAction, detail),
            Error::Invalid(detail) => Self::invalid(detail),
            Error::TooLarge(detail) => Self::new(Code::TooLarge, detail),
            Error::Forbidden(detail) => Self::new(Code::Forbidden, detail),
            Error::KeyReused => Self::new(
                Code::IdempotencyKeyReused,
                "This Idempotency-Key was used for another request. Use a new key.",
            ),
            Error::ApprovalClosed => Self::new(
                Code::ApprovalClosed,
                "This approval was decided otherwise, has expired, or its run has ended.",
            ),
            Error::BadCursor => Self::invalid("cursor must be the `next` of an earlier page."),
            Error::QuotaExceeded { detail, retry_after } => {
                Self::new(Code::QuotaExceeded, detail).retry_after(retry_after)
            }
            Error::Unavailable(_) => {
                tracing::warn!(%error, "request not served");
                let detail =
                    "The database is away. Retry, with the same Idempotency-Key if you sent one.";
                Self::new(Code::Unavailable, detail).retry_after(Duration::from_secs(1))
            }
            Error::LeaseLost | Error::Schema(_) | Error::Internal(_) => {
                tracing::error!(%error, "request failed");
                Self::internal()
            }
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let content_type = [(header::CONTENT_TYPE, MEDIA_TYPE)];
        let mut response = (self.code.status(), content_type, Json(&self)).into_response();
        let headers = response.headers_mut();
        if let Some(seconds) = self.retry_after_seconds {
            headers.insert(header::RETRY_AFTER, seconds.into());
        }
        if self.code == Code::Unauthenticated {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
