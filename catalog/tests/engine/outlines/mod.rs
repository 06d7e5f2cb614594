mod changes;
mod faults;
mod growth;
mod inputs;
mod manual;
mod notation;
mod projects;
mod random;
mod streaming;
mod sums;

use serde_json::{Value, json};
use surfaced_catalog::*;

use crate::support::*;

fn outline(lines: &str) -> String {
    format!("<ui s>\n{lines}\n</ui>")
}

fn rich() -> Dialog {
    Dialog::with_catalog(Catalog::rich())
}

impl Dialog {
    /// Writes the surface "s".
    #[track_caller]
    fn write(&mut self, lines: &str) -> Accepted {
        self.reply(&outline(lines)).unwrap_or_else(|rejection| panic!("{rejection}"))
    }

    #[track_caller]
    fn edit(&mut self, lines: &str) -> Accepted {
        let reply = format!("<ui s edit>\n{lines}\n</ui>");
        self.reply(&reply).unwrap_or_else(|rejection| panic!("{rejection}"))
    }

    /// With a result for step 2 of turn 7, which is this one.
    fn after_step(mut self, result: Value) -> Self {
        self.shorthand.turn = 7;
        self.shorthand.results.insert(2.into(), result.into());
        self
    }

    /// The components of this kind in "s", in the order in which they were first sent.
    fn all(&self, kind: &str) -> Vec<Value> {
        let replay = self.surface().replay();
        let components = replay[2]["updateComponents"]["components"].as_array().unwrap();
        components.iter().filter(|component| component["component"] == kind).cloned().collect()
    }

    fn sketch(&self) -> Sketch {
        let mut sketch = Sketch::default();
        sketch.draw(&self.catalog, self.surface());
        sketch
    }

    /// What a renderer would send for the button with this label.
    #[track_caller]
    fn click(&self, label: &str) -> Action {
        let sketch = self.sketch();
        let found = sketch.clicks().find(|(text, _)| *text == label);
        found.unwrap_or_else(|| panic!("no {label} in:\n{sketch}")).1.clone()
    }

    /// Stores what the user has typed, and gives the messages that tell clients.
    fn fill(&mut self, data: Value) -> Result<Vec<Value>, ActionError> {
        let mut surface = self.surface().clone();
        let messages = apply_edits(&self.catalog, &mut surface, &data, &self.limits)?;
        self.surfaces.insert(surface);
        Ok(messages)
    }

    /// What the official renderer shows for "s".
    fn words(&self) -> String {
        official_words(&[self.surface().replay()]).remove(0)
    }

    fn numbered(&self) -> String {
        self.surface().excerpt(Excerpt::Components)
    }
}

/// For each list of messages, the texts that both releases of the official renderer show.
fn official_words(lists: &[Vec<Value>]) -> Vec<String> {
    let answers = ask_reference("read", lists).into_iter().zip(lists);
    let words = answers.map(|(Answer { latest, lit }, messages)| {
        assert_eq!(latest["errors"], json!([]), "{latest} for {}", json!(messages));
        assert_eq!(latest, lit, "{}", json!(messages));
        let words = latest["words"].as_array().unwrap().iter().filter_map(Value::as_str);
        Vec::from_iter(words.filter(|word| !word.is_empty())).join(" / ")
    });
    words.collect()
}

/// Asserts what the official renderer shows for each outline.
#[track_caller]
fn assert_shown(dialog: &Dialog, cases: &[(&str, &str)]) {
    let compiled = Vec::from_iter(cases.iter().map(|(lines, _)| dialog.clone().write(lines).a2ui));
    for ((lines, expected), words) in cases.iter().zip(official_words(&compiled)) {
        assert_eq!(words, *expected, "{lines}");
    }
}
