//! The optional parts of a request, which are given up when a model refuses them by name.
//!
//! What a model accepts changes with each release, so the provider's refusal is a better guide
//! than a table of model names.

use std::fmt;

use kernel::ports::{Item, ModelRequest};

use crate::failure::{Cause, Failure};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Concession {
    /// Earlier signed reasoning, which expires when the key or the start of the prompt changes.
    Replay,
    Temperature,
    Effort,
    StreamUsage,
    /// The older name of the output limit.
    MaxTokens,
}

impl Concession {
    /// What else to give up after `failure`, if that may help.
    pub(crate) fn after(failure: &Failure, request: &ModelRequest, made: &[Self]) -> Option<Self> {
        if failure.cause != Cause::Refused {
            return None;
        }
        let said = failure.detail.to_lowercase();
        [Self::Replay, Self::Temperature, Self::Effort, Self::StreamUsage, Self::MaxTokens]
            .into_iter()
            .filter(|concession| !made.contains(concession) && concession.changes(request))
            .find(|concession| concession.names().iter().any(|name| said.contains(name)))
    }

    /// Whether it will be needed for this model's other conversations too.
    pub(crate) fn lasts(self) -> bool {
        self != Self::Replay
    }

    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Replay => &["signature", "encrypted", "thinking` block", "reasoning_content"],
            Self::Temperature => &["temperature"],
            Self::Effort => &["effort", "thinking", "reasoning", "'minimal'"],
            Self::StreamUsage => &["stream_options"],
            Self::MaxTokens => &["max_completion_tokens"],
        }
    }

    fn changes(self, request: &ModelRequest) -> bool {
        match self {
            Self::Replay => request
                .items()
                .any(|item| matches!(item, Item::Assistant(output) if output.reasoning.is_some())),
            Self::Temperature => request.options.temperature.is_some(),
            Self::Effort => request.options.effort.is_some(),
            Self::StreamUsage => true,
            Self::MaxTokens => request.options.max_output_tokens.is_some(),
        }
    }
}

impl fmt::Display for Concession {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Replay => "its earlier reasoning",
            Self::Temperature => "model.temperature",
            Self::Effort => "model.effort",
            Self::StreamUsage => "stream_options",
            Self::MaxTokens => "max_tokens",
        })
    }
}
