//! A space as one of its members uses it.

use crate::support::*;

pub const SPACES: &str = "builtins = ['spaces']\n";

pub struct Room {
    pub user: User,
    pub id: String,
}

impl Room {
    pub async fn of(user: User) -> Self {
        let made =
            user.post("/v1/spaces", json!({ "name": "Lamps", "you": "ada" })).await.expect(201);
        Self { user, id: made["id"].as_str().unwrap().into() }
    }

    pub fn as_seen_by(&self, user: User) -> Self {
        Self { user, id: self.id.clone() }
    }

    pub fn request(&self, method: &str, rest: &str) -> Request {
        self.user.request(method, &format!("/v1/spaces/{}{rest}", self.id))
    }

    pub async fn items(&self, rest: &str) -> Value {
        self.request("GET", rest).send().await.expect(200)["items"].take()
    }

    pub async fn add(&self, node: Value) -> Reply {
        self.request("POST", "/nodes").json(&node).send().await
    }

    /// Binds a new dialog of this user's.
    pub async fn add_agent(&self, name: &str) -> Dialog {
        let dialog = self.user.dialog().await;
        self.add(json!({ "kind": "agent", "name": name, "dialog_id": dialog.id }))
            .await
            .expect(201);
        dialog
    }

    pub async fn post(&self, message: Value) -> Reply {
        self.request("POST", "/messages").json(&message).send().await
    }

    pub async fn tell(&self, to: &str, content: &str) {
        self.post(json!({ "content": content, "to": [to] })).await.expect(201);
    }
}
