//! Hears from the operating system when a document may have changed.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::SyncSender,
};

use notify::{
    Config, ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher,
    event::ModifyKind,
};

use crate::{config::Root, formats::Format};

/// Folders are watched one by one, so that an ignored `node_modules` costs nothing.
pub(crate) struct Watch {
    inside: Option<RecommendedWatcher>,
    /// Sees a collection's own folder replaced. It ignores writes, since the store may lie there.
    outside: Option<RecommendedWatcher>,
    has_warned: bool,
}

impl Watch {
    pub(crate) fn new(roots: &[Root], wake: &SyncSender<()>) -> Self {
        let tops: Vec<PathBuf> = roots.iter().map(|root| root.path.clone()).collect();
        let is_a_top = move |event: &Event| event.paths.iter().any(|path| tops.contains(path));
        let names = EventKindMask::CREATE | EventKindMask::REMOVE | EventKindMask::MODIFY_NAME;
        let mut watch = Self { inside: None, outside: None, has_warned: false };
        watch.inside = watch.check(watcher(EventKindMask::CORE, touches_documents, wake));
        watch.outside = watch.check(watcher(names, is_a_top, wake));
        for parent in roots.iter().filter_map(|root| root.path.parent()) {
            let added =
                watch.outside.as_mut().map(|w| w.watch(parent, RecursiveMode::NonRecursive));
            watch.check(added.transpose());
        }
        watch
    }

    pub(crate) fn add(&mut self, path: &Path) {
        let added = self.inside.as_mut().map(|w| w.watch(path, RecursiveMode::NonRecursive));
        self.check(added.transpose());
    }

    fn check<T>(&mut self, outcome: notify::Result<T>) -> Option<T> {
        if let Err(error) = &outcome
            && !matches!(error.kind, ErrorKind::PathNotFound)
            && !std::mem::replace(&mut self.has_warned, true)
        {
            tracing::warn!("some changes to documents will be seen only after a restart: {error}");
        }
        outcome.ok()
    }
}

fn watcher(
    kinds: EventKindMask,
    matters: impl Fn(&Event) -> bool + Send + 'static,
    wake: &SyncSender<()>,
) -> notify::Result<RecommendedWatcher> {
    let wake = wake.clone();
    let handler = move |event: notify::Result<Event>| {
        if event.is_ok_and(|event| event.need_rescan() || matters(&event)) {
            // A full channel already holds a wake-up.
            let _ = wake.try_send(());
        }
    };
    RecommendedWatcher::new(handler, Config::default().with_event_kinds(kinds))
}

fn touches_documents(event: &Event) -> bool {
    let is_read = |path: &PathBuf| {
        Format::of(path).is_some() || path.ends_with(".gitignore") || path.ends_with(".ignore")
    };
    match event.kind {
        EventKind::Access(_) => false,
        EventKind::Modify(ModifyKind::Name(_)) => true,
        EventKind::Modify(_) => event.paths.iter().any(|path| is_read(path) || path.is_dir()),
        _ => true,
    }
}
