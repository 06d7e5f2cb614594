//! Surfaces as activity messages. A client draws each with a processor of its own, so each holds
//! all the A2UI of one surface, from its creation on.

use std::collections::HashSet;

use serde_json::{Value, json};
use surfaced_catalog::Dialect;
use surfaced_catalog::toolkit::{self, Change};
use surfaced_shared::ag_ui::{NEXT_OPERATION, OPERATIONS, SURFACE_ACTIVITY};

pub(super) struct Activities {
    dialect: Dialect,
    /// In the order of their creation.
    live: Vec<Activity>,
    /// Whether the client may still show a surface that is gone.
    pub has_leftovers: bool,
}

struct Activity {
    surface_id: String,
    operations: Vec<Value>,
    has_root: bool,
    /// How many of the operations this stream has sent.
    sent: usize,
}

impl Activities {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, live: Vec::new(), has_leftovers: false }
    }

    pub fn apply(&mut self, messages: &[Value]) {
        for message in messages {
            let Some((change, id)) = toolkit::change(message) else { continue };
            if matches!(change, Change::Create | Change::Delete) {
                self.live.retain(|activity| activity.surface_id != id);
                self.has_leftovers |= change == Change::Delete;
            }
            if change == Change::Create {
                let (surface_id, operations) = (id.into(), Vec::new());
                self.live.push(Activity { surface_id, operations, has_root: false, sent: 0 });
            }
            if let Some(activity) = self.live.iter_mut().rfind(|activity| activity.surface_id == id)
            {
                activity.has_root |= change == Change::SetRoot;
                let mut message = message.clone();
                self.dialect.translate(&mut message);
                activity.operations.push(message);
            }
        }
    }

    /// The events that bring the client up to date on the surfaces that `messages` touched.
    pub fn events(&mut self, messages: &[Value]) -> Vec<Value> {
        let touched: HashSet<_> =
            messages.iter().filter_map(toolkit::change).map(|(_, id)| id).collect();
        // A renderer throws on a surface that has no root yet.
        let due = self.live.iter_mut().filter(|a| a.has_root && touched.contains(&*a.surface_id));
        due.map(Activity::event).collect()
    }

    /// Every surface as a message, by surface id, for a snapshot that is about to be sent.
    pub fn messages(&mut self) -> Vec<(String, Value)> {
        self.has_leftovers = false;
        let shown = self.live.iter_mut().filter(|activity| activity.has_root);
        shown.map(|activity| (activity.surface_id.clone(), activity.message())).collect()
    }
}

impl Activity {
    fn id(&self) -> String {
        format!("{SURFACE_ACTIVITY}:{}", self.surface_id)
    }

    fn message(&mut self) -> Value {
        self.sent = self.operations.len();
        json!({
            "id": self.id(),
            "role": "activity",
            "activityType": SURFACE_ACTIVITY,
            "content": { OPERATIONS: self.operations },
        })
    }

    fn event(&mut self) -> Value {
        let mut event = json!({ "messageId": self.id(), "activityType": SURFACE_ACTIVITY });
        if self.sent == 0 {
            event["type"] = "ACTIVITY_SNAPSHOT".into();
            event["content"] = json!({ OPERATIONS: self.operations });
        } else {
            let add = |value| json!({ "op": "add", "path": NEXT_OPERATION, "value": value });
            event["type"] = "ACTIVITY_DELTA".into();
            event["patch"] = self.operations[self.sent..].iter().map(add).collect();
        }
        self.sent = self.operations.len();
        event
    }
}
