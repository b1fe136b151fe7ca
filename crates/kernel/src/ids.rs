//! The identifiers that name tasks, conversations, people and messages.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

macro_rules! generated_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub Uuid);

        impl $name {
            /// Ids sort by creation time, which keeps a store's indexes compact.
            pub fn generate() -> Self {
                Self(Uuid::now_v7())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = uuid::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }
    };
}

generated_id! {
    /// Names a task.
    TaskId
}
generated_id! {
    /// Names a proposed write.
    ProposalId
}
generated_id! {
    /// Names one run of one process, so a restarted server is a new node.
    NodeId
}

macro_rules! text_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.into())
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text.into())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

text_id! {
    /// Groups the tasks of one conversation. The client may choose it.
    ContextId
}
text_id! {
    /// Names a person or an agent.
    ParticipantId
}
text_id! {
    /// Names a message. Its sender chooses it, so it is unique only for that sender.
    MessageId
}

impl ParticipantId {
    /// Whose daily allowance this participant spends. Visitors are named `visitor:<address>:<own>`,
    /// and those of one address share theirs, so that a new cookie buys nothing.
    pub(crate) fn account(&self) -> Self {
        match self.0.rsplit_once(':') {
            Some((address, _)) if address.starts_with("visitor:") => address.into(),
            _ => self.clone(),
        }
    }
}
