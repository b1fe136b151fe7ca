//! Builds what the benchmark needs, runs the probes, and hands over to the load client in `bench/`.

use std::{fs, path::Path, process::Command};

use crate::{
    Result,
    setup::{self, CHROMIUM, POSTGRES},
    shell::{self, command, root, target},
};

/// The rows that put load on a server. `bench/load/src/rows/mod.rs` has the code for each.
const SERVER_ROWS: &[&str] = &[
    "tasks",
    "stream",
    "paced",
    "watchers",
    "memory",
    "start",
    "first-token",
    "tool-round",
    "bindings",
    "identity",
    "postgres",
    "long-reply",
    "long-task",
    "many-tasks",
    "adapters",
    "many-tools",
    "mcp-http",
    "payloads",
    "history",
    "filters",
    "passages",
    "cli",
];
const WEB_PROBE: &str = "web";

pub(crate) fn run(args: &[&str]) -> Result {
    let (flags, chosen): (Vec<&str>, Vec<&str>) = args.iter().partition(|arg| **arg == "--quick");
    let is_quick = !flags.is_empty();
    let crates = crates_with_a_probe()?;
    let probes = crates.iter().map(String::as_str).chain([WEB_PROBE]);
    let all: Vec<_> = SERVER_ROWS.iter().copied().chain(probes).collect();
    if let Some(unknown) = chosen.iter().find(|row| !all.contains(row)) {
        return Err(format!("there is no row {unknown}; choose from {}", all.join(", ")).into());
    }
    let chosen = if chosen.is_empty() { all } else { chosen };
    let (rows, probes): (Vec<&str>, Vec<&str>) =
        chosen.iter().partition(|row| SERVER_ROWS.contains(row));

    if chosen.iter().any(|row| ["tasks", "identity", "postgres"].contains(row)) {
        setup::node_modules("bench/js")?;
    }
    if chosen.iter().any(|row| ["postgres", "payloads", "history", "filters"].contains(row)) {
        setup::programs(&[POSTGRES])?;
    }
    let harness = shell::release_harness()?;
    shell::run(
        command("cargo build --release --locked --target-dir target")
            .current_dir(root().join("bench")),
    )?;

    let in_rust: Vec<_> = probes.iter().copied().filter(|name| *name != WEB_PROBE).collect();
    build_probes(&in_rust, is_quick)?;

    // A probe that fails must not cost the figures of all the others.
    let mut results = String::new();
    let outcomes: Vec<_> =
        probes.iter().map(|name| probe(name, is_quick, &harness, &mut results)).collect();
    let results_file = root().join("bench/target/probes.jsonl");
    fs::write(&results_file, results)?;

    let mut load = command("bench/target/release/load");
    shell::run(load.args([harness, results_file]).args(flags).args(rows))?;
    outcomes.into_iter().collect()
}

/// In one build and with the product's features, so that their libraries are compiled once.
fn build_probes(crates: &[&str], is_quick: bool) -> Result {
    let profile = if is_quick { "dev" } else { "release" };
    let mut line = format!("cargo build --locked --profile {profile} --package tiny-harness");
    for name in crates {
        line += &format!(" --package tiny-harness-{name} --example {name}-speed");
    }
    if crates.is_empty() { Ok(()) } else { shell::run(&mut command(&line)) }
}

fn crates_with_a_probe() -> Result<Vec<String>> {
    let crates = fs::read_dir(root().join("crates"))?.flatten();
    let probed = crates.filter(|folder| folder.path().join("examples/speed.rs").exists());
    let mut names: Vec<_> = probed.flat_map(|folder| folder.file_name().into_string()).collect();
    names.sort();
    Ok(names)
}

/// Runs one probe, and adds the JSON lines that it prints to `results`.
fn probe(name: &str, is_quick: bool, harness: &Path, results: &mut String) -> Result {
    setup::node_modules(".")?;
    let mut probe = if name == WEB_PROBE {
        setup::programs(&[CHROMIUM])?;
        command("npm run --silent speed")
    } else {
        let folder = if is_quick { "debug" } else { "release" };
        let mut probe = Command::new(target().join(folder).join(format!("examples/{name}-speed")));
        probe.current_dir(root());
        probe
    };
    shell::read(probe.env("TINY_HARNESS", harness), |line| {
        eprintln!("{line}");
        if line.starts_with('{') {
            results.extend([line, "\n"]);
        }
    })
}
