//! Tasks, the turn loop, budgets, the confirmation gate and the ports.
//!
//! `task` folds events into state, `decide` turns commands into events, and `runtime` commits
//! them and runs their effects. [`Harness`] is the way in.

mod decide;
mod ids;
mod json;
mod limits;
mod period;
pub mod ports;
mod prompt;
mod request;
mod runtime;
mod setup;
mod task;
pub mod testing;
mod text;
mod toolbox;

pub use self::{
    decide::{SlashCommand, is_reserved_name},
    ids::{ContextId, MessageId, NodeId, ParticipantId, ProposalId, TaskId},
    limits::Limits,
    period::Period,
    prompt::unframed,
    request::{Caller, ClientResult, Content, Display, Incoming, Refusal, Verdict},
    runtime::{Activity, Burst, Harness, Update, Wait, Watch, records},
    setup::{Clock, ConfigError, Ports, Settings},
    task::{
        Batch, Body, Configuration, Details, Entry, EntryId, Event, FailureCode, Guarded, Heard,
        Kind, Lifecycle, Mandate, Message, Origin, Participant, Plan, Proposal, Question, Read,
        Role, Snapshot, Stage, State, Status, Step, StepState, SubTask, Trace, TraceKind,
        TraceState,
    },
    text::clip,
};

/// How much of a passage a citation quotes.
pub const QUOTE_BYTES: usize = 2_000;

/// The day whose allowance a moment belongs to.
fn day_of(moment: jiff::Timestamp) -> jiff::civil::Date {
    jiff::tz::Offset::UTC.to_datetime(moment).date()
}
