//! Replaying logs whose order was up to chance, or whose outputs came from beyond the tools.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, stream, stream::BoxStream};
use kernel::{
    Caller, ClientResult, Content, Harness, Incoming, State, Wait,
    ports::{Agent, Agents, Delegation, RemoteReport, RemoteState, ToolSpec, Tools},
    testing::call,
};
use serde_json::json;
use workbench::replay;

use crate::shop::{Shop, Visit};

async fn assert_repeats(shop: &Shop, visit: &Visit, step: &str) {
    let replay = replay(&visit.recording().await, &shop.profile, true, &[]).await;
    assert!(replay.same && replay.steps.len() == replay.recorded, "{replay}");
    assert!(replay.steps.iter().any(|(_, line)| line.what == step), "{replay}");
}

/// Each seed gives the rounds of a parent and its three sub-tasks another order.
#[tokio::test(start_paused = true)]
async fn sub_tasks_that_raced_end_in_the_order_in_which_they_ended() {
    for mut seed in 1..40_u64 {
        let shop = Shop::new();
        shop.model.otherwise(move |request, round| {
            seed = seed * 48_271 % 2_147_483_647;
            let pause = Duration::from_millis(seed % 3);
            let is_parent = format!("{:?}", request.history[0]).contains("Go");
            let spawn = |city| call("spawn_subtask", json!({ "name": city, "goal": city }));
            let read = call("shop__orders", json!({ "city": "Oslo" }));
            let calls = match (is_parent, request.history.len()) {
                (true, 1) => vec![spawn("Oslo"), spawn("Ghent"), spawn("Turin"), read],
                (false, 1) => vec![read],
                _ => Vec::new(),
            };
            tokio::spawn(async move {
                tokio::time::sleep(pause).await;
                if calls.is_empty() { round.say("Done.") } else { round.call(calls) }
            });
        });
        let mut visit = shop.open();
        visit.say("Go").await;
        tokio::time::sleep(Duration::from_secs(1)).await;
        assert_repeats(&shop, &visit, "the model is told").await;
    }
}

struct Billing([Agent; 1]);

#[async_trait]
impl Agents for Billing {
    fn list(&self) -> &[Agent] {
        &self.0
    }

    fn delegate(&self, _: &str, delegation: Delegation) -> BoxStream<'static, RemoteReport> {
        let last = match delegation.remote_task {
            None => RemoteState::Asking { question: "Which order?".into() },
            Some(_) => RemoteState::Answered { text: "Invoice 12".into() },
        };
        let report = |state| RemoteReport { remote_task: Some("theirs".into()), state };
        stream::iter([RemoteState::Working, last].map(report)).chain(stream::pending()).boxed()
    }

    async fn cancel(&self, _: &str, _: &str) {}
}

#[tokio::test(start_paused = true)]
async fn a_remote_agent_asks_and_answers_from_the_log() {
    let mut shop = Shop::new();
    let billing = Agent { name: "billing".into(), description: String::new() };
    shop.profile.agents.push(billing.clone());
    let mut ports = shop.ports();
    ports.agents = Some(Arc::new(Billing([billing])));
    let mut visit =
        Visit { harness: Harness::start(shop.profile.settings.clone(), ports), task: None };
    visit.say("/sub-task @billing Send an invoice").await;
    visit.until(State::AwaitingAnswer).await;
    visit.say("Order 7").await;
    visit.until(State::AwaitingMessage).await;
    assert_repeats(&shop, &visit, "the model is told").await;
}

#[tokio::test(start_paused = true)]
async fn a_clients_tool_and_a_summary_come_from_the_log() {
    let mut shop = Shop::new();
    shop.profile.settings.context_window = 6_000;
    let mut visit = shop.open();
    let tool =
        ToolSpec { name: "locate".into(), description: String::new(), parameters: json!({}) };
    let from_client = |task, content| Incoming {
        client_tools: vec![tool.clone()],
        ..Incoming::new(Caller::person("buyer"), task, content)
    };
    shop.will_call("locate", json!({}));
    let asked = from_client(None, Content::Text("Where am I?".into()));
    let task = visit.harness.send(asked, Wait::AtRest).await.unwrap();
    visit.task = Some(task.id);
    let (call_id, content) = (task.client_calls[0].id.clone(), "Oslo".into());
    let client_results = vec![ClientResult { call_id, content, is_error: false }];
    let answer =
        Incoming { client_results, ..from_client(visit.task, Content::Verdicts(Vec::new())) };
    visit.harness.send(answer, Wait::AtRest).await.unwrap();
    for _ in 0..4 {
        visit.say(&"Tell me more. ".repeat(400)).await;
    }
    assert_repeats(&shop, &visit, "the model summarises").await;
}

#[tokio::test(start_paused = true)]
async fn a_read_and_a_write_that_timed_out_do_so_again_at_once() {
    let shop = Shop::new();
    for tool in shop.tools.list().iter() {
        shop.tools.add(&tool.spec.name, tool.effect, json!({}), |_| std::future::pending());
    }
    let mut visit = shop.open();
    shop.will_call("shop__orders", json!({})).will_call("shop__refund", json!({}));
    visit.say("Refund it").await;
    visit.confirm(json!({})).await;
    assert_repeats(&shop, &visit, "shop__refund may have run").await;
}
