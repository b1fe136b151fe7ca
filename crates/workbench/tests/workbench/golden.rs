//! Turning stored tasks into cases.

use kernel::{Content, Wait, ports::ModelErrorKind};

use crate::shop::{Shop, delegated_visit, long_visit};

#[tokio::test(start_paused = true)]
async fn a_saved_task_passes_with_no_model_and_no_tool_and_can_fail() {
    let golden = long_visit(&Shop::new()).await.recording().await.to_golden("A visit").unwrap();
    assert_eq!((golden.turns, golden.cut_short), (6, None));
    assert!(golden.toml.contains("edits = { reason = \"Deep dent\" }"), "{}", golden.toml);

    let mut shop = Shop::new();
    let result = shop.run(&golden.toml, false).await;
    assert_eq!(result.cases[0].faults().collect::<Vec<_>>(), [""; 0], "{}", golden.toml);
    assert!(shop.model.requests().is_empty() && shop.tools.calls("shop__orders").is_empty());

    shop.profile.knowledge = None;
    assert_eq!(shop.run(&golden.toml, false).await.failed, 1);
}

#[tokio::test(start_paused = true)]
async fn a_sub_task_gets_rounds_of_its_own() {
    let golden = delegated_visit(&Shop::new()).await.recording().await.to_golden("A").unwrap();
    let result = Shop::new().run(&golden.toml, false).await;
    assert_eq!(result.cases[0].faults().collect::<Vec<_>>(), [""; 0], "{}", golden.toml);
    assert_eq!((golden.turns, result.cases[0].rounds), (2, 5));
}

#[tokio::test(start_paused = true)]
async fn a_case_ends_before_a_turn_that_no_script_could_repeat() {
    let shop = Shop::new();
    let mut visit = shop.open();
    visit.say("Hello").await;
    let _unfinished = shop.model.next_round();
    visit.send(Content::Text("One".into()), Wait::Stored).await;
    visit.send(Content::Text("and two".into()), Wait::Stored).await;
    let golden = visit.recording().await.to_golden("A").unwrap();
    assert_eq!((golden.turns, golden.cut_short.is_some()), (1, true));

    let shop = Shop::new();
    let mut visit = shop.open();
    shop.model.next_round().fail(ModelErrorKind::Unavailable, "It is down.");
    visit.say("Hello").await;
    assert_eq!(
        visit.recording().await.to_golden("A").unwrap_err(),
        "the model failed or was cut off"
    );
}
