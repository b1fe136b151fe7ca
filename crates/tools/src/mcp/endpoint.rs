//! Where a server is, with its settings checked and its secrets read from the environment.

use std::{
    collections::{BTreeMap, HashMap},
    env,
    ffi::OsString,
    fmt::Display,
    path::{Path, PathBuf},
};

use kernel::ConfigError;
use reqwest::header::{AUTHORIZATION, HeaderName, HeaderValue};
use url::Url;

use super::McpConfig;
use crate::secrets::Secrets;

/// All that a command inherits. A tool may print its environment, and ours holds the model's key.
pub(super) const INHERITED: &[&str] = if cfg!(windows) {
    &["PATH", "HOME", "PATHEXT", "SYSTEMROOT", "TEMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA"]
} else {
    &["PATH", "HOME"]
};

pub(super) enum Endpoint {
    Command(Launch),
    Http { url: Url, headers: HashMap<HeaderName, HeaderValue> },
}

pub(super) struct Launch {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub cwd: PathBuf,
    pub env: BTreeMap<String, OsString>,
}

impl Endpoint {
    pub(super) fn resolve(
        name: &str,
        config: &McpConfig,
        base: &Path,
    ) -> Result<(Self, Secrets), ConfigError> {
        let mut section = Section { name, config, secrets: Secrets::default() };
        let endpoint = match (&config.command, &config.url, &config.url_env) {
            (Some(command), None, None) => section.command(command, base)?,
            (None, Some(url), None) => section.http("url", url)?,
            (None, None, Some(name)) => {
                let url = section.secret("url_env", name)?;
                section.http("url_env", &url)?
            }
            _ => {
                let problem = "give exactly one of command, url and url_env";
                return Err(ConfigError::new(format!("mcp.{name}"), problem));
            }
        };
        Ok((endpoint, section.secrets))
    }
}

struct Section<'a> {
    name: &'a str,
    config: &'a McpConfig,
    secrets: Secrets,
}

impl Section<'_> {
    fn command(&mut self, command: &str, base: &Path) -> Result<Endpoint, ConfigError> {
        let config = self.config;
        self.refuse_any(
            "is for a server with a url, not a command",
            [
                ("token_env", config.token_env.is_some()),
                ("headers", !config.headers.is_empty()),
                ("headers_from", !config.headers_from.is_empty()),
            ],
        )?;
        let inherited = INHERITED.iter().filter_map(|&key| Some((key.into(), env::var_os(key)?)));
        let mut env: BTreeMap<String, OsString> = inherited.collect();
        env.extend(config.env.iter().map(|(key, value)| (key.clone(), value.into())));
        for (key, name) in &config.env_from {
            env.insert(key.clone(), self.secret(&format!("env_from.{key}"), name)?.into());
        }
        let program = match command {
            "tiny-harness" => env::current_exe(),
            // A bare name is looked for on the PATH, and a relative one in `cwd`.
            other => Ok(files::resolve(Path::new(""), other)),
        };
        let cwd = files::resolve(base, config.cwd.as_deref().unwrap_or(Path::new(".")));
        Ok(Endpoint::Command(Launch {
            program: program.map_err(|error| self.refusal("command", error))?,
            args: config.args.clone(),
            cwd: std::path::absolute(cwd).map_err(|error| self.refusal("cwd", error))?,
            env,
        }))
    }

    fn http(&mut self, key: &str, url: &str) -> Result<Endpoint, ConfigError> {
        let config = self.config;
        self.refuse_any(
            "is for a server with a command, not a url",
            [
                ("args", !config.args.is_empty()),
                ("cwd", config.cwd.is_some()),
                ("env", !config.env.is_empty()),
                ("env_from", !config.env_from.is_empty()),
            ],
        )?;
        let url = outbound::url(url).map_err(|problem| self.refusal(key, problem))?;
        let mut headers = HashMap::new();
        for (header, value) in &config.headers {
            headers.extend([self.header("headers", header, value)?]);
        }
        for (header, name) in &config.headers_from {
            let value = self.secret(&format!("headers_from.{header}"), name)?;
            headers.extend([self.header("headers_from", header, &value)?]);
        }
        if let Some(name) = &config.token_env {
            let value = format!("Bearer {}", self.secret("token_env", name)?.trim());
            headers.extend([self.header("token_env", AUTHORIZATION.as_str(), &value)?]);
        }
        Ok(Endpoint::Http { url, headers })
    }

    fn header(
        &mut self,
        key: &str,
        name: &str,
        value: &str,
    ) -> Result<(HeaderName, HeaderValue), ConfigError> {
        let (Ok(name), Some(header)) = (name.parse::<HeaderName>(), outbound::sensitive(value))
        else {
            return Err(self.refusal(key, format!("{name:?} is not a valid header")));
        };
        if name == AUTHORIZATION {
            self.secrets.add(value.split_once(' ').map_or(value, |(_, credential)| credential));
        }
        Ok((name, header))
    }

    fn secret(&mut self, key: &str, name: &str) -> Result<String, ConfigError> {
        self.secrets.read(name).map_err(|problem| self.refusal(key, problem))
    }

    fn refuse_any<const N: usize>(
        &self,
        problem: &str,
        keys: [(&str, bool); N],
    ) -> Result<(), ConfigError> {
        match keys.into_iter().find(|&(_, is_set)| is_set) {
            Some((key, _)) => Err(self.refusal(key, format!("this key {problem}"))),
            None => Ok(()),
        }
    }

    fn refusal(&self, key: &str, problem: impl Display) -> ConfigError {
        ConfigError::new(format!("mcp.{}.{key}", self.name), problem)
    }
}
