//! Paths into a data model. They are JSON Pointers, except that `/` is the root, an empty segment
//! is skipped, and a path with no leading slash is relative to a template's item.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::invalid::{Invalid, invalid, quoted};

/// Segments that reach an object's prototype in a JavaScript client.
const FORBIDDEN: [&str; 3] = ["__proto__", "constructor", "prototype"];
const MAX_SEGMENTS: usize = 64;
/// How far past its end an array may be written, so that a short path cannot allocate much.
const MAX_GAP: usize = 64;

fn segments(path: &str) -> impl Iterator<Item = Cow<'_, str>> {
    path.split('/').filter(|raw| !raw.is_empty()).map(|raw| match raw.contains('~') {
        true => raw.replace("~1", "/").replace("~0", "~").into(),
        false => raw.into(),
    })
}

fn index(segment: &str) -> Option<usize> {
    let is_canonical = segment == "0" || segment.starts_with(|first| matches!(first, '1'..='9'));
    segment.parse().ok().filter(|_| is_canonical)
}

/// Refuses a path that no client may follow, and counts the segments of any other.
pub(crate) fn check(path: &str) -> Result<usize, Invalid> {
    let mut count = 0;
    for segment in segments(path) {
        if FORBIDDEN.contains(&&*segment) {
            return Err(invalid!("a path may not have the segment \"{segment}\""));
        }
        count += 1;
    }
    if count > MAX_SEGMENTS {
        return Err(invalid!("a path may have at most {MAX_SEGMENTS} segments"));
    }
    Ok(count)
}

/// An absolute path in the one spelling in which it is quick to compare.
#[derive(Debug)]
pub struct Place(String);

impl Place {
    pub fn of(path: &str) -> Self {
        Self(segments(path).fold(String::with_capacity(path.len()), |all, next| all + &next + "\0"))
    }

    /// Whether one is the other or lies inside it.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0) || other.0.starts_with(&self.0)
    }
}

/// Whether a path can name this key.
pub(crate) fn is_addressable(key: &str) -> bool {
    !key.is_empty() && !FORBIDDEN.contains(&key)
}

/// The key itself if a relative path can name it, or else one like it that can be named.
pub(crate) fn addressable(key: &str) -> String {
    if is_addressable(key) && key != "." { key.to_owned() } else { format!("{key}_") }
}

pub(crate) fn escape(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// The path of `key` under `parent`.
pub(crate) fn child(parent: &str, key: &str) -> String {
    format!("{}/{}", parent.trim_end_matches('/'), escape(key))
}

/// The absolute form of `path`, as written in the scope `base`.
pub(crate) fn join(base: &str, path: &str) -> String {
    match path {
        "" | "." => base.to_owned(),
        _ if path.starts_with('/') => path.to_owned(),
        _ => format!("{}/{path}", base.trim_end_matches('/')),
    }
}

/// The value that `path` names, as written in the scope of `item`.
pub(crate) fn resolve<'a>(
    root: &'a Value,
    item: Option<&'a Value>,
    path: &str,
) -> Option<&'a Value> {
    match path {
        "." => item,
        _ => get(if path.starts_with('/') { root } else { item? }, path),
    }
}

pub(crate) fn get<'a>(root: &'a Value, path: &str) -> Option<&'a Value> {
    segments(path).try_fold(root, |value, segment| match value {
        Value::Array(items) => items.get(index(&segment)?),
        Value::Object(map) if is_addressable(&segment) => map.get(&*segment),
        _ => None,
    })
}

/// Writes or removes a value, and creates the containers on the way. An error changes nothing.
pub(crate) fn set(root: &mut Value, path: &str, value: Option<Value>) -> Result<(), Invalid> {
    check(path)?;
    let segments: Vec<_> = segments(path).collect();
    check_writable(root, &segments).map_err(|error| error.within(quoted(path)))?;
    let Some((last, parents)) = segments.split_last() else {
        *root = value.unwrap_or_else(|| Map::new().into());
        return Ok(());
    };
    if root.is_null() {
        *root = Map::new().into();
    }
    match (parents.iter().fold(root, |parent, segment| slot(parent, segment)), value) {
        (Value::Object(map), None) => drop(map.shift_remove(&**last)),
        (parent @ Value::Null, None) if index(last).is_none() => *parent = Map::new().into(),
        (parent, value) => *slot(parent, last) = value.unwrap_or_default(),
    }
    Ok(())
}

fn check_writable(root: &Value, segments: &[Cow<'_, str>]) -> Result<(), Invalid> {
    let mut parent = root;
    for segment in segments {
        let length = parent.as_array().map_or(0, Vec::len);
        let next = match (parent, index(segment)) {
            (Value::Object(map), _) => map.get(&**segment),
            (Value::Array(_) | Value::Null, Some(at)) if at > length + MAX_GAP => {
                return Err(invalid!("index {at} is far past the end of an array of {length}"));
            }
            (Value::Array(items), Some(at)) => items.get(at),
            (Value::Array(_), None) => {
                return Err(invalid!("{} is not an index of the array there", quoted(segment)));
            }
            (Value::Null, _) => None,
            _ => return Err(invalid!("the value above {} is not a container", quoted(segment))),
        };
        parent = next.unwrap_or(&Value::Null);
    }
    Ok(())
}

/// The place for `segment` in a parent that [`check_writable`] has passed.
fn slot<'a>(parent: &'a mut Value, segment: &str) -> &'a mut Value {
    if parent.is_null() && index(segment).is_some() {
        *parent = Value::Array(Vec::new());
    }
    match (parent, index(segment)) {
        (Value::Array(items), Some(at)) => {
            items.resize(items.len().max(at + 1), Value::Null);
            &mut items[at]
        }
        (parent, _) => &mut parent[segment],
    }
}
