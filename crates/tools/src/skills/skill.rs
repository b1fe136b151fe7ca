//! One skill's folder, and the rule that nothing outside it can be read.

use std::path::{Path, PathBuf};

use files::is_hidden;
use kernel::ports::SkillError;
use walkdir::WalkDir;

use super::{MAX_FILE_BYTES, manifest::Manifest};

const MAX_LISTED: usize = 200;

#[derive(Clone)]
pub(super) struct Skill {
    /// With every link resolved.
    pub folder: PathBuf,
    pub manifest: PathBuf,
}

impl Skill {
    pub(super) fn instructions(&self) -> Result<String, SkillError> {
        let Manifest { body, .. } = Manifest::read(&self.manifest)
            .map_err(|cause| SkillError(format!("this skill cannot be read: {cause}")))?;
        Ok(match self.listing() {
            Some(listing) => format!("{body}\n\nResources, for load_skill_resource:{listing}"),
            None => body,
        })
    }

    pub(super) fn resource(&self, path: &str) -> Result<String, SkillError> {
        // A path that leads out gets the same answer as a missing one, and so reveals nothing.
        let file = self.locate(Path::new(&path.replace('\\', "/"))).ok_or_else(|| {
            let listing = self.listing().unwrap_or(" nothing".into());
            SkillError(format!("this skill has no such resource. It has:{listing}"))
        })?;
        files::read_text_within(&file, MAX_FILE_BYTES)
            .map_err(|cause| SkillError(format!("this resource cannot be read: {cause}")))
    }

    /// The real file behind a path, if it lies in the folder and is not hidden.
    fn locate(&self, path: &Path) -> Option<PathBuf> {
        if !path.is_relative() {
            return None;
        }
        let file = self.folder.join(path).canonicalize().ok()?;
        let inside = file.strip_prefix(&self.folder).ok()?;
        (file.is_file() && !inside.iter().any(is_hidden)).then_some(file)
    }

    fn listing(&self) -> Option<String> {
        let entries = WalkDir::new(&self.folder).min_depth(1).sort_by_file_name().into_iter();
        let mut paths = entries
            .filter_entry(|entry| !is_hidden(entry.file_name()))
            .flatten()
            .filter(|entry| entry.path() != self.manifest)
            .filter_map(|entry| {
                let path = entry.path().strip_prefix(&self.folder).ok()?;
                self.locate(path)?;
                Some(format!("\n- {}", path.to_str()?.replace('\\', "/")))
            });
        let mut listing: String = paths.by_ref().take(MAX_LISTED).collect();
        if paths.next().is_some() {
            listing += "\n- and more";
        }
        (!listing.is_empty()).then_some(listing)
    }
}
