//! Progressive drawing: what shows early, and that the end is the same however the text is cut.

use a2ui::emit::accept;
use a2ui::{Canvas, Change, Draft, Message, Surface, read_file, validate};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::peers;
use crate::support::*;

fn arguments(messages: Value) -> String {
    json!({"messages": messages}).to_string()
}

/// Streams `text` in pieces of the given lengths, over and over, and returns each batch.
fn stream(draft: &mut Draft, text: &str, lengths: &[usize]) -> Vec<Vec<Message>> {
    let mut chars = text.chars();
    let pieces =
        lengths.iter().cycle().map(|length| chars.by_ref().take(*length).collect::<String>());
    pieces
        .take_while(|piece| !piece.is_empty())
        .map(|piece| draft.push(&piece, &canvas(true)))
        .collect()
}

/// Ends the call as the kernel does, and checks that a watcher has what the task stores.
fn assert_converges(text: &str, lengths: &[usize]) {
    let (mut draft, mut watcher, mut task) =
        (Draft::default(), Client::default(), Client::default());
    let mut sent = stream(&mut draft, text, lengths).concat();
    watcher.receive(&sent);
    assert_eq!(watcher.0.len(), draft.surfaces().count());
    assert!(draft.surfaces().all(|shown| watcher.0[shown.id()].data() == shown.data()));
    sent.extend(watcher.0.keys().map(|id| Message::delete(id)));
    assert_eq!(validate(&sent), [], "every piece is valid");

    task.receive(&accept(text, &canvas(true)).unwrap_or_default());
    for shown in draft.surfaces() {
        if let Some(stored) = task.0.get(shown.id()) {
            watcher.receive(&shown.diff(stored));
            assert_eq!(&watcher.0[shown.id()], stored);
        }
    }
}

fn shown_after(text: &str, marker: &str) -> Option<Surface> {
    let mut draft = Draft::default();
    stream(&mut draft, &text[..text.find(marker).unwrap()], &[3]);
    draft.surfaces().next().cloned()
}

#[test]
fn finished_components_appear_and_unfinished_ones_wait() {
    let components =
        json!([column("root", json!(["a", "b"])), text("a", "First"), text("b", "Second")]);
    let written =
        arguments(card(components, json!({"components": [{"x": "done"}, {"y": "short"}]})));
    assert_eq!(shown_after(&written, "children"), None);
    assert_eq!(texts(&shown_after(&written, "ond").unwrap()), ["First"]);
    assert_eq!(shown_after(&written, "ort").unwrap().get("/components/0/x"), Some(&json!("done")));
}

#[test]
fn a_long_string_grows_by_tenths_on_a_bound_path() {
    let story = "Once upon a time. ".repeat(3_000);
    let literal = card(json!([text("root", story.as_str())]), json!({}));
    let bound = card(json!([text("root", json!({"path": "/story"}))]), json!({"story": story}));
    for written in [literal, bound].map(arguments) {
        let mut draft = Draft::default();
        let sent = stream(&mut draft, &written[..written.rfind("time").unwrap()], &[4]).concat();
        let lengths: Vec<_> = (sent.iter())
            .filter_map(|message| match &message.change {
                Change::Data { value, .. } => value.as_ref()?.as_str().map(str::len),
                _ => None,
            })
            .collect();
        assert!(
            lengths.len() > 20 && lengths.windows(2).all(|pair| pair[1] * 10 >= pair[0] * 11),
            "{lengths:?}"
        );
        let shown = texts(draft.surfaces().next().unwrap()).concat();
        assert!(story.starts_with(&shown) && shown.len() * 12 > story.len() * 10);
        assert_converges(&written, &[4]);
    }
}

#[test]
fn a_large_card_is_sent_once_in_few_batches() {
    let ids: Vec<_> = (0..3_000).map(|at| format!("t{at}")).collect();
    let components =
        [column("root", json!(ids))].into_iter().chain(ids.iter().map(|id| text(id, "Row")));
    let written = arguments(card(components.collect(), json!({})));
    let mut batches = stream(&mut Draft::default(), &written, &[5]);
    batches.retain(|batch| !batch.is_empty());
    assert!((10..50).contains(&batches.len()), "{}", batches.len());
    assert!(json!(batches).to_string().len() < written.len() * 11 / 10);
}

#[test]
fn nothing_unsafe_or_of_an_existing_surface_is_shown_early() {
    let cycle = card(json!([column("root", json!(["root"]))]), json!({}));
    let hello = card(json!([text("root", "Hello")]), json!({}));
    for written in [arguments(cycle), arguments(hello.clone()).replace("\"s\"", "\"harness-1\"")] {
        assert_eq!(stream(&mut Draft::default(), &written, &[1]).concat(), []);
    }
    let existing = fold(&decode(hello.clone()));
    let canvas = Canvas { surface: &|_| Some(&existing), ..canvas(true) };
    assert_eq!(Draft::default().push(&arguments(hello), &canvas), []);
}

#[test]
fn each_official_example_shows_in_its_first_half_and_ends_whole() {
    for example in peers::examples() {
        let written = arguments(json!(read_file(&example).unwrap()));
        let first = stream(&mut Draft::default(), &written, &[40])
            .iter()
            .position(|batch| !batch.is_empty());
        assert!(first.unwrap() * 40 < (written.len() / 2).max(600), "{written}");
        assert_converges(&written, &[97]);
    }
}

fn written() -> impl Strategy<Value = String> {
    (any_json(), "[a-zé😀\"\\\\\n ]{0,120}", any::<bool>()).prop_map(|(data, story, is_rich)| {
        let last = if is_rich { "Typography" } else { "Text" };
        let components = json!([column("root", json!(["a", "b"])), text("a", story), {"id": "b", "component": last, "text": "End"}]);
        arguments(card(components, json!({"any": data}))).replace('😀', r"\ud83d\ude00")
    })
}

proptest! {
    #[test]
    fn the_end_is_the_same_wherever_the_stream_is_cut(text in written(), lengths in prop::collection::vec(1..40usize, 1..5)) {
        let strict: Value = serde_json::from_str(&text).unwrap();
        prop_assert_eq!(&accept(&text, &canvas(true)).unwrap()[1..], &decode(strict["messages"].clone())[1..]);
        assert_converges(&text, &lengths);
    }

    #[test]
    fn damaged_arguments_show_only_valid_pieces(
        text in written(),
        damage in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, "[\\[\\]{}\",:\\\\u0 ]{0,2}"), 1..3),
    ) {
        let mut chars: Vec<_> = text.chars().collect();
        for (place, length, replacement) in damage {
            let start = place.index(chars.len());
            chars.splice(start..chars.len().min(start + length), replacement.chars());
        }
        let mut draft = Draft::default();
        let mut sent = stream(&mut draft, &String::from_iter(&chars), &[7]).concat();
        sent.extend(draft.surfaces().map(|shown| Message::delete(shown.id())));
        prop_assert_eq!(validate(&sent), []);
        if let Ok(messages) = accept(&String::from_iter(&chars), &canvas(true)) {
            prop_assert_eq!(validate(&messages), []);
        }
    }
}
