//! Evaluating a component's properties at one place in the data model.

use std::borrow::Cow;
use std::cell::RefCell;

use jiff::Timestamp;
use serde_json::{Map, Value};
use url::Url;

use super::coerce::{display, is_truthy, to_number};
use super::functions::{self, Arguments};
use super::{Locale, expression};
use crate::{Action, Component, Place, Surface, pointer, safe_url};

/// A template may come from the data and name itself, so one evaluation has limits.
const MAX_DEPTH: usize = 128;
const MAX_CALLS: usize = 10_000;
const MAX_TEXT_BYTES: usize = 4 << 20;

/// Where a component is drawn: at the root, or for one item of a templated list. Relative paths
/// resolve against that place.
#[derive(Debug, Clone)]
pub struct Scope<'a> {
    surface: &'a Surface,
    locale: &'a Locale,
    path: String,
    item: Option<&'a Value>,
    reads: Option<&'a RefCell<Vec<Place>>>,
}

/// What pressing a button asks the client to do.
#[derive(Debug, Clone, PartialEq)]
pub enum Press {
    Send(Action),
    /// The URL has passed [`safe_url`].
    Open(Url),
}

impl<'a> Scope<'a> {
    /// The scope whose [`path`](Self::path) was `path`.
    pub fn at(surface: &'a Surface, locale: &'a Locale, path: &str) -> Self {
        Self { surface, locale, path: path.to_owned(), item: surface.get(path), reads: None }
    }

    /// Adds each absolute path that this scope or one under it reads to `reads`. A template depends
    /// only on where its array ends, which is the path `/rows/-`.
    pub fn noting(self, reads: &'a RefCell<Vec<Place>>) -> Self {
        Self { reads: Some(reads), ..self }
    }

    pub fn surface(&self) -> &'a Surface {
        self.surface
    }

    /// `/`, or the item's path such as `/rows/3`. With a component's id, it names one instance.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The absolute path that a property is bound to: where [`Surface::set`] writes its edits.
    pub fn pointer(&self, property: &Value) -> Option<String> {
        Some(pointer::join(&self.path, property.get("path")?.as_str()?))
    }

    /// The value of a literal, a binding or a call. `None` is a binding to nothing, or a call that
    /// failed. Bound data is borrowed, so a table's rows are not copied.
    pub fn value<'v>(&self, property: &'v Value) -> Option<Cow<'v, Value>>
    where
        'a: 'v,
    {
        self.evaluate(property, 0, &mut Budget { calls: MAX_CALLS, bytes: MAX_TEXT_BYTES })
    }

    /// A property as text, empty if it has no value.
    pub fn text(&self, property: &Value) -> String {
        self.value(property).map(|value| display(&value)).unwrap_or_default()
    }

    /// A property as a number. Text that holds a number counts.
    pub fn number(&self, property: &Value) -> Option<f64> {
        self.value(property).filter(|value| !value.is_null()).and_then(|value| to_number(&value))
    }

    pub fn flag(&self, property: &Value) -> bool {
        self.value(property).is_some_and(|value| is_truthy(&value))
    }

    /// The scope of one item of the array that a property is bound to, such as a table's row.
    pub fn item(&self, property: &Value, index: usize) -> Option<Self> {
        let path = pointer::child(&self.pointer(property)?, &index.to_string());
        Some(Self { path, item: Some(self.bound(property)?.get(index)?), ..*self })
    }

    /// The ids in a `children` property, each with its scope. A template gives one for each item.
    pub fn children<'v>(&self, children: &'v Value) -> Vec<(&'v str, Self)> {
        let Some(template) = children["componentId"].as_str() else {
            let ids = children.as_array().into_iter().flatten().filter_map(Value::as_str);
            return ids.map(|id| (id, self.clone())).collect();
        };
        self.note(|| Some(pointer::child(&self.pointer(children)?, "-")));
        (0..).map_while(|index| Some((template, self.item(children, index)?))).collect()
    }

    /// The message of each of a component's checks that fails. A button with any is disabled.
    pub fn failed_checks<'c>(&self, component: &'c Component) -> Vec<&'c str> {
        (component.get("checks").as_array().into_iter().flatten())
            .filter(|check| !self.flag(check.get("condition").unwrap_or(check)))
            .map(|check| check["message"].as_str().unwrap_or("Validation failed"))
            .collect()
    }

    /// Resolves the `action` of the component `source` as a person presses it. This is the only
    /// place where `openUrl` has an effect.
    pub fn press(&self, source: &str, action: &Value, now: Timestamp) -> Option<Press> {
        let call = &action["functionCall"];
        if call["call"] == "openUrl" {
            return safe_url(&self.text(&call["args"]["url"])).map(Press::Open);
        }
        let event = &action["event"];
        Some(Press::Send(Action {
            name: event["name"].as_str()?.to_owned(),
            surface_id: self.surface.id().to_owned(),
            source_component_id: source.to_owned(),
            timestamp: format!("{now:.3}"),
            context: event["context"].as_object().map(|all| self.entries(all)).unwrap_or_default(),
        }))
    }

    /// Resolves a context to any depth, and leaves out the entries that have no value.
    fn entries(&self, entries: &Map<String, Value>) -> Map<String, Value> {
        entries.iter().filter_map(|(key, entry)| Some((key.clone(), self.entry(entry)?))).collect()
    }

    fn entry(&self, entry: &Value) -> Option<Value> {
        match entry {
            Value::Array(all) => {
                Some(all.iter().map(|item| self.entry(item)).collect::<Vec<_>>().into())
            }
            Value::Object(all) if !is_dynamic(entry) => Some(self.entries(all).into()),
            _ => self.value(entry).map(Cow::into_owned),
        }
    }

    fn note(&self, path: impl FnOnce() -> Option<String>) {
        if let Some(reads) = self.reads {
            reads.borrow_mut().extend(path().as_deref().map(Place::of));
        }
    }

    fn bound(&self, property: &Value) -> Option<&'a Value> {
        pointer::resolve(self.surface.data(), self.item, property.get("path")?.as_str()?)
    }

    fn evaluate<'v>(
        &self,
        value: &'v Value,
        depth: usize,
        budget: &mut Budget,
    ) -> Option<Cow<'v, Value>>
    where
        'a: 'v,
    {
        match value {
            _ if !is_dynamic(value) => Some(Cow::Borrowed(value)),
            Value::Array(items) => {
                let item =
                    |item| self.evaluate(item, depth + 1, budget).unwrap_or_default().into_owned();
                Some(Cow::Owned(items.iter().map(item).collect()))
            }
            _ if value.get("path").is_some() => {
                self.note(|| self.pointer(value));
                self.bound(value).map(Cow::Borrowed)
            }
            _ if depth > MAX_DEPTH => None,
            _ => self.call(value, depth + 1, budget).map(Cow::Owned),
        }
    }

    fn call(&self, call: &Value, depth: usize, budget: &mut Budget) -> Option<Value> {
        budget.calls = budget.calls.checked_sub(1)?;
        let arguments =
            (call["args"].as_object().into_iter().flatten()).filter_map(|(name, value)| {
                Some((name.as_str(), self.evaluate(value, depth, budget)?))
            });
        let arguments = Arguments(arguments.collect());
        match call["call"].as_str()? {
            "formatString" => {
                let template = budget.spend(arguments.text("value")?)?;
                let mut text = String::new();
                for part in expression::parse(&template).ok()? {
                    let value = self.evaluate(&part, depth, budget).unwrap_or_default();
                    text += &budget.spend(display(&value))?;
                }
                Some(text.into())
            }
            name => functions::call(name, &arguments, self.locale),
        }
    }
}

struct Budget {
    calls: usize,
    bytes: usize,
}

impl Budget {
    fn spend(&mut self, text: String) -> Option<String> {
        self.bytes = self.bytes.saturating_sub(text.len());
        (self.bytes > 0).then_some(text)
    }
}

fn is_dynamic(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(is_dynamic),
        Value::Object(map) => map.contains_key("path") || map.contains_key("call"),
        _ => false,
    }
}
