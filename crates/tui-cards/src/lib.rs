//! A2UI surfaces as terminal widgets, and the text handling that a terminal client shares with them.
//!
//! - [`Screen`] takes over the terminal, and detects its [`Theme`] and [`media::Graphics`].
//! - [`text`] cleans, measures and wraps. Everything from outside goes through [`text::clean`]
//!   (or [`text::lines`] or [`markdown::lines`], which call it) before it is drawn.
//! - [`Card`] is one surface. It does no I/O: what it needs done comes out as an [`Effect`].
//!
//! ```text
//! let host = Arc::new(Host { theme, graphics, media_hosts, frames_confirmations });
//! let mut card = Card::new(host);       // one for each surface_id(&message)
//! card.apply(&messages);                // an update; card.replace(&messages) for a snapshot
//! let rows = card.height(width);        // cached until something changes; 0 if nothing to show
//! let caret = card.draw(area, buffer, skip);   // rows skip.. at area.width; Option<Position>
//!
//! card.focus(Edge::First)               // false if nothing in it takes the focus
//! card.key(key)                         // Input::Used | Ignored | Left(Edge), for Tab off an end
//! card.mouse(kind, column, row)         // from the card's top left; a click takes the focus
//! card.paste(text);  card.blur();  card.is_focused();
//! card.focused_rows(width)              // Option<Range<usize>>: the rows to scroll into view
//! card.hints()                          // [(key, what it does)] for the focused control
//! card.set_read_only(true);  card.is_confirmation();  card.is_deleted();  card.text(width)
//!
//! for effect in card.take_effects() {   // after any of the above, height and draw included
//!     Effect::Action { message, data_model }  // send; data_model is a2uiClientDataModel
//!     Effect::Error(message)                  // send: an A2UI error message, once for each fault
//!     Effect::OpenUrl(url)                    // open_url(&url)
//!     Effect::LoadImage(url)                  // card.set_image(&url, media::fetch(url).await)
//!     Effect::Copy(text)                      // put it on the clipboard
//! }
//! ```

mod grid;
mod highlight;
pub mod markdown;
pub mod media;
mod screen;
pub mod text;
mod theme;

pub use screen::Screen;
pub use theme::Theme;
