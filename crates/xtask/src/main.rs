//! The project's own commands, run as `cargo xtask <command>`.

mod bench;
mod chaos;
mod dist;
mod setup;
mod shell;
mod test;

use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
Usage:
  cargo xtask test                     install what is needed, then run every check and test
  cargo xtask bench [--quick] [ROW...] measure tiny-harness beside its peers
  cargo xtask chaos [--help]           kill and pause real servers under load, and audit them
  cargo xtask dist                     build the release archive for this machine";

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let result = match &args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["test"] => test::run(),
        ["bench", args @ ..] => bench::run(args),
        ["chaos", args @ ..] => chaos::run(args),
        ["dist"] => dist::run(),
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if let Err(error) = result {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
