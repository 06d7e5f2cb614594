//! Copies of committed events, and cancel signals. Anything here may be lost: whoever listens
//! also asks Postgres now and then, so losing Redis delays and never loses.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::{broadcast, mpsc, oneshot};
use tokio::time::{interval, sleep, timeout};
use uuid::Uuid;

use crate::StoredEvent;
use crate::telemetry::METRICS;

const BUFFER: usize = 4096;
const PATIENCE: Duration = Duration::from_secs(2);
const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

/// News of a dialog, for the API processes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Notice {
    Events { dialog_id: Uuid, events: Vec<StoredEvent> },
    Deleted { dialog_id: Uuid },
}

#[derive(Clone)]
pub struct Bus {
    pub notices: Topic<Notice>,
    /// Runs whose agents should stop, for the workers.
    pub stops: Topic<Uuid>,
}

impl Bus {
    /// For an API and a worker in one process.
    pub fn in_process() -> Self {
        Self { notices: Topic::in_process(), stops: Topic::in_process() }
    }

    /// Connects when first used, and again whenever it must. Installations that share a Redis
    /// are kept apart by `namespace`.
    pub fn redis(url: &str, namespace: &str) -> redis::RedisResult<Self> {
        let client = redis::Client::open(url)?;
        let config = ConnectionManagerConfig::new()
            .set_number_of_retries(0)
            .set_connection_timeout(Some(PATIENCE))
            .set_response_timeout(Some(PATIENCE));
        let connection = ConnectionManager::new_lazy_with_config(client.clone(), config)?;
        let (outbox, pending) = mpsc::channel(BUFFER);
        tokio::spawn(publish_all(connection, pending));
        let channel = |name| {
            Arc::new(RedisChannel {
                client: client.clone(),
                name: format!("surfaced:{namespace}:{name}"),
                outbox: outbox.clone(),
            })
        };
        Ok(Self {
            notices: Topic::Redis(channel("notices")),
            stops: Topic::Redis(channel("stops")),
        })
    }

    /// Lets what was published leave, for a process that is about to end.
    pub async fn flush(&self) {
        if let Topic::Redis(channel) = &self.notices {
            let (sent, all_sent) = oneshot::channel();
            if channel.outbox.try_send(Outgoing::Flush(sent)).is_ok() {
                let _ = timeout(PATIENCE, all_sent).await;
            }
        }
    }
}

#[derive(Clone)]
pub enum Topic<T> {
    InProcess(broadcast::Sender<T>),
    Redis(Arc<RedisChannel>),
}

pub struct RedisChannel {
    client: redis::Client,
    name: String,
    outbox: mpsc::Sender<Outgoing>,
}

enum Outgoing {
    Publish(redis::Cmd),
    /// Dropped once all before it has been tried.
    Flush(oneshot::Sender<()>),
}

impl<T: Clone + Serialize + DeserializeOwned> Topic<T> {
    fn in_process() -> Self {
        Self::InProcess(broadcast::Sender::new(BUFFER))
    }

    /// Never waits, so a slow Redis cannot hold up a commit.
    pub fn publish(&self, message: T) {
        match self {
            Self::InProcess(sender) => drop(sender.send(message)),
            Self::Redis(channel) => {
                if let Ok(payload) = serde_json::to_vec(&message) {
                    let publish = redis::Cmd::publish(&channel.name, payload);
                    drop(channel.outbox.try_send(Outgoing::Publish(publish)));
                }
            }
        }
    }

    /// Hands each message to `handle`, for ever, over one connection.
    pub async fn listen(&self, mut handle: impl FnMut(T)) {
        match self {
            Self::InProcess(sender) => {
                let mut messages = sender.subscribe();
                loop {
                    if let Ok(message) = messages.recv().await {
                        handle(message);
                    }
                }
            }
            Self::Redis(channel) => {
                let mut was_connected = true;
                loop {
                    let mut connected = false;
                    let Err(error) = channel.listen(&mut connected, &mut handle).await;
                    METRICS.redis_up.record(0, &[]);
                    if connected || was_connected {
                        tracing::warn!(%error, "Redis is away; Postgres is polled until it is back");
                    }
                    was_connected = connected;
                    sleep(RECONNECT_PAUSE).await;
                }
            }
        }
    }
}

impl RedisChannel {
    async fn listen<T: DeserializeOwned>(
        &self,
        connected: &mut bool,
        handle: &mut impl FnMut(T),
    ) -> Result<std::convert::Infallible, Box<dyn std::error::Error + Send + Sync>> {
        let (mut sink, mut messages) =
            timeout(PATIENCE, self.client.get_async_pubsub()).await??.split();
        timeout(PATIENCE, sink.subscribe(&self.name)).await??;
        *connected = true;
        METRICS.redis_up.record(1, &[]);
        // A connection that died silently would otherwise look like a quiet one for ever.
        let mut pings = interval(PATIENCE);
        loop {
            tokio::select! {
                message = messages.next() => {
                    let message = message.ok_or("the connection closed")?;
                    if let Ok(message) = serde_json::from_slice(message.get_payload_bytes()) {
                        handle(message);
                    }
                }
                _ = pings.tick() => timeout(PATIENCE, sink.ping::<()>()).await??,
            }
        }
    }
}

async fn publish_all(mut connection: ConnectionManager, mut pending: mpsc::Receiver<Outgoing>) {
    let mut batch = Vec::new();
    while pending.recv_many(&mut batch, 256).await > 0 {
        let (mut pipeline, mut flushes) = (redis::pipe(), Vec::new());
        for outgoing in batch.drain(..) {
            match outgoing {
                Outgoing::Publish(command) => _ = pipeline.add_command(command),
                Outgoing::Flush(sent) => flushes.push(sent),
            }
        }
        // The first use after a Redis restart fails and reconnects. Listeners ignore repeats.
        if pipeline.exec_async(&mut connection).await.is_err()
            && let Err(error) = pipeline.exec_async(&mut connection).await
        {
            tracing::debug!(%error, "could not publish");
        }
    }
}
