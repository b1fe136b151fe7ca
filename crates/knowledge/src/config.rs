//! The `[knowledge]` section, and the collections that it names.

use std::{
    collections::BTreeMap,
    path::{Component, Path, PathBuf},
};

use kernel::{ConfigError, ParticipantId};
use schemars::JsonSchema;
use serde::Deserialize;

/// Documents that the agent can search, read and cite.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "KnowledgeConfig")]
pub struct Config {
    /// Folders or files that every participant may read. Each is a collection, named by its path.
    pub paths: Vec<PathBuf>,
    /// Collections with a name of their own, which may be private.
    pub collections: BTreeMap<String, CollectionConfig>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CollectionConfig {
    /// A folder or a file. If it lies inside another collection, it is left out of that one.
    pub path: PathBuf,
    /// The participants who may read it. When absent, everyone may.
    pub readers: Option<Vec<String>>,
}

/// Where a collection lies, and who may read it.
#[derive(Debug)]
pub(crate) struct Root {
    pub name: String,
    /// Absolute, but with its links unresolved, since a deployment may point them elsewhere.
    pub path: PathBuf,
    pub readers: Option<Vec<ParticipantId>>,
}

impl Root {
    /// An empty audience is nobody in particular, and so not a reader of anything private.
    pub(crate) fn admits(&self, audience: &[ParticipantId]) -> bool {
        self.readers.as_ref().is_none_or(|readers| {
            !audience.is_empty() && audience.iter().all(|member| readers.contains(member))
        })
    }
}

impl Config {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.collections.is_empty()
    }

    pub(crate) fn roots(&self, base: &Path) -> Result<Vec<Root>, ConfigError> {
        let open = self.paths.iter().map(|path| ("knowledge.paths".to_owned(), None, path, None));
        let named = self.collections.iter().map(|(name, CollectionConfig { path, readers })| {
            (format!("knowledge.collections.{name}.path"), Some(name), path, readers.as_ref())
        });
        let mut roots: Vec<Root> = Vec::new();
        let mut taken = BTreeMap::new();
        for (key, name, written, readers) in open.chain(named) {
            let path = files::resolve(base, written);
            let refuse = |problem| ConfigError::new(&key, problem);
            let unreadable = |cause| refuse(format!("cannot read {}: {cause}", path.display()));
            let real = path.canonicalize().map_err(unreadable)?;
            let path = std::path::absolute(&path).map_err(unreadable)?;
            let name = name.cloned().unwrap_or_else(|| name_of(written, &real));
            if let Some(other) = taken.insert(real, key.clone()) {
                return Err(refuse(format!(
                    "{} is already in {other}; list it once",
                    path.display()
                )));
            }
            if roots.iter().any(|root| root.name == name) {
                let advice = "name one in [knowledge.collections]";
                return Err(refuse(format!("two collections are called {name}; {advice}")));
            }
            let readers = readers.map(|ids| ids.iter().map(|id| id.as_str().into()).collect());
            roots.push(Root { name, path, readers });
        }
        Ok(roots)
    }
}

/// The path as written if it leads downward, else its last part: a name reveals nothing above.
fn name_of(written: &Path, real: &Path) -> String {
    let leads_down =
        written.components().all(|c| matches!(c, Component::Normal(_) | Component::CurDir));
    let name = if leads_down { slashed(written) } else { String::new() };
    if !name.is_empty() {
        return name;
    }
    written.file_name().or(real.file_name()).unwrap_or_default().to_string_lossy().into_owned()
}

/// A relative path, spelled the same on every system.
pub(crate) fn slashed(path: &Path) -> String {
    let parts = path.components().filter(|part| matches!(part, Component::Normal(_)));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
