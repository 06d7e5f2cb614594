use std::sync::Arc;

use serde_json::{Value, json};

use crate::reader::{CLOSE_TAG, OPEN_TAG};
use crate::{
    Accepted, Catalog, Definition, Draft, Limits, Rejection, Shorthand, Surfaces, UrlPolicy, View,
    message,
};

/// Checks a file against an empty dialog. It may hold an agent's reply, a JSON list or lines of
/// messages, or an official example: `{"messages": [...]}`.
///
/// Text that opens like JSON is held to being JSON, so that a broken file cannot pass as prose.
pub fn validate(
    catalog: Arc<Catalog>,
    text: &str,
    limits: Limits,
    urls: UrlPolicy,
) -> Result<Accepted, Rejection> {
    validate_with(catalog, text, limits, urls, Shorthand::default())
}

/// The same, for a file that may use a project's views and components.
pub fn validate_with(
    catalog: Arc<Catalog>,
    text: &str,
    limits: Limits,
    urls: UrlPolicy,
    shorthand: Shorthand,
) -> Result<Accepted, Rejection> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let mut draft = Draft::new(catalog, Surfaces::default(), limits, urls);
    draft.allow(shorthand);
    let mut pieces = match serde_json::from_str::<Value>(text) {
        Ok(example) if example["messages"].is_array() => draft.feed(&tagged(&example["messages"])),
        Ok(_) => draft.feed(&tagged(text)),
        Err(_) if is_meant_as_json(text) => draft.feed(&tagged(text)),
        Err(_) => draft.feed(text),
    };
    let mut accepted = draft.finish()?;
    pieces.append(&mut accepted.pieces);
    Ok(Accepted { pieces, ..accepted })
}

impl View {
    /// Whether a dialog with this catalog can show the view.
    pub fn check(
        self: &Arc<Self>,
        catalog: &Arc<Catalog>,
        definitions: &[Arc<Definition>],
        limits: &Limits,
    ) -> Result<(), Rejection> {
        let any_host = UrlPolicy::any_host();
        if let Some(outline) = self.definition() {
            let data = outline.cell_names().map(|name| (name, Value::Null)).collect();
            let (views, definitions) = ([self.clone()].into(), definitions.into());
            let shorthand = Shorthand { views, definitions, ..Shorthand::default() };
            let reply = Shorthand::show(self.name(), self.name(), data);
            return validate_with(catalog.clone(), &reply, limits.clone(), any_host, shorthand)
                .map(drop);
        }
        let messages = json!([
            message::create(self.name(), catalog.id(), None, false),
            message::data(self.name(), "", self.example().cloned().or(Some(json!({})))),
            message::components(self.name(), self.components().to_vec()),
        ]);
        validate(catalog.clone(), &messages.to_string(), limits.clone(), any_host).map(drop)
    }
}

fn tagged(json: impl std::fmt::Display) -> String {
    format!("{OPEN_TAG}{json}{CLOSE_TAG}")
}

fn is_meant_as_json(text: &str) -> bool {
    // Prose may open with a bracket too: "[1] See below", or a Markdown link.
    let first = text.trim_start_matches(|c: char| c == '[' || c.is_whitespace()).chars().next();
    matches!(first, None | Some('{')) && !text.contains(OPEN_TAG)
}
