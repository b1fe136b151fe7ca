//! A surface as its server sent it, and what the person has entered on top of that.

use std::collections::HashMap;

use a2ui::{Change, Invalid, Message, Place, Surface};
use indexmap::IndexMap;
use serde_json::Value;

use crate::tree::Instance;

#[derive(Default)]
pub(crate) struct Model {
    /// With the edits written in, except during a batch of messages.
    surface: Option<Surface>,
    /// By path, oldest first.
    edits: IndexMap<String, Value>,
    /// The values that the edits replaced, oldest first.
    undo: Vec<(String, Option<Value>)>,
    /// The entries of inputs whose `value` is not a binding.
    unbound: HashMap<Instance, Value>,
    /// The surface before it was created again, until its new state is whole.
    previous: Option<Surface>,
    /// Changes whenever the data may have.
    pub(crate) revision: u64,
}

impl Model {
    pub(super) fn surface(&self) -> Option<&Surface> {
        self.surface.as_ref()
    }

    /// A batch of these ends with [`settle`](Self::settle).
    pub(super) fn receive(&mut self, message: &Message) -> Result<(), Invalid> {
        self.revert();
        match &message.change {
            Change::Create(_) => {
                let replaced = std::mem::replace(&mut self.surface, Surface::create(message));
                self.previous = self.previous.take().or(replaced);
            }
            Change::Delete => *self = Self::default(),
            // A live write is the server's last word, so it can clear a form after sending.
            Change::Data { path, .. } if self.previous.is_none() => {
                let written = Place::of(path);
                self.edits.retain(|edited, _| !Place::of(edited).overlaps(&written));
            }
            Change::Data { .. } | Change::Components(_) => {}
        }
        self.surface.as_mut().map_or(Ok(()), |surface| surface.apply(message))
    }

    /// Writes the edits back. They outlive a snapshot unless the server changed the same value.
    pub(super) fn settle(&mut self) {
        self.revision += 1;
        if let (Some(previous), Some(served)) = (self.previous.take(), &self.surface) {
            self.edits.retain(|path, _| previous.get(path) == served.get(path));
        }
        for (path, value) in std::mem::take(&mut self.edits) {
            // One that the data has no place for any more is dropped.
            _ = self.enter(&path, value);
        }
    }

    pub(super) fn forget_edits(&mut self) {
        self.revert();
        (self.edits, self.unbound) = Default::default();
    }

    /// Returns the place that holds all that has changed: a write may create the containers on its
    /// way, or lengthen an array.
    pub(super) fn enter(&mut self, path: &str, value: Value) -> Result<Place, Invalid> {
        let Some(surface) = &mut self.surface else { return Ok(Place::of(path)) };
        let mut reach = path;
        while let Some((parent, _)) = reach.rsplit_once('/')
            && surface.get(reach).is_none()
            && !surface.get(parent).is_some_and(Value::is_object)
        {
            reach = parent;
        }
        let replaced = surface.get(reach).cloned();
        surface.set(path, Some(value.clone()))?;
        if self.undo.last().is_none_or(|(last, _)| last != reach) {
            self.undo.push((reach.to_owned(), replaced));
        }
        self.revision += 1;
        self.edits.shift_remove(path);
        self.edits.insert(path.to_owned(), value);
        Ok(Place::of(reach))
    }

    /// Leaves the surface as it was served. Keeping a copy of that would cost a key all its data.
    fn revert(&mut self) {
        let Some(surface) = &mut self.surface else { return };
        for (path, value) in self.undo.drain(..).rev() {
            _ = surface.set(&path, value);
        }
    }

    pub(super) fn enter_unbound(&mut self, instance: Instance, value: Value) {
        self.unbound.insert(instance, value);
    }

    pub(crate) fn unbound(&self, instance: &Instance) -> Option<&Value> {
        self.unbound.get(instance)
    }

    pub(crate) fn is_edited(&self, instance: &Instance, binding: Option<&str>) -> bool {
        self.unbound.contains_key(instance) || binding.is_some_and(|it| self.edits.contains_key(it))
    }
}
