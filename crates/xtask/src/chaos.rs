//! Builds the binary, and hands over to the program in `crates/chaos`.

use std::env;

use crate::{
    Result,
    setup::{self, POSTGRES},
    shell::{self, command, root},
};

pub(crate) fn run(args: &[&str]) -> Result {
    setup::programs(&[POSTGRES])?;
    let mut chaos = command("cargo run --locked --package chaos --");
    if env::var_os("TINY_HARNESS").is_none() {
        shell::run(&mut command("cargo build --locked --package tiny-harness"))?;
        let target = env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
        chaos.env("TINY_HARNESS", root().join(target).join("debug/tiny-harness"));
    }
    shell::run(chaos.args(args))
}
