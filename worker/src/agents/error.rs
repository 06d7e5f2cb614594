/// Why an agent could not answer.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct AgentError {
    /// Shown to the user.
    pub message: String,
    /// Whether sending the command again may help.
    pub retryable: bool,
    /// For the operator only: a provider's error can hold URLs and bodies.
    pub cause: Option<String>,
    pub kind: ErrorKind,
    /// Whether it says nothing about the agent's first model.
    pub is_of_fallback: bool,
}

/// The failures after which a run does more than fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Other,
    /// The answer reached the model's length limit. Its prose is kept.
    CutOff,
    /// Tool results have taken the conversation past `Prompt::budget_tokens`. The agent is asked
    /// again, with a prompt that has room for them.
    Outgrown,
    /// The provider refused the prompt for its size, or cut it. The agent is asked again, with less.
    PromptTooLarge(Overflow),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overflow {
    /// The size of the request by our own estimate, or 0 if the agent does not know it.
    pub sent_tokens: usize,
    /// Its size by the provider's count, if the provider said.
    pub counted_tokens: Option<usize>,
    /// The model's window, if the provider said.
    pub window_tokens: Option<usize>,
}

impl AgentError {
    /// A failure that may pass.
    pub fn transient(message: impl Into<String>) -> Self {
        let (message, kind) = (message.into(), ErrorKind::Other);
        Self { message, retryable: true, cause: None, kind, is_of_fallback: false }
    }

    /// A failure that will recur until someone mends it.
    pub fn permanent(message: impl Into<String>) -> Self {
        Self { retryable: false, ..Self::transient(message) }
    }

    /// The same failure, of a model that stood in for the agent's own.
    pub(crate) fn of_fallback(self) -> Self {
        Self { is_of_fallback: true, ..self }
    }

    /// See [`ErrorKind::CutOff`].
    pub fn cut_off() -> Self {
        let message = "The answer was cut off at the model's length limit.";
        Self { kind: ErrorKind::CutOff, ..Self::permanent(message) }
    }

    /// See [`ErrorKind::Outgrown`].
    pub fn outgrown() -> Self {
        let message = "The tools' results do not fit the model's context window.";
        Self { kind: ErrorKind::Outgrown, ..Self::permanent(message) }
    }

    /// See [`ErrorKind::PromptTooLarge`].
    pub fn too_large(overflow: Overflow) -> Self {
        let message = "This message is too long for the model, even without the rest of the \
                       dialog. Send a shorter one.";
        Self { kind: ErrorKind::PromptTooLarge(overflow), ..Self::permanent(message) }
    }

    #[must_use]
    pub fn because(self, cause: impl std::fmt::Display) -> Self {
        Self { cause: Some(format!("{cause:#}")), ..self }
    }
}
