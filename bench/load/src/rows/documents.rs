//! Many passages behind a server with no model, which answers each message with a search.

use std::{fs, path::Path, time::Instant};

use anyhow::{Result, ensure};

use super::sizes::{briefly, growths, per, up_to};
use crate::{
    Bench,
    a2a::text_part,
    http::Connection,
    measure::millis,
    report::{Figure, Line, Target::AtMost},
    server::{Server, scratch},
};

const PASSAGES_IN_A_FILE: usize = 50;
const WORDS_IN_A_PASSAGE: usize = 90;
const VOCABULARY: f64 = 30_000.0;

pub async fn passages(bench: &Bench) -> Result<Vec<Line>> {
    let sizes = up_to(bench.size(100_000), async |count| {
        let folder = scratch()?;
        write(folder.path(), count)?;
        let paths = format!("paths = ['{}']", folder.path().display());
        let config = format!("[model]\nprovider = 'none'\n[knowledge]\n{paths}");
        let mut server = Server::harness(bench, &config).await?;
        let first = until_found(&server, count).await?;
        server.restart().await?;
        let again = until_found(&server, count).await?;
        let turn = briefly(bench, &server, async |connection| {
            ensure!(finds(connection, count / 2).await?, "the search missed its passage");
            Ok(())
        });
        Ok([per(count, first), per(count, again), turn.await?])
    });
    let works = [
        ("First start until all documents are found, per passage", "µs"),
        ("A restart until all documents are found, per passage", "µs"),
        ("A turn that searches, by passages", "ms"),
    ];
    let [first, again, turn] = growths(works, sizes.await?);
    Ok(vec![first, again, turn.must(AtMost(3.0))])
}

/// Words as unevenly common as a language's, and in each passage a number that no other has.
fn write(folder: &Path, count: usize) -> Result<()> {
    let passage = |index| {
        let ranks = std::iter::repeat_with(|| VOCABULARY.powf(fastrand::f64()) as u64);
        let words: Vec<_> = ranks.take(WORDS_IN_A_PASSAGE).map(word).collect();
        format!("## Part\n\nSerial{index} {}.\n\n", words.join(" "))
    };
    fastrand::seed(1);
    for first in (0..count).step_by(PASSAGES_IN_A_FILE) {
        let text: String = (first..first + PASSAGES_IN_A_FILE).map(passage).collect();
        fs::write(folder.join(format!("{first:06}.md")), text)?;
    }
    Ok(())
}

fn word(rank: u64) -> String {
    let mut random = fastrand::Rng::with_seed(rank);
    (0..random.usize(3..10)).map(|_| random.lowercase()).collect()
}

async fn finds(connection: &mut Connection, index: usize) -> Result<bool> {
    let question = format!("{} {} serial{index}", word(1), word(30));
    let task = connection.send(&text_part(&question), None).await?;
    Ok(task.reply().contains(&format!("Serial{index} ")))
}

/// From the latest start until passages from all over the folder are found, in milliseconds.
async fn until_found(server: &Server, count: usize) -> Result<Figure> {
    let (began, mut connection) = (Instant::now(), server.connect().await?);
    for index in (0..count).rev().step_by(count / 10) {
        while !finds(&mut connection, index).await? {
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    }
    let value = millis(server.start_time + began.elapsed());
    Ok(Figure { value, cpu: Some(millis(server.cpu()?) * 1e3) })
}
