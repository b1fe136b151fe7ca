//! The `tiny-harness` command.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    knowledge::isolate_pdf_reading();
    tiny_harness::cli::main()
}
