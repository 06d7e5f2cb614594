//! Case files that are not in this repository, from the folder that `A2UI_CASES` names:
//!
//! - `a2ui/v0_9_1/`: `cases/` and `catalogs/` of the A2UI specification;
//! - `a2ui/conformance/`: its SDK conformance suites, as JSON;
//! - `field/`: `{before, messages or reply, expect}`.
//!
//! Run them with `A2UI_CASES=<folder> cargo test -p surfaced-catalog -- --ignored --nocapture`.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};
use surfaced_catalog::*;

use crate::support::*;

/// A case's name, and whether we gave its result.
type Outcome = (String, bool);

/// Runs a suite. Exactly the `different` ones must give another result.
fn run(suite: &str, different: &[&str], outcomes: impl FnOnce(PathBuf) -> Vec<Outcome>) {
    let root = std::env::var_os("A2UI_CASES").expect("A2UI_CASES must name the cases' folder");
    let outcomes = outcomes(PathBuf::from(root).join(suite));
    let others: Vec<_> =
        outcomes.iter().filter(|(_, is_same)| !is_same).map(|(name, _)| name).collect();
    println!(
        "{suite}: {} of {} cases give their result",
        outcomes.len() - others.len(),
        outcomes.len()
    );
    assert!(!outcomes.is_empty());
    assert_eq!(others, different);
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn problems(dialog: &Dialog, reply: &str) -> Vec<Problem> {
    dialog.read([reply]).1.err().map(|rejection| rejection.problems).unwrap_or_default()
}

/// The cases know no stored state, so whatever surfaces they use without creating are stored.
fn dialog_for(catalog: Arc<Catalog>, messages: &str) -> Dialog {
    let ids = regex::Regex::new(r#""(\w+)":\s*\{[^{}]*"surfaceId":\s*"([^"]*)""#).unwrap();
    let mut first_uses = indexmap::IndexMap::new();
    for found in ids.captures_iter(messages) {
        first_uses.entry(found[2].to_owned()).or_insert(found[1].to_owned());
    }
    first_uses.retain(|_, operation| operation != "createSurface");
    let stored = |id| json!({"id": id, "catalogId": catalog.id(), "components": {"root": {"id": "root"}}, "data": {}});
    let surfaces =
        first_uses.keys().map(|id| serde_json::from_value(stored(id)).unwrap()).collect();
    Dialog { surfaces, urls: UrlPolicy::any_host(), ..Dialog::with_catalog(catalog) }
}

/// A conformance case's own catalog, under the id that its messages use. Some of these catalogs
/// mark children only by name, and some are empty.
fn catalog_for(case: &Value, suite: &std::path::Path) -> Arc<Catalog> {
    let mut document = case["catalog"]["catalog_schema"].clone();
    if let Some(path) = document.as_str() {
        document = read_json(suite.with_file_name(path));
    }
    let used = regex::Regex::new(r#"catalogId\\?":\s*\\?"([\w-]+)"#).unwrap();
    if let Some(id) = used.captures(&json!([case["payload"], case["steps"]]).to_string()) {
        document["catalogId"] = id[1].into();
    }
    for schema in
        document["components"].as_object_mut().into_iter().flat_map(|all| all.values_mut())
    {
        for (key, common) in [("child", "ComponentId"), ("children", "ChildList")] {
            if schema["properties"].get(key).is_some() {
                schema["properties"][key] = crate::catalogs::common(common);
            }
        }
    }
    if document["components"].as_object().is_none_or(|all| all.is_empty()) {
        document["extends"] = "basic".into();
    }
    Catalog::from_document(document).unwrap_or_else(|e| panic!("{}: {e}", case["name"])).into()
}

/// These say only that a surface is unfinished, which the stateless cases do not ask.
fn is_about_the_end(problem: &Problem) -> bool {
    problem.message.contains("needs a component with the id")
}

#[test]
#[ignore = "needs the case files that A2UI_CASES names"]
fn the_schema_cases_get_the_official_verdicts() {
    run("a2ui/v0_9_1/cases", &[], |folder| {
        let mut outcomes = Vec::new();
        for (_, file) in json_files(folder) {
            for case in list(&file["tests"]) {
                let is_valid = if file["schema"] == "client_to_server.json" {
                    serde_json::from_value::<ClientMessage>(case["data"].clone()).is_ok()
                } else {
                    let reply = block(std::slice::from_ref(&case["data"]));
                    let mut problems = problems(&dialog_for(Catalog::basic(), &reply), &reply);
                    problems.retain(|problem| {
                        !is_about_the_end(problem) && problem.path != "/catalogId"
                    });
                    // A valid case must pass our further checks too, and an invalid one must fail
                    // on its schema.
                    problems.iter().all(|p| p.rule != Rule::Schema && case["valid"] == false)
                };
                outcomes.push((case["description"].to_string(), case["valid"] == is_valid));
            }
        }
        outcomes
    });
}

#[test]
#[ignore = "needs the case files that A2UI_CASES names"]
fn the_specifications_examples_are_accepted() {
    run("a2ui/v0_9_1/catalogs", &[], |folder| {
        let minimal =
            Catalog::from_document(read_json(folder.join("minimal/catalog.json"))).unwrap();
        let mut outcomes = Vec::new();
        for (name, catalog) in [("basic", Catalog::basic()), ("minimal", Arc::new(minimal))] {
            for (name, example) in json_files(folder.join(name).join("examples")) {
                let verdict = validate(
                    catalog.clone(),
                    &example.to_string(),
                    Limits::default(),
                    UrlPolicy::any_host(),
                );
                outcomes.push((name, verdict.inspect_err(|e| println!("  {e}")).is_ok()));
            }
        }
        outcomes
    });
}

#[test]
#[ignore = "needs the case files that A2UI_CASES names"]
fn the_field_cases_give_their_results() {
    run("field", &[], |folder| {
        let outcome = |(name, case): (String, Value)| {
            let mut dialog = Dialog::new();
            dialog.send(list(&case["before"])).unwrap();
            let reply = case["reply"]
                .as_str()
                .map_or_else(|| block(list(&case["messages"])), str::to_owned);
            (name, dialog.reply(&reply).is_ok() == (case["expect"] == "accept"))
        };
        json_files(folder).into_iter().map(outcome).collect()
    });
}

#[test]
#[ignore = "needs the case files that A2UI_CASES names"]
fn the_validator_conformance_cases_give_their_results() {
    // No message removes a component, so an orphan is what removing one looks like.
    run("a2ui/conformance/validator.json", &["test_validate_orphaned_component_v09"], |file| {
        let outcome = |case: &Value| {
            let steps = case["steps"].as_array().map_or(std::slice::from_ref(case), Vec::as_slice);
            let is_same = |step: &Value| {
                let reply = block(list(&step["payload"]));
                let mut problems = problems(&dialog_for(catalog_for(case, &file), &reply), &reply);
                problems.retain(|problem| !is_about_the_end(problem));
                problems.is_empty() == step["expect_error"].is_null()
            };
            (case["name"].as_str().unwrap().to_owned(), steps.iter().all(is_same))
        };
        list(&read_json(&file)).iter().map(outcome).collect()
    });
}

/// The JSON of these cases is no A2UI, so they show only whether it is read as JSON.
#[test]
#[ignore = "needs the case files that A2UI_CASES names"]
fn the_parser_conformance_cases_give_their_results() {
    let different = [
        // A reply needs no block. Later releases of the SDK agree.
        "test_parse_empty_response",
        "test_parse_response_only_text_no_tags",
        // Its repair also rewrites the quotes inside strings, and we never change a string.
        "test_fix_payload_smart_quotes",
    ];
    run("a2ui/conformance/parser.json", &different, |file| {
        let outcome = |case: &Value| {
            let input = case["input"].as_str().unwrap();
            let reply = if case["action"] == "fix_payload" {
                format!("<a2ui-json>{input}</a2ui-json>")
            } else {
                input.to_owned()
            };
            let (pieces, verdict) = Dialog::new().read([&*reply]);
            let is_read =
                verdict.err().is_none_or(|rejection| rejection.kind != RejectionKind::InvalidJson);
            let prose = case["expect"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|part| part["text"].as_str());
            let prose = Vec::from_iter(prose.filter(|text| !text.is_empty())).join("\n\n");
            let has_prose = case["action"] != "parse_full"
                || !is_read
                || prose == crate::support::prose(&pieces);
            let should_be_read = case["expect_error"].is_null() && case["expect"] != false;
            (case["name"].as_str().unwrap().to_owned(), is_read == should_be_read && has_prose)
        };
        list(&read_json(&file)).iter().map(outcome).collect()
    });
}

/// The partial messages that these expect are one SDK's design, and most stop in mid-reply. They
/// show whether a fault has been found by their last chunk.
#[test]
#[ignore = "needs the case files that A2UI_CASES names"]
fn the_streaming_conformance_cases_give_their_results() {
    // One updates a surface before creating it. The JSON of the others is malformed, which that
    // SDK does not notice.
    let different = [
        "test_waiting_for_root_component_v09",
        "test_partial_template_componentId_v09",
        "test_partial_children_lists_v09",
        "test_partial_paths_v09",
        "test_message_ordering_buffering_v09",
        "test_cut_path_v09",
        "test_sniff_partial_invalid_datamodel_fails_gracefully_v09",
        "test_sniff_partial_datamodel_with_cut_key_v09",
    ];
    run("a2ui/conformance/streaming_parser.json", &different, |file| {
        let outcome = |case: &Value| {
            let chunks: Vec<_> =
                list(&case["steps"]).iter().map(|step| step["input"].as_str().unwrap()).collect();
            let reply = chunks.concat();
            let dialog = dialog_for(catalog_for(case, &file), &reply);
            assert_eq!(dialog.read(chunks).1, dialog.read([&*reply]).1);

            let mut problems = problems(&dialog, &reply);
            problems.retain(|p| {
                !is_about_the_end(p)
                    && !p.message.contains("cut off")
                    && !p.message.contains("never defined")
            });
            let should_fail =
                list(&case["steps"]).iter().any(|step| !step["expect_error"].is_null());
            (case["name"].as_str().unwrap().to_owned(), problems.is_empty() != should_fail)
        };
        list(&read_json(&file)).iter().map(outcome).collect()
    });
}
