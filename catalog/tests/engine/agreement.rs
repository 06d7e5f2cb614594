//! Seeded random inputs, judged by this crate and by the official schemas and library.

use serde_json::{Value, json};
use surfaced_catalog::*;

use crate::actions::{button, click};
use crate::support::*;

fn official_validator() -> jsonschema::Validator {
    let base = "https://a2ui.org/specification/v0_9";
    let mut catalog = read_json(official("catalogs/basic/catalog.json"));
    catalog["$id"] = format!("{base}/catalog.json").into();
    // A URL may also be a path on the page's own site, as the official renderer allows.
    let or_path = r#""format":"iri-reference","pattern":"^\\S+$""#;
    let with_paths = catalog.to_string().replace(r#""format":"uri""#, or_path);
    let catalog: Value = serde_json::from_str(&with_paths).unwrap();
    let resources = [
        (format!("{base}/catalog.json"), catalog),
        (format!("{base}/common_types.json"), read_json(official("common_types.json"))),
    ];
    let registry = jsonschema::Registry::new().extend(resources).unwrap().prepare().unwrap();
    let options = jsonschema::options().with_registry(&registry).should_validate_formats(true);
    options.build(&read_json(official("server_to_client.json"))).unwrap()
}

/// Messages of the official examples and ours, with one component each, by what they are about.
fn originals() -> Vec<Vec<Value>> {
    let mut messages = vec![delete("s"), unset("s", "/a"), create("s")];
    messages[2]["createSurface"]["theme"] =
        json!({"primaryColor": "#aa5500", "iconUrl": "https://a.example/"});
    let mut all = Vec::new();
    for (_, example) in json_files(official("catalogs/basic/examples")) {
        for message in example["messages"].as_array().unwrap() {
            all.extend(
                message["updateComponents"]["components"].as_array().into_iter().flatten().cloned(),
            );
        }
    }
    for (name, schema) in Catalog::basic().document()["components"].as_object().unwrap() {
        for example in ["valid", "invalid"]
            .iter()
            .flat_map(|kind| schema["x-examples"][kind].as_array().unwrap())
        {
            let mut component = example.clone();
            (component["id"], component["component"]) = ("root".into(), name.as_str().into());
            component["accessibility"] = json!({"label": "A label"});
            all.push(component);
        }
    }
    let mut groups = std::collections::BTreeMap::<_, Vec<_>>::from([(String::new(), messages)]);
    for component in all {
        let calls: Vec<_> = component
            .to_string()
            .split("\"call\":")
            .skip(1)
            .map(|rest| rest[..5].to_owned())
            .collect();
        let topic = format!("{} {calls:?}", component["component"]);
        groups.entry(topic).or_default().push(components("s", json!([component])));
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.iter_mut().flatten().for_each(|message| message["version"] = "v0.9".into());
    groups
}

/// Every key and every allowed string of the official schemas.
fn vocabulary(schema: &Value, keys: &mut Vec<String>, values: &mut Vec<Value>) {
    keys.extend(schema["properties"].as_object().into_iter().flat_map(|p| p.keys().cloned()));
    values.extend(
        schema["enum"].as_array().into_iter().flatten().chain(schema.get("const")).cloned(),
    );
    let fields = schema.as_object().into_iter().flat_map(|fields| fields.values());
    schema
        .as_array()
        .into_iter()
        .flatten()
        .chain(fields)
        .for_each(|inner| vocabulary(inner, keys, values));
}

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    for (key, field) in value.as_object().into_iter().flatten() {
        pointers(field, format!("{at}/{key}"), found);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        pointers(item, format!("{at}/{index}"), found);
    }
    found.push(at);
}

#[test]
fn our_schemas_give_the_official_verdict_on_mutated_messages_and_renderers_take_what_we_release() {
    let (mut keys, mut words) = (Vec::new(), Vec::new());
    for file in ["catalogs/basic/catalog.json", "common_types.json", "server_to_client.json"] {
        vocabulary(&read_json(official(file)), &mut keys, &mut words);
    }
    let odd = json!([
        null, true, 0, -1, 2.5, "", "a", "2030-01-15", "10:00:00Z", "#abc", [], ["a"], [1], [true, false], {},
        {"path": "/a"}, {"path": 1}, {"svgPath": "M0"}, {"componentId": "a", "path": "b"}, {"call": "email"},
        {"call": "not", "args": {"value": true}}, {"call": "required", "args": {"value": {"call": "nope"}}},
        {"call": "formatNumber", "args": {"value": 1}, "returnType": "string"}, {"event": {"name": "a"}},
        [{"condition": true, "message": "a"}], {"call": "length", "args": {"value": "a", "max": 2}},
    ]);
    let (official, originals, mut dice) = (official_validator(), originals(), Dice::new());
    let mut dialog = Dialog { urls: UrlPolicy::any_host(), ..Dialog::new() };
    dialog.show(json!([text("root", "")]), json!({})).unwrap();

    let (rounds, mut valid, mut released) = (6000, 0, Vec::new());
    for _ in 0..rounds {
        let group = &originals[dice.below(originals.len())];
        let mut message = dice.pick(group);
        let mut places = Vec::new();
        pointers(&message, String::new(), &mut places);
        // Most places are in the envelope, so favour the rest.
        let place =
            [dice.pick(&places), dice.pick(&places)].into_iter().max_by_key(String::len).unwrap();
        let new =
            if dice.one_in(4) { dice.pick(&words) } else { dice.pick(odd.as_array().unwrap()) };
        match (message.pointer_mut(&place).unwrap(), dice.below(4)) {
            (Value::Object(fields), 0) => drop(
                fields
                    .keys()
                    .nth(dice.below(fields.len().max(1)))
                    .cloned()
                    .map(|key| fields.remove(&key)),
            ),
            (Value::Object(fields), 1 | 2) => drop(fields.insert(dice.pick(&keys), new)),
            (Value::Array(items), 0) => items.push(new),
            (value, _) => *value = new,
        }

        let (pieces, verdict) = dialog.read([&*block(std::slice::from_ref(&message))]);
        let problems = verdict.err().map(|rejection| rejection.problems).unwrap_or_default();
        let is_valid =
            !problems.iter().any(|problem| matches!(problem.rule, Rule::Schema | Rule::Json));
        // A list where a message should be is read as messages, and an empty one holds none.
        assert!(
            is_valid == official.is_valid(&message) || !message.is_object(),
            "{message}\n{problems:?}"
        );
        valid += usize::from(is_valid);
        if !pieces.is_empty() {
            released.push([vec![create("s")], ui(&pieces)].concat());
        }
    }
    assert!(valid > rounds / 10 && valid < rounds / 2 && released.len() > rounds / 20, "{valid}");
    for (messages, answer) in released.iter().zip(ask_reference("accept", &released)) {
        assert!(answer.latest == true && answer.lit == true, "{}\n{answer:?}", json!(messages));
    }
}

fn is_accepted(component: Value) -> bool {
    Dialog::new().read([&*block(&[create("s"), components("s", json!([component]))])]).1.is_ok()
}

fn random_pattern(dice: &mut Dice) -> String {
    let parts = [
        "a", "b", "1", "é", ".", "-", r"\d", r"\w", r"\S", r"\b", r"\.", r"\-", r"\1", r"\x41",
        r"\u{e9}", "[a-c]", "[^a]", r"[\d-]", "[", "]", "(", ")", "(a|b)", "(a|ab)", "(?:a+)",
        "(?=a)", "(?!", "(?<=", "|", "^", "$", "*", "*", "+", "+", "?", "{2}", "{1,}", "{0,3}",
        "{",
    ];
    dice.text(&parts, 7)
}

#[test]
fn we_accept_exactly_the_patterns_that_both_renderers_run() {
    let mut dice = Dice::new();
    let mut patterns: Vec<_> = (0..4000).map(|_| random_pattern(&mut dice)).collect();
    patterns.push(r"[*\b]".to_owned());
    let mut accepted = 0;
    for (pattern, answer) in patterns.iter().zip(ask_reference("pattern", &patterns)) {
        let is_ours = is_accepted(
            json!({"id": "root", "component": "TextField", "label": "", "validationRegexp": pattern}),
        );
        assert_eq!(is_ours, answer.latest == true && answer.lit == true, "{pattern} {answer:?}");
        accepted += usize::from(is_ours);
    }
    assert!(accepted > 400);
}

#[test]
fn both_renderers_can_parse_every_format_string_that_we_accept() {
    let parts = [
        "${",
        "${",
        "${/a}",
        "}",
        "}",
        "{",
        r"\${",
        "$",
        r"\",
        " ",
        "a",
        "/b",
        "é",
        "-",
        "1",
        ".5",
        "e",
        "'",
        "'x'",
        "\"",
        "true",
        "null",
        "formatNumber(value:",
        "${not(value: ${/a})}",
        "(",
        ")",
        ")}",
        ",",
        ":",
        "@",
    ];
    let mut dice = Dice::new();
    let templates: Vec<_> = (0..6000).map(|_| format!("${{{}}}", dice.text(&parts, 5))).collect();
    let mut accepted = 0;
    for (template, answer) in templates.iter().zip(ask_reference("template", &templates)) {
        if is_accepted(text("root", format_string(template))) {
            assert!(answer.latest == true && answer.lit == true, "{template} {answer:?}");
            accepted += 1;
        }
    }
    assert!(accepted > 400);
}

#[test]
fn a_check_on_the_server_gives_the_renderers_answer() {
    let mut dice = Dice::new();
    let email = |value| json!({"call": "email", "args": {"value": value}});
    let regex = |pattern| json!({"call": "regex", "args": {"value": "a", "pattern": pattern}});
    let mut calls =
        Vec::from(["A_1+x@b-c.org", "a@b.4", "a@b.e", "a@b.org.", "é@b.org"].map(email));
    calls.extend(["b(){0,3}", "a(){2}", "((?=b))?a", "((?=b)){2}a"].map(regex));
    calls.push(json!({"call": "regex", "args": {"value": "💡", "pattern": "^.{2}$"}}));
    while calls.len() < 1000 {
        let value = dice
            .text(&["", "a", "b", "1", "4", ".", " ", "-", "e", "é", "💡", "\n", "a@b", ".org"], 3);
        let (call, args) = match dice.below(6) {
            0 => ("required", json!({"value": value})),
            1 => ("length", json!({"value": value, "min": 2, "max": 3})),
            2 => ("numeric", json!({"value": value, "min": 1, "max": 14})),
            3 => ("email", json!({"value": value})),
            _ => ("regex", json!({"value": value, "pattern": random_pattern(&mut dice)})),
        };
        calls.push(json!({"call": call, "args": args}));
    }
    let mut outcomes = [0, 0];
    for (call, answer) in calls.iter().zip(ask_reference("check", &calls)) {
        let mut root = button("root", json!({}));
        root["checks"] = json!([{"condition": call, "message": ""}]);
        root["checks"][0]["condition"]["args"]["value"] = bound("/value");
        let messages = [
            create("s"),
            set("s", "/", call["args"].clone()),
            components("s", json!([root, text("label", "")])),
        ];
        let Ok(accepted) = Dialog::new().read([&*block(&messages)]).1 else { continue };

        let passes =
            click(&Dialog { surfaces: accepted.surfaces, ..Dialog::new() }, "root", json!({}))
                .is_ok();
        // Where the two differ, a user of either must get through.
        assert_eq!(passes, answer.latest == true || answer.lit == true, "{call} {answer:?}");
        outcomes[usize::from(passes)] += 1;
    }
    assert!(outcomes.iter().all(|count| *count > 100), "{outcomes:?}");
}
