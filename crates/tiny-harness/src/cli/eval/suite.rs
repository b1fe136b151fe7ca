//! Reading suite files, and laying their profiles over the agent's configuration.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use indexmap::IndexMap;
use serde::Deserialize;
use workbench::{Case, SuiteFile};

use crate::{
    Config, Error,
    config::{files_in, parse},
};

/// How a profile differs from the agent's configuration. Its paths are relative to its file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::cli) struct Variant {
    config: Option<PathBuf>,
    instructions: Option<String>,
    instructions_file: Option<PathBuf>,
    model: Option<models::Config>,
    embeddings: Option<models::EmbedderConfig>,
    #[serde(skip)]
    base: PathBuf,
}

#[derive(Default)]
pub(super) struct Suite {
    pub cases: Vec<Case>,
    pub variants: IndexMap<String, Variant>,
}

impl Suite {
    /// A folder stands for the `.toml` files in it.
    pub(super) fn load(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut suite = Self::default();
        for path in paths {
            if !path.is_dir() {
                suite.add(path)?;
                continue;
            }
            let files = files_in(path, "toml").map_err(|cause| unreadable(path, cause))?;
            files.iter().try_for_each(|file| suite.add(file))?;
        }
        Ok(suite)
    }

    fn add(&mut self, path: &Path) -> Result<(), Error> {
        let text = files::read_text(path).map_err(|cause| unreadable(path, cause))?;
        let file = parse_file(path, &text)?;
        let base = std::path::absolute(path).map_err(|cause| unreadable(path, cause))?;
        for (name, variant) in file.profiles {
            let base = base.parent().unwrap_or(&base).to_owned();
            if self.variants.insert(name.clone(), Variant { base, ..variant }).is_some() {
                let file = path.display();
                return Err(Error::Config(format!("{file}: another file has the profile {name}")));
            }
        }
        self.cases.extend(file.cases);
        Ok(())
    }
}

pub(in crate::cli) fn parse_file(path: &Path, text: &str) -> Result<SuiteFile<Variant>, Error> {
    let name = path.display().to_string();
    let mut file: SuiteFile<Variant> =
        parse::toml(text).map_err(|fault| Error::Config(format!("{name}:{fault}")))?;
    let mut names = HashSet::new();
    for case in &mut file.cases {
        case.check().map_err(|fault| Error::Config(format!("{name}: {fault}")))?;
        if !names.insert(case.name.clone()) {
            return Err(Error::Config(format!("{name}: two cases are named {:?}", case.name)));
        }
        case.file.clone_from(&name);
    }
    Ok(file)
}

pub(in crate::cli) fn unreadable(path: &Path, cause: std::io::Error) -> Error {
    Error::Config(format!("cannot read the suite {}: {cause}", path.display()))
}

impl Variant {
    /// A script would answer the same whatever these say.
    pub(super) fn needs_a_model(&self) -> bool {
        self.instructions.is_some() || self.instructions_file.is_some() || self.model.is_some()
    }

    pub(super) fn over(&self, agent: impl Fn() -> Result<Config, Error>) -> Result<Config, Error> {
        let mut config = match &self.config {
            Some(file) => Config::load(files::resolve(&self.base, file))?,
            None => agent()?,
        };
        if self.instructions.is_some() || self.instructions_file.is_some() {
            config.agent.instructions.clone_from(&self.instructions);
            config.agent.instructions_file =
                self.instructions_file.as_ref().map(|file| files::resolve(&self.base, file));
        }
        if let Some(model) = self.model.clone() {
            config.model = overlay(model, config.model);
        }
        if let Some(embeddings) = &self.embeddings {
            config.embeddings = Some(embeddings.relative_to(&self.base));
        }
        Ok(config)
    }
}

/// Another provider or address inherits nothing, least of all the agent's key.
fn overlay(new: models::Config, old: models::Config) -> models::Config {
    if new.provider.is_some() || new.base_url.is_some() {
        return new;
    }
    models::Config {
        provider: old.provider,
        base_url: old.base_url,
        name: new.name.or(old.name),
        api_key_env: new.api_key_env.or(old.api_key_env),
        api: new.api.or(old.api),
        temperature: new.temperature.or(old.temperature),
        max_output_tokens: new.max_output_tokens.or(old.max_output_tokens),
        effort: new.effort.or(old.effort),
        context_window: new.context_window.or(old.context_window),
        retries: new.retries.or(old.retries),
        idle_timeout: new.idle_timeout.or(old.idle_timeout),
    }
}
