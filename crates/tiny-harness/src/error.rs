//! Why an agent cannot start.

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a flag is wrong. The message names it.
    #[error("{0}")]
    Config(String),
    #[error(transparent)]
    Store(#[from] store::OpenError),
}

impl Error {
    pub(crate) fn config(cause: impl ToString) -> Self {
        Self::Config(cause.to_string())
    }
}
