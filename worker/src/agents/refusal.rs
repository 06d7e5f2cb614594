//! What a provider's error says.
//!
//! Providers and gateways share no error codes, and wrap each other's errors in text. So this
//! goes by the words that each of them is known to use.

use std::time::Duration;

use regex::RegexBuilder;

use super::Overflow;
use super::provider::ModelError;

const TOO_LARGE: &[&str] = &[
    "context_length_exceeded",
    "maximum context length",
    "maximum prompt length",
    "exceeds the context window",
    "prompt is too long",
    "input is too long",
    "exceed context limit",
    "exceeds the maximum number of tokens allowed",
    "exceeds the available context size",
    "contextwindowexceeded",
    "greater than the context length",
    "context length of only",
    "reduce the length of the messages",
    "request too large for",
];
/// Where those refusals name the model's window, and the size of the prompt.
const WINDOW: &str = r#"(?:n_ctx"?:|maximum (?:context|prompt) length is|context length of only|context size \(|tokens allowed \(|> |model with|: limit) ?(\d+)"#;
const COUNTED: &str = r#"(?:n_prompt_tokens"?:|too long:|context limit:|token count \(|request \(|resulted in|request has|contains(?: at least)?) ?(\d+)|(\d+) in the messages"#;
/// The room for the answer, where a provider takes that from the window in advance.
const RESERVED: &str = r"\+ (\d+) >|(\d+) in the completion|requested (\d+) output tokens";

const QUOTA_SPENT: &[&str] = &[
    "insufficient_quota",
    "credit balance is too low",
    "billing_hard_limit",
    "billing_error",
    "specified api usage limits",
    "budget_exceeded",
    "budget has been exceeded",
    "insufficient balance",
    "per day",
    "per-day",
    // Gemini words all its limits alike, and only their ids tell a day's from a minute's.
    "perday",
];
const UNKNOWN_MODEL: &[&str] = &[
    "model_not_found",
    "model not exist",
    "invalid model",
    "not a valid model",
    "model identifier is invalid",
];
const DECLINED: &[&str] = &["content_filter", "content_policy_violation", "contentpolicyviolation"];
/// Gemini answers a wrong key with 400.
const WRONG_KEY: &[&str] = &["api_key_invalid"];

/// The sizes that an error names, if it refuses a prompt for its size.
pub(super) fn overflow(status: Option<u64>, error: &str) -> Option<Overflow> {
    (status == Some(413) || says(error, TOO_LARGE)).then(|| {
        let reserved = number_in(error, RESERVED).unwrap_or(0);
        Overflow {
            sent_tokens: 0,
            counted_tokens: number_in(error, COUNTED),
            window_tokens: number_in(error, WINDOW).and_then(|all| all.checked_sub(reserved)),
        }
    })
}

/// The failures that a status does not tell apart. A spent quota is a 429, as is a busy model.
pub(super) fn kind(error: &str) -> Option<ModelError> {
    let kinds = [
        (QUOTA_SPENT, ModelError::QuotaSpent),
        (UNKNOWN_MODEL, ModelError::UnknownModel),
        (DECLINED, ModelError::Declined),
        (WRONG_KEY, ModelError::Unauthorized),
    ];
    kinds.into_iter().find(|(phrases, _)| says(error, phrases)).map(|(_, kind)| kind)
}

/// Google names the pause in the body, and sends no `Retry-After`.
pub(super) fn retry_delay(error: &str) -> Option<Duration> {
    number_in(error, r#""retryDelay": ?"(\d+)"#).map(|seconds| Duration::from_secs(seconds as u64))
}

/// Whether `error` holds any of `phrases`, which are in lower case.
pub(super) fn says(error: &str, phrases: &[&str]) -> bool {
    let error = error.to_lowercase();
    phrases.iter().any(|phrase| error.contains(phrase))
}

fn number_in(text: &str, pattern: &str) -> Option<usize> {
    let found = RegexBuilder::new(pattern).case_insensitive(true).build().ok()?.captures(text)?;
    found.iter().skip(1).flatten().next()?.as_str().parse().ok()
}

#[test]
fn each_providers_overflow_is_read_with_its_sizes() {
    #[rustfmt::skip]
        let refusals = [
            ("This model's maximum context length is 8192 tokens. However, your messages resulted in 9001 tokens.", Some(9001), Some(8192)),
            ("Your input exceeds the context window of this model.", None, None),
            ("prompt is too long: 213462 tokens > 200000 maximum", Some(213_462), Some(200_000)),
            ("input length and `max_tokens` exceed context limit: 188240 + 64000 > 200000", Some(188_240), Some(136_000)),
            ("The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).", Some(1_196_265), Some(1_048_575)),
            ("This model's maximum context length is 4096 tokens. However, you requested 5000 tokens (4000 in the messages, 1000 in the completion).", Some(4000), Some(3096)),
            ("This model's maximum context length is 4096 tokens. However, your request has 5000 input tokens.", Some(5000), Some(4096)),
            (r#"{"message":"the request exceeds the available context size","n_prompt_tokens":5000,"n_ctx":4096}"#, Some(5000), Some(4096)),
            ("ContextWindowExceededError: request (5000 tokens) exceeds the available context size (4096 tokens)", Some(5000), Some(4096)),
            ("Prompt contains 40000 tokens, too large for model with 32768 maximum context length", Some(40_000), Some(32_768)),
            ("Input is too long for requested model.", None, None),
        ];
    for (body, counted, window) in refusals {
        let sizes = overflow(None, body).expect(body);
        assert_eq!((sizes.counted_tokens, sizes.window_tokens), (counted, window), "{body}");
    }
    assert!(overflow(Some(429), "Too many tokens, please wait before trying again.").is_none());
}
