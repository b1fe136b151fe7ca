//! A server under test: its process, its folder, and what it has cost so far.

use std::{
    fs::{self, File},
    net::{SocketAddr, TcpListener},
    path::{Path, PathBuf},
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use hyper::HeaderMap;
use nix::{
    sys::signal::{Signal, kill},
    time::clock_getcpuclockid,
    unistd::Pid,
};
use tempfile::TempDir;
use tokio::process::{Child, Command};

use crate::{Bench, http::Connection};

pub const CARD: &str = "/.well-known/agent-card.json";
pub const SYNTHETIC: &str = "[model]\nprovider = 'synthetic'\n";

pub struct Server {
    pub address: SocketAddr,
    /// Who the client is.
    pub headers: HeaderMap,
    /// From the latest start to the first answer.
    pub start_time: Duration,
    command: Command,
    ready_path: &'static str,
    child: Child,
    folder: TempDir,
}

impl Server {
    /// tiny-harness, with `config` as its configuration file.
    pub async fn harness(bench: &Bench, config: &str) -> Result<Self> {
        let (address, folder) = (free_address()?, scratch()?);
        fs::write(folder.path().join("tiny-harness.toml"), config)?;
        let mut command = Command::new(&bench.harness);
        command.args(["serve", "--bind", &address.to_string()]);
        Self::start(command, address, folder, CARD).await
    }

    pub async fn rust_peer(threads: usize) -> Result<Self> {
        let address = free_address()?;
        let mut command = Command::new(std::env::current_exe()?.with_file_name("rust-peer"));
        command.args([address.to_string(), threads.to_string()]);
        Self::start(command, address, scratch()?, CARD).await
    }

    /// A script of `bench/js`, which is up once `ready_path` answers.
    pub async fn node(script: &str, ready_path: &'static str) -> Result<Self> {
        let address = free_address()?;
        let mut command = Command::new("node");
        command.arg(bench_folder().join("js").join(script)).arg(address.to_string());
        Self::start(command, address, scratch()?, ready_path).await
    }

    async fn start(
        mut command: Command,
        address: SocketAddr,
        folder: TempDir,
        ready_path: &'static str,
    ) -> Result<Self> {
        let log = File::create(folder.path().join("log"))?;
        command.current_dir(&folder).kill_on_drop(true);
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let headers = HeaderMap::from_iter([("x-participant-id".parse()?, "bench".parse()?)]);
        let began = Instant::now();
        let child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
        let start_time = Duration::ZERO;
        let mut server = Self { address, headers, start_time, command, ready_path, child, folder };
        server.until_ready(began).await.map(|()| server)
    }

    pub async fn restart(&mut self) -> Result<()> {
        kill(self.pid()?, Signal::SIGTERM)?;
        let exit = self.child.wait().await?;
        ensure!(exit.success(), "SIGTERM ended the server with {exit}");
        let began = Instant::now();
        self.child = self.command.spawn()?;
        self.until_ready(began).await
    }

    async fn until_ready(&mut self, began: Instant) -> Result<()> {
        loop {
            if let Ok(mut connection) = self.connect().await
                && connection.get(self.ready_path).await.is_ok()
            {
                self.start_time = began.elapsed();
                return Ok(());
            }
            if let Some(exit) = self.child.try_wait()? {
                let log = fs::read_to_string(self.folder().join("log"))?;
                bail!("the server ended with {exit}: {log}");
            }
            // Finer than the runtime's timer, which would round a start-up to milliseconds.
            std::thread::sleep(Duration::from_micros(200));
            tokio::task::yield_now().await;
        }
    }

    pub async fn connect(&self) -> Result<Connection> {
        Connection::open(self.address, self.headers.clone()).await
    }

    /// One after another, so that the listener's backlog never overflows.
    pub async fn connections(&self, count: usize) -> Result<Vec<Connection>> {
        let mut connections = Vec::new();
        for _ in 0..count {
            let mut connection = self.connect().await?;
            crate::http::json::<serde::de::IgnoredAny>(connection.get(CARD).await?).await?;
            connections.push(connection);
        }
        Ok(connections)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// User and system time of all its threads, without its children.
    pub fn cpu(&self) -> Result<Duration> {
        Ok(clock_getcpuclockid(self.pid()?)?.now()?.into())
    }

    /// Resident memory.
    pub fn megabytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid()?))?;
        let mut words = status.split_whitespace().skip_while(|word| *word != "VmRSS:");
        Ok(words.nth(1).context("the server has ended")?.parse::<f64>()? * 1024.0 / 1e6)
    }

    fn pid(&self) -> Result<Pid> {
        Ok(Pid::from_raw(self.child.id().context("the server has ended")?.cast_signed()))
    }
}

pub fn free_address() -> Result<SocketAddr> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?)
}

/// A folder on the checkout's disk. The system's temporary folder may be in memory, where fsync
/// costs nothing.
pub fn scratch() -> Result<TempDir> {
    Ok(tempfile::tempdir_in(bench_folder().join("target"))?)
}

pub fn bench_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}
