use crate::domain::Error;

/// Why there is no token.
pub enum Failure {
    /// The credential has ended, or was refused.
    Expired,
    /// It may work later. The text is for the log, and holds no secret.
    Unavailable(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self::Unavailable(format!("{:#}", anyhow::Error::new(error.without_url())))
    }
}
