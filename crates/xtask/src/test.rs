//! The one test command: every formatter, linter and test suite, and a count of the tests.

use std::time::Instant;

use crate::{
    Result,
    setup::{self, CHROMIUM, OPENSSL, POSTGRES, PS, TMUX, VENV},
    shell,
};

enum Step {
    Check(&'static str),
    /// Fails if it runs no test, which is how a suite that was lost would look.
    Suite(&'static str),
}

use Step::{Check, Suite};

/// Quick ones first. The browser tests come last, and use the binary that `cargo test` built.
const STEPS: &[Step] = &[
    Check("cargo fmt --all --check"),
    Check("cargo fmt --all --check --manifest-path bench/Cargo.toml"),
    Check("npm run lint"),
    Check("npm run typecheck"),
    Suite("npm run test"),
    Check("npm run docs:build"),
    Check("cargo clippy --locked --workspace --all-targets --all-features -- -D warnings"),
    Check("cargo clippy --locked --manifest-path bench/Cargo.toml --all-targets -- -D warnings"),
    Suite("cargo test --locked --manifest-path bench/Cargo.toml --package load"),
    Suite("cargo test --locked --workspace --no-fail-fast"),
    Check("cargo run --locked --package xtask -- chaos --faults 9 --seed 1"),
    Suite("npm run e2e"),
];

/// Runs every step, also after one has failed, so that one run shows all that is wrong.
pub(crate) fn run() -> Result {
    setup::programs(&[CHROMIUM, OPENSSL, POSTGRES, PS, TMUX, VENV])?;
    setup::node_modules(".")?;

    let (mut total, mut failures, mut summary) = (0, 0, String::new());
    for step in STEPS {
        let (Check(line) | Suite(line)) = step;
        let (began, mut passed) = (Instant::now(), 0);
        let mut result = shell::read(shell::command(line).env("NO_COLOR", "1"), |output| {
            println!("{output}");
            passed += tests_passed(output).unwrap_or(0);
        });
        if matches!(step, Suite(_)) && passed == 0 {
            result = result.and(Err(format!("`{line}` ran no test").into()));
        }
        let verdict = if let Err(error) = result {
            eprintln!("error: {error}");
            failures += 1;
            "FAILED"
        } else {
            "ok"
        };
        let count = if passed > 0 { format!(" ({passed} passed)") } else { String::new() };
        summary += &format!("{verdict:<6} {:>5} s  {line}{count}\n", began.elapsed().as_secs());
        total += passed;
    }
    println!("\n{summary}\n{total} tests passed");
    if failures > 0 {
        return Err(format!("{failures} of {} steps failed", STEPS.len()).into());
    }
    Ok(())
}

/// The count in a closing line of cargo, Vitest or Playwright.
fn tests_passed(line: &str) -> Option<u32> {
    let line = without_colour(line);
    let words: Vec<_> = line.split_whitespace().collect();
    match words[..] {
        ["test", "result:", _, count, "passed;", ..]
        | ["Tests", count, "passed", ..]
        | ["Tests", _, "failed", "|", count, "passed", ..]
        | [count, "passed", _] => count.parse().ok(),
        _ => None,
    }
}

/// A CI service may force colour on.
fn without_colour(line: &str) -> String {
    let mut pieces = line.split("\x1b[");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, text)| text));
    [first].into_iter().chain(rest).collect()
}

#[test]
fn each_runners_closing_line_is_counted_and_no_other() {
    let lines = [
        ("test result: ok. 28 passed; 0 failed; 0 ignored; finished in 8.28s", Some(28)),
        ("test result: FAILED. 4 passed; 1 failed; 0 ignored", Some(4)),
        ("      Tests  61 passed (61)", Some(61)),
        ("\x1b[2m      Tests \x1b[22m \x1b[1m\x1b[32m61 passed\x1b[39m (61)", Some(61)),
        ("      Tests  2 failed | 59 passed (61)", Some(59)),
        ("  17 passed (41.2s)", Some(17)),
        (" Test Files  9 passed (9)", None),
        ("test budget::the_deadline_has_passed ... ok", None),
    ];
    for (line, count) in lines {
        assert_eq!(tests_passed(line), count, "{line}");
    }
}
