//! A project's outline that is drawn outside any dialog's surfaces, only to be read.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::outline::{escape_markdown, with_plain_data};
use crate::parts::Parts;
use crate::scene::Scene;
use crate::{Catalog, Definition, Limits, Shorthand, Surface, UrlPolicy, View, validate_with};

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
        view.draw(NAME, no_data, &[], &Catalog::basic(), limits, urls)?;
        Ok(view)
    }

    /// The messages of a surface, which holds only the parts of `data` that the outline names.
    /// No text of the data is read as Markdown. The `warnings` stand above the outline.
    pub fn draw(
        &self,
        surface_id: &str,
        data: Value,
        warnings: &[String],
        catalog: &Arc<Catalog>,
        limits: Limits,
        mut urls: UrlPolicy,
    ) -> Result<Vec<Value>, String> {
        urls.trust(self.0.urls());
        // By reference, so that nothing in the data is read as a part of the reply.
        let results = [(1.into(), data.into())].into();
        let shorthand = Shorthand { views: [self.0.clone()].into(), results, ..Default::default() };
        let reply = Shorthand::show(NAME, surface_id, Shorthand::reference(1, ""));
        let drawn =
            validate_with(catalog.clone(), &reply, limits, UrlPolicy::deferred(), shorthand);
        let drawn = drawn.map_err(|rejection| rejection.to_string())?;
        let surface = drawn.surfaces.get(surface_id).ok_or("it draws nothing")?;
        let asks = |component: &Value| {
            let Parts { events, inputs, .. } = &Parts::of(catalog, component);
            // A table binds how the user has sorted it.
            !events.is_empty() || !inputs.is_empty() && component["component"] != "Table"
        };
        let has_sources = surface.outline.as_ref().is_some_and(|it| !it.sources.is_empty());
        if has_sources || surface.components.values().any(asks) {
            return Err("it may only show, and can have no input or button, and no Source".into());
        }
        let mut surface = with_plain_data(catalog, surface);
        judge_urls(catalog, &surface, &urls)?;
        add_warnings(&mut surface, warnings);
        Ok(surface.replay())
    }
}

fn judge_urls(catalog: &Catalog, surface: &Surface, urls: &UrlPolicy) -> Result<(), String> {
    let mut links = Vec::new();
    Scene::of_stored(catalog, surface, &mut |link| {
        links.push(link.clone());
        Ok(())
    });
    for component in surface.components.values() {
        links.extend(Parts::of(catalog, component).links.into_iter().map(|(_, link)| link));
    }
    links.iter().try_for_each(|link| urls.judge(link))
}

fn add_warnings(surface: &mut Surface, warnings: &[String]) {
    let components = &mut surface.components;
    let Some(mut outline) = components.get("root").filter(|_| !warnings.is_empty()).cloned() else {
        return;
    };
    outline["id"] = "_outline".into();
    let text = format!("⚠ {}", escape_markdown(&warnings.join(" ")));
    for component in [
        outline,
        json!({ "id": "_warnings", "component": "Text", "text": text }),
        json!({ "id": "root", "component": "Column", "children": ["_warnings", "_outline"] }),
    ] {
        components.insert(component["id"].as_str().unwrap_or_default().into(), component);
    }
}
