//! The state of one surface: a fold over its messages.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::invalid::{Invalid, invalid, quoted};
use crate::{Action, Change, Component, Locale, Message, Scope, Setup, pointer, split};

/// The id of the component at the top of a surface.
pub const ROOT: &str = "root";

/// Past this many separate changes in a container, a diff sends the container.
const MAX_CHANGES: usize = 16;

/// A surface's components and data model. A clone shares both until one of them changes.
///
/// It holds whatever it was sent, valid or not, since a client has to draw what it can.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Surface {
    id: String,
    setup: Setup,
    pub(crate) components: IndexMap<String, Arc<Component>>,
    data: Arc<Value>,
}

impl Surface {
    /// The empty surface that a `createSurface` message makes.
    pub fn create(message: &Message) -> Option<Self> {
        let Change::Create(setup) = &message.change else { return None };
        Some(Self {
            id: message.surface_id.clone(),
            setup: setup.clone(),
            components: IndexMap::new(),
            data: Arc::new(Map::new().into()),
        })
    }

    /// Creates, changes or deletes the surface in `place`, by a message that is known to be valid.
    pub fn follow(place: &mut Option<Self>, message: &Message) {
        if message.is_create() || message.is_delete() {
            *place = Self::create(message);
        } else if let Some(surface) = place {
            let _ = surface.apply(message);
        }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn root(&self) -> Option<&Component> {
        self.component(ROOT)
    }

    pub fn component(&self, id: &str) -> Option<&Component> {
        self.components.get(id).map(Arc::as_ref)
    }

    pub fn components(&self) -> impl Iterator<Item = &Component> {
        self.components.values().map(Arc::as_ref)
    }

    pub fn data(&self) -> &Value {
        &self.data
    }

    /// The value at an absolute path of the data model.
    pub fn get(&self, path: &str) -> Option<&Value> {
        pointer::get(&self.data, path)
    }

    /// Writes what a person entered, at the path that [`Scope::pointer`] gave. `None` removes it.
    pub fn set(&mut self, path: &str, value: Option<Value>) -> Result<(), Invalid> {
        pointer::set(Arc::make_mut(&mut self.data), path, value)
    }

    /// The scope in which the root component is evaluated.
    pub fn scope<'a>(&'a self, locale: &'a Locale) -> Scope<'a> {
        Scope::at(self, locale, "/")
    }

    /// Applies a message for this surface. Creating it again empties it, and a deletion is for its
    /// holder to act on. An error changes nothing.
    pub fn apply(&mut self, message: &Message) -> Result<(), Invalid> {
        match &message.change {
            Change::Components(components) => {
                let entries = components.iter().map(|new| (new.id.clone(), Arc::clone(new)));
                self.components.extend(entries);
            }
            Change::Data { path, value: Some(whole) } if path == "/" => self.data = whole.clone(),
            Change::Data { path, value } => self.set(path, value.as_deref().cloned())?,
            Change::Create(_) | Change::Delete => {
                if let Some(empty) = Self::create(message) {
                    *self = empty;
                }
            }
        }
        Ok(())
    }

    /// The messages that create this surface as it is now. The data comes before the components,
    /// so a client never draws a binding empty, nor draws again for each piece of a split array.
    pub fn to_messages(&self) -> Vec<Message> {
        let mut messages = vec![Message::new(&self.id, Change::Create(self.setup.clone()))];
        if !self.data.as_object().is_some_and(Map::is_empty) {
            let whole = Change::Data { path: "/".into(), value: Some(self.data.clone()) };
            messages.push(Message::new(&self.id, whole));
        }
        messages.extend(self.update(self.components.values().cloned().collect()));
        messages
    }

    /// The messages that make a client which holds this surface show `newer`.
    ///
    /// A2UI cannot remove a component, so one that is gone becomes an empty Text: it keeps no
    /// content and no action. Only a different [`Setup`] deletes the surface and creates it again.
    pub fn diff(&self, newer: &Self) -> Vec<Message> {
        if self.setup != newer.setup {
            return [vec![Message::delete(&self.id)], newer.to_messages()].concat();
        }
        let mut changes = Vec::new();
        changed_data("", Some(&self.data), &newer.data, &mut changes);
        let mut messages: Vec<_> = (changes.into_iter())
            .map(|(path, value)| Message::data(&self.id, &path, value.clone()))
            .collect();

        let blanks = (self.components.keys())
            .filter(|id| !newer.components.contains_key(*id))
            .map(|id| Component::new(id, "Text", json!({"text": ""})));
        let components = (newer.components.values().cloned().chain(blanks))
            .filter(|new| self.components.get(&new.id) != Some(new));
        messages.extend(self.update(components.collect()));
        messages
    }

    fn update(&self, components: Vec<Arc<Component>>) -> Option<Message> {
        (!components.is_empty()).then(|| Message::new(&self.id, Change::Components(components)))
    }

    /// About the bytes of this surface as JSON. It reads the surface once and allocates nothing.
    pub fn weight(&self) -> usize {
        split::size(self)
    }

    /// Checks that a component of this surface declares the event which a client says it caused.
    pub fn check_action(&self, action: &Action) -> Result<(), Invalid> {
        let (source, surface) = (quoted(&action.source_component_id), quoted(&action.surface_id));
        let component = (self.component(&action.source_component_id))
            .filter(|_| action.surface_id == self.id)
            .ok_or_else(|| invalid!("surface {surface} has no component {source}"))?;
        if component.event() == Some(&action.name) {
            return Ok(());
        }
        Err(invalid!("component {source} does not declare the event {}", quoted(&action.name)))
    }
}

/// Collects the smallest values to send. A removal sends its container, because clients differ in
/// what they leave behind when told to remove a value.
fn changed_data<'a>(
    path: &str,
    old: Option<&Value>,
    new: &'a Value,
    changes: &mut Vec<(String, &'a Value)>,
) {
    if old == Some(new) {
        return;
    }
    let start = changes.len();
    let mut descend = |key: &str, old: Option<&Value>, new| {
        changed_data(&pointer::child(path, key), old, new, changes);
        pointer::is_addressable(key) && changes.len() - start <= MAX_CHANGES
    };
    let is_covered = match (old, new) {
        (Some(Value::Object(old)), Value::Object(new)) => {
            old.keys().all(|key| new.contains_key(key))
                && (new.iter().filter(|(key, value)| old.get(*key) != Some(value)))
                    .all(|(key, value)| descend(key, old.get(key), value))
        }
        (Some(Value::Array(old)), Value::Array(new)) => {
            old.len() <= new.len()
                && (new.iter().enumerate().filter(|(at, value)| old.get(*at) != Some(value)))
                    .all(|(at, value)| descend(&at.to_string(), old.get(at), value))
        }
        _ => false,
    };
    if !is_covered {
        changes.truncate(start);
        changes.push((path.to_owned(), new));
    }
}
