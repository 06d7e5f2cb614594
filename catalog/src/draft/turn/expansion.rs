//! Turns a message's shorthand into standard A2UI, which is then checked like any other.

use serde_json::Value;

use super::Turn;
use crate::data;
use crate::message::SHOW_VIEW;
use crate::problem::{Problem, Rule};
use crate::reader::{Mode, Tag};

impl Turn {
    pub fn message(&mut self, mut message: Value) {
        if let Err(problem) = self.shorthand.fill(&mut message, &mut self.expansion_room) {
            return self.report([problem]);
        }
        // Beside another operation it is no view, and is refused as any unknown key is.
        let is_view = |fields: &&mut serde_json::Map<_, _>| {
            fields.keys().all(|key| key == SHOW_VIEW || key == "version")
        };
        match message.as_object_mut().filter(is_view).and_then(|fields| fields.remove(SHOW_VIEW)) {
            Some(body) => self.show_view(body),
            None => self.standard_message(message),
        }
    }

    fn show_view(&mut self, body: Value) {
        let showing = match self.shorthand.showing(body) {
            Ok(showing) => showing,
            Err(problems) => return self.report(problems),
        };
        let id = &showing.surface_id;
        self.require(id);
        if let Some((line, data)) = showing.outline() {
            let mode = if showing.keeps_inputs { Mode::Write } else { Mode::Reset };
            return self.show_outline(Tag { surface_id: id.clone(), mode }, line, data);
        }
        let live = self.live(id);
        let messages = showing.messages(live, &self.catalog);
        let added =
            messages.iter().filter_map(|m| m.get(crate::message::COMPONENTS)).map(data::size);
        match self.expansion_room.checked_sub(added.sum()) {
            Some(left) => self.expansion_room = left,
            None => {
                return self.report([Problem::new(Rule::Limit, "the reply shows too many views")]);
            }
        }
        messages.into_iter().for_each(|message| self.standard_message(message));
    }
}
