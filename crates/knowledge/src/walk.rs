//! Finds the files of each collection, passing over what is hidden, ignored or another's.

use std::{
    fs::Metadata,
    path::{Path, PathBuf},
};

use ignore::WalkBuilder;

use crate::{
    config::{Root, slashed},
    formats::Format,
};

pub(crate) struct Found {
    /// The index of its collection.
    pub root: usize,
    pub path: PathBuf,
    pub source: String,
    pub format: Format,
    /// Changes whenever the file does.
    pub stamp: String,
}

#[derive(Default)]
pub(crate) struct Survey {
    pub files: Vec<Found>,
    pub warnings: Vec<String>,
}

/// `watch` gets each folder before it is listed, so that no change falls between the two.
pub(crate) fn survey(roots: &[Root], mut watch: impl FnMut(&Path)) -> Survey {
    let real = |root: &Root| root.path.canonicalize().unwrap_or_else(|_| root.path.clone());
    let tops: Vec<_> = roots.iter().map(real).collect();
    let mut survey = Survey::default();
    for (index, (root, top)) in roots.iter().zip(&tops).enumerate() {
        let source = |path: &Path| {
            let inner = slashed(path.strip_prefix(top).unwrap_or(path));
            if inner.is_empty() { root.name.clone() } else { format!("{}/{inner}", root.name) }
        };
        let mut warn =
            |source: &str, problem: &str| survey.warnings.push(format!("{source}: {problem}"));
        let (others, earlier) = (tops.clone(), survey.files.len());
        let mut walk = WalkBuilder::new(top);
        // The walker's own test for hidden files yields to a `!` line in an ignore file.
        walk.require_git(false).filter_entry(move |entry| {
            let is_hidden = files::is_hidden(entry.file_name());
            entry.depth() == 0 || !(is_hidden || others.iter().any(|other| other == entry.path()))
        });
        for entry in walk.build() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    warn(&root.name, &error.to_string());
                    continue;
                }
            };
            let (path, format) = (entry.path(), Format::of(entry.path()));
            let Some(kind) = entry.file_type() else { continue };
            if kind.is_dir() || entry.depth() == 0 {
                watch(path);
            }
            if kind.is_symlink() && (format.is_some() || path.is_dir()) {
                let problem = "links are not followed; list what it points to in knowledge.paths";
                warn(&source(path), problem);
            }
            if let Some(format) = format.filter(|_| kind.is_file())
                && let Ok(facts) = entry.metadata()
            {
                let (source, stamp) = (source(path), stamp(&facts));
                survey.files.push(Found {
                    root: index,
                    path: path.to_owned(),
                    source,
                    format,
                    stamp,
                });
            }
        }
        if survey.files.len() == earlier {
            warn(&root.name, "it holds no documents, other than hidden or git-ignored ones");
        }
    }
    survey.files.sort_by(|a, b| (a.format, &a.source).cmp(&(b.format, &b.source)));
    survey
}

fn stamp(facts: &Metadata) -> String {
    // A copy can keep its old time of modification, but not its time of change.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (facts.ctime(), facts.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = facts.created().ok();
    let modified =
        facts.modified().ok().and_then(|at| at.duration_since(std::time::UNIX_EPOCH).ok());
    format!("{} {modified:?} {changed:?}", facts.len())
}
