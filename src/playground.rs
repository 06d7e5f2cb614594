//! The console's playground: compiles an outline for the rich catalog and for the basic one.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use surfaced_catalog::{Catalog, Draft, Piece, Problem, Surfaces, UrlPolicy};
use surfaced_shared::config::Config;
use surfaced_worker::{Views, estimate_tokens};

#[derive(Serialize)]
pub(crate) struct Compiled {
    /// Estimated, as are the others.
    tokens: usize,
    rich: Drawing,
    basic: Drawing,
}

#[derive(Serialize)]
struct Drawing {
    /// With faults, what the good lines draw.
    a2ui: Vec<Value>,
    tokens: usize,
    faults: Vec<Problem>,
}

/// `text` is an agent's whole reply, or only the lines of one outline.
pub(crate) fn compile(config: &Config, text: &str) -> Result<Compiled> {
    let agent = config.default_agent().and_then(|name| config.agents.get(name));
    let views = Views::load(config, agent)?;
    let is_reply =
        text.contains("<a2ui-json>") || text.lines().any(|line| line.starts_with("<ui "));
    let reply = if is_reply { text.into() } else { format!("<ui playground>\n{text}\n</ui>") };

    let draw = |catalog: Arc<Catalog>| {
        let (limits, shorthand) = (config.limits.ui.clone(), views.shorthand(&catalog));
        // There is no dialog, so there is no telling where a URL came from.
        let mut draft = Draft::new(catalog, Surfaces::default(), limits, UrlPolicy::any_host());
        draft.allow(shorthand);
        let streamed = draft.feed(&reply).into_iter().filter_map(|piece| match piece {
            Piece::Ui(message) => Some(message),
            Piece::Text(_) => None,
        });
        let (a2ui, faults) = match draft.finish() {
            Ok(accepted) => (accepted.a2ui, Vec::new()),
            Err(rejection) => (streamed.collect(), rejection.problems),
        };
        let tokens = a2ui.iter().map(|message| estimate_tokens(&message.to_string())).sum();
        Drawing { a2ui, tokens, faults }
    };
    let (rich, basic) = (draw(Catalog::rich()), draw(Catalog::basic()));
    Ok(Compiled { tokens: estimate_tokens(&reply), rich, basic })
}
