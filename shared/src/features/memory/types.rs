use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::domain::{Citation, DialogId, id};
use crate::store::{stored_as_text, stored_as_uuid};

id!(MemoryId);
stored_as_uuid!(MemoryId);
stored_as_text!(MemoryKind);

/// Something that agents know of a user across dialogs.
#[derive(Clone, Debug, Serialize, ToSchema, sqlx::FromRow)]
pub struct Memory {
    pub id: MemoryId,
    pub kind: MemoryKind,
    #[sqlx(json)]
    pub text: String,
    /// From 0 to 1.
    pub importance: f64,
    /// The dialog that it came from, and goes with.
    pub dialog_id: DialogId,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MemoryKind {
    /// What a run was asked, and did.
    Episode,
    Fact,
    /// A technique that worked.
    Lesson,
}

#[derive(Clone, Debug)]
pub struct NewMemory {
    pub kind: MemoryKind,
    pub text: String,
    pub importance: f64,
}

pub fn shown_to_agent(memories: &[Memory]) -> Value {
    let show = |Memory { id, kind, text, created_at, .. }: &Memory| {
        let day = created_at.date_naive();
        json!({ "id": id, "kind": kind, "on": day, "text": text })
    };
    memories.iter().map(show).collect()
}

/// A piece of a project's own documents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownPassage {
    #[serde(flatten)]
    pub citation: Citation,
    pub text: String,
}

impl KnownPassage {
    /// What is embedded. A file's name and page would only blur its meaning.
    pub(super) fn with_heading(&self) -> String {
        let Citation { source, file, .. } = &self.citation;
        match source.strip_prefix(file.as_str()).and_then(|rest| rest.split_once(": ")) {
            Some((_, heading)) => format!("{heading}\n{}", self.text),
            None => self.text.clone(),
        }
    }
}
