//! Searches the conversation, from the newest entry back.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::field::Field;
use super::viewport::Viewport;
use super::{Canvas, DrawnRow, entry};
use crate::conversation::{Key, Transcript};

#[derive(Default)]
pub(crate) struct Search {
    pub query: Field,
    /// Each match as an entry and which of its matches it is, newest first.
    matches: Vec<(Key, usize)>,
    current: usize,
}

impl Search {
    /// Searches again, and shows the newest match.
    pub(crate) fn run(&mut self, transcript: &mut Transcript, viewport: &mut Viewport) {
        let needle = self.needle();
        self.matches.clear();
        for (key, entry) in transcript.iter_mut().rev().filter(|_| !needle.is_empty()) {
            // What was said is searched unwrapped, so that a phrase is found across two rows.
            let text = match entry.said() {
                Some(said) => said.to_lowercase(),
                None => entry::drawn_text(entry, &viewport.look).to_lowercase(),
            };
            let count = text.matches(&needle).count();
            self.matches.extend((0..count).rev().map(|nth| (key.clone(), nth)));
        }
        self.current = 0;
        self.step(0, transcript, viewport);
    }

    /// Moves to an older match, or with a negative step to a newer one.
    pub(crate) fn step(&mut self, by: isize, transcript: &mut Transcript, viewport: &mut Viewport) {
        if !self.matches.is_empty() {
            self.current =
                (self.current as isize + by).rem_euclid(self.matches.len() as isize) as usize;
        }
        if let Some((index, row)) = self.place(transcript, viewport) {
            viewport.centre(transcript, index, row);
        }
    }

    pub(crate) fn status(&self) -> String {
        match self.matches.len() {
            _ if self.query.text().is_empty() => "Type to search".to_owned(),
            0 => "No match".to_owned(),
            count => format!("{} of {count}", self.current + 1),
        }
    }

    /// Marks the matches on the screen, once the transcript is drawn.
    pub(crate) fn highlight(
        &self,
        canvas: &mut Canvas,
        transcript: &mut Transcript,
        viewport: &Viewport,
    ) {
        let needle = self.needle();
        let current = self.place(transcript, viewport);
        let current = current.and_then(|(index, row)| viewport.screen_row(transcript, index, row));
        for area in viewport.area.rows().filter(|_| !needle.is_empty()) {
            let row = DrawnRow::read(canvas.buffer, area, str::to_lowercase);
            let is_current = current == Some(area.y);
            let style =
                if is_current { canvas.theme.selected.bold() } else { Style::new().reversed() };
            for (start, found) in row.text.match_indices(&needle) {
                canvas.buffer.set_style(row.cells(start, found.len()), style);
            }
            if is_current {
                let pointer = ratatui::text::Line::styled("▶", canvas.theme.accent);
                canvas.line(Rect { width: 1, ..area }, 0, &pointer);
            }
        }
    }

    fn needle(&self) -> String {
        self.query.text().to_lowercase()
    }

    /// The entry and the row of the current match.
    fn place(&self, transcript: &mut Transcript, viewport: &Viewport) -> Option<(usize, usize)> {
        let (key, nth) = self.matches.get(self.current)?;
        let (index, _, entry) = transcript.get_full_mut(key)?;
        let drawn = entry::drawn_text(entry, &viewport.look).to_lowercase();
        let unwrapped = drawn.replace('\n', " ");
        let found = unwrapped.match_indices(&self.needle()).take(nth + 1).last();
        Some((index, found.map_or(0, |(start, _)| drawn[..start].matches('\n').count())))
    }
}
