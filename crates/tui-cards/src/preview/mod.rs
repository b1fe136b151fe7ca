//! `ui preview`: a file of A2UI messages as text, or live in the terminal.

mod live;
mod page;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

pub use live::run;

use crate::{Host, Theme};
use page::Page;

const DEFAULT_WIDTH: u16 = 80;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Invalid(#[from] a2ui::Invalid),
    #[error("there is nothing to draw: no surface is left with a component whose id is \"root\"")]
    Empty,
    #[error("the preview needs a terminal; use --print to write it as text")]
    NoTerminal,
    #[error("cannot watch the file: {0}")]
    Watch(notify::Error),
    #[error("the terminal failed: {0}")]
    Terminal(io::Error),
}

/// Every surface in a file's text, as plain lines. The width defaults to the terminal's, or 80.
pub fn print(text: &str, width: Option<u16>) -> Result<String, Error> {
    let terminal = || io::IsTerminal::is_terminal(&io::stdout()).then(crossterm::terminal::size);
    let width = width.or_else(|| Some(terminal()?.ok()?.0)).filter(|&width| width > 0);
    let mut page = Page::new(Arc::new(Host::new(Theme::PLAIN)));
    page.load(text)?;
    Ok(page.text(width.unwrap_or(DEFAULT_WIDTH)))
}
