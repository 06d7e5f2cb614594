//! The layouts that the rule-based agent draws. Codex composes its own from the instructions.

use serde_json::{Value, json};

use crate::stock::{KINDS, LIGHTS, Lamp, Search};

const TOP_PRICE: u32 = 300;
const TOP_HEIGHT: u32 = 200;

/// A lamp as the layouts bind it.
pub fn shown(lamp: &Lamp) -> Value {
    let (stock, tone) = match lamp.in_stock {
        0 => ("Sold out".into(), "negative"),
        few @ 1..=3 => (format!("Only {few} left"), "caution"),
        _ => ("In stock".into(), "positive"),
    };
    let Lamp { kind, light, height_cm, material, .. } = lamp;
    json!({
        "id": lamp.id,
        "name": lamp.name,
        "image": lamp.image,
        "alt": format!("{}, a {kind} lamp", lamp.name),
        "price": format!("€{}", lamp.price_eur),
        "summary": format!("{} light · {height_cm} cm", capitalised(light)),
        "description": lamp.description,
        "facts": format!("- {material}\n- {} light\n- {height_cm} cm tall", capitalised(light)),
        "stock": stock,
        "tone": tone,
    })
}

/// Cards for the list at `/lamps`.
pub fn results() -> Value {
    let lamp = json!({ "id": at("id"), "name": at("name") });
    flat([
        column("root", &["shelf", "tools"]),
        json!({ "id": "shelf", "component": "List", "direction": "horizontal",
                "children": { "componentId": "lamp", "path": "/lamps" } }),
        card("lamp", "body"),
        column("body", &["photo", "heading", "summary", "foot"]),
        picture("photo", ""),
        spread("heading", &["name", "price"]),
        text("name", "h3", at("name")),
        text("price", "h4", at("price")),
        text("summary", "caption", at("summary")),
        spread("foot", &["stock", "details"]),
        badge("stock", at("stock"), at("tone")),
        button("details", "Details", "default", lamp),
        row("tools", &["open_filters"]),
        button("open_filters", "Refine with filters", "borderless", json!({})),
    ])
}

/// The lamp at `/selected`.
pub fn details(lamp: &Lamp) -> Value {
    let which = json!({ "id": at("/selected/id"), "name": at("/selected/name") });
    let choices: &[_] =
        if lamp.in_stock > 0 { &["reserve", "more_compact"] } else { &["more_compact"] };
    flat([
        column("root", &["selected", "way_back"]),
        card("selected", "halves"),
        json!({ "id": "halves", "component": "Row", "align": "center", "children": ["portrait", "about"] }),
        weighted(picture("portrait", "/selected/")),
        weighted(column("about", &["title", "story", "facts", "offer", "choices"])),
        text("title", "h2", at("/selected/name")),
        text("story", "body", at("/selected/description")),
        text("facts", "body", at("/selected/facts")),
        spread("offer", &["cost", "availability"]),
        text("cost", "h2", at("/selected/price")),
        badge("availability", at("/selected/stock"), at("/selected/tone")),
        row("choices", choices),
        button("reserve", "Reserve", "primary", which.clone()),
        button("more_compact", "Similar, but more compact", "default", which),
        row("way_back", &["back_to_results"]),
        button("back_to_results", "Back to results", "borderless", json!({})),
    ])
}

/// The form's data, filled in from the last search.
pub fn filter_values(last: &Search) -> Value {
    json!({
        "kind": [last.kind.as_deref().unwrap_or("any")],
        "light": [last.light.as_deref().unwrap_or("any")],
        "max_price_eur": last.max_price_eur.unwrap_or(TOP_PRICE).min(TOP_PRICE),
        "max_height_cm": last.max_height_cm.unwrap_or(TOP_HEIGHT),
        "in_stock_only": last.in_stock_only,
    })
}

pub fn filters() -> Value {
    let values = json!({
        "kind": at("/kind"),
        "light": at("/light"),
        "max_price_eur": at("/max_price_eur"),
        "max_height_cm": at("/max_height_cm"),
        "in_stock_only": at("/in_stock_only"),
    });
    flat([
        card("root", "form"),
        column("form", &["title", "pickers", "price", "height", "foot"]),
        text("title", "h3", "Narrow it down".into()),
        row("pickers", &["kind", "light"]),
        weighted(chips("kind", "Where it goes", &KINDS)),
        weighted(chips("light", "Light", &LIGHTS)),
        json!({ "id": "price", "component": "Slider", "label": "Highest price (€)",
                "value": at("/max_price_eur"), "min": 0, "max": TOP_PRICE }),
        json!({ "id": "height", "component": "Stepper", "label": "Greatest height (cm)",
                "amount": at("/max_height_cm"), "step": 10 }),
        spread("foot", &["stocked", "apply_filters"]),
        json!({ "id": "stocked", "component": "CheckBox", "label": "In stock only",
                "value": at("/in_stock_only") }),
        button("apply_filters", "Show lamps", "primary", values),
    ])
}

/// The lamp at `/lamp`, reserved under `/code`.
pub fn receipt() -> Value {
    let line = json!({ "call": "formatString", "returnType": "string",
                       "args": { "value": "Code **${/code}** · ${/lamp/price}, to pay in the shop" } });
    let mut photo = picture("photo", "/lamp/");
    photo["variant"] = "smallFeature".into();
    flat([
        card("root", "halves"),
        json!({ "id": "halves", "component": "Row", "align": "center", "children": ["photo", "about"] }),
        photo,
        weighted(column("about", &["heading", "line"])),
        spread("heading", &["name", "state"]),
        text("name", "h3", at("/lamp/name")),
        badge("state", "Reserved".into(), "positive".into()),
        text("line", "body", line),
    ])
}

fn at(path: &str) -> Value {
    json!({ "path": path })
}

fn text(id: &str, variant: &str, text: Value) -> Value {
    json!({ "id": id, "component": "Text", "variant": variant, "text": text })
}

fn picture(id: &str, lamp: &str) -> Value {
    json!({ "id": id, "component": "Image", "url": at(&format!("{lamp}image")),
            "description": at(&format!("{lamp}alt")) })
}

fn badge(id: &str, label: Value, tone: Value) -> Value {
    json!({ "id": id, "component": "StatusBadge", "label": label, "tone": tone })
}

fn card(id: &str, child: &str) -> Value {
    json!({ "id": id, "component": "Card", "child": child })
}

fn column(id: &str, children: &[&str]) -> Value {
    json!({ "id": id, "component": "Column", "children": children })
}

fn row(id: &str, children: &[&str]) -> Value {
    json!({ "id": id, "component": "Row", "children": children })
}

fn spread(id: &str, children: &[&str]) -> Value {
    json!({ "id": id, "component": "Row", "justify": "spaceBetween", "align": "center",
            "children": children })
}

fn weighted(mut component: Value) -> Value {
    component["weight"] = 1.into();
    component
}

fn chips(id: &str, label: &str, choices: &[&str]) -> Value {
    let option = |value: &&str| json!({ "label": capitalised(value), "value": value });
    let options: Vec<_> = ["any"].iter().chain(choices).map(option).collect();
    json!({ "id": id, "component": "ChoicePicker", "label": label, "displayStyle": "chips",
            "options": options, "value": at(&format!("/{id}")) })
}

/// A button and its label: two components. Its id is its event's name.
fn button(event: &str, label: &str, variant: &str, context: Value) -> Value {
    let child = format!("{event}_label");
    json!([
        { "id": event, "component": "Button", "variant": variant, "child": child,
          "action": { "event": { "name": event, "context": context } } },
        text(&child, "body", label.into()),
    ])
}

fn flat(parts: impl IntoIterator<Item = Value>) -> Value {
    let components = |part| match part {
        Value::Array(several) => several,
        one => vec![one],
    };
    parts.into_iter().flat_map(components).collect()
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
