//! Rules for the workspace as a whole, checked on what Cargo says of it.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde::Deserialize;

const PREFIX: &str = "tiny-harness-";
const ADAPTERS: &[&str] = &["knowledge", "models", "store", "telemetry", "tools"];
/// The crates that any HTTP, SQL, terminal or provider library would bring along.
const INPUT_AND_OUTPUT: &[&str] = &[
    "http",
    "hyper",
    "axum",
    "reqwest",
    "libsqlite3-sys",
    "postgres-protocol",
    "sqlx-core",
    "crossterm",
    "ratatui",
    "genai",
    "rmcp",
];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    resolve: Resolve,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    name: String,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    kind: Vec<String>,
    src_path: PathBuf,
    test: bool,
}

#[derive(Deserialize)]
struct Resolve {
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    deps: Vec<Edge>,
}

#[derive(Deserialize)]
struct Edge {
    pkg: String,
    dep_kinds: Vec<Kind>,
}

#[derive(Deserialize)]
struct Kind {
    /// `None` is a normal dependency.
    kind: Option<String>,
}

fn metadata() -> Metadata {
    let args = ["metadata", "--format-version=1", "--locked", "--filter-platform=host-tuple"];
    let output = Command::new(env!("CARGO")).args(args).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// For each of our libraries, all that it links, directly or not, with our own crates under their
/// short names.
fn graph() -> BTreeMap<String, BTreeSet<String>> {
    let Metadata { packages, resolve } = metadata();
    let names: BTreeMap<_, _> = packages.iter().map(|p| (&p.id, &p.name)).collect();
    let edges: BTreeMap<_, _> = resolve.nodes.iter().map(|node| (&node.id, &node.deps)).collect();
    let short = |id: &String| names[id].trim_start_matches(PREFIX).to_owned();

    let linked = |Package { id, .. }: &Package| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![id]);
        while let Some(next) = pending.pop() {
            let normal =
                edges[next].iter().filter(|e| e.dep_kinds.iter().any(|k| k.kind.is_none()));
            pending.extend(normal.map(|edge| &edge.pkg).filter(|id| seen.insert(*id)));
        }
        (short(id), seen.into_iter().map(short).collect())
    };
    packages.iter().filter(|package| package.name.starts_with(PREFIX)).map(linked).collect()
}

#[test]
fn dependencies_point_inward() {
    let graph = graph();
    let ours: Vec<_> = graph.keys().map(String::as_str).collect();
    let mut rules = vec![
        ("a2ui", [&["tokio"], &ours[..]].concat()),
        ("files", [&["tokio"], &ours[..]].concat()),
        ("outbound", ours.clone()),
        ("kernel", [&["files", "protocol", "server"], ADAPTERS, INPUT_AND_OUTPUT].concat()),
        ("workbench", [&["server"], ADAPTERS].concat()),
        ("tui", [&["kernel", "server"], ADAPTERS].concat()),
    ];
    rules.extend(ADAPTERS.iter().map(|adapter| (*adapter, [&["server"], ADAPTERS].concat())));

    let mut broken = Vec::new();
    for (library, forbidden) in rules {
        let found = forbidden.into_iter().filter(|name| graph[library].contains(*name));
        broken.extend(found.map(|name| format!("{library} depends on {name}")));
    }
    assert!(broken.is_empty(), "{broken:#?}");
    // A graph that lost its edges would break no rule.
    assert!(graph["tools"].contains("kernel") && graph["tools"].contains("hyper"));
}

/// `test = false` spares a library its second compilation, and would hide a test that is added to it.
#[test]
fn only_a_library_with_no_unit_test_is_left_untested() {
    fn has_a_test(path: &Path) -> bool {
        match fs::read_dir(path) {
            Ok(entries) => entries.flatten().any(|entry| has_a_test(&entry.path())),
            Err(_) => fs::read_to_string(path).is_ok_and(|text| text.contains("test]")),
        }
    }
    let ours = metadata().packages.into_iter().filter(|it| it.name.starts_with(PREFIX));
    for library in ours.flat_map(|it| it.targets).filter(|it| it.kind == ["lib"]) {
        let sources = library.src_path.parent().unwrap();
        assert!(library.test || !has_a_test(sources), "remove `test = false` for {sources:?}");
    }
}
