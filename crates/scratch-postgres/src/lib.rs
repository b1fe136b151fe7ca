//! A real PostgreSQL on loopback, in a temporary folder, with its default and durable settings.

#![cfg(unix)]

use std::{
    env, fs,
    net::TcpListener,
    os::unix::{
        fs::{MetadataExt, chown},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;

/// It stops, and its folder goes, when it is dropped.
pub struct Postgres {
    server: Option<Child>,
    port: u16,
    programs: PathBuf,
    user: Option<u32>,
    folder: TempDir,
}

impl Postgres {
    pub fn start() -> Result<Self> {
        let mut postgres = Self::create()?;
        postgres.resume()?;
        Ok(postgres)
    }

    /// One that has not been started, so that its settings can still be changed.
    pub fn create() -> Result<Self> {
        // On a disk, unlike /tmp on some systems, and within reach of an unprivileged user.
        let folder = tempfile::tempdir_in("/var/tmp")?;
        let user = (folder.path().metadata()?.uid() == 0).then_some(NOBODY);
        chown(&folder, user, user)?;
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let postgres = Self { server: None, port, programs: programs()?, user, folder };
        let settings = ["-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
        output_of(postgres.command("initdb").args(settings))?;
        Ok(postgres)
    }

    pub fn url(&self, database: &str) -> String {
        format!("postgres://postgres@127.0.0.1:{}/{database}", self.port)
    }

    /// The data folder, which holds `postgresql.conf` and `pg_hba.conf`.
    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// Starts the server, and returns once it accepts connections.
    pub fn resume(&mut self) -> Result<()> {
        let log = self.folder.path().join("log");
        let mut is_ready = self.command("pg_isready");
        let mut server = self.command("postgres");
        server.args(["-h", "127.0.0.1", "-k", ""]).stderr(fs::File::create(&log)?);
        let server = self.server.insert(server.spawn()?);
        while !is_ready.output()?.status.success() {
            ensure!(server.try_wait()?.is_none(), "postgres: {}", fs::read_to_string(&log)?);
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }

    /// Stops the server with no checkpoint, so that its next start is a recovery.
    pub fn crash(&mut self) -> Result<()> {
        if let Some(mut server) = self.server.take() {
            output_of(self.command("pg_ctl").args(["stop", "-m", "immediate"]))?;
            server.wait()?;
        }
        Ok(())
    }

    /// Runs SQL with `psql`, and returns the rows, one to a line.
    pub fn sql(&self, database: &str, sql: &str) -> Result<String> {
        output_of(self.command("psql").args(["-XAtq", "-d", database, "-c", sql]))
    }

    /// A program, PostgreSQL's own if it has one of that name, run as the server's user.
    pub fn command(&self, name: &str) -> Command {
        let own = Some(self.programs.join(name)).filter(|path| path.exists());
        let mut command = Command::new(own.as_deref().unwrap_or(Path::new(name)));
        command.current_dir(&self.folder).stdin(Stdio::null()).env_clear();
        command.env("PATH", env::var_os("PATH").unwrap_or_default()).env("LC_ALL", "C");
        command.env("PGDATA", self.data()).env("PGPORT", self.port.to_string());
        command.env("PGHOST", "127.0.0.1").env("PGUSER", "postgres");
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = self.crash();
    }
}

/// What a command prints. If it fails, the error is what it complained of.
pub fn output_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().into())
}

/// The folder with PostgreSQL's programs. Debian keeps it off the `PATH`.
fn programs() -> Result<PathBuf> {
    let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .chain(debian.map(|version| version.path().join("bin")))
        .find(|folder| folder.join("initdb").exists())
        .context("PostgreSQL is not installed: there is no initdb on the PATH")
}
