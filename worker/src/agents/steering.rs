use async_trait::async_trait;
pub use surfaced_shared::domain::SteeringMessage;

/// What the user says while the agent works.
#[async_trait]
pub trait Steering: Send + Sync {
    /// The messages that have come since the last call. They are part of this turn from now on, so
    /// call it only right before a request to the model, and put them all into that request.
    /// A message that is never heard becomes the next run.
    async fn hear(&self) -> Vec<SteeringMessage>;
}

/// For a question that no user can add to.
pub(crate) struct NoSteering;

#[async_trait]
impl Steering for NoSteering {
    async fn hear(&self) -> Vec<SteeringMessage> {
        Vec::new()
    }
}

/// The message as a model reads it.
pub(super) fn in_words(message: &SteeringMessage) -> String {
    format!("# The user has added, while you worked\n{}", message.text)
}
