//! The short forms that a suite file allows, and the values that TOML lacks.

use std::{fmt, marker::PhantomData, ops::Deref};

use serde::{
    Deserialize, Deserializer,
    de::{
        Error, IntoDeserializer, MapAccess, SeqAccess, Visitor,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};
use serde_json::Value;

use super::{Turn, WrittenTurn};

/// A list, which may be written as its only item.
#[derive(Debug, Clone)]
pub(crate) struct Many<T>(Vec<T>);

/// A table, which may be written as the string that it is mostly about.
#[derive(Debug, Clone)]
pub(crate) struct Brief<T>(T);

/// A TOML value, or a string that holds JSON, which is the only way to write `null`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct Json(pub Value);

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern(pub regex::Regex);

impl<T> Default for Many<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Many<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> Deref for Brief<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

struct Form<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Many<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Form::<Self>(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Form<Many<T>> {
    type Value = Many<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string in quotes, or a list")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Many(vec![T::deserialize(text.into_deserializer())?]))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        Ok(Many(vec![T::deserialize(MapAccessDeserializer::new(table))?]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Many)
    }
}

impl<'de, T: Deserialize<'de> + From<String>> Deserialize<'de> for Brief<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Form::<Self>(PhantomData))
    }
}

impl<'de, T: Deserialize<'de> + From<String>> Visitor<'de> for Form<Brief<T>> {
    type Value = Brief<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string in quotes, or a table")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Brief(text.to_owned().into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(table)).map(Brief)
    }
}

/// It is checked while its table is being read, so that a fault has this turn's line. With
/// `#[serde(try_from)]` it would have that of the first turn.
impl<'de> Deserialize<'de> for Turn {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Form::<Self>(PhantomData))
    }
}

impl<'de> Visitor<'de> for Form<Turn> {
    type Value = Turn;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Turn, A::Error> {
        let written = WrittenTurn::deserialize(MapAccessDeserializer::new(table))?;
        written.try_into().map_err(Error::custom)
    }
}

impl TryFrom<toml::Value> for Json {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        match value {
            toml::Value::String(text) => serde_json::from_str(&text)
                .map(Self)
                .map_err(|error| format!("write a table, or JSON in a string ({error})")),
            value => Ok(Self(to_json(value))),
        }
    }
}

/// A date becomes its text, as a model or a tool would write it.
fn to_json(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(moment) => moment.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(to_json).collect(),
        toml::Value::Table(table) => table.into_iter().map(|(k, v)| (k, to_json(v))).collect(),
    }
}

impl Json {
    /// Whether `actual` has all of this. An object may have more keys, and 2 equals 2.0.
    pub(crate) fn is_in(&self, actual: &Value) -> bool {
        is_in(&self.0, actual)
    }
}

fn is_in(wanted: &Value, actual: &Value) -> bool {
    match (wanted, actual) {
        (Value::Object(wanted), Value::Object(actual)) => {
            wanted.iter().all(|(key, value)| is_in(value, actual.get(key).unwrap_or(&Value::Null)))
        }
        (Value::Array(wanted), Value::Array(actual)) => {
            wanted.len() == actual.len() && wanted.iter().zip(actual).all(|(w, a)| is_in(w, a))
        }
        (Value::Number(w), Value::Number(a)) if w.is_f64() || a.is_f64() => {
            w.as_f64() == a.as_f64()
        }
        _ => wanted == actual,
    }
}

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        regex::Regex::new(&pattern).map(Self)
    }
}
