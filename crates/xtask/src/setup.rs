//! Installs what the tests and the benchmark need, or says what is missing.

use std::{env, fs, path::Path};

use crate::{
    Result,
    shell::{command, root, run},
};

/// A program that is not on every machine, and the Debian package that has it.
pub(crate) struct Program {
    name: &'static str,
    package: &'static str,
}

pub(crate) const CHROMIUM: Program = Program { name: "chromium", package: "chromium" };
pub(crate) const OPENSSL: Program = Program { name: "openssl", package: "openssl" };
pub(crate) const POSTGRES: Program = Program { name: "initdb", package: "postgresql" };
pub(crate) const PS: Program = Program { name: "ps", package: "procps" };
pub(crate) const TMUX: Program = Program { name: "tmux", package: "tmux" };
pub(crate) const VENV: Program = Program { name: "python3 -m venv", package: "python3-venv" };

/// Installs those that are missing, if we are root on Debian.
pub(crate) fn programs(wanted: &[Program]) -> Result {
    let (names, packages): (Vec<_>, Vec<_>) = wanted
        .iter()
        .filter(|program| !is_installed(program.name))
        .map(|program| (program.name, program.package))
        .unzip();
    if names.is_empty() {
        return Ok(());
    }
    let install = format!("apt-get install --yes --no-install-recommends {}", packages.join(" "));
    let is_root = command("id -u").output().is_ok_and(|id| id.stdout == b"0\n");
    if !is_root || !is_installed("apt-get") {
        let names = names.join(", ");
        return Err(format!("not on the PATH: {names}. On Debian, run: sudo {install}").into());
    }
    run(&mut command("apt-get update"))?;
    run(command(&install).env("DEBIAN_FRONTEND", "noninteractive"))
}

fn is_installed(name: &str) -> bool {
    if name == VENV.name {
        // Debian's Python has the module, but not the one that it needs.
        let import = command("python3 -c").arg("import ensurepip").output();
        return import.is_ok_and(|it| it.status.success());
    }
    // Debian keeps PostgreSQL's programs off the PATH, and our tests look there too.
    let postgres = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .chain(postgres.map(|version| version.path().join("bin")))
        .any(|folder| folder.join(name).is_file())
}

/// Runs `npm ci` in `folder`, unless that was done after its lockfile last changed.
pub(crate) fn node_modules(folder: impl AsRef<Path>) -> Result {
    if !is_installed("npm") {
        return Err("npm is not on the PATH; install Node.js 20.19 or newer".into());
    }
    let folder = root().join(folder);
    let changed = |file| folder.join(file).metadata().and_then(|file| file.modified()).ok();
    if changed("node_modules/.package-lock.json") >= changed("package-lock.json") {
        return Ok(());
    }
    run(command("npm ci --no-audit --no-fund").current_dir(&folder))
}
