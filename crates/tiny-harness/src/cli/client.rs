//! What `tui` and `send` share: which agent to reach, and as whom.

use std::{
    net::{Ipv4Addr, SocketAddr},
    process::ExitCode,
};

use anyhow::{Result, bail};
use store::ServerLock;
use url::Url;

use crate::{Config, Error};

const TOKEN_VARIABLE: &str = "TINY_HARNESS_TOKEN";

#[derive(Debug, Default, clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// The agent's URL [default: that of the configured agent]
    #[arg(long, value_parser = outbound::url)]
    url: Option<Url>,
    /// Whom to send as [default: the OS user]
    #[arg(long, value_name = "ID")]
    participant: Option<String>,
    /// The task to go on with, in place of a new one
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// A bearer token. The environment keeps it out of the process list
    #[arg(long, env = TOKEN_VARIABLE, hide_env_values = true)]
    token: Option<String>,
}

pub(super) struct Target {
    pub url: Url,
    pub participant: String,
    /// The person named the participant, so a token for somebody else is a mistake.
    pub is_named: bool,
    pub task: Option<String>,
    pub token: Option<String>,
}

impl Args {
    pub(super) fn target(&self, config: impl FnOnce() -> Result<Config, Error>) -> Result<Target> {
        // A mistake in a flag comes before any word on whether the agent is running.
        self.participant()?;
        let url = match &self.url {
            Some(url) => url.clone(),
            None => configured_url(&config()?)?.parse()?,
        };
        self.at(url)
    }

    fn participant(&self) -> Result<String, Error> {
        protocol::participant(self.participant.as_deref(), whoami::username().ok().as_deref())
            .map_err(Error::config)
    }

    pub(super) fn at(&self, mut url: Url) -> Result<Target> {
        // The link that a person has to hand is the web UI's.
        let linked =
            url.query_pairs().find(|(key, _)| key == "task").map(|(_, id)| id.into_owned());
        if let Some(base) = url.path().trim_end_matches('/').strip_suffix("/ui").map(str::to_owned)
        {
            url.set_path(&base);
            url.set_query(None);
        }
        Ok(Target {
            url,
            participant: self.participant()?,
            is_named: self.participant.is_some(),
            task: self.task.clone().or(linked),
            token: self.token.clone().or_else(|| std::env::var(TOKEN_VARIABLE).ok()),
        })
    }
}

pub(super) async fn open_tui(target: Target) -> Result<ExitCode> {
    let Target { url, participant, task, token, .. } = target;
    tui::run(tui::Options { url, participant, token, task }).await?;
    Ok(ExitCode::SUCCESS)
}

/// The URL at which this machine reaches a server that listens on `address`.
pub(super) fn url_of(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
}

fn configured_url(config: &Config) -> Result<String> {
    let location = config.store_location()?;
    let public = config.server.public_url.as_ref().map(Url::to_string);
    let known = public.or_else(|| location.file().and_then(ServerLock::announced));
    // Whoever holds this agent's port meanwhile is another agent.
    if known.is_none() && location.file().is_some() && !config.is_example {
        bail!(
            "{} is not running; start it with `tiny-harness serve`, or pass --url",
            config.agent.name
        );
    }
    Ok(known.unwrap_or_else(|| url_of(config.server.bind)))
}
