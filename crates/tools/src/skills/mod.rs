//! The skills port over folders in the Agent Skills format.

mod manifest;
mod skill;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use async_trait::async_trait;
use kernel::{
    ConfigError,
    ports::{SkillError, SkillSummary, Skills},
};

use self::{manifest::Manifest, skill::Skill};

/// A file goes to the model whole, so a larger one would fill its window.
const MAX_FILE_BYTES: u64 = 256 << 10;

/// The skills found at start-up. Their files are read on each use, so edits need no restart.
#[derive(Default)]
pub struct SkillFolders {
    summaries: Vec<SkillSummary>,
    skills: BTreeMap<String, Skill>,
    warnings: Vec<String>,
}

impl SkillFolders {
    /// Each of `folders` holds `<name>/SKILL.md`, or is itself a skill. A folder that cannot be
    /// listed is an error; a broken skill is left out with a warning.
    pub fn load(folders: &[PathBuf]) -> Result<Self, ConfigError> {
        let mut found = Self::default();
        for root in folders {
            let entries = files::list(root).map_err(|error| {
                ConfigError::new("agent.skills", format!("cannot list {}: {error}", root.display()))
            })?;
            let candidates = match manifest_in(root) {
                Some(manifest) => vec![manifest],
                None => entries.iter().filter_map(|folder| manifest_in(folder)).collect(),
            };
            for manifest in candidates {
                if let Err(cause) = found.add(&manifest) {
                    let warning = format!("the skill {} is left out: {cause}", manifest.display());
                    tracing::warn!("{warning}");
                    found.warnings.push(warning);
                }
            }
        }
        found.summaries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(found)
    }

    /// The skills that were left out, and why.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn add(&mut self, manifest: &Path) -> Result<(), String> {
        let Manifest { name, description, .. } = Manifest::read(manifest)?;
        let parent = manifest.parent().ok_or("it is in no folder")?;
        let name = name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
        let name = name.or_else(|| Some(parent.file_name()?.to_str()?.to_owned()));
        let name = name.ok_or("it has no name")?;
        if let Some(first) = self.skills.get(&name) {
            return Err(format!("{} is also named {name}", first.folder.display()));
        }
        let folder = parent.canonicalize().map_err(|error| error.to_string())?;
        let manifest = folder.join(manifest.file_name().unwrap_or_default());
        self.skills.insert(name.clone(), Skill { folder, manifest });
        self.summaries.push(SkillSummary { name, description });
        Ok(())
    }

    async fn read(
        &self,
        name: &str,
        read: impl FnOnce(&Skill) -> Result<String, SkillError> + Send + 'static,
    ) -> Result<String, SkillError> {
        let Some(skill) = self.skills.get(name).cloned() else {
            let names: Vec<_> = self.skills.keys().map(String::as_str).collect();
            return Err(SkillError(format!("there is no such skill; use {}", names.join(", "))));
        };
        let result = tokio::task::spawn_blocking(move || read(&skill)).await;
        result.map_err(|_| SkillError("reading the skill was interrupted".into()))?
    }
}

#[async_trait]
impl Skills for SkillFolders {
    fn summaries(&self) -> &[SkillSummary] {
        &self.summaries
    }

    async fn load(&self, name: &str) -> Result<String, SkillError> {
        self.read(name, Skill::instructions).await
    }

    async fn resource(&self, name: &str, path: &str) -> Result<String, SkillError> {
        let path = path.to_owned();
        self.read(name, move |skill| skill.resource(&path)).await
    }
}

fn manifest_in(folder: &Path) -> Option<PathBuf> {
    let is_manifest =
        |path: &PathBuf| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"));
    files::list(folder).ok()?.into_iter().find(is_manifest)
}
