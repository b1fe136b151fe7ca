//! The official examples and the JavaScript counterparts, for the tests and the speed probe.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) fn published_schemas() -> PathBuf {
    repository().join("node_modules/@a2ui/web_core/src/v0_9/schemas")
}

/// The text of each official example, in the order of their names.
pub(crate) fn examples() -> Vec<String> {
    let folder = published_schemas().join("catalogs/basic/examples");
    let entries = std::fs::read_dir(folder).expect("run `npm ci` first");
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    assert_eq!(paths.len(), 43);
    paths.iter().map(|path| std::fs::read_to_string(path).expect("an example is text")).collect()
}

/// Runs a script of this crate with JSON on its input, and reads the JSON that it prints.
pub(crate) fn node(script: &str, input: &Value) -> Value {
    let mut child = Command::new("node")
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(script))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("Node.js is installed");
    let mut stdin = child.stdin.take().expect("its input is piped");
    stdin.write_all(input.to_string().as_bytes()).expect("the script reads its input");
    drop(stdin);
    let output = child.wait_with_output().expect("the script ends");
    assert!(output.status.success(), "{script} failed");
    serde_json::from_slice(&output.stdout).expect("the script prints JSON")
}
