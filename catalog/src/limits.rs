use serde::{Deserialize, Serialize};

/// How deep JSON may nest in a component or a data model. With its envelope, that stays within the
/// 50 levels that the official validators allow.
pub(crate) const JSON_DEPTH: usize = 40;

/// The official renderers draw no more rows of one template, and write to no higher index.
pub(crate) const LIST_ROWS: usize = 10_000;

/// Each this many bytes that an outline compiles to use up one of [`Limits::steps`], which so
/// bounds its memory too.
pub(crate) const BYTES_PER_STEP: usize = 8;

/// Bounds on what an agent may build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The size of one reply, prose included.
    pub reply_bytes: usize,
    /// Live surfaces in a dialog.
    pub surfaces: usize,
    /// Components in a surface. Unused ones are dropped to stay within it.
    pub components: usize,
    /// The size of a surface's components as JSON. Unused ones are dropped to stay within it.
    pub component_bytes: usize,
    /// Levels of components inside one another. Values above 256 count as 256.
    pub depth: usize,
    /// Components drawn for a surface, counting each template row and each use of a shared child.
    pub expanded: usize,
    /// The size of a surface's data model as JSON.
    pub data_bytes: usize,
    /// The size of all a dialog's surfaces as JSON.
    pub total_bytes: usize,
    /// How much of the surfaces' JSON an agent is shown. The oldest are only named.
    pub context_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            reply_bytes: 2 << 20,
            surfaces: 200,
            components: 25_000,
            component_bytes: 4 << 20,
            depth: 50,
            expanded: 100_000,
            data_bytes: 1 << 20,
            total_bytes: 32 << 20,
            context_bytes: 64 << 10,
        }
    }
}

impl Limits {
    /// Whether a dialog's surfaces may go from one total size to another. Those that are over the
    /// limit already may change, as long as they do not grow.
    pub fn allows_total(&self, before: usize, after: usize) -> bool {
        after <= self.total_bytes.max(before)
    }

    /// No one surface's data may crowd the others out of what an agent is shown.
    pub(crate) fn shown_data_bytes(&self) -> usize {
        self.context_bytes / 4
    }

    /// For walking a stored surface, which met the limits of its own day.
    pub(crate) fn for_stored() -> Self {
        Self { depth: usize::MAX, expanded: 10_000_000, ..Self::default() }
    }

    /// Walks of the component graph recurse, so no setting may outgrow the stack.
    pub(crate) fn levels(&self) -> usize {
        self.depth.min(256)
    }

    /// The steps that checking one reply may take: enough to draw the largest surface ten times.
    pub(crate) fn steps(&self) -> usize {
        self.expanded.saturating_mul(10).saturating_add(self.reply_bytes)
    }
}
