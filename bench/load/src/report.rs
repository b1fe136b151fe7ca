//! The table of results, and the verdict on each line.

use std::fs;

use anyhow::Result;

use crate::{
    Bench,
    measure::{Disk, median},
};

/// A measured value, and the server's CPU time in microseconds for each unit of that work.
#[derive(Clone, Copy)]
pub struct Figure {
    pub value: f64,
    pub cpu: Option<f64>,
}

impl From<f64> for Figure {
    fn from(value: f64) -> Self {
        Self { value, cpu: None }
    }
}

#[derive(Clone, Copy)]
pub enum Target {
    /// At least this many times the baseline.
    AtLeast(f64),
    /// At most this many times the baseline.
    AtMost(f64),
    /// At most this, in the line's own unit.
    Within(f64),
}

#[derive(Clone)]
pub struct Line {
    work: String,
    unit: String,
    ours: Figure,
    baseline: Option<(String, Figure)>,
    must: Option<Target>,
    goal: Option<Target>,
}

impl Line {
    pub fn new(work: impl Into<String>, unit: &str, ours: impl Into<Figure>) -> Self {
        let (work, unit, ours) = (work.into(), unit.into(), ours.into());
        Self { work, unit, ours, baseline: None, must: None, goal: None }
    }

    /// A cost at a large size, against the same at a small one.
    pub fn growth<F: Into<Figure>>(work: &str, unit: &str, sizes: [(usize, F); 2]) -> Self {
        let [(small, at_small), (large, at_large)] = sizes;
        Self::new(format!("{work}: at {}", number(large as f64)), unit, at_large)
            .against(format!("at {}", number(small as f64)), at_small)
            .must(Target::AtMost(1.5))
    }

    pub fn against(self, name: impl Into<String>, figure: impl Into<Figure>) -> Self {
        Self { baseline: Some((name.into(), figure.into())), ..self }
    }

    pub fn must(self, target: Target) -> Self {
        Self { must: Some(target), ..self }
    }

    pub fn goal(self, target: Target) -> Self {
        Self { goal: Some(target), ..self }
    }

    pub fn without_target(self) -> Self {
        Self { must: None, ..self }
    }

    /// Names what it was measured on, such as a database.
    pub fn on(self, setting: &str) -> Self {
        Self { work: format!("{setting}: {}", self.work), ..self }
    }

    fn ratio(&self) -> Option<f64> {
        self.baseline.as_ref().map(|(_, baseline)| self.ours.value / baseline.value)
    }

    fn figure(&self, Figure { value, cpu }: Figure) -> String {
        let cpu = cpu.map(|cpu| format!(" ({} µs CPU)", number(cpu))).unwrap_or_default();
        format!("{} {}{cpu}", number(value), self.unit)
    }

    fn verdict(&self, target: Target) -> String {
        let ratio = self.ratio().unwrap_or(f64::NAN);
        let (wanted, is_met) = match target {
            Target::AtLeast(least) => (format!("≥ {}", times(least)), ratio >= least),
            Target::AtMost(most) => (format!("≤ {}", times(most)), ratio <= most),
            Target::Within(most) => {
                (format!("≤ {} {}", number(most), self.unit), self.ours.value <= most)
            }
        };
        format!("{wanted}: {}", if is_met { "met" } else { "**missed**" })
    }

    fn cells(&self) -> [String; 6] {
        let baseline = self.baseline.as_ref();
        let optional = [
            baseline.map(|(name, figure)| format!("{name}: {}", self.figure(*figure))),
            self.ratio().map(times),
            self.must.map(|target| self.verdict(target)),
            self.goal.map(|target| self.verdict(target)),
        ];
        let [baseline, ratio, must, goal] = optional.map(Option::unwrap_or_default);
        [self.work.clone(), self.figure(self.ours), baseline, ratio, must, goal]
    }
}

pub fn print(bench: &Bench, lines: &[Line]) -> Result<()> {
    let cpus = fs::read_to_string("/proc/cpuinfo")?;
    let model = cpus.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let (model, cores) =
        (model.map_or("CPU", |(_, name)| name), std::thread::available_parallelism()?);
    let mut disk = Disk::new()?;
    let fsync = median((0..101).map(|_| disk.fsync_millis()).collect::<Result<Vec<_>>>()?);
    println!("{model}, {cores} cores, {} ms for an fsync.", number(fsync));
    println!("CPU is the server's, for each unit of the work.");
    if bench.quick {
        println!("This is a quick run at a tenth of the sizes, so its figures mean little.");
    }
    println!(
        "\n| Work | tiny-harness | Against | Ratio | Must reach | Goal |\n{}|",
        "|---".repeat(6)
    );
    lines.iter().for_each(|line| println!("| {} |", line.cells().join(" | ")));
    Ok(())
}

fn times(ratio: f64) -> String {
    if ratio > 0.0 && ratio <= 0.1 {
        format!("1/{}", number(1.0 / ratio))
    } else {
        format!("{}×", number(ratio))
    }
}

/// Three significant digits or a whole number, with commas between thousands.
pub fn number(value: f64) -> String {
    if value.abs() < 100.0 {
        let decimals = (2.0 - value.abs().log10().floor()).clamp(1.0, 4.0) as usize;
        return format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').into();
    }
    let mut digits = format!("{:.0}", value.abs());
    for position in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(position, ',');
    }
    if value < 0.0 { format!("-{digits}") } else { digits }
}

#[cfg(test)]
mod tests {
    use super::{Target::*, *};

    #[test]
    fn numbers_are_short_and_grouped() {
        let values = [0.0, 0.012_34, 1.5, 20.0, 99.96, 350.0, 16_090.4, -1_234_567.0];
        let written = ["0", "0.0123", "1.5", "20", "100", "350", "16,090", "-1,234,567"];
        assert_eq!(values.map(number), written);
    }

    #[test]
    fn a_target_is_met_only_on_its_side_of_the_ratio() {
        let line = Line::new("work", "ms", 8.0).against("peer", 2.0);
        let targets = [AtLeast(4.0), AtLeast(5.0), AtMost(4.0), AtMost(0.02), Within(7.0)];
        assert_eq!(
            targets.map(|target| line.verdict(target)),
            [
                "≥ 4×: met",
                "≥ 5×: **missed**",
                "≤ 4×: met",
                "≤ 1/50: **missed**",
                "≤ 7 ms: **missed**"
            ]
        );
        assert_eq!(Line::new("alone", "ms", 8.0).verdict(AtMost(2.0)), "≤ 2×: **missed**");
    }
}
