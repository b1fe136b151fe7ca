//! What the model sees of a result that is too large to read: its shape, and a sample.

use serde_json::Value;

use crate::invalid::clipped;
use crate::split::room_after;

/// How many items of an array and characters of a string to keep, tried in turn.
const STEPS: [(usize, usize); 6] = [(20, 2_000), (10, 500), (5, 200), (3, 80), (1, 80), (1, 20)];
/// An object's keys are its shape, so more of them are kept than items of an array.
const KEYS_PER_ITEM: usize = 16;

/// At most `max_bytes` of text: the value as JSON if it fits, or else with its long arrays, objects
/// and strings shortened. Each cut says how much it left out.
pub fn preview(value: &Value, max_bytes: usize) -> String {
    if let Value::String(text) = value {
        return head(text, max_bytes);
    }
    if room_after(value, max_bytes).is_some() {
        return value.to_string();
    }
    let mut text = String::new();
    for (items, chars) in STEPS {
        text = sample(value, items, chars).to_string();
        if text.len() <= max_bytes {
            break;
        }
    }
    head(&text, max_bytes)
}

fn head(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    let note = format!("… (cut from {} bytes)", text.len());
    match max_bytes.checked_sub(note.len()) {
        Some(room) => format!("{}{note}", &text[..text.floor_char_boundary(room)]),
        None => text[..text.floor_char_boundary(max_bytes)].to_owned(),
    }
}

fn sample(value: &Value, items: usize, chars: usize) -> Value {
    let rest = |total: usize, kept: usize| {
        (total > kept).then(|| format!("{} more of {total}", total - kept))
    };
    match value {
        Value::String(text) => clipped(text, chars).into(),
        Value::Array(all) => {
            let kept = all.iter().take(items).map(|item| sample(item, items, chars));
            kept.chain(rest(all.len(), items).map(|note| format!("… {note}").into())).collect()
        }
        Value::Object(all) => {
            let keys = items * KEYS_PER_ITEM;
            let kept = all
                .iter()
                .take(keys)
                .map(|(key, value)| (key.as_str(), sample(value, items, chars)));
            kept.chain(rest(all.len(), keys).map(|note| ("…", note.into()))).collect()
        }
        scalar => scalar.clone(),
    }
}
