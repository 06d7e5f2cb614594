//! The tag that opens an outline: `<ui NAME>`, perhaps with a word that says what to do.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tag {
    pub surface_id: String,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Write,
    /// Write, and forget what the user has typed.
    Reset,
    Edit,
    Delete,
}

impl Tag {
    /// `inside` is what stands between `<ui` and `>`. The name may be written as an attribute.
    pub(super) fn read(inside: &str) -> Self {
        let inside = inside.trim().trim_end_matches('/').trim_end();
        let (name, mode) = match inside.rsplit_once(' ') {
            Some((name, "reset")) => (name, Mode::Reset),
            Some((name, "edit")) => (name, Mode::Edit),
            Some((name, "delete")) => (name, Mode::Delete),
            _ => (inside, Mode::Write),
        };
        let name = ["name=", "id="].iter().find_map(|key| name.strip_prefix(key)).unwrap_or(name);
        let name = name.trim().trim_matches(['"', '\'']);
        Self { surface_id: if name.is_empty() { "main" } else { name }.to_owned(), mode }
    }
}
