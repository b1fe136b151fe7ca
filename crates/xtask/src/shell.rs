//! Runs other programs from the root of the checkout.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
};

use crate::Result;

pub(crate) fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap_or(Path::new(".")).into()
}

/// Where Cargo puts what it builds.
pub(crate) fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// The binary in `$TINY_HARNESS`, which stands in for one that a command would build.
pub(crate) fn given_harness() -> Result<Option<PathBuf>> {
    let given = env::var_os("TINY_HARNESS").map(fs::canonicalize).transpose();
    Ok(given.map_err(|error| format!("$TINY_HARNESS: {error}"))?)
}

/// The binary in `$TINY_HARNESS`, or else a release build.
pub(crate) fn release_harness() -> Result<PathBuf> {
    if let Some(given) = given_harness()? {
        return Ok(given);
    }
    run(&mut command("cargo build --release --locked --package tiny-harness"))?;
    Ok(target().join(format!("release/tiny-harness{}", env::consts::EXE_SUFFIX)))
}

/// A command whose words are separated by spaces. Add a path with `arg`, since it may hold some.
pub(crate) fn command(line: &str) -> Command {
    let mut words = line.split(' ');
    let program = words.next().unwrap_or_default();
    let mut command = match program.strip_prefix("target/") {
        Some(built) => Command::new(target().join(built)),
        None if program == "npm" && cfg!(windows) => Command::new("npm.cmd"),
        None => Command::new(program),
    };
    command.args(words).current_dir(root());
    // `cargo run` set these for xtask. Build scripts watch them, and would all run again.
    for (name, _) in env::vars_os() {
        let name = name.to_string_lossy();
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&*name);
        }
    }
    command
}

pub(crate) fn run(command: &mut Command) -> Result {
    eprintln!("\n$ {}", describe(command));
    let status = command.status();
    check(command, status)
}

/// Like [`run`], with each line of the command's output passed to `each`.
pub(crate) fn read(command: &mut Command, mut each: impl FnMut(&str)) -> Result {
    eprintln!("\n$ {}", describe(command));
    let status = command.stdout(Stdio::piped()).spawn().and_then(|mut child| {
        let output = child.stdout.take().map(BufReader::new);
        for line in output.into_iter().flat_map(|output| output.split(b'\n')) {
            each(&String::from_utf8_lossy(&line?));
        }
        child.wait()
    });
    check(command, status)
}

fn check(command: &Command, status: std::io::Result<ExitStatus>) -> Result {
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`{}` ended with {status}", describe(command)).into()),
        Err(error) => Err(format!("cannot run `{}`: {error}", describe(command)).into()),
    }
}

fn describe(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
