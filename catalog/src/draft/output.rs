//! What reading a reply yields.

use serde_json::Value;

use crate::Surfaces;

/// A part of a reply that can be shown now.
#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    /// One checked A2UI message.
    Ui(Value),
}

impl From<Value> for Piece {
    fn from(message: Value) -> Self {
        Self::Ui(message)
    }
}

/// A reply that passed every check.
#[derive(Clone, Debug, PartialEq)]
pub struct Accepted {
    /// The pieces that [`Draft::feed`](super::Draft::feed) had not released, those that drop orphans among them.
    pub pieces: Vec<Piece>,
    /// All the [`Piece::Text`]s joined. It has no white space at either end.
    pub text: String,
    /// The whole turn. It has the effect of all the [`Piece::Ui`]s, however the reply was chunked.
    pub a2ui: Vec<Value>,
    /// The dialog's surfaces after the turn.
    pub surfaces: Surfaces,
    /// The ids of the surfaces that the turn touched, live or deleted.
    pub changed: Vec<String>,
}
