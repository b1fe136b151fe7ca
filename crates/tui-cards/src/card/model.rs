//! A surface as its server sent it, and what the person has entered on top of that.

use std::collections::HashMap;

use a2ui::{Change, Invalid, Message, Surface, overlap};
use indexmap::IndexMap;
use serde_json::Value;

use crate::tree::Instance;

#[derive(Default)]
pub(crate) struct Model {
    served: Option<Surface>,
    /// `served` with the edits written in, while there are any.
    edited: Option<Surface>,
    /// By path, oldest first.
    edits: IndexMap<String, Value>,
    /// The entries of inputs whose `value` is not a binding.
    unbound: HashMap<Instance, Value>,
    /// The surface before it was created again, until its new state is whole.
    previous: Option<Surface>,
    /// Changes whenever the data may have.
    pub(crate) revision: u64,
}

impl Model {
    pub(super) fn surface(&self) -> Option<&Surface> {
        self.edited.as_ref().or(self.served.as_ref())
    }

    /// A batch of these ends with [`settle`](Self::settle).
    pub(super) fn receive(&mut self, message: &Message) -> Result<(), Invalid> {
        self.edited = None;
        match &message.change {
            Change::Create(_) => {
                let replaced = std::mem::replace(&mut self.served, Surface::create(message));
                self.previous = self.previous.take().or(replaced);
            }
            Change::Delete => *self = Self::default(),
            // A live write is the server's last word, so it can clear a form after sending.
            Change::Data { path, .. } if self.previous.is_none() => {
                self.edits.retain(|edited, _| !overlap(edited, path));
            }
            Change::Data { .. } | Change::Components(_) => {}
        }
        self.served.as_mut().map_or(Ok(()), |surface| surface.apply(message))
    }

    /// Writes the edits back. They outlive a snapshot unless the server changed the same value.
    pub(super) fn settle(&mut self) {
        self.revision += 1;
        let Some(served) = &self.served else { return };
        if let Some(previous) = self.previous.take() {
            self.edits.retain(|path, _| previous.get(path) == served.get(path));
        }
        if !self.edits.is_empty() {
            let edited = self.edited.insert(served.clone());
            self.edits.retain(|path, value| edited.set(path, value.clone()).is_ok());
        }
    }

    pub(super) fn forget_edits(&mut self) {
        (self.edited, self.edits, self.unbound) = Default::default();
    }

    /// The path that holds all that a write to `path` would change. It may create the containers
    /// on its way, or lengthen an array.
    pub(super) fn reach<'p>(&self, mut path: &'p str) -> &'p str {
        let get = |path| self.surface()?.get(path);
        while let Some((parent, _)) = path.rsplit_once('/')
            && get(path).is_none()
            && !get(parent).is_some_and(Value::is_object)
        {
            path = parent;
        }
        path
    }

    pub(super) fn enter(&mut self, path: &str, value: Value) -> Result<(), Invalid> {
        let Some(served) = &self.served else { return Ok(()) };
        self.edited.get_or_insert_with(|| served.clone()).set(path, value.clone())?;
        self.revision += 1;
        self.edits.shift_remove(path);
        self.edits.insert(path.to_owned(), value);
        Ok(())
    }

    pub(super) fn enter_unbound(&mut self, instance: Instance, value: Value) {
        self.unbound.insert(instance, value);
    }

    pub(crate) fn unbound(&self, instance: &Instance) -> Option<&Value> {
        self.unbound.get(instance)
    }

    pub(crate) fn is_edited(&self, instance: &Instance, binding: Option<&str>) -> bool {
        self.unbound.contains_key(instance)
            || binding.is_some_and(|path| self.edits.contains_key(path))
    }
}
