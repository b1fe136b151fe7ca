//! TextField: short, long, number and obscured. It grows to show its whole value.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::text::Line;

use super::{Input, Node};
use crate::control::{Click, Control, Hint, Reply};
use crate::layout::{Border, Extent, Pass, Piece, View};
use crate::tree::{Props, Remembered};
use crate::{Editor, text};

const TEXT: usize = 0;
const LONG_TEXT_ROWS: usize = 3;

struct Field {
    input: Input,
    value: String,
    is_long: bool,
    editor: Remembered<Editor>,
}

pub(super) fn read(props: &mut Props) -> Node {
    let mut input = Input::read(props);
    let value = props.value_text();
    let variant = props.word("variant");
    if props.is_edited() && input.problems.is_empty() && !value.is_empty() {
        let pattern = props.word("validationRegexp");
        if variant == "number" && !value.trim().parse().is_ok_and(f64::is_finite) {
            input.problems.push("Enter a number".into());
        } else if a2ui::matches_pattern(pattern, &value) == Some(false) {
            input.problems.push("This is not in the expected format".into());
        }
    }
    let editor = props.remember::<Editor>();
    editor.borrow_mut().obscure(variant == "obscured");
    // The server, or another input bound to the same path, may have changed it.
    if editor.borrow().text() != value {
        editor.borrow_mut().set_text(&value);
    }
    props.register(Field { input, value, is_long: variant == "longText", editor })
}

impl Field {
    fn reply(&self) -> Reply {
        let editor = self.editor.borrow();
        if editor.text() == self.value { Reply::Used } else { Reply::Set(editor.text().into()) }
    }
}

impl View for Field {
    fn extent(&self) -> Extent {
        let label = text::width(&self.input.label) + 2;
        Extent::filling(label.clamp(14, 24), label.max(24)).plus(Border::CELLS)
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        self.input.boxed(width, pass, |width| {
            let mut editor = self.editor.borrow_mut();
            let mut lines: Vec<Line> =
                (0..editor.wrap(width)).map(|y| editor.row(y).into()).collect();
            if self.is_long && lines.len() < LONG_TEXT_ROWS {
                lines.resize(LONG_TEXT_ROWS, Line::default());
            }
            let mut piece = Piece::lines(lines, width);
            piece.width = width;
            if pass.has_focus(self.input.id) {
                let (x, y) = editor.caret();
                piece.set_caret(x, y);
            }
            piece.part(self.input.id, TEXT)
        })
    }
}

impl Control for Field {
    fn key(&self, key: KeyEvent) -> Reply {
        match key.code {
            KeyCode::Enter if self.is_long => self.paste("\n"),
            KeyCode::Enter => Reply::Next,
            _ if self.editor.borrow_mut().key(key) => self.reply(),
            _ => Reply::Ignored,
        }
    }

    fn click(&self, click: Click) -> Reply {
        let row = if click.part == Some(TEXT) { click.y } else { usize::MAX };
        self.editor.borrow_mut().click(click.x, row);
        Reply::Used
    }

    fn paste(&self, pasted: &str) -> Reply {
        let mut pasted = text::pasted(pasted);
        if !self.is_long {
            pasted = pasted.trim_matches('\n').replace('\n', " ");
        }
        self.editor.borrow_mut().insert(&pasted);
        self.reply()
    }

    fn hints(&self) -> Vec<Hint> {
        Vec::from_iter(self.is_long.then(|| ("enter", "new line".into())))
    }
}
