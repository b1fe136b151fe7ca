//! A report as plain text: the failures, then the profiles side by side.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::{MEASURES, ProfileResult, Report};

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for profile in &self.profiles {
            for case in profile.cases.iter().filter(|case| !case.passed) {
                let under = (self.profiles.len() > 1).then(|| format!(", under {}", profile.name));
                writeln!(f, "FAIL  {} ({}{})", case.name, case.file, under.unwrap_or_default())?;
                for fault in case.faults() {
                    writeln!(f, "      {}", fault.replace('\n', "\n      "))?;
                }
                writeln!(f)?;
            }
        }

        let row = |label: String, cell: &dyn Fn(&ProfileResult) -> String| -> Vec<String> {
            [label].into_iter().chain(self.profiles.iter().map(cell)).collect()
        };
        let mut rows = vec![
            row("Profile".into(), &|it| it.name.clone()),
            row("Model".into(), &|it| it.model.as_deref().unwrap_or("-").into()),
            row("Scripted".into(), &|it| format!("{} of {}", it.scripted, it.cases.len())),
            row("Passed".into(), &|it| {
                format!("{} of {} ({}%)", it.passed, it.cases.len(), it.percent())
            }),
        ];
        rows.extend(MEASURES.iter().map(|measure| {
            row(format!("{}, {}", measure.name, measure.basis()), &|profile| {
                let spread = (measure.of)(profile);
                spread.map_or("-".into(), |spread| measure.format(measure.typical(spread)))
            })
        }));

        let widest = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
        let widths: Vec<_> = (0..=self.profiles.len()).map(widest).collect();
        for (at, row) in rows.iter().enumerate() {
            let gap = |column: usize| " ".repeat(widths[column] - row[column].width());
            write!(f, "{}{}{}", if at > 0 { "\n" } else { "" }, row[0], gap(0))?;
            (1..row.len()).try_for_each(|column| write!(f, "   {}{}", gap(column), row[column]))?;
            if at == 0 {
                let width = widths.iter().sum::<usize>() + 3 * self.profiles.len();
                write!(f, "\n{}", "─".repeat(width))?;
            }
        }
        Ok(())
    }
}
