//! Shortens what must be shown in less room, and says so where it does.

use serde_json::Value;
use surfaced_catalog::RawJson;
use surfaced_shared::domain::Preview;

/// About the first and the last `bytes / 2` of a longer text.
pub(super) fn without_middle(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.into();
    }
    let (head, tail) = (bytes / 2, text.len() - bytes / 2);
    let (head, tail) = (text.floor_char_boundary(head), text.ceil_char_boundary(tail));
    let left_out = text[head..tail].chars().count();
    format!(
        "{}[… {left_out} characters left out for lack of room …]{}",
        &text[..head],
        &text[tail..]
    )
}

/// A value as text, or its start with a line that says what is cut.
pub(super) fn json_within(value: &Value, bytes: usize) -> String {
    let whole = RawJson::from(value);
    if whole.text().len() <= bytes {
        return whole.text().into();
    }
    let preview = Preview::if_too_large(&whole, bytes);
    match preview.describe_cuts() {
        Some(cuts) => format!("{} (cut for lack of room: {cuts})", preview.data.text()),
        None => preview.data.text().into(),
    }
}
