//! Times a BM25 search at 10,000 and 100,000 passages, and prints a JSON line.
//!
//! Words follow Zipf's law over a fixed vocabulary, less its commonest fifty, which in real text
//! are function words that a query drops. A query is five words of a random passage.

use std::{fs, time::Instant};

use anyhow::ensure;
use fastrand::Rng;
use kernel::ports::Knowledge;
use knowledge::{Config, Library};
use serde_json::{Value, json};

const VOCABULARY: f64 = 200_000.0;
const FUNCTION_WORDS: f64 = 50.0;
const WORDS_IN_PASSAGE: usize = 70;
const PASSAGES_IN_FILE: usize = 50;
const QUERIES: usize = 2000;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let (small, large) = (measure(10_000).await?, measure(100_000).await?);
    println!("{}", json!({ "row": "A BM25 search", "unit": "µs", "small": small, "large": large }));
    Ok(())
}

fn passage(number: usize) -> Vec<String> {
    let mut random = Rng::with_seed(number as u64);
    let word = |_| {
        format!("w{}", (FUNCTION_WORDS * (VOCABULARY / FUNCTION_WORDS).powf(random.f64())) as u32)
    };
    (0..WORDS_IN_PASSAGE).map(word).collect()
}

async fn measure(size: usize) -> anyhow::Result<Value> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("docs"))?;
    for first in (0..size).step_by(PASSAGES_IN_FILE) {
        let section = |number| format!("## Part\n\n{}\n\n", passage(number).join(" "));
        let text: String = (first..first + PASSAGES_IN_FILE).map(section).collect();
        fs::write(folder.path().join(format!("docs/{first}.md")), text)?;
    }
    let config = Config { paths: vec!["docs".into()], ..Config::default() };
    let library = Library::open(&config, folder.path(), &folder.path().join("index.db"), None)?;
    library.indexed().await;
    ensure!(library.progress().passages == size, "indexed {}", library.progress());

    let mut random = Rng::with_seed(1);
    let queries: Vec<_> =
        (0..QUERIES).map(|_| passage(random.usize(..size))[..5].join(" ")).collect();
    let mut passes = Vec::new();
    for _ in 0..3 {
        let start = Instant::now();
        for query in &queries {
            ensure!(!library.search(query, 5, &[]).await?.is_empty(), "nothing found for {query}");
        }
        passes.push(start.elapsed());
    }
    passes.sort();
    Ok(json!({ "size": size, "value": passes[1].as_secs_f64() * 1e6 / QUERIES as f64 }))
}
