//! A2A 1.0 on the wire: its types, our extensions to them, and a client.
//!
//! Types are read as any valid ProtoJSON and written in its canonical form. As in protobuf, an
//! empty string or list is the same as an absent one, and every type has a `Default`.

#[macro_use]
mod protojson;

mod a2a;
mod client;
mod error;
pub mod extensions;
pub mod jsonrpc;
mod participant;

pub use a2a::{card::*, message::*, requests::*, security::*, task::*};
pub use client::{Client, ClientError, Credentials, Events};
pub use error::{Error, ErrorKind};
pub use participant::{ParticipantError, participant};
pub use protojson::{Json, Struct, Text, Timestamp};

/// The version of A2A that this crate speaks.
pub const VERSION: &str = "1.0";
/// Where an agent publishes its card, below its base URL.
pub const CARD_PATH: &str = "/.well-known/agent-card.json";

pub const VERSION_HEADER: &str = "a2a-version";
pub const EXTENSIONS_HEADER: &str = "a2a-extensions";
pub const PARTICIPANT_HEADER: &str = "x-participant-id";
