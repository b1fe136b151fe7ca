//! Talking, resuming, reconnecting and leaving.

use crate::program::Process;
use crate::scene::{SYNTHETIC, Scene};
use crate::terminal::Terminal;

const PARKED: &str = "INPUT_REQUIRED · awaiting-next-message";

#[test]
fn a_second_terminal_resumes_the_task_and_both_see_it_end() {
    let scene = Scene::serve(SYNTHETIC);
    let mut first = scene.alice();
    first.say("2").shows("• 00000001").shows(PARKED).shows(&format!("{}/ui/?task=", scene.url()));

    let mut second = scene.alice();
    second.ctrl(b't').shows("INPUT_REQUIRED").keys("\r").shows("• 00000001");
    second.say("3").shows("• 000000010002").shows(PARKED).ctrl(b'd').shows("COMPLETED");
    first.shows("• 000000010002").shows("COMPLETED");

    first.say("4").shows("New task").shows("• 0000000100020003").shows(PARKED);
    assert_eq!(first.ctrl(b'q').exit(), 0);
}

#[test]
fn cancel_keeps_the_text_that_had_come() {
    let scene = Scene::serve(SYNTHETIC);
    let mut terminal = scene.alice();
    terminal.say("9999@5").shows("• 00000001").shows("WORKING");
    terminal.ctrl(b'c').shows("CANCELED").shows("• 00000001");
    terminal.ctrl(b'c').shows("The task is already CANCELED");
}

#[test]
fn a_crash_in_mid_reply_costs_neither_the_reply_nor_a_message() {
    let mut scene = Scene::serve(SYNTHETIC);
    let mut terminal = scene.alice();
    terminal.say("12@4").shows("• 0000");
    scene.crash();
    terminal.shows("reconnecting");
    scene.restart();
    let whole: String = (0..12).map(|chunk| format!("{chunk:04x}")).collect();
    terminal.shows(&format!("• {whole}")).shows(PARKED).shows("● connected");
    assert_eq!(terminal.screen().contents().matches("• 0000").count(), 1);

    scene.crash();
    terminal.say("2").shows("Sending 2");
    scene.restart();
    terminal.shows("┃ 2").until("a second reply", |screen| screen.matches("• 0000").count() == 2);
}

#[test]
fn earlier_entries_are_fetched_for_a_search() {
    let scene = Scene::serve(SYNTHETIC);
    let mut terminal = scene.alice();
    terminal.say("a needle").shows(PARKED);
    let screen = terminal.screen().contents();
    let task = screen.split_once("?task=").unwrap().1.split(['&', '\n']).next().unwrap();
    for _ in 0..20 {
        scene.run(&["send", "--url", &scene.url(), "--participant", "alice", "--task", task, "1"]);
    }

    let mut later = scene.tui(&["--participant", "alice", "--task", task]);
    later.shows("earlier entries").ctrl(b'f').keys("NEEDLE").shows("1 of 1").shows("▶ a needle");
}

#[test]
fn a_paste_is_one_draft_with_or_without_brackets() {
    let scene = Scene::serve(SYNTHETIC);
    let mut terminal = scene.alice();
    terminal.keys("\x1b[200~Two stools\r本棚\r\x1b[201~").shows("本棚");
    terminal.keys("A lamp\rA rug").shows("A rug").shows("no task");
    terminal.keys("\r").shows("┃ Two stools").shows("┃ 本棚").shows("┃ A lamp").shows("┃ A rug");
}

#[test]
fn a_small_colourless_terminal_folds_the_pane_and_is_restored_after_a_signal() {
    let scene = Scene::serve(SYNTHETIC);
    let args = ["tui", "--url", &scene.url(), "--participant", "alice"];
    let mut terminal = Terminal::run(scene.folder(), &args, &[("NO_COLOR", "1")]);
    terminal.shows("Trace").say("2").shows(PARKED);
    terminal.resize(80, 24).shows("ctrl+d Complete  ctrl+c Cancel  f3 Pane").shows(PARKED);

    let screen = terminal.screen();
    assert!(!screen.contents().contains("Trace"));
    let mut cells =
        (0..24).flat_map(|row| (0..80).filter_map(move |column| screen.cell(row, column)));
    assert!(cells.all(|cell| cell.fgcolor() == vt100::Color::Default));
    assert_eq!(terminal.signal("TERM").exit(), 0);
}

#[test]
fn it_talks_to_an_agent_on_the_official_sdk() {
    let ((_agent, url), home) = (Process::other_agent(), tempfile::tempdir().unwrap());
    let mut terminal =
        Terminal::run(home.path(), &["tui", "--url", &url, "--participant", "alice"], &[]);
    terminal.shows("Says it back").say("Hello").shows("[application/pdf]").shows("COMPLETED");
    terminal.say("Ask me").shows("Which colour?").shows("INPUT_REQUIRED");
    terminal.say("Blue").shows("You said: Blue").shows("COMPLETED");
    assert_eq!(terminal.screen().contents().matches("You said: Hello").count(), 1);
}
