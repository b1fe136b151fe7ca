//! `ui`: checking and drawing files of A2UI messages.

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result};

use super::print;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Check A2UI messages by the rules that a model's cards must keep
    Validate {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Draw A2UI messages in the terminal, again whenever the file changes
    Preview {
        file: PathBuf,
        /// Write plain text and exit
        #[arg(long)]
        print: bool,
        /// The width in columns, for --print
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
        width: Option<u16>,
    },
}

pub(super) fn run(command: &Command) -> Result<ExitCode> {
    match command {
        Command::Validate { files } => validate(files),
        Command::Preview { file, print, width } => {
            let name = || file.display().to_string();
            if *print || !io::stdout().is_terminal() {
                let text = files::read_text(file).with_context(name)?;
                let drawn = tui_cards::preview::print(&text, *width).with_context(name)?;
                writeln!(io::stdout(), "{}", drawn.trim_end_matches('\n'))?;
            } else {
                tui_cards::preview::run(file)?;
            }
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn validate(files: &[PathBuf]) -> Result<ExitCode> {
    let mut code = ExitCode::SUCCESS;
    for file in files {
        let faults: Vec<String> = match files::read_text(file) {
            Ok(text) => a2ui::validate_file(&text).iter().map(ToString::to_string).collect(),
            Err(cause) => vec![cause.to_string()],
        };
        for fault in faults {
            print(format!("{}: {}", file.display(), fault.replace('\n', " ")))?;
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}
