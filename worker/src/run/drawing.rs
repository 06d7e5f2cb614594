//! The part of the system prompt that teaches an agent to draw.

use std::sync::Arc;

use surfaced_catalog::{Catalog, Shorthand, View};
use surfaced_shared::config::Notation;

use crate::served_agents::ServedAgent;

impl ServedAgent {
    fn writes_outlines(&self, catalog: &Catalog) -> bool {
        self.notation == Notation::Outline && catalog.takes_outlines()
    }

    /// The notation's rules and the catalog's components.
    pub fn notation_prompt(&self, catalog: &Arc<Catalog>) -> String {
        match self.writes_outlines(catalog) {
            true => catalog.outline_prompt(&self.views.shorthand(catalog).all_definitions()),
            false => catalog.prompt().into(),
        }
    }

    /// The same bytes for as long as the catalog and the project stay the same.
    pub fn how_to_draw(&self, catalog: &Arc<Catalog>) -> Vec<String> {
        let mut views = self.views.shorthand(catalog).views.to_vec();
        let references = if self.writes_outlines(catalog) {
            // A view that is an outline is taught as a line of one.
            views.retain(|view| view.definition().is_none());
            Shorthand::OUTLINE_REFERENCES
        } else {
            Shorthand::REFERENCES
        };
        let direct = self.actions.iter().map(|(event, direct)| format!("- {event}: {direct}\n"));
        let direct: String = direct.collect();
        let parts = [
            Some(self.notation_prompt(catalog)),
            self.toolset.has_tools().then(|| references.into()),
            (!views.is_empty()).then(|| View::prompt(&views)),
            (!direct.is_empty())
                .then(|| format!("The server answers these events itself:\n{direct}")),
        ];
        parts.into_iter().flatten().collect()
    }
}
