//! Faults in calls that the schemas let through.

use serde_json::{Value, json};
use surfaced_catalog::*;

use crate::support::*;

fn show(component: Value) -> Result<Accepted, Rejection> {
    Dialog::new().show(json!([component, text("label", "Go")]), json!({}))
}

fn button(action: Value) -> Value {
    json!({"id": "root", "component": "Button", "child": "label", "action": action})
}

#[test]
fn a_call_must_exist_and_return_what_its_place_needs() {
    let open = json!({"call": "openUrl", "args": {"url": "https://example.com/"}});
    refused(
        show(text("root", json!({"call": "shout", "args": {}}))),
        &["unknown function \"shout\"", "formatDate"],
    );
    refused(
        show(text("root", json!({"call": "email", "args": {"value": "a"}}))),
        &["returns a boolean; expected a string"],
    );
    refused(show(text("root", open.clone())), &["openUrl() returns nothing"]);
    refused(
        show(button(json!({"event": {"name": "go", "context": {"a": [[open]]}}}))),
        &["/context/a/0/0", "returns nothing"],
    );
}

#[test]
fn a_call_placed_directly_in_an_action_is_refused() {
    let call = json!({"call": "openUrl", "args": {"url": "https://example.com/"}});
    refused(show(button(call)), &["/components/0/action", "functionCall"]);
}

#[test]
fn a_context_key_that_renderers_take_for_a_call_is_refused() {
    refused(
        show(button(json!({"event": {"name": "go", "context": {"function": "length"}}}))),
        &["rename it"],
    );
}

#[test]
fn a_format_string_is_checked_inside() {
    for valid in [
        r"Costs $5, {plain} and \${literal",
        "${/a}${ b/0 }${'}'}${-1.5e3}${true}${}",
        r#"${pluralize(value: ${/n}, one: "it\"s", other: formatNumber(value: /n, decimals: 2))}"#,
    ] {
        show(text("root", format_string(valid))).unwrap();
    }
    for (broken, cause) in [
        ("${/a", "expected } at the end"),
        ("${/a * 2}", "no operators"),
        ("${'open}", "never closed"),
        ("${formatNumber(/a)}", "a named argument"),
        ("${upper(value: /a)}", "unknown function \"upper\""),
        ("${formatCurrency(value: /a)}", "\"currency\" is missing"),
        ("${openUrl(url: 'https://example.com/')}", "returns nothing"),
        ("${formatString(value: '${oops')}", "is broken"),
        ("${/a/prototype}", "forbid"),
        (&"${".repeat(100), "levels deep"),
        (&"a".repeat(10_001), "longer than 10000"),
    ] {
        refused(
            show(text("root", format_string(broken))),
            &["/components/0/text/args/value", cause],
        );
    }
}

#[test]
fn a_format_string_from_the_data_is_checked_whenever_it_changes() {
    let mut dialog = Dialog::new();
    let list =
        json!([text("root", json!({"call": "formatString", "args": {"value": bound("/t")}}))]);
    dialog.show(list, json!({"t": "Hello, ${/name}"})).unwrap();
    refused(
        dialog.send(&[set("s", "/t", json!("${openUrl(url: 'https://example.com/')}"))]),
        &["returns nothing"],
    );
    refused(dialog.send(&[set("s", "/t", json!("${formatString(value: ${/t})}"))]), &[]);
}

#[test]
fn a_pattern_must_be_one_that_renderers_will_run() {
    let field = |pattern: &str| json!({"id": "root", "component": "TextField", "label": "", "validationRegexp": pattern});
    for valid in
        [r"^\+?[0-9]{10,15}$", r"^(?=.*\d)(?!.*\s).{8,}$", r"^[\w.-]+@[a-z]+\.(?:com|org)$"]
    {
        show(field(valid)).unwrap();
    }
    for (broken, cause) in [
        ("(a", "never closed"),
        ("a{2,1}", "malformed"),
        ("(?<=a)b", "lookbehind"),
        (r"(a)\1", "backreference"),
        ("(a+)+", "inner repeat"),
        ("(a|ab)*", "same character"),
        (r"\d+\w+", "two repeats"),
    ] {
        refused(show(field(broken)), &["/components/0/validationRegexp", cause]);
    }
    let check = json!({"condition": {"call": "regex", "args": {"value": "a", "pattern": "["}}, "message": ""});
    let checked = json!({"id": "root", "component": "TextField", "label": "", "checks": [check]});
    refused(show(checked), &["/checks/0/condition/args/pattern"]);
}
