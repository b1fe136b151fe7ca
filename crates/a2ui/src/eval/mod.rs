//! Evaluation on a client: bindings, templates, functions, checks and actions.

mod coerce;
mod dates;
pub(crate) mod expression;
mod functions;
mod locale;
mod scope;

pub use coerce::display;
pub(crate) use dates::bare_date;
pub use functions::matches_pattern;
pub use locale::{Format, Locale, decimals};
pub use scope::{Press, Scope};
