//! How far a run has come, on stderr: a bar in a terminal, and a line for every tenth in a log.

use std::io::{self, IsTerminal, Write};

use crate::cli::{plain, remark};

const BAR: usize = 24;

pub(super) struct Progress {
    profile: String,
    total: usize,
    done: usize,
    failed: usize,
}

impl Progress {
    pub(super) fn start(profile: &str, total: usize) -> Self {
        let profile = plain(&kernel::clip(profile, 24));
        let progress = Self { profile, total, done: 0, failed: 0 };
        progress.show();
        progress
    }

    pub(super) fn count(&mut self, passed: bool) {
        self.done += 1;
        self.failed += usize::from(!passed);
        self.show();
    }

    fn show(&self) {
        let Self { profile, total, done, failed } = self;
        if io::stderr().is_terminal() {
            let full = done * BAR / total;
            let bar = "━".repeat(full) + &"·".repeat(BAR - full);
            let end = if done == total { "\n" } else { "" };
            let line = format!("\r{profile} {bar} {done} of {total}, {failed} failed{end}");
            let _ = io::stderr().write_all(line.as_bytes());
        } else if *done > 0 && done * 10 / total > (done - 1) * 10 / total {
            remark(format!("{profile}: {done} of {total}, {failed} failed"));
        }
    }
}
