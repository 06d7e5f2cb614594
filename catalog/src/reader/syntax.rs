//! What sets A2UI apart from prose in a reply.

pub(crate) const OPEN_TAG: &str = "<a2ui-json>";
pub(crate) const CLOSE_TAG: &str = "</a2ui-json>";
pub(super) const OUTLINE_END: &str = "</ui>";
pub(super) const FENCE: &str = "```";

pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}
