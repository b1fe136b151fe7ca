//! The `[agent]` section, and the files that it names.

use std::path::{Path, PathBuf};

use a2ui::Views;
use kernel::Lifecycle;
use schemars::JsonSchema;
use serde::Deserialize;

use super::files_in;
use crate::Error;

/// Who the agent is.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgentSection {
    /// Shown on its card and in both renderers.
    pub name: String,
    /// What it does, in a line.
    pub description: String,
    /// The system prompt.
    pub instructions: Option<String>,
    /// A file that holds the system prompt, in place of `instructions`.
    pub instructions_file: Option<PathBuf>,
    /// Folders that hold `<name>/SKILL.md`.
    pub skills: Vec<PathBuf>,
    /// Folders of your own A2UI views, one JSON file each.
    pub views: Vec<PathBuf>,
    /// `mcpServers` JSON files, as other MCP clients use them.
    pub mcp_files: Vec<PathBuf>,
    /// Messages to offer in an empty conversation.
    pub suggestions: Vec<String>,
    pub lifecycle: Lifecycle,
}

impl Default for AgentSection {
    fn default() -> Self {
        Self {
            name: "Assistant".into(),
            description: "Answers questions, and asks before it changes anything".into(),
            instructions: None,
            instructions_file: None,
            skills: Vec::new(),
            views: Vec::new(),
            mcp_files: Vec::new(),
            suggestions: Vec::new(),
            lifecycle: Lifecycle::Conversation,
        }
    }
}

impl AgentSection {
    pub(crate) fn read_instructions(&self, base: &Path) -> Result<String, Error> {
        match (&self.instructions, &self.instructions_file) {
            (Some(_), Some(_)) => {
                Err(Error::config("agent: give instructions or instructions_file, not both"))
            }
            (None, Some(file)) => files::read_text(&files::resolve(base, file))
                .map_err(|cause| unreadable("instructions_file", file, cause)),
            (instructions, None) => Ok(instructions.clone().unwrap_or_default()),
        }
    }

    pub(crate) fn read_views(&self, base: &Path) -> Result<Views, Error> {
        let mut views = Views::default();
        for folder in &self.views {
            let paths = files_in(&files::resolve(base, folder), "json");
            for file in &paths.map_err(|cause| unreadable("views", folder, cause))? {
                let name = file.file_stem().unwrap_or_default().to_string_lossy();
                let text =
                    files::read_text(file).map_err(|cause| unreadable("views", file, cause))?;
                views.add(&name, &text).map_err(|cause| unreadable("views", file, cause))?;
            }
        }
        Ok(views)
    }
}

fn unreadable(key: &str, path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::Config(format!("agent.{key}: cannot use {}: {cause}", path.display()))
}
