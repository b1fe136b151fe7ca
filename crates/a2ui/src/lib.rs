//! A2UI 0.9.1 with no I/O: messages, surfaces, validation, evaluation and the server's own cards.
//!
//! # On a client
//!
//! Deserialize each [`Message`], start a [`Surface`] with [`Surface::create`], and
//! [`apply`](Surface::apply) the rest. A surface holds whatever it was sent, so a renderer must
//! expect unknown kinds, missing children and cycles. Draw from [`Surface::root`] with a [`Scope`]:
//!
//! ```text
//! let locale = Locale::system();
//! let scope = surface.scope(&locale);                // later: Scope::at(&surface, &locale, path)
//! scope.text(component.get("label"))                 // also value, number and flag
//! for (id, scope) in scope.children(component.get("children")) { /* lists and templates */ }
//! scope.failed_checks(component)                     // why a button is disabled or a field wrong
//! let path = scope.pointer(component.get("value"));  // an edit: surface.set(&path, Some(new))
//! scope.press(&component.id, component.get("action"), now)   // Press::Send or Press::Open
//! scope.item(table.get("rows"), index)               // the scope in which to press a row's action
//! locale.format(cell, Format::of(&column["format"]), column["currency"].as_str())
//! ```
//!
//! A [`ClientMessage`] serializes to what the server expects, with [`client_data_model`] beside it.
//! [`matches_pattern`] serves a TextField's `validationRegexp`, and [`safe_url`] every link.
//!
//! # On the server
//!
//! Whatever a model draws passes one gate, on the task's [`Canvas`]: [`emit::accept`] for `emit_ui`,
//! a [`Draft`] while that call streams, and [`Views`] for `show`. The server's own surfaces are in
//! [`cards`]. [`split`] cuts any of them to the size of an event, and [`Surface::check_action`]
//! tells a genuine action from a forged one.

mod canvas;
pub mod cards;
mod client;
pub mod emit;
mod eval;
mod file;
mod invalid;
mod layout;
mod link;
mod lower;
mod markdown;
mod message;
mod order;
mod pointer;
mod split;
mod surface;
mod validate;
mod views;

pub use canvas::{Canvas, Cited};
pub use client::{Action, ClientMessage, client_data_model};
pub use emit::{RESERVED_SURFACES, draft::Draft};
pub use eval::{Format, Locale, Press, Scope, decimals, display, matches_pattern};
pub use file::{read_file, validate_file};
pub use invalid::Invalid;
pub use link::safe_url;
pub use message::{
    BASIC_CATALOG, Change, Component, MEDIA_TYPE, Message, RICH_CATALOG, Setup, is_media_type,
};
pub use order::order;
pub use pointer::Place;
pub use split::{room_after as room_after_json, size as size_of_json, split};
pub use surface::{ROOT, Surface};
pub use validate::validate;
pub use views::{Shown, Views, preview};
