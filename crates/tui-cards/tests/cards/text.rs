//! Cleaning, wrapping, Markdown and the editor.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use proptest::prelude::*;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use tui_cards::{Editor, Theme, markdown, text};

fn rows(words: &str, width: usize) -> Vec<String> {
    text::lines(words, width, Style::new()).iter().map(Line::to_string).collect()
}

fn rendered(source: &str, width: usize) -> String {
    let lines = markdown::lines(source, width, &Theme::DARK);
    lines.iter().map(|line| line.to_string().trim_end().to_owned() + "\n").collect()
}

#[test]
fn escapes_and_controls_are_removed_and_the_text_around_them_stays() {
    for (raw, shown) in [
        ("a\x1b]2;title\x07b", "ab"),
        ("\x1b[1;31mred\x1b[0m", "red"),
        ("a\x1b]8;;unfinished", "a]8;;unfinished"),
        ("a\u{9b}b\0c\x7fd\u{202e}e", "abcde"),
        ("one\r\ntwo\rthree", "one\ntwo\nthree"),
        ("a\tb\n本\tc", "a   b\n本  c"),
        ("╔═╗║╚╝╬", "┌─┐│└┘┼"),
    ] {
        assert_eq!(text::clean(raw), shown);
    }
    assert_eq!(text::pasted("a\tb\r\n╔\x1b[201~"), "a\tb\n╔");
}

#[test]
fn wrapping_counts_cells_and_never_splits_a_grapheme() {
    assert_eq!(rows("plan 計画 👩‍🔬🇳🇴 next", 7), ["plan 計", "画 👩‍🔬🇳🇴", "next"]);
    assert_eq!(rows("  well-known -5 abcdefghij", 8), ["  well-", "known -5", "abcdefgh", "ij"]);
    assert_eq!(rows("計画計画。", 8), ["計画計", "画。"]);
    assert_eq!(text::truncate("計画計画", 6), "計画…");
    assert_eq!(text::truncate("計画計", 6), "計画計");
}

#[test]
fn a_wrapped_line_keeps_its_styles() {
    let line = Line::from(vec!["one ".into(), "two three".bold(), " four".into()]);
    let expected = [vec!["one ".into(), "two".bold()], vec!["three".bold()], vec!["four".into()]];
    assert_eq!(text::wrap(&line, 8), expected.map(Line::from));
}

#[test]
fn markdown_blocks_are_laid_out() {
    let source = "# Title\nSee [the docs](https://a.example) and ![a cat](https://b.example/c.png).\n\n\
        1. First, which is long enough to wrap\n   - inner\n2. [x] Second\n\n> Quoted\n>\n> twice\n\n\
        | Item | Price |\n|---|--:|\n| A walnut bench with oiled legs | 1,180 |\n| Stool | 85 |\n\n\
        ```rust\nlet a = 1;\n```\n<b>html</b> &#27;[2J\n\n---";
    insta::assert_snapshot!(rendered(source, 30));
}

#[test]
fn a_finished_code_block_is_coloured() {
    let lines = markdown::lines("```py\nx = 'hi'\n```", 30, &Theme::DARK);
    let word = lines[0].spans.iter().find(|span| span.content == "hi");
    assert_eq!(word.map(|span| span.style), Some(Theme::DARK.success));
    let plain = markdown::lines("```py\nx = 'hi'\n```", 30, &Theme::PLAIN);
    assert!(plain[0].spans.iter().all(|span| span.style.fg.is_none()));
    assert_eq!(markdown::lines("```py\nx = 'hi'\n```", 30, &Theme::DARK), lines);
}

fn wrapped(editor: &mut Editor, width: usize) -> (Vec<String>, (usize, usize)) {
    ((0..editor.wrap(width)).map(|y| editor.row(y)).collect(), editor.caret())
}

#[test]
fn the_editor_steps_by_grapheme_word_and_row() {
    let mut editor = Editor::default();
    editor.insert("one 👩‍🔬🇳🇴 three");
    assert_eq!(wrapped(&mut editor, 9), (vec!["one 👩‍🔬🇳🇴 ".into(), "three ".into()], (5, 1)));
    assert!(editor.key(KeyCode::Up.into()) && !editor.key(KeyCode::Up.into()));
    editor.key(KeyCode::Delete.into());
    editor.key(KeyCode::Right.into());
    editor.key(KeyCode::Backspace.into());
    assert_eq!(editor.text(), "one  three");
    editor.key(KeyEvent::new(KeyCode::Char('w'), KeyModifiers::CONTROL));
    assert_eq!(editor.text(), " three");
    assert!(!editor.key(KeyEvent::new(KeyCode::Char('d'), KeyModifiers::CONTROL)));
}

#[test]
fn the_editor_shows_what_would_be_invisible() {
    let mut editor = Editor::default();
    editor.set_text("a\u{200b}b\u{202e}\x1b");
    assert_eq!(wrapped(&mut editor, 40).0, [r"a\u{200b}b\u{202e}\u{1b} "]);
}

const AWKWARD: &str =
    "([a-c *#>`|\n\t\x1b-]|1\\. |本|👩‍🔬|e\u{301}|&#27;|╔|```|\\[a\\]\\(b\\)){0,60}";

proptest! {
    #[test]
    fn wrapping_fits_and_loses_only_spaces(words in AWKWARD, width in 2..30usize) {
        let rows = rows(&words, width);
        prop_assert!(rows.iter().all(|row| text::width(row) <= width), "{rows:?}");
        let bare = |words: &str| words.replace([' ', '\n'], "");
        prop_assert_eq!(bare(&rows.concat()), bare(&text::clean(&words)));
    }

    #[test]
    fn an_edited_text_wraps_as_a_new_one_does(
        edits in proptest::collection::vec((0..12usize, 0..30usize, 0..4usize, "[ab \n\t本🇳\u{301}]{0,25}"), 1..12),
        width in 1..12usize,
    ) {
        let mut editor = Editor::default();
        editor.wrap(width);
        for (column, row, deletions, typed) in edits {
            editor.click(column, row);
            (0..deletions).for_each(|_| _ = editor.key(KeyCode::Backspace.into()));
            editor.insert(&typed);
            let mut new = Editor::default();
            new.set_text(editor.text());
            prop_assert_eq!(wrapped(&mut editor, width).0, wrapped(&mut new, width).0);
        }
    }

    #[test]
    fn cleaning_does_not_depend_on_what_follows(words in "[a\u{7f}-\u{a1}\u{2027}-\u{202f}\u{2065}-\u{206a}═-╭]{0,3}") {
        let with_control = format!("{words}\0");
        prop_assert_eq!(text::clean(&words), text::clean(&with_control));
    }

    #[test]
    fn markdown_fits_and_is_clean(source in AWKWARD, width in 4..30usize) {
        for row in rendered(&source, width).lines() {
            prop_assert!(text::width(row) <= width, "{row:?}");
            prop_assert_eq!(text::clean(row), row);
        }
    }
}
