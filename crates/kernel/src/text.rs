//! Cutting text to a size.

use std::borrow::Cow;

/// The start of `text`, with an ellipsis if more than `bytes` had to go.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes)]).into()
}

/// At most the last `bytes` of `text`.
pub(crate) fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// A rough count of the tokens in so many bytes of prose or JSON.
pub(crate) fn tokens_in(bytes: usize) -> u64 {
    bytes.div_ceil(4) as u64
}
