//! What each component on screen remembers from one build of the tree to the next.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

/// One appearance of a component: a template's child appears once for each item.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub(crate) id: String,
    pub(crate) scope: String,
    /// How often it appeared before in the same scope, since two parents may share a child.
    pub(crate) repeat: usize,
}

pub(crate) type Remembered<T> = Rc<RefCell<T>>;

/// Carets, chosen tabs, pages and caches. None of it is part of the data model.
#[derive(Default)]
pub(crate) struct Memory(HashMap<(Instance, TypeId), Rc<dyn Any>>);

impl Memory {
    pub(super) fn recall<T: Default + 'static>(&mut self, instance: Instance) -> Remembered<T> {
        let slot = self.0.entry((instance, TypeId::of::<T>()));
        let known = slot.or_insert_with(|| Rc::new(RefCell::new(T::default())));
        Rc::clone(known).downcast().unwrap_or_default()
    }
}
