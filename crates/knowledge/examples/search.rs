//! Shows what search makes of a folder or a file: `search PATH QUERY` prints the best passages, and
//! `search PATH` the text of every document. Warnings go to stderr, and make the exit code 1.

use std::{env, path::Path, process::ExitCode};

use anyhow::Context;
use kernel::ports::Knowledge;
use knowledge::{Config, Library};

fn main() -> anyhow::Result<ExitCode> {
    knowledge::isolate_pdf_reading();
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(run())
}

async fn run() -> anyhow::Result<ExitCode> {
    let mut arguments = env::args().skip(1);
    let path = arguments.next().context("usage: search PATH [QUERY]")?;
    let scratch = tempfile::tempdir()?;
    let config = Config { paths: vec![path.into()], ..Config::default() };
    let library = Library::open(&config, Path::new("."), &scratch.path().join("index.db"), None)?;
    library.indexed().await;

    if let Some(query) = arguments.next() {
        for passage in library.search(&query, 5, &[]).await? {
            println!("{} ({})\n{}\n", passage.title, passage.source, passage.text);
        }
    } else {
        for source in library.collections(&[]).await?.into_iter().flat_map(|c| c.documents) {
            println!("{}", library.read(&source, &[]).await?.text);
        }
    }
    let warnings = library.progress().warnings;
    warnings.iter().for_each(|warning| eprintln!("{warning}"));
    Ok(ExitCode::from(u8::from(!warnings.is_empty())))
}
