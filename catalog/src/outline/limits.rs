//! The size of one outline. What it compiles to must also fit [`Limits`](crate::Limits).

/// Rows count as lines, and so do the lines that a project's components stand for.
pub(super) const LINES: usize = 20_000;
pub(super) const LINE_BYTES: usize = 20_000;
pub(super) const CELLS: usize = 1_000;
/// Levels of indentation. One level can become three components inside one another.
pub(super) const DEPTH: usize = 16;
/// `Source` lines in one outline.
pub(super) const SOURCES: usize = 8;
/// The longest `every=` of a source.
pub(super) const EVERY_SECONDS: u32 = 86_400;
