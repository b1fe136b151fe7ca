//! What `send` says beside the answer.

use serde_json::json;

use crate::{
    program::{BINARY, Process, command},
    scene::{SYNTHETIC, Scene},
};

#[test]
fn an_answer_that_was_cut_off_is_noted() {
    let fixtures = json!([
        { "match": { "userMessage": "long" }, "response": { "content": "Once", "finishReason": "length" } },
        { "match": { "userMessage": "short" }, "response": { "content": "Done." } },
    ]);
    let scene = Scene::scripted(fixtures, "");
    assert!(scene.remarks_on("long").starts_with("note: This answer was cut off"));
    assert!(scene.remarks_on("short").starts_with("Go on with"));
}

#[test]
fn what_another_agent_says_on_the_way_is_no_note() {
    let ((_agent, url), home) = (Process::other_agent(), tempfile::tempdir().unwrap());
    let send = |last: &[&str]| {
        let mut send =
            command(BINARY, home.path(), &["send", "--participant", "alice", "--url", &url]);
        let output = send.args(last).output().unwrap();
        [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap())
    };
    assert!(send(&["--json", "Think"])[0].contains("One moment."));
    assert_eq!(send(&["Think"]), ["You said: Think\n", ""]);
}

#[test]
fn only_a_mistyped_command_gets_a_suggestion() {
    let scene = Scene::serve(SYNTHETIC);
    assert!(scene.remarks_on("/invit bob watcher").contains("did you mean /invite?"));
    for text in ["/invite bob watcher", "/etc/hosts is empty"] {
        assert!(scene.remarks_on(text).starts_with("Go on with"), "{text}");
    }
}
