//! What makes a case pass or fail.

use std::{collections::VecDeque, sync::Arc};

use kernel::ports::{Agent, ModelErrorKind};
use parking_lot::Mutex;
use serde_json::json;
use workbench::SuiteFile;

use crate::shop::Shop;

const BUSY_TURN: &str = r#"
say = "Refund my Oslo order"
script = [
  { call = [{ tool = "search_knowledge", arguments = { query = "returns" } }, { tool = "shop__orders", arguments = { city = "Oslo" } }] },
  { call = { tool = "show", arguments = { view = "table", source = "r1" } } },
  { text = "You’re within 30\ndays [1].", call = { tool = "shop__refund", arguments = { reason = "Dent" } } },
]
"#;

#[tokio::test]
async fn each_expectation_passes_when_it_is_met_and_says_why_when_it_is_not() {
    let rows = [
        (
            "text = \"YOU'RE within 30 days\"",
            "text = '60 days'",
            "expected the text \"60 days\"; it said",
        ),
        ("not_text = 'sorry'", "not_text = ['30 days']", "it should not have said \"30 days\""),
        (r"matches = '\d+\sdays'", "matches = '^No'", "expected text that matches /^No/"),
        (
            "tools = ['show', 'shop__orders']",
            "tools = ['show', 'show']",
            "expected a call of show; it called search_knowledge",
        ),
        (
            "tools = { tool = 'shop__orders', arguments = { city = 'Oslo' } }",
            "tools = { tool = 'shop__orders', arguments = { city = 'Ghent' } }",
            "expected a call of shop__orders {\"city\":\"Ghent\"}",
        ),
        ("not_tools = 'emit_ui'", "not_tools = 'show'", "it should not have called show"),
        ("not_text = 'café'", "not_text = '３０ days'", "it should not have said"),
        ("not_tools = []", "not_tools = 'refund'", "not_tools names refund, which the model lacks"),
        ("tools = 'show'", "tools = []", "expected no call"),
        (
            "tools = 'show'",
            "tools = { tool = 'show', fails = true }",
            "expected the call of show to fail",
        ),
        (
            "proposals = 'shop__refund'",
            "proposals = []",
            "it should not have proposed shop__refund {\"reason\":\"Dent\"}",
        ),
        (
            "proposals = { tool = 'shop__refund', arguments = { reason = 'Dent' } }",
            "proposals = 'shop__orders'",
            "expected a proposal of shop__orders",
        ),
        (
            "citations = 'returns.md'",
            "citations = 'turns.md'",
            "expected a citation of turns.md; it cited help/returns.md",
        ),
        (r"citations = 'help\returns.md'", "citations = []", "expected no citation"),
        ("cards = 'DataTable'", "cards = 'ChartView'", "expected a card with a ChartView"),
        (
            "cards = { text = 'oslo' }",
            "cards = { text = 'Ghent' }",
            "expected a card that shows [\"Ghent\"]",
        ),
        ("cards = {}", "cards = []", "expected no card"),
        (
            "state = 'awaiting-confirmation'",
            "state = 'completed'",
            "expected the state completed; it is awaiting-confirmation",
        ),
        ("max_rounds = 3", "max_rounds = 2", "expected at most 2 rounds; it took 3"),
        ("max_tokens = 100_000", "max_tokens = 10", "expected at most 10 tokens"),
        ("text = []", "error = 'round_limit'", "expected the error round_limit"),
    ];
    let shop = Shop::new();
    for (met, unmet, fault) in rows {
        assert_eq!(shop.faults(&format!("{BUSY_TURN}expect.{met}")).await, [""; 0], "{met}");
        let faults = shop.faults(&format!("{BUSY_TURN}expect.{unmet}")).await;
        assert!(
            matches!(&faults[..], [one] if one.starts_with(&format!("turn 1: {fault}"))),
            "{faults:?}"
        );
    }
}

#[tokio::test]
async fn a_confirmed_write_is_never_run() {
    let shop = Shop::new();
    shop.will_call("shop__refund", json!({ "reason": "Dent" })).will_say("Done.");
    let turns = "say = 'Refund'\n[[case.turn]]\ndecide = 'confirm'\nedits = { reason = 'Late' }\n\
        [[case.turn]]\nsay = '/shop__refund reason=Again'\n\
        [[case.turn]]\ndecide = 'confirm'\nexpect.text = 'reference DRY-RUN'";

    assert_eq!(shop.faults(turns).await, [""; 0]);
    assert_eq!(shop.tools.calls("shop__refund"), [json!(null); 0]);
    assert!(format!("{:?}", shop.model.requests()[1].history).contains("Late"));
}

#[tokio::test]
async fn canned_results_come_in_order_and_other_reads_are_real() {
    let shop = Shop::new();
    let ask = |city, shown| {
        format!("say = '/shop__orders city={city}'\nexpect.cards = {{ text = '{shown}' }}\n")
    };
    let can = |day| {
        format!(
            "[[case.result]]\ntool = 'shop__orders'\narguments = {{ city = 'Oslo' }}\ndata = [{{ due = {day} }}]\n"
        )
    };
    let turns = [
        ask("Oslo", "2026-03-01"),
        ask("Ghent", "Ghent"),
        ask("Oslo", "2026-03-02"),
        ask("Oslo", "2026-03-02"),
    ];
    let case = turns.join("[[case.turn]]\n") + &can("2026-03-01") + &can("2026-03-02");

    assert_eq!(shop.faults(&case).await, [""; 0]);
    assert_eq!(shop.tools.calls("shop__orders"), [json!({ "city": "Ghent" })]);
}

#[tokio::test]
async fn a_script_must_fit_its_turn_and_its_tools() {
    let shop = Shop::new();
    let rows = [
        ("script = ['One.', 'Two.']", "the turn ended with 1 of its script's rounds unused"),
        ("script = []", "the turn failed with model_refused: The script has no further round."),
        (
            "script = [{ call = 'shop__stock' }, 'None.']\nexpect.tools = 'shop__stock'",
            "the call of shop__stock failed: Error: there is no tool named \"shop__stock\"",
        ),
    ];
    for (turn, fault) in rows {
        assert_eq!(shop.faults(&format!("say = 'Hi'\n{turn}")).await, [format!("turn 1: {fault}")]);
    }
}

#[tokio::test]
async fn a_failure_of_the_provider_fails_the_case_and_ends_it() {
    let shop = Shop::new();
    shop.model.next_round().fail(ModelErrorKind::Unauthorized, "The key is wrong.");
    let faults = shop.faults("say = 'Hi'\n[[case.turn]]\nsay = 'Hello?'").await;
    assert_eq!(faults, ["turn 1: the turn failed with model_unauthorized: The key is wrong."]);
    assert_eq!(shop.model.requests().len(), 1);
}

#[tokio::test]
async fn a_loose_pattern_leaves_the_strict_one_its_call() {
    let call = |city| format!("{{ tool = 'shop__orders', arguments = {{ city = '{city}' }} }}");
    let (oslo, ghent) = (call("Oslo"), call("Ghent"));
    let turn = format!(
        "say = 'Both'\nscript = [{{ call = [{oslo}, {ghent}] }}, 'Two.']\nexpect.tools = ['shop__orders', {oslo}]"
    );
    assert_eq!(Shop::new().faults(&turn).await, [""; 0]);
}

#[tokio::test]
async fn a_press_reaches_the_model_with_the_buttons_context() {
    let shop = Shop::new();
    let button = json!({ "id": "root", "component": "Button", "child": "label", "action": { "event": { "name": "track", "context": { "order": 7 } } } });
    let messages = json!([
        { "version": "v0.9", "createSurface": { "surfaceId": "s", "catalogId": a2ui::BASIC_CATALOG } },
        { "version": "v0.9", "updateComponents": { "surfaceId": "s", "components": [button, { "id": "label", "component": "Text", "text": "Track" }] } },
    ]);
    shop.will_call("emit_ui", json!({ "messages": messages })).will_say("Here.");
    let faults = shop
        .faults("say = 'Hi'\n[[case.turn]]\npress = 'track'\n[[case.turn]]\npress = 'pay'")
        .await;

    assert_eq!(faults, ["turn 3: no card has a button for the event \"pay\""]);
    let heard = format!("{:?}", shop.model.requests()[2].history.last());
    assert!(heard.contains(r#"track on surface s from root\n{\"order\":7}"#), "{heard}");
}

#[tokio::test]
async fn a_turn_waits_for_a_remote_agent_that_is_never_contacted() {
    let mut shop = Shop::new();
    shop.profile.agents.push(Agent { name: "billing".into(), description: String::new() });
    let spawn = json!({ "name": "Bill", "goal": "Send it", "agent": "billing" });
    shop.will_call("spawn_subtask", spawn).will_say("Started.").will_say("It is sent.");
    let case = "say = 'Bill me'\nexpect.text = 'It is sent'\n[[case.result]]\nagent = 'billing'\ntext = 'Invoice 12'";

    assert_eq!(shop.faults(case).await, [""; 0]);
    assert!(format!("{:?}", shop.model.requests()[2].history).contains("Invoice 12"));
}

/// The model answers only once four requests are waiting, so one at a time would meet the deadline.
#[tokio::test(start_paused = true)]
async fn live_cases_run_together_and_ignore_their_scripts() {
    let (shop, waiting) = (Shop::new(), Arc::new(Mutex::new(VecDeque::new())));
    shop.model.otherwise(move |_, round| {
        let mut waiting = waiting.lock();
        waiting.push_front(round);
        if waiting.len() == 4 {
            waiting.drain(..).for_each(|round| round.say("Live."));
        }
    });
    let case = |n| {
        format!(
            "[[case]]\nname = '{n}'\nturn = [{{ say = 'Hi', script = 'Scripted.', expect.text = 'Live' }}]\n"
        )
    };
    let result = shop.run(&(0..8).map(case).collect::<String>(), true).await;

    assert_eq!((result.passed, result.scripted), (8, 0));
    assert_eq!(result.cases.iter().map(|case| &*case.name).collect::<String>(), "01234567");
}

#[test]
fn a_turn_that_could_not_mean_what_it_says_is_refused() {
    let rows = [
        ("say = 'Hi'\npress = 'go'", "exactly one of"),
        ("decide = 'dismiss'\nedits = {}", "`edits` goes with"),
        ("say = 'Hi'\nexpect.text = ' '", "an expected text is empty"),
        ("say = 'Hi'\nexpect.text = 30", "a string in quotes"),
        ("say = 'Hi'\nexpect.matches = '('", "unclosed group"),
        ("say = 'Hi'\nexpect.tools = { tool = 'a', args = {} }", "unknown field `args`"),
        ("say = 'Hi'\nexpect.state = 'working'", "`awaiting-answer`"),
    ];
    for (turn, fault) in rows {
        let text = format!("[[case]]\nname = 'A'\n[[case.turn]]\n{turn}");
        let error = toml::from_str::<SuiteFile<()>>(&text).unwrap_err();
        assert!(error.message().contains(fault), "{error}");
    }
}
