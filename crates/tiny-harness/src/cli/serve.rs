//! `serve`, and the bare command that adds the TUI to it.

use std::{
    io::{self, IsTerminal},
    net::{SocketAddr, ToSocketAddrs},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, Result};
use store::OpenError;
use tokio::{net::TcpSocket, sync::oneshot, task::JoinHandle};

use super::{client, logging, print};
use crate::{Agent, Builder, Config, Error, builder::Claim};

/// How long responses that are under way get to reach their clients at the end.
const DRAIN: Duration = Duration::from_millis(500);

#[derive(Debug, Default, clap::Args)]
pub(super) struct Args {
    /// The address and port to listen on, in place of server.bind
    #[arg(long, value_name = "ADDR", value_parser = address)]
    bind: Option<SocketAddr>,
}

fn address(text: &str) -> io::Result<SocketAddr> {
    text.to_socket_addrs()?.min().ok_or_else(|| io::Error::other("it names no address"))
}

pub(super) async fn run(mut config: Config, args: &Args) -> Result<ExitCode> {
    config.server.bind = args.bind.unwrap_or(config.server.bind);
    logging::on_stderr(&config.telemetry);
    let stop = stop_signal()?;
    let host = Host::start(&config, Builder::from(config.clone()).claim()?).await?;
    let url = config
        .server
        .public_url
        .as_ref()
        .map_or(host.url.as_str(), |url| url.as_str().trim_end_matches('/'));
    print(format!("{} is serving at {url}\nWeb UI: {url}/ui/", config.agent.name))?;
    stop.await;
    host.stop().await;
    Ok(ExitCode::SUCCESS)
}

pub(super) async fn with_tui(mut config: Config) -> Result<ExitCode> {
    if !io::stdin().is_terminal() {
        return run(config, &Args::default()).await;
    }
    // The TUI shows the link, so a first run need not fail because the usual port is taken.
    if config.is_example && listen(config.server.bind).is_err() {
        config.server.bind.set_port(0);
    }
    let claim = match Builder::from(config.clone()).claim() {
        Err(Error::Store(OpenError::InUse { url: Some(url), .. })) => {
            return client::open_tui(client::Args::default().at(url.parse()?)?).await;
        }
        claim => claim?,
    };
    logging::in_file(&config.telemetry, &config.beside_the_store("log")?)?;
    let host = Host::start(&config, claim).await?;
    let code =
        async { client::open_tui(client::Args::default().at(host.url.parse()?)?).await }.await;
    host.stop().await;
    code
}

struct Host {
    agent: Agent,
    /// Where this machine reaches it.
    url: String,
    stop: oneshot::Sender<()>,
    serving: JoinHandle<io::Result<()>>,
}

impl Host {
    /// No task resumes until the port is ours too.
    async fn start(config: &Config, claim: Claim) -> Result<Self> {
        let bind = config.server.bind;
        let listener = listen(bind).with_context(|| {
            format!(
                "cannot listen on {bind} (choose another address with server.bind or serve --bind)"
            )
        })?;
        let url = client::url_of(listener.local_addr()?);
        let agent = claim.start().await?;
        agent.announce(&url);
        let (stop, stopped) = oneshot::channel();
        let serving =
            tokio::spawn(server::serve(listener, agent.router(), async { drop(stopped.await) }));
        Ok(Self { agent, url, stop, serving })
    }

    async fn stop(self) {
        let _ = self.stop.send(());
        self.agent.shut_down().await;
        let _ = tokio::time::timeout(DRAIN, self.serving).await;
    }
}

fn listen(address: SocketAddr) -> io::Result<tokio::net::TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    // Every watcher reconnects at once after a restart.
    socket.listen(4_096)
}

/// Resolves on SIGTERM or Ctrl+C. It listens from the moment of this call.
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut terminate, mut interrupt) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?)
    };
    #[cfg(windows)]
    let (mut terminate, mut interrupt) =
        (tokio::signal::windows::ctrl_close()?, tokio::signal::windows::ctrl_c()?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
