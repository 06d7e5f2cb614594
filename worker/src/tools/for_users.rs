//! What a user reads of a tool's failure, where no agent puts it into words.

pub(crate) const NOT_ACCEPTED: &str = "That was not accepted. Check what you have entered.";

/// A tool's sentence reaches the user. For what is written for developers, this gives another.
pub(crate) fn stand_in_for(detail: &str, is_refused: bool) -> Option<&'static str> {
    let is_about_arguments = detail.starts_with("The arguments do not fit");
    let is_json_or_html = detail.contains(['{', '[', '<']);
    (is_about_arguments || is_json_or_html).then_some(match is_refused {
        true => NOT_ACCEPTED,
        false => "The tool failed.",
    })
}

/// For a source, whose call leaves no step. So what the user does not read goes to the log.
pub(crate) fn failure_to_show(detail: &str, is_refused: bool) -> String {
    let stand_in = stand_in_for(detail, is_refused);
    if stand_in.is_some() {
        tracing::debug!(detail, "a source's call failed");
    }
    stand_in.unwrap_or(detail).into()
}
