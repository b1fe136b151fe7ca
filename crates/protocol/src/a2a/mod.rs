//! The types of the specification's `a2a.proto`, under their names there. What only
//! describes another agent, such as its icon, is skipped when read.

pub(crate) mod card;
pub(crate) mod message;
pub(crate) mod requests;
pub(crate) mod security;
pub(crate) mod task;
