//! What a user does, in the API's own terms.

use serde_json::{Value, json};

use super::{Events, Reply, Request, Seen};

#[derive(Clone)]
pub struct User {
    pub url: String,
    pub token: Option<String>,
}

impl User {
    pub fn new(url: &str, token: Option<String>) -> Self {
        Self { url: url.into(), token }
    }

    /// The same user, at another API process.
    pub fn at(&self, url: &str) -> Self {
        Self::new(url, self.token.clone())
    }

    pub fn request(&self, method: &str, path: &str) -> Request {
        let request = Request::new(method, &format!("{}{path}", self.url));
        match &self.token {
            Some(token) => request.header("authorization", format!("Bearer {token}")),
            None => request,
        }
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.request("GET", path).send().await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.request("POST", path).json(&body).send().await
    }

    pub async fn dialog(&self) -> Dialog {
        self.dialog_with(json!({})).await
    }

    pub async fn dialog_with(&self, body: Value) -> Dialog {
        let id = id_of(&self.post("/v1/dialogs", body).await.expect(201));
        Dialog { user: self.clone(), id }
    }

    /// Starts a one-shot generation.
    pub async fn generate(&self, text: &str) -> Run {
        self.accepted(self.post("/v1/generations", json!({ "text": text })).await)
    }

    #[track_caller]
    pub fn accepted(&self, reply: Reply) -> Run {
        Run { user: self.clone(), id: id_of(&reply.expect(202)) }
    }
}

pub fn id_of(resource: &Value) -> String {
    resource["id"].as_str().unwrap().into()
}

#[derive(Clone)]
pub struct Dialog {
    pub user: User,
    pub id: String,
}

impl Dialog {
    pub fn at(&self, url: &str) -> Self {
        Self { user: self.user.at(url), id: self.id.clone() }
    }

    /// `rest` follows the dialog's own path.
    pub fn request(&self, method: &str, rest: &str) -> Request {
        self.user.request(method, &format!("/v1/dialogs/{}{rest}", self.id))
    }

    pub async fn get(&self, rest: &str) -> Value {
        self.request("GET", rest).send().await.expect(200)
    }

    pub async fn snapshot(&self) -> Value {
        self.get("").await
    }

    pub fn command(&self, command: Value) -> Request {
        self.request("POST", "/commands").json(&command)
    }

    pub fn message(&self, text: &str) -> Request {
        self.command(json!({ "type": "message", "text": text }))
    }

    pub async fn say(&self, text: &str) -> Run {
        self.user.accepted(self.message(text).send().await)
    }

    pub async fn watch(&self) -> Events {
        self.request("GET", "/events").events().await
    }

    pub async fn upload(&self, name: &str, content: impl Into<reqwest::Body>) -> Reply {
        self.request("PUT", &format!("/files/{name}")).body(content).send().await
    }
}

#[derive(Clone)]
pub struct Run {
    pub user: User,
    pub id: String,
}

impl Run {
    pub fn at(&self, url: &str) -> Self {
        Self { user: self.user.at(url), id: self.id.clone() }
    }

    /// `rest` follows the run's own path.
    pub fn request(&self, method: &str, rest: &str) -> Request {
        self.user.request(method, &format!("/v1/runs/{}{rest}", self.id))
    }

    pub async fn read(&self) -> Value {
        self.request("GET", "").send().await.expect(200)
    }

    pub async fn watch(&self) -> Events {
        self.request("GET", "/events").events().await
    }

    /// Waits for the end, and returns all of the run's events.
    pub async fn events(&self) -> Seen {
        self.watch().await.until_closed().await
    }

    /// Waits for the end, and returns the run.
    pub async fn ended(&self) -> Value {
        self.events().await;
        self.read().await
    }

    pub async fn completed(&self) -> Value {
        let run = self.ended().await;
        assert_eq!(run["status"], "completed", "{run:#}");
        run
    }

    pub async fn failed(&self, code: &str) -> Value {
        let run = self.ended().await;
        assert_eq!(run["error"]["code"], code, "{run:#}");
        assert_eq!(run["status"], "failed");
        run
    }

    pub async fn cancel(&self) -> Value {
        self.request("POST", "/cancel").send().await.expect(200)
    }

    /// Waits until an approval is open, and returns it.
    pub async fn approval(&self) -> Value {
        let mut events = self.watch().await;
        loop {
            let asked = events.until("approval.requested").await["approval"].take();
            if self.read().await["approval"]["id"] == asked["id"] {
                return asked;
            }
        }
    }

    pub async fn decide(&self, approval: &Value, body: Value) -> Reply {
        self.request("POST", &format!("/approvals/{}", id_of(approval))).json(&body).send().await
    }

    /// Waits until an approval is open, and gives it.
    pub async fn approve(&self) {
        self.decide(&self.approval().await, json!({ "decision": "approve" })).await.expect(200);
    }
}
