//! Reads files, from the cache or anew, and counts their terms, on several threads.

use std::{
    num::NonZero,
    sync::{Arc, mpsc::sync_channel},
    thread::{self, Scope},
};

use crate::{cache::Cache, document::Document, shelf::Analyzed, terms::Analyzer, walk::Found};

/// Each may hold a large file's parse, and the server needs cores too.
const MOST_READERS: usize = 4;
/// How many files a reader may be ahead by.
const LEAD: usize = 32;
/// The parsers of HTML and PDF recurse.
const STACK: usize = 32 << 20;

pub(crate) struct Reading {
    pub analyzed: Analyzed,
    pub is_cached: bool,
}

/// What came of each of `files`, in their order, so that passages of equal score rank the same on
/// every run. Dropping it stops the readers.
pub(crate) fn read<'scope>(
    scope: &'scope Scope<'scope, '_>,
    files: &'scope [&Found],
    cache: &'scope Cache,
) -> impl Iterator<Item = Result<Reading, String>> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let count = cores.min(MOST_READERS).min(files.len());
    let start = |first| {
        let (done, readings) = sync_channel(LEAD);
        let work = move || {
            let mut analyzer = Analyzer::default();
            let mut share = files[first..].iter().step_by(count);
            share.all(|file| done.send(read_one(file, cache, &mut analyzer)).is_ok());
        };
        let builder = thread::Builder::new().name("reader".into()).stack_size(STACK);
        // Without its thread the channel is closed, which is reported for each file.
        let _ = builder.spawn_scoped(scope, work);
        readings
    };
    let readers: Vec<_> = (0..count).map(start).collect();
    (0..files.len()).map(move |index| {
        readers[index % count].recv().map_err(|_| "its reader could not be started")?
    })
}

fn read_one(file: &Found, cache: &Cache, analyzer: &mut Analyzer) -> Result<Reading, String> {
    let cached = cache.content(&file.path, &file.stamp);
    let is_cached = cached.is_some();
    let content = cached.map_or_else(|| file.format.read(&file.path), Ok)?;
    let document = Document::new(file.path.clone(), file.source.clone(), content);
    Ok(Reading { analyzed: Analyzed::new(Arc::new(document), analyzer), is_cached })
}
