//! Builds the binary, and hands over to the program in `crates/chaos`.

use crate::{
    Result,
    setup::{self, POSTGRES},
    shell::{self, command, target},
};

pub(crate) fn run(args: &[&str]) -> Result {
    setup::programs(&[POSTGRES])?;
    let given = shell::given_harness()?;
    // In one build, so that the libraries of both are compiled once.
    let also = if given.is_some() { "" } else { " --package tiny-harness" };
    shell::run(&mut command(&format!("cargo build --locked --package chaos{also}")))?;
    let harness = given.unwrap_or_else(|| target().join("debug/tiny-harness"));
    shell::run(command("target/debug/chaos").env("TINY_HARNESS", harness).args(args))
}
