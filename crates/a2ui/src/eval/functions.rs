//! The functions of the basic catalog that depend only on their arguments.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;

use fancy_regex::{Regex, RegexBuilder};
use serde_json::Value;

use super::coerce::{is_truthy, to_number, to_string};
use super::locale::Digits;
use super::{Locale, dates};

/// The reference client's idea of an address, so that both renderers agree.
const EMAIL: &str = r"^[a-zA-Z0-9._%+-]+@[a-zA-Z0-9.-]+\.[a-zA-Z]{2,}$";
const MAX_BACKTRACKS: usize = 100_000;
const MAX_CACHED_PATTERNS: usize = 64;

/// The arguments of a call that have a value.
pub(super) struct Arguments<'a>(pub(super) Vec<(&'a str, Cow<'a, Value>)>);

impl Arguments<'_> {
    pub(super) fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(key, _)| *key == name).map(|(_, value)| &**value)
    }

    pub(super) fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(to_string)
    }

    fn number(&self, name: &str) -> Option<f64> {
        to_number(self.get(name)?)
    }

    /// `Some(None)` when the argument is absent, and `None` when it is not a number.
    fn optional_number(&self, name: &str) -> Option<Option<f64>> {
        self.get(name).map_or(Some(None), |value| to_number(value).map(Some))
    }

    fn is_in_range(&self, number: f64) -> Option<bool> {
        let (min, max) = (self.optional_number("min")?, self.optional_number("max")?);
        min.or(max)?;
        Some(min.is_none_or(|min| number >= min) && max.is_none_or(|max| number <= max))
    }

    fn digits(&self) -> Option<Digits> {
        Some(Digits {
            decimals: self.optional_number("decimals")?.map(|count| count.clamp(0.0, 20.0) as i16),
            grouping: self.get("grouping").map_or(Some(true), Value::as_bool)?,
        })
    }

    fn conditions(&self) -> Option<impl Iterator<Item = bool>> {
        let values = self.get("values")?.as_array().filter(|values| values.len() >= 2)?;
        Some(values.iter().map(is_truthy))
    }
}

/// The result of a call, or `None` for an unknown function or an argument that does not fit.
pub(super) fn call(name: &str, args: &Arguments<'_>, locale: &Locale) -> Option<Value> {
    let number = || args.number("value");
    Some(match name {
        "required" => match args.get("value")? {
            Value::Null => false,
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            _ => true,
        }
        .into(),
        "regex" => matches_pattern(&args.text("pattern")?, &args.text("value")?)?.into(),
        "email" => matches_pattern(EMAIL, &args.text("value")?)?.into(),
        "length" => {
            let length = match args.get("value")? {
                Value::String(text) => text.encode_utf16().count(),
                other => other.as_array().map_or(0, Vec::len),
            };
            args.is_in_range(length as f64)?.into()
        }
        "numeric" => args.is_in_range(number()?)?.into(),
        "and" => args.conditions()?.all(|holds| holds).into(),
        "or" => args.conditions()?.any(|holds| holds).into(),
        "not" => (!is_truthy(args.get("value")?)).into(),
        "formatNumber" => locale.decimal(number()?, args.digits()?)?.into(),
        "formatCurrency" => {
            locale.money(number()?, &args.text("currency")?, args.digits()?)?.into()
        }
        "formatDate" => {
            dates::format(args.get("value")?, &args.text("format")?, locale.zone()).into()
        }
        "pluralize" => args.text(locale.plural(number()?)?).or_else(|| args.text("other"))?.into(),
        _ => return None,
    })
}

/// Whether `text` matches a JavaScript regular expression, or `None` if the pattern is not one.
/// The work is bounded whatever the pattern: one that backtracks too long does not match.
pub fn matches_pattern(pattern: &str, text: &str) -> Option<bool> {
    thread_local! {
        static COMPILED: RefCell<HashMap<String, Option<Regex>>> = RefCell::default();
    }
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() >= MAX_CACHED_PATTERNS && !compiled.contains_key(pattern) {
            compiled.clear();
        }
        let regex = compiled.entry(pattern.to_owned()).or_insert_with(|| {
            // In JavaScript's dialect, `\d` and `\w` are ASCII.
            let translated = jsonschema_regex::to_rust_regex(pattern).ok()?;
            RegexBuilder::new(&translated).backtrack_limit(MAX_BACKTRACKS).build().ok()
        });
        Some(regex.as_ref()?.is_match(text).unwrap_or(false))
    })
}
