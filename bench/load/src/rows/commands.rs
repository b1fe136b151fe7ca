//! The command line, from a process's start to its exit.

use std::{fs, path::Path, time::Instant};

use anyhow::{Result, ensure};
use tokio::process::Command;

use super::sizes::{briefly, up_to};
use crate::{
    Bench,
    measure::{median, millis, trials},
    report::Line,
    server::{SYNTHETIC, Server},
};

pub async fn command_line(bench: &Bench) -> Result<Vec<Line>> {
    let server = Server::harness(bench, SYNTHETIC).await?;
    let folder = server.folder();
    let time = async |args: &[&str], expected: &str| {
        let once = briefly(bench, &server, async |_| {
            run(bench, folder, args, |printed| printed.starts_with(expected)).await
        });
        once.await.map(|figure| figure.value)
    };
    let url = format!("http://{}", server.address);
    let send = time(&["send", "--url", &url, "--participant", "bench", "2"], "00000001").await?;
    let version = time(&["--version"], "tiny-harness").await?;

    let golden = up_to(bench.size(10_000), async |cases| {
        fs::write(folder.join("suite.toml"), (0..cases).map(case).collect::<String>())?;
        let summary = format!("{cases} of {cases} (100%)");
        let once = async || {
            let began = Instant::now();
            run(bench, folder, &["eval", "suite.toml"], |printed| printed.contains(&summary))
                .await?;
            Ok(millis(began.elapsed()) / cases as f64)
        };
        trials(bench.size(30_000) / cases, once).await.map(median)
    });
    Ok(vec![
        Line::new("`send`, from start to exit", "ms", send).against("`--version`", version),
        Line::growth("`eval`, per scripted case, by cases", "ms", golden.await?),
    ])
}

async fn run(
    bench: &Bench,
    folder: &Path,
    args: &[&str],
    is_expected: impl Fn(&str) -> bool,
) -> Result<()> {
    let output = Command::new(&bench.harness).args(args).current_dir(folder).output().await?;
    let is_right = output.status.success() && is_expected(&String::from_utf8_lossy(&output.stdout));
    ensure!(is_right, "{args:?} gave {output:?}");
    Ok(())
}

/// A golden case of two rounds: a call, and then the answer.
fn case(n: usize) -> String {
    format!(
        r#"
        [[case]]
        name = "Order {n}"
        [[case.turn]]
        say = "Where is order {n}?"
        script = [
          {{ call = {{ tool = "create_plan", arguments = {{ steps = [{{ name = "Look" }}] }} }} }},
          "Order {n} has shipped.",
        ]
        expect = {{ text = "shipped", tools = "create_plan" }}
        "#
    )
}
