//! What `tui` and `send` share: which agent to reach, and as whom.

use std::{
    net::{Ipv4Addr, SocketAddr},
    process::ExitCode,
};

use anyhow::Result;
use store::ServerLock;
use url::Url;

use crate::{Config, Error};

const TOKEN_VARIABLE: &str = "TINY_HARNESS_TOKEN";

#[derive(Debug, Default, clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// The agent's URL [default: that of the configured agent]
    #[arg(long)]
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
        let url = match &self.url {
            Some(url) => url.clone(),
            None => configured_url(&config()?)?.parse()?,
        };
        self.at(url)
    }

    pub(super) fn at(&self, url: Url) -> Result<Target> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(
                Error::Config(format!("--url {url} must start with http:// or https://")).into()
            );
        }
        let participant =
            protocol::participant(self.participant.as_deref(), whoami::username().ok().as_deref());
        Ok(Target {
            url,
            participant: participant.map_err(Error::config)?,
            is_named: self.participant.is_some(),
            task: self.task.clone(),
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

fn configured_url(config: &Config) -> Result<String, Error> {
    let announced = config.store_location()?.file().and_then(ServerLock::announced);
    let public = config.server.public_url.as_ref().map(Url::to_string);
    Ok(public.or(announced).unwrap_or_else(|| url_of(config.server.bind)))
}
