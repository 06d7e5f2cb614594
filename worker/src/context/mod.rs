//! What an agent is shown of a dialog, planned in tokens.
//!
//! A prompt has its stable parts first, so that a provider's cache holds: rules and tools, then a
//! summary, then whole turns, and last what belongs to this command alone.

mod history;
mod plan;
mod read_result;
mod request;
mod search;
mod summariser;
mod text;
mod turns;
mod window;

use std::sync::Arc;

use surfaced_shared::engine::Engine;

use crate::tools::Tool;
use crate::turn_index::TurnIndex;

pub(crate) use history::History;
pub(crate) use plan::{Plan, Present, plan, stable_tokens};
pub(crate) use request::Progress;
pub(crate) use search::{SEARCH_HISTORY, recall};
pub(crate) use summariser::Summariser;
pub(crate) use turns::TurnReader;
pub(crate) use window::{Budget, Window};

/// The tools with which an agent reaches what its prompt leaves out.
pub(crate) fn tools(
    engine: &Engine,
    window: &Arc<Window>,
    agent: &str,
    index: Option<Arc<dyn TurnIndex>>,
) -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(read_result::ReadResult { engine: engine.clone(), window: window.clone() }),
        Arc::new(search::SearchHistory {
            engine: engine.clone(),
            window: window.clone(),
            agent: agent.into(),
            index,
        }),
    ]
}
