//! Slider: arrows, a click or a drag, in steps that suit its range.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::text::{Line, Span};
use serde_json::Value;

use super::{Input, Node};
use crate::control::{self, Click, Control, Hint, Reply};
use crate::layout::{Extent, Pass, Piece, View};
use crate::text;
use crate::tree::Props;

const TRACK: usize = 0;

struct Slider {
    input: Input,
    min: f64,
    max: f64,
    value: f64,
    /// One step is ten to this power.
    power: i32,
}

pub(super) fn read(props: &mut Props) -> Node {
    let min = props.number("min").unwrap_or(0.0);
    let max = props.number("max").unwrap_or(100.0).max(min);
    let value = props.value();
    let value = value.as_f64().or_else(|| value.as_str()?.parse().ok());
    let value = value.filter(|value| value.is_finite()).unwrap_or(min);
    // Remembered, so that a slider of fractions stays one when it passes a whole number.
    let has_fractions = props.remember::<bool>();
    *has_fractions.borrow_mut() |=
        max - min < 2.0 || [min, max, value].iter().any(|it| it.fract() != 0.0);
    let power = (max - min).log10().floor().clamp(-9.0, 300.0) as i32 - 2;
    let power = if *has_fractions.borrow() { power } else { power.max(0) };
    let input = Input::read(props);
    props.register(Slider { input, min, max, value, power })
}

impl Slider {
    /// The nearest step, without the binary noise of multiplying by 0.01.
    fn round(&self, value: f64) -> f64 {
        let scale = 10f64.powi(self.power.abs());
        if self.power < 0 {
            (value * scale).round() / scale
        } else {
            (value / scale).round() * scale
        }
    }

    fn set(&self, value: f64) -> Reply {
        let value = value.clamp(self.min, self.max);
        let is_whole = value.fract() == 0.0 && value.abs() < 1e15;
        Reply::Set(if is_whole { Value::from(value as i64) } else { Value::from(value) })
    }

    /// Wide enough for any value, so that the track keeps its length while it slides.
    fn figure_width(&self) -> usize {
        let decimals = self.power.min(0).unsigned_abs() as usize;
        let ends = [self.min, self.max].map(|end| format!("{end:.decimals$}").len());
        ends[0].max(ends[1]).max(self.value.to_string().len()) + 1
    }
}

impl View for Slider {
    fn extent(&self) -> Extent {
        Extent::filling(12, 24)
            .plus(self.figure_width())
            .stacked(Extent::of_text(&self.input.label))
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let (theme, id) = (pass.theme, self.input.id);
        let cells = width.saturating_sub(self.figure_width()).max(1);
        let share = ((self.value - self.min) / (self.max - self.min)).clamp(0.0, 1.0);
        let before = (share * (cells - 1) as f64).round() as usize;
        let track = Line::from(vec![
            Span::styled("━".repeat(before), theme.accent),
            Span::styled("●", theme.accent),
            Span::styled("─".repeat(cells - 1 - before), theme.border),
        ]);
        let style = if pass.has_focus(id) { theme.selected } else { theme.text };
        let room = width.saturating_sub(cells + 1);
        let figure = text::truncate(&self.value.to_string(), room).into_owned();
        let parts = [
            Piece::line(track, width).part(id, TRACK),
            Piece::line(Span::styled(figure, style), room),
        ];
        let body = Piece::stack([self.input.label(width, pass), Piece::flow(parts, width, 1)]);
        self.input.finish(body, width, pass)
    }
}

impl Control for Slider {
    fn key(&self, key: KeyEvent) -> Reply {
        let step = 10f64.powi(self.power + i32::from(key.modifiers.contains(KeyModifiers::SHIFT)));
        match key.code {
            KeyCode::Left => self.set(self.round(self.value - step)),
            KeyCode::Right => self.set(self.round(self.value + step)),
            KeyCode::Home => self.set(self.min),
            KeyCode::End => self.set(self.max),
            KeyCode::Enter => Reply::Next,
            _ => Reply::Ignored,
        }
    }

    fn click(&self, click: Click) -> Reply {
        let share = click.x as f64 / (click.width.max(2) - 1) as f64;
        match click.part {
            Some(TRACK) if share <= 0.0 => self.set(self.min),
            Some(TRACK) if share >= 1.0 => self.set(self.max),
            Some(TRACK) => self.set(self.round(self.min + share * (self.max - self.min))),
            _ => Reply::Used,
        }
    }

    fn drag(&self, click: Click) -> Reply {
        self.click(click)
    }

    fn hints(&self) -> Vec<Hint> {
        control::hints(&[("←→", "slide"), ("shift+←→", "by ten steps")])
    }
}
