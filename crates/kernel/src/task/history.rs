//! The items that the model is given. Most of a long task's checkpoint is these, and only the model
//! needs them, so opening a task leaves them unparsed.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::{json, ports::Item};

#[derive(Debug, Default)]
pub(crate) struct History(Mutex<Parts>);

#[derive(Debug, Default)]
struct Parts {
    /// The JSON of the items that come before `items`.
    unparsed: Option<Vec<u8>>,
    items: Arc<Vec<Item>>,
    is_lost: bool,
}

impl Parts {
    fn parsed(&mut self) -> &mut Arc<Vec<Item>> {
        match self.unparsed.take().map(|older| json::decode::<Vec<Item>>(&older)) {
            Some(Ok(older)) => drop(Arc::make_mut(&mut self.items).splice(..0, older)),
            Some(Err(_)) => self.is_lost = true,
            None => {}
        }
        &mut self.items
    }
}

impl History {
    pub(crate) fn unparsed(json: Vec<u8>) -> Self {
        Self(Mutex::new(Parts { unparsed: Some(json), ..Parts::default() }))
    }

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
