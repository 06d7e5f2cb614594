//! Why a request failed, and what may be done about it.

use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value;

use crate::agents::provider::ModelError;
use crate::agents::{AgentError, Overflow, refusal};

const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A provider that asks for a longer pause is not waited for: a person is waiting too.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(super) struct Failure {
    pub kind: ModelError,
    /// For the log, with no key in it.
    pub cause: String,
    /// The sizes, if the prompt was too large.
    pub overflow: Option<Overflow>,
    /// That of the provider's refusal.
    pub status: Option<u16>,
    retry_after: Option<Duration>,
    /// The request never reached the provider, or got its error in answer. After any other
    /// failure the model may have been thinking unseen, and that is billed.
    pub is_turned_away: bool,
}

impl Failure {
    pub fn new(kind: ModelError, cause: impl Into<String>) -> Self {
        Self {
            kind,
            cause: cause.into(),
            overflow: None,
            status: None,
            retry_after: None,
            is_turned_away: false,
        }
    }

    pub fn too_large(overflow: Overflow, cause: impl Into<String>) -> Self {
        Self { overflow: Some(overflow), ..Self::new(ModelError::Rejected, cause) }
    }

    pub fn turned_away(self) -> Self {
        Self { is_turned_away: true, ..self }
    }

    /// An error that the provider sent, to a request of about `sent_tokens`.
    pub fn of_refusal(status: u64, headers: &HeaderMap, body: &str, sent_tokens: usize) -> Self {
        let hint = match status {
            404 => " (check `model`, and that `base_url` ends with the API's version, such as /v1)",
            _ => "",
        };
        let cause = format!("{status}: {}{hint}", body.trim());
        let failure = match refusal::overflow(Some(status), body) {
            Some(overflow) => Self::too_large(Overflow { sent_tokens, ..overflow }, cause),
            None => Self::new(refusal::kind(body).unwrap_or(ModelError::of_status(status)), cause),
        };
        let in_body = || refusal::retry_delay(body);
        let status = status.try_into().ok();
        Self {
            status,
            retry_after: retry_after(headers).or_else(in_body),
            is_turned_away: true,
            ..failure
        }
    }

    /// The error that an event of a stream reports, if it reports one.
    pub fn in_event(event: &Value, sent_tokens: usize) -> Option<Self> {
        let is_error = event["type"] == "error" || event["object"] == "error";
        let has_words = |error: &&Value| {
            error.as_object().is_some_and(|fields| !fields.is_empty())
                || error.as_str().is_some_and(|text| !text.is_empty())
        };
        let nested = [&event["error"], &event["response"]["error"], &event["choices"][0]["error"]];
        let error = nested.into_iter().find(has_words).or(is_error.then_some(event))?;
        let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
        let is_invalid =
            error["type"] == "invalid_request_error" || error["code"] == "invalid_prompt";
        let status = code.filter(|code| (400..600).contains(code));
        let status = status.unwrap_or(if is_invalid { 400 } else { 500 });
        Some(Self::of_refusal(status, &HeaderMap::new(), &error.to_string(), sent_tokens))
    }

    /// Whether the provider refused the request, and named one of these in doing so.
    pub fn objects_to(&self, words: &[&str]) -> bool {
        self.kind == ModelError::Rejected
            && self.overflow.is_none()
            && refusal::says(&self.cause, words)
    }

    /// Whether leaving out the pictures may help: they are heavy in bytes, and light in tokens.
    pub fn may_be_about_pictures(&self) -> bool {
        self.kind == ModelError::Rejected
            && (self.overflow.is_none() || self.cause.starts_with("413"))
    }

    /// A second model is for outages. It is no way around the first one's refusal, the runner
    /// mends a prompt's size, and an answer that was cut off has been read already.
    pub fn calls_for_fallback(&self) -> bool {
        self.overflow.is_none()
            && !matches!(
                self.kind,
                ModelError::Declined | ModelError::TooLong | ModelError::Outgrown
            )
    }

    /// How long to wait before asking again, if that may help.
    pub fn pause(&self, retry: u32) -> Option<Duration> {
        let doubled = FIRST_PAUSE * 2u32.pow(retry.min(5));
        // Jitter, so that the runs which one outage hit do not all return at once.
        let pause =
            self.retry_after.unwrap_or_else(|| doubled.mul_f64(rand::random_range(0.75..1.25)));
        (self.kind.may_pass() && pause <= LONGEST_PAUSE).then_some(pause)
    }
}

impl From<ModelError> for Failure {
    fn from(kind: ModelError) -> Self {
        Self::new(kind, format!("{kind:?}"))
    }
}

impl From<Failure> for AgentError {
    fn from(Failure { kind, cause, overflow, .. }: Failure) -> Self {
        overflow.map_or_else(|| kind.into(), Self::too_large).because(cause)
    }
}

/// The header holds either seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?;
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => (DateTime::parse_from_rfc2822(value).ok()?.to_utc() - Utc::now()).to_std().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(status: u64, body: &str) -> Failure {
        Failure::of_refusal(status, &HeaderMap::new(), body, 1)
    }

    #[test]
    fn geminis_limit_for_a_minute_is_waited_for_and_that_for_a_day_is_not() {
        let limit = |period: &str| {
            let details =
                format!(r#"[{{"quotaId": "RequestsPer{period}"}}, {{"retryDelay": "7s"}}]"#);
            refusal(429, &format!("You exceeded your current quota. {details}"))
        };
        assert_eq!(limit("Minute").pause(0), Some(Duration::from_secs(7)));
        assert_eq!((limit("Day").kind, limit("Day").pause(0)), (ModelError::QuotaSpent, None));
    }

    fn asked(value: &str) -> Option<Duration> {
        retry_after(&HeaderMap::from_iter([(RETRY_AFTER, value.parse().unwrap())]))
    }

    #[test]
    fn retry_after_is_read_as_seconds_or_as_a_date() {
        assert_eq!(asked("7"), Some(Duration::from_secs(7)));
        let in_an_hour = (Utc::now() + Duration::from_secs(3600)).format("%a, %d %b %Y %T GMT");
        assert!((3500..=3600).contains(&asked(&in_an_hour.to_string()).unwrap().as_secs()));
        for nonsense in ["-1", "NaN", "1e999", "soon", "Sun, 06 Nov 1994 08:49:37 GMT"] {
            assert_eq!(asked(nonsense), None, "{nonsense}");
        }
    }

    #[test]
    fn the_pause_doubles_unless_the_provider_names_one() {
        let mut busy = Failure::from(ModelError::Busy);
        let millis = |failure: &Failure, retry| failure.pause(retry).map(|pause| pause.as_millis());
        assert!((375..=625).contains(&millis(&busy, 0).unwrap()));
        assert!((1500..=2500).contains(&millis(&busy, 2).unwrap()));
        assert!(millis(&busy, u32::MAX).is_some());
        busy.retry_after = Some(Duration::from_secs(9));
        assert_eq!(millis(&busy, 0), Some(9000));
        busy.retry_after = Some(Duration::from_secs(61));
        assert_eq!(millis(&busy, 0), None);
    }
}
