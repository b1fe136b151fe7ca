//! What each binding and each identity mode costs, against JSON-RPC in local mode.

use anyhow::{Context, Result, ensure};
use hyper::header::{AUTHORIZATION, COOKIE, ORIGIN, SET_COOKIE};
use tokio::process::Command;

use super::tasks::{self, CONNECTIONS};
use crate::{
    Bench,
    a2a::{Sent, fresh_id, message, text_part},
    http::{self, Connection},
    measure::Sample,
    report::{Figure, Line, Target::AtMost},
    server::{CARD, SYNTHETIC, Server},
};

/// Outside local mode the limits are on. They stay on here, and are only out of reach.
const LIMITS: &str = "[limits]
messages_per_minute = 100_000_000
address_messages_per_minute = 100_000_000
daily_tokens = 1_000_000_000_000
agent_daily_tokens = 1_000_000_000_000
";

pub async fn bindings(bench: &Bench) -> Result<Vec<Line>> {
    let blocking = local(bench, async |c| c.new_task().await.map(drop)).await?;
    let rest = local(bench, async |connection| {
        let response = connection.post("/message:send", message(&text_part("1"), None)).await?;
        http::json::<Sent>(response).await?.task.check("0000")
    });
    let rest = compare("HTTP+JSON", rest.await?, "JSON-RPC", blocking);

    let streamed = local(bench, async |c| c.turn(1, None).await).await?;
    let ag_ui = local(bench, async |connection| {
        let id = fresh_id();
        let messages = format!(r#"[{{"id":"{id}","role":"user","content":"1"}}]"#);
        let run = format!(r#"{{"threadId":"{id}","runId":"{id}","messages":{messages}}}"#);
        connection.run(run, r#""delta":"0000""#).await.map(drop)
    });
    Ok(vec![rest, compare("AG-UI", ag_ui.await?, "JSON-RPC, streamed", streamed)])
}

async fn local(bench: &Bench, task: impl AsyncFn(&mut Connection) -> Result<()>) -> Result<Sample> {
    let server = Server::harness(bench, SYNTHETIC).await?;
    Sample::of_load(&server, CONNECTIONS, bench.period(), async |c| task(c).await.map(|()| 1)).await
}

pub async fn identity(bench: &Bench) -> Result<Vec<Line>> {
    let local = tasks::load(bench, &Server::harness(bench, SYNTHETIC).await?).await?;
    let line = async |mode: &str, server: Server| {
        let sample =
            tasks::load(bench, &server).await.with_context(|| format!("in {mode} mode"))?;
        anyhow::Ok(compare(&format!("{mode} mode"), sample, "local mode", local))
    };
    let issuer = Server::node("issuer.mjs", "/keys").await?;
    Ok(vec![
        line("token", token(bench).await?).await?,
        line("jwt", jwt(bench, &issuer).await?).await?,
        line("proxy", proxy(bench).await?).await?,
        line("public", public(bench).await?).await?,
    ])
}

async fn exposed(bench: &Bench, auth: &str) -> Result<Server> {
    let mut server = Server::harness(bench, &format!("{SYNTHETIC}{LIMITS}[auth]\n{auth}")).await?;
    server.headers.clear();
    Ok(server)
}

async fn token(bench: &Bench) -> Result<Server> {
    let mut server = exposed(bench, "mode = 'token'").await?;
    let mut create = Command::new(&bench.harness);
    create.args(["token", "create", "--participant", "bench"]).current_dir(server.folder());
    let created = create.output().await?;
    ensure!(created.status.success(), "token create: {}", http::excerpt(&created.stderr));
    let token = String::from_utf8(created.stdout)?;
    server.headers.insert(AUTHORIZATION, format!("Bearer {}", token.trim()).parse()?);
    Ok(server)
}

async fn jwt(bench: &Bench, issuer: &Server) -> Result<Server> {
    let auth = format!("mode = 'jwt'\nissuer = 'http://{}'\naudience = 'bench'", issuer.address);
    let mut server = exposed(bench, &auth).await?;
    let token: String = http::json(issuer.connect().await?.get("/token").await?).await?;
    server.headers.insert(AUTHORIZATION, format!("Bearer {token}").parse()?);
    Ok(server)
}

async fn proxy(bench: &Bench) -> Result<Server> {
    let auth = "mode = 'proxy'\nheader = 'x-forwarded-user'\ntrusted_proxies = ['127.0.0.1']";
    let mut server = exposed(bench, auth).await?;
    server.headers.insert("x-forwarded-user", "bench".parse()?);
    Ok(server)
}

async fn public(bench: &Bench) -> Result<Server> {
    let mut server = exposed(bench, "mode = 'public'").await?;
    let card = server.connect().await?.get(CARD).await?;
    let cookie = card.headers().get(SET_COOKIE).context("the card set no cookie")?.to_str()?;
    server.headers.insert(COOKIE, cookie.split(';').next().unwrap_or(cookie).parse()?);
    server.headers.insert(ORIGIN, format!("http://{}", server.address).parse()?);
    Ok(server)
}

/// The time that each task takes out of a saturated server, so that more means dearer.
fn compare(name: &str, sample: Sample, baseline_name: &str, baseline: Sample) -> Line {
    let cost = |sample: Sample| Figure {
        value: sample.millis_each() * 1e3,
        cpu: Some(sample.cpu_micros_each()),
    };
    Line::new(format!("New task, 32 connections: {name}"), "µs", cost(sample))
        .against(baseline_name, cost(baseline))
        .must(AtMost(1.5))
}
