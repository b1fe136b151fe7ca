//! Each provider's wire format against a mock: a long reply, a long prompt, and many tools.

use anyhow::{Result, ensure};

use super::sizes::{briefly, growths, ledger, lengthen, per, up_to};
use crate::{
    Bench,
    a2a::text_part,
    measure::{median, millis, trials},
    provider::Provider,
    report::Line,
    server::Server,
    wire::Wire,
};

const QUESTION: &str = "Where is my order, and does the blue chair ship with it or by itself?";
const ANSWER_CHUNKS: usize = 100;

pub async fn wires(bench: &Bench) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for wire in Wire::ALL {
        let both = [long_reply(bench, wire).await?, long_prompt(bench, wire).await?];
        lines.extend(both.map(|line| line.on(&format!("{wire:?}"))));
    }
    Ok(lines)
}

async fn long_reply(bench: &Bench, wire: Wire) -> Result<Line> {
    let sizes = up_to(bench.size(20_000), async |count| {
        let provider = Provider::reciting(wire, count).await?;
        let server = Server::harness(bench, &provider.config()).await?;
        Ok(per(count, briefly(bench, &server, async |c| c.turn(count, None).await).await?))
    });
    Ok(Line::growth("A token, by tokens in the reply", "µs", sizes.await?))
}

/// The whole history is sent with each turn, so its cost cannot stay level.
async fn long_prompt(bench: &Bench, wire: Wire) -> Result<Line> {
    let provider = Provider::reciting(wire, ANSWER_CHUNKS).await?;
    let server = Server::harness(bench, &(provider.config() + "context_window = 1000000")).await?;
    let task = server.connect().await?.send(&text_part(QUESTION), None).await?.id;
    let mut turns = 1;
    let sizes = up_to(bench.size(1000), async |size| {
        let turn = lengthen(&server, &mut turns, size, async |connection| {
            connection.reply(QUESTION, Some(&task), ANSWER_CHUNKS).await
        });
        let (turn, sent) = (turn.await?, provider.last_request_holds(QUESTION));
        ensure!(sent == size, "the prompt held {sent} of {size} questions");
        Ok(turn)
    });
    let work = "A turn that sends all of its history, by turns of 470 bytes";
    Ok(Line::growth(work, "ms", sizes.await?).without_target())
}

pub async fn many_tools(bench: &Bench) -> Result<Vec<Line>> {
    let provider = Provider::reciting(Wire::ChatCompletions, 1).await?;
    let sizes = up_to(bench.size(200), async |count| {
        let config = provider.config() + &ledger(count - 1);
        let mut server = Server::harness(bench, &config).await?;
        let start = trials(bench.size(5), async || {
            server.restart().await?;
            let began = std::time::Instant::now();
            server.connect().await?.turn(1, None).await?;
            Ok(millis(server.start_time + began.elapsed()))
        });
        let start = median(start.await?);
        let turn = briefly(bench, &server, async |c| c.turn(1, None).await).await?;
        let sent = provider.last_request_holds("ledger__");
        ensure!(sent == count, "the prompt held {sent} of {count} tools");
        Ok([start.into(), turn])
    });
    let works = [("Start to first answer, by MCP tools", "ms"), ("A turn, by MCP tools", "ms")];
    Ok(growths(works, sizes.await?).into())
}
