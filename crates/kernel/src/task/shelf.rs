//! A map whose older values can be left in the log, so that a long task stays small.

use std::{
    borrow::Borrow,
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use serde::{Deserialize, Serialize};

/// Asking for an archived value finds nothing and is remembered. Whatever was worked out from that
/// answer must be thrown away, and done again on a fold of the whole log.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Shelf<K: Ord, V> {
    values: BTreeMap<K, Option<Arc<V>>>,
    #[serde(skip)]
    missed: AtomicBool,
}

impl<K: Ord, V> Default for Shelf<K, V> {
    fn default() -> Self {
        Self { values: BTreeMap::new(), missed: AtomicBool::new(false) }
    }
}

impl<K: Ord, V> Shelf<K, V> {
    pub(crate) fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&Arc<V>>
    where
        K: Borrow<Q>,
    {
        let value = self.values.get(key)?;
        self.missed.fetch_or(value.is_none(), Ordering::Relaxed);
        value.as_ref()
    }

    pub(crate) fn take<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<Arc<V>>
    where
        K: Borrow<Q>,
    {
        let value = self.values.remove(key)?;
        *self.missed.get_mut() |= value.is_none();
        value
    }

    pub(crate) fn insert(&mut self, key: K, value: Arc<V>) {
        self.values.insert(key, Some(value));
    }

    /// Archived values count too.
    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn at_hand(&self) -> impl Iterator<Item = (&K, &Arc<V>)> {
        self.values.iter().filter_map(|(key, value)| Some((key, value.as_ref()?)))
    }

    /// Archives the values that `keep` refuses. It is asked from the greatest key down.
    pub(crate) fn archive(&mut self, mut keep: impl FnMut(&K, &V) -> bool) {
        for (key, value) in self.values.iter_mut().rev() {
            value.take_if(|value| !keep(key, value));
        }
    }

    pub(crate) fn missed(&self) -> bool {
        self.missed.load(Ordering::Relaxed)
    }
}
