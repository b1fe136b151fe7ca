//! The items that the model is given. Most of a long task's checkpoint is these, and only the model
//! needs them, so opening a task leaves them unparsed.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::{json, ports::Item};

#[derive(Debug, Default)]
pub(crate) struct History(Mutex<Parts>);

#[derive(Debug, Default)]
struct Parts {
    /// The items that come before `items`.
    unparsed: Option<Box<RawValue>>,
    items: Arc<Vec<Item>>,
    is_lost: bool,
}

impl Parts {
    fn parsed(&mut self) -> &mut Arc<Vec<Item>> {
        match self.unparsed.take().map(|older| json::decode::<Vec<Item>>(older.get().as_bytes())) {
            Some(Ok(older)) => drop(Arc::make_mut(&mut self.items).splice(..0, older)),
            Some(Err(_)) => self.is_lost = true,
            None => {}
        }
        &mut self.items
    }
}

impl History {
    pub(crate) fn items(&self) -> Arc<Vec<Item>> {
        self.0.lock().parsed().clone()
    }

    pub(crate) fn items_mut(&mut self) -> &mut Vec<Item> {
        Arc::make_mut(self.0.get_mut().parsed())
    }

    pub(crate) fn push(&mut self, item: Item) {
        Arc::make_mut(&mut self.0.get_mut().items).push(item);
    }

    /// Parses them, and says whether they could be read. If not, only the log has them.
    pub(crate) fn is_readable(&mut self) -> bool {
        let parts = self.0.get_mut();
        parts.parsed();
        !parts.is_lost
    }
}

impl Serialize for History {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.items().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for History {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let unparsed = Some(Deserialize::deserialize(deserializer)?);
        Ok(Self(Mutex::new(Parts { unparsed, ..Parts::default() })))
    }
}
