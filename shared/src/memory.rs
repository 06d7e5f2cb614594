use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

/// Something that agents know of a user across dialogs.
#[derive(Clone, Debug, Serialize, ToSchema, sqlx::FromRow)]
pub struct Memory {
    pub id: Uuid,
    pub kind: MemoryKind,
    #[sqlx(json)]
    pub text: String,
    /// From 0 to 1.
    pub importance: f64,
    /// The dialog that it came from, and goes with.
    pub dialog_id: Uuid,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum MemoryKind {
    /// What a run was asked, and did.
    Episode,
    Fact,
    /// A technique that worked.
    Lesson,
}

/// A piece of a project's own Markdown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownPassage {
    /// The file, and the heading that it stands under.
    pub source: String,
    pub text: String,
}
