//! The passwords that a click carried. Everything but a tool's call has only their stand-ins.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use surfaced_catalog::PASSWORD_STAND_IN;

use super::step::StepRecord;

/// A shorter one is found in too much text that has nothing to do with it.
const SHORTEST_HIDDEN: usize = 4;

/// By their stand-ins. They are stored as hex, which lets the database cut them out of a run's
/// request when the run ends without parsing it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Passwords(BTreeMap<String, String>);

impl Passwords {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, text: &str) -> bool {
        self.0.values().any(|password| password == text)
    }

    /// The arguments with the real passwords. A stand-in must never become someone's password, so
    /// one that is left over is an error.
    pub fn reveal(&self, arguments: &Value) -> Result<Value, String> {
        let (mut revealed, mut is_left) = (arguments.clone(), false);
        each_string(&mut revealed, &mut |text| match self.0.get(text) {
            Some(password) => text.clone_from(password),
            None => is_left |= text.contains(PASSWORD_STAND_IN),
        });
        let problem = "A password is kept only for the turn in which it was typed, and only as a \
            whole argument of one of the project's tools. Ask the user to enter it again.";
        if is_left { Err(problem.into()) } else { Ok(revealed) }
    }

    /// Puts the stand-ins back wherever a text repeats a password.
    pub fn hide(&self, text: &mut String) {
        for (stand_in, password) in self.0.iter().filter(|(_, p)| p.len() >= SHORTEST_HIDDEN) {
            let quoted = Value::from(password.as_str()).to_string();
            let parts = text.split(password).map(|part| part.replace(&quoted, stand_in));
            *text = Vec::from_iter(parts).join(stand_in);
        }
    }

    /// The same for all that a tool has answered.
    pub fn hide_in(&self, StepRecord { step, result }: &mut StepRecord) {
        if self.is_empty() {
            return;
        }
        step.detail.iter_mut().for_each(|detail| self.hide(detail));
        step.verification.iter_mut().for_each(|check| self.hide(&mut check.evidence));
        if let Some(result) = result {
            let mut value = result.parse();
            each_string(&mut value, &mut |text| self.hide(text));
            *result = value.into();
        }
    }
}

fn each_string(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_string(field, visit)),
        _ => {}
    }
}

impl FromIterator<(String, String)> for Passwords {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(passwords: I) -> Self {
        Self(BTreeMap::from_iter(passwords))
    }
}

impl From<Passwords> for String {
    fn from(Passwords(passwords): Passwords) -> Self {
        hex::encode(Value::from_iter(passwords).to_string())
    }
}

impl TryFrom<String> for Passwords {
    type Error = &'static str;

    fn try_from(stored: String) -> Result<Self, Self::Error> {
        let passwords =
            hex::decode(stored).ok().and_then(|json| serde_json::from_slice(&json).ok());
        passwords.map(Self).ok_or("the stored passwords cannot be read")
    }
}

impl fmt::Debug for Passwords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
