//! DateTimeInput: segments that take digits and arrows, and a calendar that opens under them.

use crossterm::event::{KeyCode, KeyEvent};
use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use ratatui::style::Style;
use ratatui::text::Span;

use super::moment::{Shape, Unit};
use super::{Input, Node};
use crate::control::{self, Click, Control, Hint, Reply};
use crate::layout::{Border, Extent, Pass, Piece, View};
use crate::text;
use crate::tree::{Props, Remembered};

// Parts below these are the segments.
const LESS: usize = 10;
const MORE: usize = 11;
const CALENDAR: usize = 12;
const EARLIER_MONTH: usize = 13;
const LATER_MONTH: usize = 14;
/// The part before the first of the month.
const DAYS: usize = 20;
const WEEK_CELLS: usize = 20;

struct DateTimeInput {
    input: Input,
    shape: Shape,
    value: Option<DateTime>,
    min: Option<DateTime>,
    max: Option<DateTime>,
    state: Remembered<State>,
}

#[derive(Default)]
struct State {
    segment: usize,
    /// What has been typed into the segment so far.
    digits: String,
    /// The day under the cursor of the open calendar.
    calendar: Option<DateTime>,
}

pub(super) fn read(props: &mut Props) -> Node {
    let iso = props.value_text();
    let (date, time) = (props.flag("enableDate"), props.flag("enableTime"));
    let shape = Shape {
        has_date: date || !time,
        has_time: time || !date,
        is_instant: !iso.contains(':') || iso.parse::<Timestamp>().is_ok(),
        zone: props.locale().zone().clone(),
    };
    let state = props.remember::<State>();
    let segment = state.borrow().segment.min(shape.units().len() - 1);
    state.borrow_mut().segment = segment;
    let editor = DateTimeInput {
        input: Input::read(props),
        value: shape.read(&iso, Time::MIN),
        min: shape.read(&props.text("min"), Time::MIN),
        max: shape.read(&props.text("max"), Time::constant(23, 59, 0, 0)),
        shape,
        state,
    };
    props.register(editor)
}

impl DateTimeInput {
    fn limit(&self, moment: DateTime) -> DateTime {
        let moment = self.shape.confine(moment);
        moment.max(self.min.unwrap_or(moment)).min(self.max.unwrap_or(DateTime::MAX))
    }

    fn current(&self) -> DateTime {
        self.value.unwrap_or_else(|| self.limit(self.shape.now()))
    }

    fn set(&self, moment: DateTime) -> Reply {
        Reply::Set(self.shape.write(self.limit(moment)).into())
    }

    /// The first step on an empty value gives the present.
    fn step(&self, state: &State, amount: i16) -> Reply {
        let amount = if self.value.is_some() { amount } else { 0 };
        self.set(self.shape.units()[state.segment].add(self.current(), amount))
    }

    fn type_digit(&self, state: &mut State, digit: char) -> Reply {
        let unit = self.shape.units()[state.segment];
        state.digits.push(digit);
        let number = state.digits.parse().unwrap_or(0);
        let is_complete = state.digits.len() == unit.blank().len();
        if is_complete {
            state.digits.clear();
            state.segment = (state.segment + 1).min(self.shape.units().len() - 1);
        }
        // One digit is a whole month or day to someone who then moves on, but never a year.
        match unit.set(self.current(), number) {
            Some(moment) if is_complete || (unit != Unit::Year && self.limit(moment) == moment) => {
                self.set(moment)
            }
            _ => Reply::Used,
        }
    }

    fn calendar_key(&self, state: &mut State, day: DateTime, key: KeyEvent) -> Reply {
        let (unit, amount) = match key.code {
            KeyCode::Left => (Unit::Day, -1),
            KeyCode::Right => (Unit::Day, 1),
            KeyCode::Up => (Unit::Day, -7),
            KeyCode::Down => (Unit::Day, 7),
            KeyCode::Char('[') => (Unit::Month, -1),
            KeyCode::Char(']') => (Unit::Month, 1),
            code if code == KeyCode::Esc || control::is_press(key) => {
                state.calendar = None;
                return if code == KeyCode::Esc { Reply::Used } else { self.set(day) };
            }
            _ => return Reply::Ignored,
        };
        state.calendar = Some(self.limit(unit.add(day, amount)));
        Reply::Used
    }

    fn segments(&self, width: usize, pass: &Pass) -> Piece {
        let (theme, id, state) = (pass.theme, self.input.id, self.state.borrow());
        let word = |words: &str, style| Piece::line(Span::styled(words.to_owned(), style), width);
        let mut parts = Vec::new();
        for (index, &unit) in self.shape.units().iter().enumerate() {
            let (blank, is_current) = (unit.blank(), pass.has_focus(id) && index == state.segment);
            let (words, style) = match self.value {
                _ if is_current && !state.digits.is_empty() => {
                    (format!("{:_<1$}", state.digits, blank.len()), theme.text)
                }
                Some(value) => (format!("{:01$}", unit.of(value), blank.len()), theme.text),
                None => (blank.into(), theme.muted),
            };
            let separator = match unit {
                _ if index == 0 => "",
                Unit::Hour => " ",
                Unit::Minute => ":",
                _ => "-",
            };
            parts.push(word(separator, theme.muted));
            parts.push(
                word(&words, if is_current { theme.selected } else { style }).part(id, index),
            );
        }
        parts.push(word(" ▴", theme.muted).part(id, MORE));
        parts.push(word(" ▾", theme.muted).part(id, LESS));
        parts.extend(self.shape.has_date.then(|| word(" ▦", theme.accent).part(id, CALENDAR)));
        Piece::flow(parts, width, 0)
    }

    fn calendar(&self, day: DateTime, pass: &Pass) -> Piece {
        let (theme, id) = (pass.theme, self.input.id);
        let word =
            |words: String, style: Style| Piece::line(Span::styled(words, style), WEEK_CELLS);
        let mut month = Piece::default();
        let title = format!("{:^16}", day.strftime("%B %Y").to_string());
        month.place(0, 0, word("‹ ".into(), theme.accent).part(id, EARLIER_MONTH));
        month.place(2, 0, word(title, theme.strong));
        month.place(18, 0, word(" ›".into(), theme.accent).part(id, LATER_MONTH));
        month.place(0, 1, word("Mo Tu We Th Fr Sa Su".into(), theme.muted));
        let lead = day.first_of_month().weekday().to_monday_zero_offset() as usize;
        for number in 1..=day.days_in_month() {
            let date = Unit::Day.set(day, number.into()).unwrap_or(day);
            let style = match number == day.day() {
                true => theme.selected,
                false if self.limit(date).date() != date.date() => theme.muted,
                false => theme.text,
            };
            let cell = word(format!("{number:2}"), style).part(id, DAYS + number as usize);
            let place = lead + number as usize - 1;
            month.place(place % 7 * 3, 2 + place / 7, cell);
        }
        month
    }
}

impl View for DateTimeInput {
    fn extent(&self) -> Extent {
        let cells = if self.shape.has_date { WEEK_CELLS + 2 } else { 9 };
        Extent::filling(cells, text::width(&self.input.label) + 2).plus(Border::CELLS)
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        if !pass.has_focus(self.input.id) {
            self.state.take();
        }
        self.input.boxed(width, pass, |width| {
            let open = self.state.borrow().calendar.filter(|_| width >= WEEK_CELLS);
            let calendar = open.map(|day| self.calendar(day, pass));
            Piece::stack([self.segments(width, pass)].into_iter().chain(calendar))
        })
    }
}

impl Control for DateTimeInput {
    fn key(&self, key: KeyEvent) -> Reply {
        let state = &mut *self.state.borrow_mut();
        if let Some(day) = state.calendar {
            return self.calendar_key(state, day, key);
        }
        if let Some(digit) = control::typed(key).filter(char::is_ascii_digit) {
            return self.type_digit(state, digit);
        }
        let digits = std::mem::take(&mut state.digits);
        let was_typing = !digits.is_empty();
        let next = (state.segment + 1).min(self.shape.units().len() - 1);
        match key.code {
            KeyCode::Left => state.segment = state.segment.saturating_sub(1),
            KeyCode::Right => state.segment = next,
            KeyCode::Char('-' | '/' | '.' | ':' | ' ') if was_typing => state.segment = next,
            KeyCode::Char('-' | '/' | '.' | ':' | ' ') => {}
            KeyCode::Up => return self.step(state, 1),
            KeyCode::Down => return self.step(state, -1),
            KeyCode::Backspace if was_typing => {}
            KeyCode::Backspace | KeyCode::Delete => return Reply::Set("".into()),
            KeyCode::Enter if self.shape.has_date => state.calendar = Some(self.current()),
            KeyCode::Enter => return Reply::Next,
            _ => {
                state.digits = digits;
                return Reply::Ignored;
            }
        }
        Reply::Used
    }

    fn click(&self, click: Click) -> Reply {
        let state = &mut *self.state.borrow_mut();
        state.digits.clear();
        let turn = |day, months| Some(self.limit(Unit::Month.add(day, months)));
        match (click.part, state.calendar) {
            (Some(segment @ ..LESS), _) => state.segment = segment,
            (Some(LESS), _) => return self.step(state, -1),
            (Some(MORE), _) => return self.step(state, 1),
            (Some(CALENDAR), open) => state.calendar = open.is_none().then(|| self.current()),
            (Some(EARLIER_MONTH), Some(day)) => state.calendar = turn(day, -1),
            (Some(LATER_MONTH), Some(day)) => state.calendar = turn(day, 1),
            (Some(part @ DAYS..), Some(day)) => {
                state.calendar = None;
                return self.set(Unit::Day.set(day, (part - DAYS) as i16).unwrap_or(day));
            }
            _ => {}
        }
        Reply::Used
    }

    fn paste(&self, pasted: &str) -> Reply {
        self.shape.read(pasted.trim(), Time::MIN).map_or(Reply::Used, |moment| self.set(moment))
    }

    fn hints(&self) -> Vec<Hint> {
        if self.state.borrow().calendar.is_some() {
            return control::hints(&[("←→↑↓", "day"), ("[ ]", "month"), ("enter", "choose")]);
        }
        let mut hints = control::hints(&[("←→", "part"), ("↑↓ 0-9", "change")]);
        hints.extend(self.shape.has_date.then(|| ("enter", "calendar".into())));
        hints
    }
}
