//! Reads a `SKILL.md`: YAML front matter, then the instructions.

use std::path::Path;

use serde::Deserialize;

use super::MAX_FILE_BYTES;

pub(super) struct Manifest {
    pub name: Option<String>,
    /// On one line, as it stands in the prompt.
    pub description: String,
    pub body: String,
}

#[derive(Deserialize)]
struct FrontMatter {
    name: Option<String>,
    #[serde(default)]
    description: String,
}

impl Manifest {
    pub(super) fn read(path: &Path) -> Result<Self, String> {
        let text =
            files::read_text_within(path, MAX_FILE_BYTES).map_err(|error| error.to_string())?;
        let (yaml, body) = split(&text).ok_or("it has no front matter between two lines of ---")?;
        let FrontMatter { name, description } = yaml_serde::from_str(&yaml)
            .or_else(|error| yaml_serde::from_str(&protect_description(&yaml)).map_err(|_| error))
            .map_err(|error| format!("its front matter is not valid: {error}"))?;
        let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
        if description.is_empty() {
            return Err("its front matter has no description".into());
        }
        Ok(Self { name, description, body })
    }
}

fn split(text: &str) -> Option<(String, String)> {
    let lines: Vec<_> = text.trim_start().lines().collect();
    let is_fence = |line: &&str| line.trim_end() == "---";
    let (_, rest) = lines.split_first().filter(|(first, _)| is_fence(first))?;
    let end = rest.iter().position(is_fence)?;
    Some((rest[..end].join("\n"), rest[end + 1..].join("\n").trim().to_owned()))
}

/// `description: Use when: asked` is not YAML, but other clients read it, so skills have it.
fn protect_description(yaml: &str) -> String {
    format!("\n{yaml}").replacen("\ndescription: ", "\ndescription: >-\n ", 1)
}
