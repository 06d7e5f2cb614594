use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use surfaced_catalog::Action;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::command::ActionSchema;
use crate::{Run, RunStatus};

/// A dialog as it is listed.
#[derive(Clone, Debug, Serialize, ToSchema, sqlx::FromRow)]
pub struct DialogSummary {
    pub id: Uuid,
    /// The start of the first message, unless one was given.
    pub title: Option<String>,
    pub agent: String,
    pub catalog_id: String,
    pub created_at: DateTime<Utc>,
    pub active_at: DateTime<Utc>,
}

/// One consistent read of a dialog.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Dialog {
    #[serde(flatten)]
    pub summary: DialogSummary,
    pub active_run: Option<Run>,
    pub surfaces: Vec<SurfaceRevision>,
    /// Rebuilds the stored surfaces in an empty renderer.
    pub a2ui: Vec<Value>,
    /// Streaming from here gives the rest, with nothing missed or doubled.
    pub cursor: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SurfaceRevision {
    pub id: String,
    /// The `seq` of the `run.completed` that last changed the surface.
    pub revision: i64,
}

/// An entry in a dialog's history.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Message {
    pub id: Uuid,
    pub run_id: Uuid,
    pub run_status: RunStatus,
    #[serde(flatten)]
    pub content: Content,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = MessageContent)]
pub struct Content {
    pub role: Role,
    /// Empty for an action.
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<ActionSchema>)]
    pub action: Option<Action>,
    /// The surfaces that the agent drew or changed, or the one that the user acted on.
    pub surface_ids: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Role {
    User,
    Agent,
}

/// Part of a list.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` for the next page; null on the last.
    #[schema(required)]
    pub next: Option<String>,
}
