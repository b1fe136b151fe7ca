//! Messages, their repeats, and the ends of a task.

use kernel::{
    Caller, Content, FailureCode, Incoming, Lifecycle, Refusal, State, ports::ModelErrorKind,
    testing::Fault,
};

use crate::scene::*;

#[tokio::test(start_paused = true)]
async fn a_message_gets_an_answer_and_the_task_stays_open() {
    let scene = Scene::new();
    scene.will_say("Hello.");
    let task = scene.start("Good morning.\nI have a question.").await;

    assert_eq!((task.status.state, answer(&task)), (State::AwaitingMessage, "Hello."));
    assert_eq!(task.details.name, "Good morning.");
}

#[tokio::test(start_paused = true)]
async fn a_message_during_a_turn_is_answered_before_the_task_parks() {
    let scene = Scene::new();
    let round = scene.model.next_round();
    scene.will_say("Walnut, then.");
    let (first, watch) = scene.harness.stream(text(None, "Oak.")).await.unwrap();
    scene.post(text(Some(first.id), "No, walnut.")).await;
    round.say("Oak it is.");

    let rests = updates(watch).await.unwrap().into_iter().filter_map(|update| match update {
        kernel::Update::Status { status, .. } if status.state.is_at_rest() => status.message,
        _ => None,
    });
    assert_eq!(
        rests.map(|it| it.text().unwrap().to_string()).collect::<Vec<_>>(),
        ["Walnut, then."]
    );
    assert!(scene.prompt().contains("No, walnut."));
}

#[tokio::test(start_paused = true)]
async fn a_repeated_message_has_no_second_effect_even_after_a_restart_and_the_end() {
    let mut scene = Scene::new();
    let first = text(None, "Two stools.");
    let (a, b) = tokio::join!(scene.send(first.clone()), scene.send(first.clone()));
    let id = a.unwrap().id;
    assert_eq!(b.unwrap().id, id);

    let complete = Incoming::new(alice(), Some(id), Content::Complete);
    scene.send(complete.clone()).await.unwrap();
    scene.crash().await;

    for repeat in [first, complete] {
        let task = scene.send(repeat).await.unwrap();
        assert_eq!((task.id, task.status.state), (id, State::Completed));
    }
    assert_eq!(scene.model.requests().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn two_people_may_use_the_same_message_id() {
    let scene = Scene::new();
    let hers = text(None, "Mine.");
    let his = Incoming { caller: Caller::person("bob"), ..hers.clone() };
    assert_ne!(scene.send(hers).await.unwrap().id, scene.send(his).await.unwrap().id);
}

#[tokio::test(start_paused = true)]
async fn a_turn_that_a_crash_cut_off_finishes_by_itself() {
    let mut scene = Scene::new();
    let round = scene.model.next_round();
    round.write("Yes, beh");
    let id = scene.post(text(None, "Is there parking?")).await;

    scene.will_say("Yes, behind the inn.");
    scene.crash().await;

    let task = scene.get(id).await;
    assert_eq!(transcript(&task), ["alice: Is there parking?", "agent: Yes, behind the inn."]);
    assert_eq!(task.status.state, State::AwaitingMessage);
}

#[tokio::test(start_paused = true)]
async fn cancel_keeps_the_text_so_far_and_the_first_end_stands() {
    let scene = Scene::new();
    let round = scene.model.next_round();
    round.write("Once upon");
    let id = scene.post(text(None, "A story.")).await;

    let task = scene.harness.cancel(&alice(), id).await.unwrap();

    assert_eq!(task.status.state, State::Canceled);
    assert_eq!(transcript(&task), ["alice: A story.", "agent: Once upon"]);
    let complete = Incoming::new(alice(), Some(id), Content::Complete);
    assert_eq!(scene.send(complete).await, Err(Refusal::Ended));
    assert_eq!(scene.harness.cancel(&alice(), id).await, Err(Refusal::Ended));
}

#[tokio::test(start_paused = true)]
async fn a_failure_leaves_a_conversation_open_and_ends_a_delegated_task() {
    for (lifecycle, state) in
        [(Lifecycle::Conversation, State::AwaitingMessage), (Lifecycle::Delegated, State::Failed)]
    {
        let scene = Scene::with(|settings, _| settings.lifecycle = lifecycle);
        scene.model.next_round().fail(ModelErrorKind::Unauthorized, "The key is wrong.");
        let task = scene.start("Hello?").await;
        assert_eq!((task.status.state, answer(&task)), (state, "The key is wrong."));
        assert_eq!(failure(&task), Some(FailureCode::ModelUnauthorized));
    }
}

#[tokio::test(start_paused = true)]
async fn a_delegated_task_completes_with_its_answer() {
    let scene = Scene::with(|settings, _| settings.lifecycle = Lifecycle::Delegated);
    let task = scene.start("Count.").await;
    assert_eq!((task.status.state, answer(&task)), (State::Completed, "OK."));
}

#[tokio::test(start_paused = true)]
async fn a_stranger_finds_no_task() {
    let scene = Scene::new();
    let (id, bob) = (scene.start("Private.").await.id, Caller::person("bob"));

    assert_eq!(scene.harness.get(Some(&bob.id), id).await, Err(Refusal::NotFound));
    assert_eq!(scene.harness.subscribe(&bob.id, id).await.err(), Some(Refusal::NotFound));
    assert_eq!(scene.harness.cancel(&bob, id).await, Err(Refusal::NotFound));
    let intrusion = Incoming { caller: bob, ..text(Some(id), "Hello.") };
    assert_eq!(scene.send(intrusion).await, Err(Refusal::NotFound));
}

#[tokio::test(start_paused = true)]
async fn a_full_disk_is_reported_and_the_answer_is_saved_once_there_is_room() {
    let scene = Scene::new();
    let round = scene.model.next_round();
    let (task, watch) = scene.harness.stream(text(None, "Hello.")).await.unwrap();
    scene.store.fail_when(|| Some(Fault::Lost));
    round.say("Good morning.");

    assert!(matches!(updates(watch).await, Err(Refusal::Store(_))));
    assert!(matches!(scene.send(text(None, "Another.")).await, Err(Refusal::Store(_))));

    scene.store.fail_when(|| None);
    pass(2).await;
    assert_eq!(answer(&scene.get(task.id).await), "Good morning.");
    assert_eq!(scene.model.requests().len(), 1, "a finished round is not run again");
}

#[tokio::test(start_paused = true)]
async fn the_rate_limit_is_a_sliding_window_that_says_when_to_come_back() {
    let scene = Scene::with(|settings, _| settings.limits.messages_per_minute = Some(2));
    scene.start("One.").await;
    pass(40).await;
    scene.start("Two.").await;

    let Err(Refusal::Limited { retry_after, .. }) = scene.send(text(None, "Three.")).await else {
        panic!("the third message is refused")
    };
    assert_eq!(retry_after.as_secs(), 20);
    pass(20).await;
    scene.start("Three.").await;
    assert!(scene.send(text(None, "Four.")).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_message_past_the_cap_on_running_turns_is_refused_until_one_ends() {
    let scene = Scene::with(|settings, _| settings.limits.running_turns = Some(1));
    let round = scene.model.next_round();
    scene.post(text(None, "One.")).await;
    assert!(matches!(scene.send(text(None, "Two.")).await, Err(Refusal::Limited { .. })));

    round.say("Done.");
    settle().await;
    assert_eq!(answer(&scene.start("Two.").await), "OK.");
}
