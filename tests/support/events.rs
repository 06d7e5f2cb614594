//! An SSE stream, read with a stock parser. Every stream is checked for gaps as it is read.

use eventsource_stream::Eventsource;
use futures::StreamExt;
use futures::stream::BoxStream;
use serde_json::Value;

use super::in_time;

pub struct Events {
    /// All that has been read so far.
    pub seen: Seen,
    frames: BoxStream<'static, eventsource_stream::Event>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seen(pub Vec<Value>);

impl Events {
    pub async fn new(response: reqwest::Response) -> Self {
        assert_eq!(response.status(), 200, "{}", response.text().await.unwrap());
        let frames = response.bytes_stream().eventsource();
        // A connection that breaks ends the stream, as it does for an `EventSource`.
        let frames = frames.scan((), |(), frame| std::future::ready(frame.ok())).boxed();
        Self { seen: Seen::default(), frames }
    }

    /// `None` once the stream has closed.
    pub async fn next(&mut self) -> Option<Value> {
        let waiting = format!("an event after {:?}", self.seen.kinds());
        let frame = in_time(&waiting, self.frames.next()).await?;
        let event: Value = serde_json::from_str(&frame.data).unwrap();
        assert_eq!((frame.id, &event["type"]), (event["seq"].to_string(), &frame.event.into()));
        if !self.seen.0.is_empty() {
            assert_eq!(event["seq"], self.seen.last_seq() + 1, "a gap before {event}");
        }
        self.seen.0.push(event.clone());
        Some(event)
    }

    /// Reads up to the next event of this type.
    pub async fn until(&mut self, kind: &str) -> Value {
        while let Some(event) = self.next().await {
            if event["type"] == kind {
                return event;
            }
        }
        panic!("the stream closed with no {kind}: {:#?}", self.seen.0);
    }

    pub async fn until_closed(mut self) -> Seen {
        while self.next().await.is_some() {}
        self.seen
    }
}

impl Seen {
    pub fn kinds(&self) -> Vec<&str> {
        self.0.iter().map(|event| event["type"].as_str().unwrap()).collect()
    }

    pub fn all(&self, kind: &str) -> Vec<&Value> {
        self.0.iter().filter(|event| event["type"] == kind).collect()
    }

    pub fn last_seq(&self) -> i64 {
        self.0.last().unwrap()["seq"].as_i64().unwrap()
    }

    /// The streamed text that no discard has taken back.
    pub fn text(&self) -> String {
        let standing = self.0.rsplit(|event| event["type"] == "draft.discarded").next().unwrap();
        let deltas = standing.iter().filter(|event| event["type"] == "text.delta");
        deltas.map(|event| event["text"].as_str().unwrap()).collect()
    }

    /// What a client feeds to its renderer.
    pub fn a2ui(&self) -> Vec<Value> {
        self.0.iter().filter_map(|event| event["a2ui"].as_array()).flatten().cloned().collect()
    }
}
