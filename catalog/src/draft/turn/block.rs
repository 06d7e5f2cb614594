use crate::outline::Compiler;
use crate::{RawJson, Surface};

/// The `<ui>` block that is being read.
#[derive(Debug)]
pub(super) struct Block {
    pub id: String,
    pub content: Content,
    /// The surface as it was when the block began.
    pub before: Option<Surface>,
    pub keeps_typing: bool,
    pub view_data: Option<RawJson>,
    pub preview: Preview,
}

#[derive(Debug)]
pub(super) enum Content {
    Outline(Box<Compiler>),
    Edit(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Preview {
    NotBegun,
    Shown,
    /// It met a limit halfway, so what the client has is not known.
    Lost,
}
