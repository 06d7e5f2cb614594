use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A passage of the project's documents that an answer names, and that its run was given.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Citation {
    /// The file, with any page, sheet or heading. The answer's text has it in square brackets.
    pub source: String,
    /// Its path within the agent's `knowledge_dir`.
    pub file: String,
    /// Counts from 1. Only a PDF has pages.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
}
