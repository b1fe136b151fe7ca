//! Times a suite of scripted cases, from its text to its report. Each case calls a tool, draws a
//! table of the result and answers.

use std::{error::Error, fmt::Write, num::NonZero, sync::Arc, time::Instant};

use kernel::{
    Settings,
    ports::Effect,
    testing::{ScriptedModel, ScriptedTools},
};
use serde_json::json;
use workbench::{Options, Profile, Report, SuiteFile, evaluate};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let (small, large) = (seconds(1_000).await?, seconds(10_000).await?);
    println!("{}", json!({ "row": "1,000 scripted golden cases", "unit": "s", "value": small }));
    let each =
        |size: u32, took: f64| json!({ "size": size, "value": took * 1e6 / f64::from(size) });
    let (small, large) = (each(1_000, small), each(10_000, large));
    let row = "A golden case, by the size of its suite";
    println!("{}", json!({ "row": row, "unit": "µs", "small": small, "large": large }));
    Ok(())
}

async fn seconds(cases: usize) -> Result<f64, Box<dyn Error>> {
    let mut text = String::new();
    for n in 0..cases {
        write!(
            text,
            r#"
            [[case]]
            name = "Order {n}"
            [[case.turn]]
            say = "Where is order {n}?"
            script = [
              {{ call = {{ tool = "orders", arguments = {{ id = {n} }} }} }},
              {{ call = {{ tool = "show", arguments = {{ view = "table", source = "r1" }} }} }},
              "Order {n} has shipped.",
            ]
            expect = {{ text = "shipped", tools = "orders", cards = {{ text = "Oslo" }} }}
            "#
        )?;
    }
    let tools = ScriptedTools::default();
    let schema = json!({ "type": "object", "properties": { "id": { "type": "integer" } } });
    tools.add("orders", Effect::Read, schema, |arguments| async move {
        json!([{ "id": arguments["id"], "city": "Oslo", "status": "shipped" }])
    });
    let mut profile =
        Profile::new("speed", Settings::default(), Arc::new(ScriptedModel::default()));
    profile.tools = Some(Arc::new(tools));

    let began = Instant::now();
    let suite: SuiteFile<()> = toml::from_str(&text)?;
    let options = Options { live: false, jobs: const { NonZero::new(8).expect("it is not zero") } };
    let result = evaluate(&profile, &suite.cases, options, |_| {}).await;
    let report = Report::new("speed".into(), jiff::Timestamp::now(), vec![result]);
    let table = report.to_string();
    if report.passed { Ok(began.elapsed().as_secs_f64()) } else { Err(table.into()) }
}
