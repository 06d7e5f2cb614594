//! Writes a reply as a model would: prose and A2UI blocks, a little at a time.

use std::time::Duration;

use serde_json::{Value, json};
use surfaced::Turn;

const WORD_PAUSE: Duration = Duration::from_millis(20);

pub struct Pen<'a>(pub &'a Turn);

impl Pen<'_> {
    pub async fn say(&self, prose: &str) {
        for word in prose.split_inclusive(' ') {
            self.0.reply.write(word);
            tokio::time::sleep(WORD_PAUSE).await;
        }
    }

    /// Starts `surface` afresh, whether or not it is there.
    pub fn start(&self, surface: &str, data: Value, components: Value) {
        if self.0.surfaces.get(surface).is_some() {
            self.block("deleteSurface", json!({ "surfaceId": surface }));
        }
        self.block(
            "createSurface",
            json!({ "surfaceId": surface, "catalogId": self.0.catalog_id }),
        );
        self.set(surface, "/", data);
        self.draw(surface, components);
    }

    pub fn draw(&self, surface: &str, components: Value) {
        self.block("updateComponents", json!({ "surfaceId": surface, "components": components }));
    }

    pub fn set(&self, surface: &str, path: &str, value: Value) {
        self.block(
            "updateDataModel",
            json!({ "surfaceId": surface, "path": path, "value": value }),
        );
    }

    fn block(&self, kind: &str, body: Value) {
        let message = json!({ "version": "v0.9.1", kind: body });
        self.0.reply.write(&format!("<a2ui-json>[{message}]</a2ui-json>"));
    }
}
