//! Requests to a server, and servers that stand in for a project's own.

use std::sync::LazyLock;

use reqwest::Method;
use reqwest::header::HeaderMap;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use super::{Events, in_time};

/// No connection is kept, since each test has a runtime of its own.
static CLIENT: LazyLock<reqwest::Client> = LazyLock::new(|| {
    let client = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0);
    client.redirect(reqwest::redirect::Policy::none()).tls_certs_only([]).build().unwrap()
});

#[must_use]
pub struct Request(reqwest::RequestBuilder);

impl Request {
    pub fn new(method: &str, url: &str) -> Self {
        Self(CLIENT.request(Method::from_bytes(method.as_bytes()).unwrap(), url))
    }

    pub fn header(self, name: &str, value: impl AsRef<str>) -> Self {
        Self(self.0.header(name, value.as_ref()))
    }

    pub fn json(self, body: &Value) -> Self {
        Self(self.0.json(body))
    }

    pub fn body(self, body: impl Into<reqwest::Body>) -> Self {
        Self(self.0.body(body))
    }

    pub async fn send(self) -> Reply {
        let response = self.open().await;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = in_time("a reply's body", response.text()).await.unwrap();
        Reply { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    /// Opens an event stream.
    pub async fn events(self) -> Events {
        Events::new(self.header("accept", "text/event-stream").open().await).await
    }

    /// Leaves the body unread.
    pub async fn open(self) -> reqwest::Response {
        in_time("a reply", self.try_open()).await.unwrap()
    }

    /// For a server that may be gone.
    pub async fn try_open(self) -> reqwest::Result<reqwest::Response> {
        self.0.send().await
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null if the body is not JSON.
    pub json: Value,
}

impl Reply {
    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.json
    }

    /// Asserts that this is that problem, and returns its detail.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> &str {
        assert_eq!(
            (self.status, self.json["code"].as_str()),
            (status, Some(code)),
            "{}",
            self.text
        );
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert_eq!(self.json["request_id"], self.headers["x-request-id"].to_str().unwrap());
        self.json["detail"].as_str().unwrap()
    }
}

/// Serves a router on loopback until it is dropped.
pub struct TestServer {
    pub url: String,
    _task: AbortOnDropHandle<()>,
}

impl TestServer {
    pub async fn start(router: axum::Router) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let task = tokio::spawn(async { axum::serve(listener, router).await.unwrap() });
        Self { url, _task: AbortOnDropHandle::new(task) }
    }
}
