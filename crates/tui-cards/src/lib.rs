//! A2UI surfaces as terminal widgets, and the text handling that a terminal client shares with them.
//!
//! - [`Screen`] takes over the terminal, and detects its [`Theme`] and [`media::Graphics`].
//! - [`text`] cleans, measures and wraps. Everything from outside goes through [`text::clean`]
//!   (or [`text::lines`] or [`markdown::lines`], which call it) before it is drawn.
//! - [`Editor`] edits a string by grapheme.
//! - [`Card`] is one surface. It does no I/O: what it needs done comes out as an [`Effect`].
//!   Take its effects after any call, since laying out may ask for something too. It is not `Send`,
//!   so it stays on the thread that draws.
//!
//! Inside, `tree` expands a surface into `components`, and `layout` turns those into rows of text.

mod card;
mod components;
mod control;
mod editor;
mod grid;
mod highlight;
mod host;
mod layout;
pub mod markdown;
pub mod media;
pub mod preview;
mod screen;
pub mod text;
mod theme;
mod tree;

pub use card::{Card, Edge, Input};
pub use control::Hint;
pub use editor::Editor;
pub use host::{Effect, Host, open_url};
pub use screen::Screen;
pub use theme::Theme;
