//! What `send` says beside the answer.

use serde_json::json;

use crate::scene::{SYNTHETIC, Scene};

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
fn only_a_mistyped_command_gets_a_suggestion() {
    let scene = Scene::serve(SYNTHETIC);
    assert!(scene.remarks_on("/invit bob watcher").contains("did you mean /invite?"));
    for text in ["/invite bob watcher", "/etc/hosts is empty"] {
        assert!(scene.remarks_on(text).starts_with("Go on with"), "{text}");
    }
}
