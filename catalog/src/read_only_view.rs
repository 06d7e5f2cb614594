//! A project's outline that is drawn outside any dialog's surfaces, only to be read.

use std::sync::Arc;

use serde_json::Value;

use crate::parts::Parts;
use crate::{Catalog, Definition, Limits, Shorthand, UrlPolicy, View, validate_with};

const NAME: &str = "outline";

#[derive(Debug)]
pub struct ReadOnlyView(Arc<View>);

impl ReadOnlyView {
    /// `names` are those that the outline's references may start with.
    pub fn parse(outline: &str, names: &[&str]) -> Result<Self, String> {
        let text = format!("{NAME} {}:\n{outline}", names.join("|"));
        let view = Self(View::from_definition(Definition::parse(NAME, &text)?).into());
        let no_data = names.iter().map(|name| (*name, Value::Null)).collect();
        let (limits, urls) = (Limits::default(), UrlPolicy::any_host());
        if let Some(definition) = view.0.definition() {
            definition.check(&Catalog::basic(), &[])?;
        }
        view.draw(NAME, no_data, &Catalog::basic(), limits, urls)?;
        Ok(view)
    }

    /// The messages of a surface, which holds only the parts of `data` that the outline names.
    pub fn draw(
        &self,
        surface_id: &str,
        data: Value,
        catalog: &Arc<Catalog>,
        limits: Limits,
        mut urls: UrlPolicy,
    ) -> Result<Vec<Value>, String> {
        urls.trust(self.0.urls());
        // By reference, so that nothing in the data is read as a part of the reply.
        let results = [(1.into(), data.into())].into();
        let shorthand = Shorthand { views: [self.0.clone()].into(), results, ..Default::default() };
        let reply = Shorthand::show(NAME, surface_id, Shorthand::reference(1, ""));
        let drawn = validate_with(catalog.clone(), &reply, limits, urls, shorthand);
        let drawn = drawn.map_err(|rejection| rejection.to_string())?;
        let surface = drawn.surfaces.get(surface_id).ok_or("it draws nothing")?;
        let asks = |component: &Value| {
            let Parts { events, inputs, .. } = &Parts::of(catalog, component);
            // A table binds how the user has sorted it.
            !events.is_empty() || !inputs.is_empty() && component["component"] != "Table"
        };
        let has_sources = surface.outline.as_ref().is_some_and(|it| !it.sources.is_empty());
        match has_sources || surface.components.values().any(asks) {
            true => Err("it may only show, and can have no input or button, and no Source".into()),
            false => Ok(surface.replay()),
        }
    }
}
