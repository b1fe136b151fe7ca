//! The library's error.

/// Why an agent cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a flag is wrong. The message names it.
    #[error("{0}")]
    Config(String),
    /// The store cannot be opened, or another server has it.
    #[error(transparent)]
    Store(#[from] store::OpenError),
}

impl From<kernel::ConfigError> for Error {
    fn from(cause: kernel::ConfigError) -> Self {
        Self::config(cause)
    }
}

impl Error {
    pub(crate) fn config(cause: impl ToString) -> Self {
        Self::Config(cause.to_string())
    }
}
