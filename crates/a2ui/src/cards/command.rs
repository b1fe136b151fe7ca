//! The arguments of a tool's slash command.

use serde_json::{Map, Value};

use super::field::{self, Field};
use crate::invalid::{Invalid, invalid, listed, quoted};

/// Reads what follows `/tool`: a JSON object, or `key=value` pairs. A value runs to the next key, or
/// is in quotes. A value with no key, at the start, goes to the tool's one required argument.
pub fn command_arguments(schema: &Value, text: &str) -> Result<Map<String, Value>, Invalid> {
    let mut rest = text.trim();
    if rest.starts_with('{') {
        return serde_json::from_str(rest)
            .map_err(|error| invalid!("the arguments are not JSON: {error}"));
    }
    let fields = field::fields(schema);
    let mut values = Map::new();
    while !rest.is_empty() {
        let (key, after) = match key_of(rest) {
            Some(pair) => pair,
            None if values.is_empty() => (sole(&fields)?, rest),
            None => return Err(invalid!("expected key=value at {}", quoted(rest))),
        };
        if fields.iter().all(|field| field.key != key) {
            return Err(field::unknown_argument(key, &fields));
        }
        let (value, after) = value_of(after);
        if values.insert(key.to_owned(), value.into()).is_some() {
            return Err(invalid!("{} is given twice", quoted(key)));
        }
        rest = after.trim_start();
    }
    field::arguments(&fields, &values)
}

/// The arguments in a line, the required ones first: `title=… [priority=…]`.
pub fn argument_hint(schema: &Value) -> String {
    let mut fields = field::fields(schema);
    fields.sort_by_key(|field| !field.is_required);
    let hint = |Field { key, is_required, .. }| {
        if is_required { format!("{key}=…") } else { format!("[{key}=…]") }
    };
    fields.into_iter().map(hint).collect::<Vec<_>>().join(" ")
}

fn sole<'a>(fields: &[Field<'a>]) -> Result<&'a str, Invalid> {
    let required: Vec<_> =
        fields.iter().filter(|field| field.is_required || fields.len() == 1).collect();
    match required[..] {
        [field] => Ok(field.key),
        _ if fields.is_empty() => Err(invalid!("this command takes no arguments")),
        _ => Err(invalid!(
            "write key=value, with the keys {}",
            listed(fields.iter().map(|field| field.key))
        )),
    }
}

/// The key at the start of `text`, and what follows its `=`.
fn key_of(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|next: char| !next.is_alphanumeric() && !"_-.".contains(next))?;
    Some((&text[..end], text[end..].strip_prefix('=').filter(|_| end > 0)?))
}

fn value_of(text: &str) -> (&str, &str) {
    let ends_value = |rest: &str| {
        rest.is_empty()
            || rest.starts_with(char::is_whitespace) && key_of(rest.trim_start()).is_some()
    };
    for (opening, closing) in [('"', '"'), ('\'', '\''), ('“', '”')] {
        if let Some(inside) = text.strip_prefix(opening)
            && let Some((end, _)) = inside
                .match_indices(closing)
                .find(|(end, quote)| ends_value(&inside[end + quote.len()..]))
        {
            return (&inside[..end], &inside[end + closing.len_utf8()..]);
        }
    }
    let mut gaps = text.match_indices(char::is_whitespace);
    let end = gaps
        .find(|(at, gap)| key_of(&text[at + gap.len()..]).is_some())
        .map_or(text.len(), |(at, _)| at);
    (text[..end].trim(), &text[end..])
}
