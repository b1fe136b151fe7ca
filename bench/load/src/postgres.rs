//! A PostgreSQL of the benchmark's own, with its default, durable settings.

use std::{
    env, fs,
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use nix::{
    sys::signal::{Signal, kill},
    unistd::{Pid, Uid, User},
};
use tempfile::TempDir;

use crate::server::free_address;

pub struct Postgres {
    pub url: String,
    child: Child,
    _folder: TempDir,
}

impl Postgres {
    pub async fn start() -> Result<Self> {
        // On a disk, unlike /tmp on some systems, and within reach of an unprivileged user.
        let folder = tempfile::tempdir_in("/var/tmp")?;
        // PostgreSQL refuses to run as root.
        let user = User::from_name("nobody")?.filter(|_| Uid::effective().is_root());
        let ids = user.map(|user| (user.uid.as_raw(), user.gid.as_raw()));
        std::os::unix::fs::chown(&folder, ids.map(|ids| ids.0), ids.map(|ids| ids.1))?;
        let programs = programs()?;
        let command = |name: &str| {
            let mut command = Command::new(programs.join(name));
            command.current_dir(&folder).stdout(Stdio::null());
            if let Some((uid, gid)) = ids {
                command.uid(uid).gid(gid);
            }
            command
        };

        let setup = ["-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8"];
        let created = command("initdb").args(setup).output()?;
        ensure!(created.status.success(), "initdb: {}", String::from_utf8_lossy(&created.stderr));
        let port = free_address()?.port().to_string();
        let address = ["-h", "127.0.0.1", "-p", &port];
        let mut server = command("postgres");
        server.args(["-D", "data", "-k", ""]).args(address).stderr(Stdio::null());
        let mut is_ready = command("pg_isready");
        is_ready.args(address);

        let url = format!("postgres://postgres@127.0.0.1:{port}/postgres");
        let mut postgres = Self { url, child: server.spawn()?, _folder: folder };
        while !is_ready.status()?.success() {
            ensure!(postgres.child.try_wait()?.is_none(), "PostgreSQL did not start");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok(postgres)
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // SIGINT is PostgreSQL's fast shutdown.
        if matches!(self.child.try_wait(), Ok(None))
            && kill(Pid::from_raw(self.child.id().cast_signed()), Signal::SIGINT).is_ok()
        {
            self.child.wait().ok();
        }
    }
}

/// The folder with PostgreSQL's programs. Debian keeps it off the `PATH`.
fn programs() -> Result<PathBuf> {
    let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .chain(debian.map(|version| version.path().join("bin")))
        .find(|folder| folder.join("initdb").exists())
        .context("PostgreSQL is not installed: there is no initdb on the PATH")
}
