//! The one test command: every formatter, linter and test suite, and a count of the tests.

use std::{panic::resume_unwind, path::Path, thread, time::Instant};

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

/// Quick ones first. The last builds all that the rest run: with a package of its own, each would
/// get other features and compile the libraries again.
const FIRST: &[Step] = &[
    Check("cargo fmt --all --check"),
    Check("cargo fmt --all --check --manifest-path bench/Cargo.toml"),
    Check("npm run lint"),
    Check("npm run typecheck"),
    Suite("npm run test"),
    Check("npm run docs:build"),
    Check(
        "cargo clippy --locked --workspace --lib --bins --tests --examples --all-features -- -D warnings",
    ),
    Check("cargo clippy --locked --manifest-path bench/Cargo.toml --all-targets -- -D warnings"),
    Check("cargo build --locked --workspace --bins --tests --examples"),
];
const IN_RUST: &[Step] = &[
    Suite("cargo test --locked --workspace --no-fail-fast"),
    Suite("cargo test --locked --manifest-path bench/Cargo.toml --package load"),
];
/// These spend much of their time waiting for other processes, as the Rust tests do.
const MEANWHILE: &[Step] = &[Check("target/debug/chaos --faults 9 --seed 1"), Suite("npm run e2e")];

struct Outcome {
    line: &'static str,
    is_ok: bool,
    seconds: u64,
    passed: u32,
}

/// Runs every step, also after one has failed, so that one run shows all that is wrong.
pub(crate) fn run() -> Result {
    setup::programs(&[CHROMIUM, OPENSSL, POSTGRES, PS, TMUX, VENV])?;
    setup::node_modules(".")?;
    let harness =
        shell::given_harness()?.unwrap_or_else(|| shell::target().join("debug/tiny-harness"));

    let print = &mut |output: &str| println!("{output}");
    let mut outcomes = take(FIRST, &harness, print);
    let mut held = String::new();
    thread::scope(|scope| {
        let meanwhile =
            scope.spawn(|| take(MEANWHILE, &harness, &mut |output| held.extend([output, "\n"])));
        outcomes.extend(take(IN_RUST, &harness, print));
        outcomes.extend(meanwhile.join().unwrap_or_else(|panic| resume_unwind(panic)));
    });
    println!("{held}");

    for Outcome { line, is_ok, seconds, passed } in &outcomes {
        let count = if *passed > 0 { format!(" ({passed} passed)") } else { String::new() };
        println!("{:<6} {seconds:>5} s  {line}{count}", if *is_ok { "ok" } else { "FAILED" });
    }
    println!("\n{} tests passed", outcomes.iter().map(|it| it.passed).sum::<u32>());
    match outcomes.iter().filter(|it| !it.is_ok).count() {
        0 => Ok(()),
        failures => Err(format!("{failures} of {} steps failed", outcomes.len()).into()),
    }
}

/// Runs steps one after another, and passes on each line that they print.
fn take(steps: &[Step], harness: &Path, show: &mut dyn FnMut(&str)) -> Vec<Outcome> {
    let one = |step: &Step| {
        let (Check(line) | Suite(line)) = *step;
        let (began, mut passed) = (Instant::now(), 0);
        let mut command = shell::command(line);
        command.env("NO_COLOR", "1").env("TINY_HARNESS", harness);
        let mut result = shell::read(&mut command, |output| {
            show(output);
            passed += tests_passed(output).unwrap_or(0);
        });
        if matches!(step, Suite(_)) && passed == 0 {
            result = result.and(Err(format!("`{line}` ran no test").into()));
        }
        let is_ok = result.inspect_err(|error| eprintln!("error: {error}")).is_ok();
        Outcome { line, is_ok, seconds: began.elapsed().as_secs(), passed }
    };
    steps.iter().map(one).collect()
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
