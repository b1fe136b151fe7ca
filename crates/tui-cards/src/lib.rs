//! A2UI surfaces as terminal widgets, and the text handling that a terminal client shares with them.
//!
//! - [`Screen`] takes over the terminal, and detects its [`Theme`] and [`media::Graphics`].
//! - [`text`] cleans, measures and wraps. Everything from outside goes through [`text::clean`]
//!   (or [`text::lines`] or [`markdown::lines`], which call it) before it is drawn.
//! - [`Editor`] edits a string by grapheme.
//! - [`Card`] is one surface. It does no I/O: what it needs done comes out as an [`Effect`].
//!   It is not `Send`, so it stays on the thread that draws.
//!
//! ```text
//! let host = Arc::new(Host { graphics, media_hosts, frames_confirmations, ..Host::new(theme) });
//! let mut card = Card::new(host);       // one for each surface id
//! card.apply(&messages);                // an update, or a whole snapshot in one call
//! let rows = card.height(width);        // cached until something changes; 0 if nothing to show
//! let caret = card.draw(area, buffer, skip);   // rows skip.. at area.width; Option<Position>
//!
//! card.focus(Edge::First)               // false if nothing in it takes the focus
//! card.key(key)                         // Input::Used | Ignored | Left(Edge), for Tab off an end
//! card.mouse(kind, column, row)         // from the card's top left; a click takes the focus
//! card.paste(text);  card.blur();  card.is_focused();   // an update may take the focus away
//! card.focused_rows(width)              // Option<Range<usize>>: the rows to scroll into view
//! card.hints()                          // [(key, what it does)] for the focused control
//! card.set_read_only(true);  card.is_pending();  card.is_deleted();  card.text(width)
//! card.surface();  card.set_value(path, value)   // the a2ui surface, with what was entered
//!
//! for effect in card.take_effects() {   // after any of the above, height and draw included
//!     Effect::Action(message)                 // send, with a2ui::client_data_model
//!     Effect::Error(message)                  // send: an A2UI error message, once for each fault
//!     Effect::OpenUrl(url)                    // open_url(&url)
//!     Effect::LoadImage(url)                  // card.set_image(&url, &media::fetch(url).await)
//!     Effect::Copy(text)                      // put it on the clipboard
//! }
//! ```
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
