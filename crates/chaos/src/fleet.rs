//! The processes under test, and the way to them that a load balancer would be.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use protocol::{Client, ClientError, Credentials};
use scratch_postgres::Postgres;
use serde_json::json;
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    sync::Mutex,
    time::{Instant, sleep, timeout},
};

use crate::{
    Store, ledger,
    tally::{Tally, Violation},
};

/// After this a client gives up on a node and tries another, while the first may still act.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(3);
/// What takes this long is stuck, whatever faults came in between.
pub(crate) const PATIENCE: Duration = Duration::from_secs(90);
pub(crate) const PAUSE: Duration = Duration::from_millis(100);

pub(crate) struct Fleet {
    /// Whoever causes a fault holds its victim's lock until it is over.
    pub nodes: Vec<Arc<Mutex<Node>>>,
    pub database: Option<Arc<Mutex<Postgres>>>,
    pub tally: Tally,
    /// A paused node stays here, as it would behind a load balancer that has not noticed.
    clients: parking_lot::Mutex<Vec<Option<Client>>>,
    binary: PathBuf,
    folder: parking_lot::Mutex<TempDir>,
}

pub(crate) struct Node {
    index: usize,
    process: Option<Child>,
}

impl Fleet {
    pub(crate) async fn start(binary: &Path, store: Store) -> Result<Self> {
        let database = (store == Store::Postgres).then(Postgres::start).transpose()?;
        let (url, count) =
            database.as_ref().map_or(("sqlite:harness.db".into(), 1), |it| (it.url("postgres"), 3));
        let folder = tempfile::Builder::new().prefix("chaos-").tempdir_in("/var/tmp")?;
        let config = format!(
            "model.provider = 'synthetic'\nstore.url = '{url}'\n[mcp.ledger]\ncommand = {}\nenv.{} = {}",
            json!(std::env::current_exe()?),
            ledger::FILE_VARIABLE,
            json!(folder.path().join("ledger")),
        );
        fs::write(folder.path().join("tiny-harness.toml"), config)?;
        let fleet = Self {
            nodes: (0..count).map(|index| Arc::new(Node { index, process: None }.into())).collect(),
            database: database.map(|it| Arc::new(it.into())),
            tally: Tally::default(),
            clients: vec![None; count].into(),
            binary: fs::canonicalize(binary).with_context(|| binary.display().to_string())?,
            folder: folder.into(),
        };
        let starts =
            fleet.nodes.iter().map(async |node| fleet.launch(&mut *node.lock().await).await);
        futures::future::try_join_all(starts).await?;
        Ok(fleet)
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.folder.lock().path().join(name)
    }

    pub(crate) fn keep_files(&self) -> PathBuf {
        self.folder.lock().disable_cleanup(true);
        self.file("")
    }

    /// Starts a node, again and again as a supervisor does: it exits while the database is away.
    pub(crate) async fn launch(&self, node: &mut Node) -> Result<()> {
        let (log, deadline) =
            (self.file(&format!("node-{}.log", node.index)), Instant::now() + PATIENCE);
        while Instant::now() < deadline {
            let mut process = Command::new(&self.binary)
                .args(["serve", "--bind", "127.0.0.1:0"])
                .current_dir(self.file(""))
                .stdout(Stdio::piped())
                .stderr(File::options().create(true).append(true).open(&log)?)
                .kill_on_drop(true)
                .spawn()?;
            let mut output = BufReader::new(process.stdout.as_mut().context("no stdout")?).lines();
            let greeting = timeout(PATIENCE, output.next_line()).await??;
            if let Some((_, url)) = greeting.as_deref().and_then(|line| line.rsplit_once(' ')) {
                let alice =
                    Credentials { participant: Some("alice".into()), ..Credentials::default() };
                let client = Client::connect(&url.parse()?, alice).await?.with_a2ui();
                (self.clients.lock()[node.index], node.process) = (Some(client), Some(process));
                return Ok(());
            }
            sleep(PAUSE * 3).await;
        }
        bail!("a node does not start: {}", fs::read_to_string(log)?)
    }

    /// Ends a node with `signal`, and waits until it has gone.
    pub(crate) async fn end(&self, node: &mut Node, signal: Signal) -> Result<()> {
        self.clients.lock()[node.index] = None;
        node.signal(signal)?;
        let mut process = node.process.take().context("the node is not running")?;
        let status = timeout(PATIENCE, process.wait()).await??;
        if signal == Signal::SIGTERM && !status.success() {
            self.tally.report(Violation::Misbehaved, format!("SIGTERM led to {status}"));
        }
        Ok(())
    }

    /// Makes a call on one node after another, until one of them answers or refuses it.
    pub(crate) async fn insist<T>(
        &self,
        call: impl AsyncFn(&Client) -> Result<T, ClientError>,
    ) -> Result<T, ClientError> {
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            let client = fastrand::choice(self.clients.lock().iter()).cloned().flatten();
            if let Some(client) = client {
                match timeout(REQUEST_TIMEOUT, call(&client)).await {
                    Ok(Err(error)) if !error.is_transient() => return Err(error),
                    Ok(Ok(answer)) => return Ok(answer),
                    _ => self.tally.count("requests: failed, and sent again"),
                }
            }
            sleep(PAUSE).await;
        }
        Err(ClientError::Unreachable { url: "any node".into(), cause: "none answers".into() })
    }
}

impl Node {
    pub(crate) fn signal(&mut self, signal: Signal) -> Result<()> {
        let process = self.process.as_mut().context("the node is not running")?;
        if let Some(status) = process.try_wait()? {
            bail!("node {} ended by itself, with {status}", self.index);
        }
        let id = process.id().context("the node has no process id")?;
        Ok(kill(Pid::from_raw(id.cast_signed()), signal)?)
    }
}
