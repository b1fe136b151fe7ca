//! Tokens, a public agent's session, and what is refused before the screen is taken.

use crate::scene::{SYNTHETIC, Scene};

#[test]
fn a_token_names_the_participant_and_a_bad_one_is_refused_at_once() {
    let scene = Scene::serve(&format!("{SYNTHETIC}[auth]\nmode = 'token'"));
    let token = scene.run(&["token", "create", "--participant", "imogen"]);
    scene.tui(&["--token", &token]).shows("Enter to send as imogen").say("2").shows("• 00000001");

    assert_eq!(scene.tui(&["--token", "made-up"]).shows("--token").exit(), 1);
}

#[test]
fn a_visitor_finds_their_tasks_again() {
    let scene = Scene::serve(&format!("{SYNTHETIC}[auth]\nmode = 'public'"));
    let mut terminal = scene.alice();
    assert_eq!(terminal.say("2").shows("awaiting-next-message").ctrl(b'q').exit(), 0);

    scene.alice().ctrl(b't').shows("INPUT_REQUIRED").keys("\r").shows("• 00000001");
}

#[test]
fn a_limited_message_returns_to_the_composer() {
    let scene = Scene::serve(&format!("{SYNTHETIC}[limits]\nmessages_per_minute = 1"));
    let mut terminal = scene.alice();
    terminal.say("1").shows("awaiting-next-message");
    terminal.say("One too many").shows("Not sent").shows("try again").shows("│ › One too many");
}

#[test]
fn an_unknown_task_and_an_absent_server_are_named() {
    let mut scene = Scene::serve(SYNTHETIC);
    assert_eq!(
        scene.tui(&["--participant", "alice", "--task", "t9"]).shows("no task t9").exit(),
        1
    );
    scene.crash();
    assert_eq!(scene.tui(&["--participant", "alice"]).shows("cannot reach").exit(), 1);
}
