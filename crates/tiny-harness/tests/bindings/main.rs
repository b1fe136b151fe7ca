//! The binary against the official clients of A2A and AG-UI, and against Node's servers. Each test
//! runs one file of Node tests.

#![cfg(test)]

use std::process::Command;

fn passes(file: &str) {
    let output = Command::new("node")
        .args(["--test", "--test-timeout=300000", "--test-reporter=spec", file])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bindings"))
        .env("TINY_HARNESS", env!("CARGO_BIN_EXE_tiny-harness"))
        .env("CARGO_TARGET_TMPDIR", env!("CARGO_TARGET_TMPDIR"))
        .output()
        .expect("node is on the PATH");
    let report = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&report));
}

#[test]
fn a2a_over_both_bindings() {
    passes("a2a.test.mjs");
}

#[test]
fn a2a_over_plain_http() {
    passes("http.test.mjs");
}

#[test]
fn a2a_from_python() {
    passes("python.test.mjs");
}

#[test]
fn push_notifications() {
    passes("push.test.mjs");
}

#[test]
fn ag_ui_runs() {
    passes("ag-ui.test.mjs");
}

#[test]
fn ag_ui_interrupts() {
    passes("interrupts.test.mjs");
}

#[test]
fn connections_over_tls() {
    passes("tls.test.mjs");
}
