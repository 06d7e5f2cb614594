//! What agents remember of a user, and what they can look up in a project's own documents.

pub mod embeddings;
pub mod knowledge;
pub mod turns;

mod episodes;
mod facts;
mod feature;
mod forgetting;
mod recall;
mod search;
mod store;
mod types;
mod vector;
mod words;

pub use episodes::{LessonRequest, MEMORIES_TITLE, keep_lesson, learner};
pub use facts::remember;
pub use feature::{MemoryFeature, has_memory};
pub use forgetting::{delete, forget, preview_deletion};
pub use recall::{RECALL, recall};
pub use search::{Meaning, Query};
pub use store::{Provenance, exists, is_available_to, list, split_stale_words};
pub use types::{KnownPassage, Memory, MemoryId, MemoryKind, NewMemory, shown_to_agent};
pub use vector::Vector;
