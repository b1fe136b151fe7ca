//! A replay as plain text: the steps that happened again, then what differs.

use std::fmt;

use kernel::clip;
use similar::TextDiff;

use super::{Divergence, Line, Replay};

const MAX_DIFF_LINES: usize = 60;

impl fmt::Display for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Task {}: {}\n", self.task, self.name)?;
        let mut last_place = "";
        for (place, line) in &self.steps {
            if line.what == "the model is called" && place != last_place {
                writeln!(f, "  {place}")?;
                last_place = place;
            } else if !line.text.is_empty() || line.what.starts_with("the task") {
                writeln!(f, "    {}", brief(line))?;
            }
        }
        for change in &self.changes {
            writeln!(f, "\nCHANGED from {}: {}", change.at, change.what.replace('\n', "\n  + "))?;
        }
        if let Some(divergence) = &self.divergence {
            write!(f, "\n{divergence}")?;
        }
        if !self.whole {
            writeln!(f, "\nThe turn's deadline cut a tool call. What follows it is not replayed.")?;
        }
        let (played, recorded) = (self.steps.len(), self.recorded);
        match &self.divergence {
            Some(_) => write!(f, "\nDiverged after {played} of {recorded} steps."),
            None if self.same => write!(f, "\nAll {recorded} steps happened as recorded."),
            None => write!(
                f,
                "\nAll {recorded} steps happen with the recorded answers, but the model might now \
                 give others.\nTo find out, keep the task with --save and run `eval --live`."
            ),
        }
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { at, recorded, replayed } = self;
        writeln!(f, "DIVERGED at {at}")?;
        if recorded.what != replayed.what {
            return writeln!(f, "  recorded: {}\n  now:      {}", brief(recorded), brief(replayed));
        }
        writeln!(f, "  {}, but differently (- recorded, + now):", recorded.what)?;
        let diff = TextDiff::from_lines(&recorded.text, &replayed.text);
        let diff = diff.unified_diff().context_radius(2).missing_newline_hint(false).to_string();
        for line in diff.lines().skip(1).take(MAX_DIFF_LINES) {
            writeln!(f, "  {}", clip(line, 300))?;
        }
        Ok(())
    }
}

fn brief(Line { what, text }: &Line) -> String {
    // The frame that the kernel puts around a result would fill the line.
    let text = kernel::unframed(text);
    let words: Vec<_> = clip(text, 1_000).split_whitespace().map(str::to_owned).collect();
    let line = if words.is_empty() { what.clone() } else { format!("{what}: {}", words.join(" ")) };
    clip(&line, 110).into_owned()
}
