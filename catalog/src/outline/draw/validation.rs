//! The checks that an input's cells stand for. Clients translate these messages by their wording.

use serde_json::{Value, json};

use super::{Drawer, Drawn};
use crate::expression::Pattern;
use crate::outline::text::{self, binding, call};
use crate::outline::tree::Node;
use crate::outline::words::Kind;
use crate::problem::quote;

const REQUIRED: &str = "This is required.";
const EMAIL: &str = "Enter an email address.";
const URL: &str = "Enter a web address.";
const PHONE: &str = "Enter a phone number.";
const PATTERN: &str = "This is not in the right format.";
/// For `min=` and `max=`, whose value takes the place of the `#`.
const NUMBER: [&str; 2] = ["Enter # or more.", "Enter # or less."];
const LENGTH: [&str; 2] = ["Enter at least # characters.", "Enter at most # characters."];
const CHOICES: [&str; 2] = ["Choose at least #.", "Choose at most #."];

impl Drawer<'_> {
    /// Only `required` fails on an empty input.
    pub(super) fn checks(node: &Node, path: &str) -> Drawn<Vec<Value>> {
        let value = binding(path);
        let test = |name| call(name, json!({ "value": value }));
        let matches = |pattern| call("regex", json!({ "value": value, "pattern": pattern }));
        let mut rules: Vec<(Value, String)> = Vec::new();
        rules.extend(match node.cells.get("kind").filter(|_| node.kind() == Kind::Input) {
            Some("email") => Some((test("email"), EMAIL.into())),
            Some("url") => Some((matches(r"^https?://\S+$"), URL.into())),
            Some("phone") => Some((matches(r"^[+0-9(][0-9 ()./-]+$"), PHONE.into())),
            _ => None,
        });
        if let Some(pattern) = node.cells.get("pattern") {
            Pattern::parse(pattern)
                .map_err(|cause| format!("its pattern cannot be used: {cause}"))?;
            rules.push((matches(pattern), PATTERN.into()));
        }
        let range = match (node.kind(), node.cells.get("kind")) {
            (Kind::Input, Some("number")) => Some(("numeric", NUMBER)),
            (Kind::Input, _) => Some(("length", LENGTH)),
            (Kind::Select | Kind::Checks, _) => Some(("length", CHOICES)),
            _ => None,
        };
        for (function, messages) in range.into_iter() {
            for (name, message) in ["min", "max"].into_iter().zip(messages) {
                let Some(cell) = node.cells.get(name) else { continue };
                let bound = text::number(cell).filter(|n| function == "numeric" || n.is_u64());
                let bound = bound
                    .ok_or_else(|| format!("{name}= must be a number, not {}", quote(cell)))?;
                let condition = call(function, json!({ "value": value, name: bound }));
                rules.push((condition, message.replace('#', cell)));
            }
        }

        let error = node.cells.get("error");
        let check =
            |condition, message: &str| json!({ "condition": condition, "message": message });
        let mut checks = Vec::new();
        if node.cells.is_on("required") && node.kind() != Kind::Slider {
            let is_toggle = matches!(node.kind(), Kind::Checkbox | Kind::Switch);
            let condition = if is_toggle { value.clone() } else { test("required") };
            checks.push(check(condition, error.filter(|_| rules.is_empty()).unwrap_or(REQUIRED)));
        }
        let is_empty = call("not", json!({ "value": test("required") }));
        checks.extend(rules.into_iter().map(|(condition, message)| {
            check(call("or", json!({ "values": [is_empty, condition] })), error.unwrap_or(&message))
        }));
        Ok(checks)
    }
}
