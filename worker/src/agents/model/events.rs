//! Sends a request to a model, and turns the answer into a stream of events.

use eventsource_stream::{EventStreamError, Eventsource};
use futures::stream::{self, BoxStream};
use futures::{Stream, StreamExt, TryStreamExt};
use reqwest::header::CONTENT_TYPE;
use reqwest::{RequestBuilder, Response};

use super::failure::Failure;
use crate::agents::provider::ModelError;

/// The last event of a Chat Completions stream.
pub(super) const DONE: &str = "[DONE]";
/// Each token comes wrapped in a few hundred bytes.
const STREAM_BYTES: usize = 128 << 20;
const ERROR_BYTES: usize = 1 << 20;

/// The data of each event. `sent_tokens` goes into the report of a prompt that is too large.
pub(super) async fn send(
    request: RequestBuilder,
    sent_tokens: usize,
) -> Result<BoxStream<'static, Result<String, Failure>>, Failure> {
    let response = request.send().await.map_err(broken)?;
    let (status, headers) = (response.status(), response.headers().clone());
    if !status.is_success() {
        let body = text(response, ERROR_BYTES).await.unwrap_or_default();
        return Err(Failure::of_refusal(status.as_u16().into(), &headers, &body, sent_tokens));
    }
    // Some gateways send an error, or a whole answer, as one document.
    if headers
        .get(CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"))
    {
        return Ok(stream::iter([text(response, STREAM_BYTES).await]).boxed());
    }
    // A server may close without the empty line that ends its last event.
    let bytes = bounded(response, STREAM_BYTES).chain(stream::iter([Ok(b"\n\n".to_vec())]));
    let events = bytes.eventsource().map(|event| match event {
        Ok(event) => Ok(event.data),
        Err(EventStreamError::Transport(failure)) => Err(failure),
        Err(_) => Err(Failure::new(ModelError::Unreachable, "the answer is no event stream")),
    });
    Ok(events.boxed())
}

async fn text(response: Response, most: usize) -> Result<String, Failure> {
    Ok(String::from_utf8_lossy(&bounded(response, most).try_concat().await?).into())
}

fn bounded(response: Response, mut room: usize) -> impl Stream<Item = Result<Vec<u8>, Failure>> {
    response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(broken)?;
        room = room.checked_sub(chunk.len()).ok_or(ModelError::TooLong)?;
        Ok(chunk.into())
    })
}

fn broken(error: reqwest::Error) -> Failure {
    let is_unsent = error.is_connect();
    let kind =
        if error.is_timeout() && !is_unsent { ModelError::Silent } else { ModelError::Unreachable };
    // A query may hold a key.
    let failure = Failure::new(kind, format!("{:#}", anyhow::Error::from(error.without_url())));
    if is_unsent { failure.turned_away() } else { failure }
}
