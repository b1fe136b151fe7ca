//! Searches the conversation, from the newest entry back.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use regex::Regex;

use super::field::Field;
use super::viewport::Viewport;
use super::{Canvas, DrawnRow, entry};
use crate::conversation::{Key, Transcript};

#[derive(Default)]
pub(crate) struct Search {
    pub query: Field,
    pattern: Option<Regex>,
    /// Each entry that matches and how often, newest first.
    matches: Vec<(Key, usize)>,
    /// Counted from the newest match.
    current: usize,
    place: Option<Place>,
}

/// Where the current match is, for as long as its entry keeps this width and height.
struct Place {
    key: Key,
    row: usize,
    size: (usize, usize),
}

fn size(
    key: &Key,
    transcript: &mut Transcript,
    Viewport { look, .. }: &Viewport,
) -> (usize, usize) {
    (look.width, transcript.get_mut(key).map_or(0, |entry| entry::height(entry, look)))
}

impl Search {
    /// Searches again, and shows the newest match.
    pub(crate) fn run(&mut self, transcript: &mut Transcript, viewport: &mut Viewport) {
        // A phrase is found across two rows too.
        let words = regex::escape(self.query.text()).replace(' ', "[ \n]");
        self.pattern = Regex::new(&format!("(?i){words}")).ok().filter(|_| !words.is_empty());
        let found = transcript.iter_mut().rev().filter_map(|(key, entry)| {
            let pattern = self.pattern.as_ref()?;
            // What was said needs no layout to be searched.
            let count = match entry.said() {
                Some(said) => pattern.find_iter(said).count(),
                None => pattern.find_iter(&entry::drawn_text(entry, &viewport.look)).count(),
            };
            (count > 0).then(|| (key.clone(), count))
        });
        (self.matches, self.current) = (found.collect(), 0);
        self.step(0, transcript, viewport);
    }

    /// Moves to an older match, or with a negative step to a newer one.
    pub(crate) fn step(&mut self, by: isize, transcript: &mut Transcript, viewport: &mut Viewport) {
        self.current =
            (self.current as isize + by).rem_euclid(self.count().max(1) as isize) as usize;
        self.place = self.locate(transcript, viewport);
        if let Some((index, row)) = self.row(transcript) {
            viewport.centre(transcript, index, row);
        }
    }

    pub(crate) fn status(&self) -> String {
        match self.count() {
            _ if self.query.text().is_empty() => "Type to search".to_owned(),
            0 => "No match".to_owned(),
            count => format!("{} of {count}", self.current + 1),
        }
    }

    /// Marks the matches on the screen, once the transcript is drawn.
    pub(crate) fn highlight(
        &mut self,
        canvas: &mut Canvas,
        transcript: &mut Transcript,
        viewport: &Viewport,
    ) {
        if self.place.as_ref().is_some_and(|it| it.size != size(&it.key, transcript, viewport)) {
            self.place = self.locate(transcript, viewport);
        }
        let Some(pattern) = &self.pattern else { return };
        let current = self.row(transcript);
        let current = current.and_then(|(index, row)| viewport.screen_row(transcript, index, row));
        for area in viewport.area.rows() {
            let row = DrawnRow::read(canvas.buffer, area);
            let is_current = current == Some(area.y);
            let style =
                if is_current { canvas.theme.selected.bold() } else { Style::new().reversed() };
            for found in pattern.find_iter(&row.text) {
                canvas.buffer.set_style(row.cells(found.start(), found.len()), style);
            }
            if is_current {
                canvas.line(Rect { width: 1, ..area }, 0, &Line::styled("▶", canvas.theme.accent));
            }
        }
    }

    fn count(&self) -> usize {
        self.matches.iter().map(|(_, count)| count).sum()
    }

    /// The index of the current match's entry, and its row.
    fn row(&self, transcript: &Transcript) -> Option<(usize, usize)> {
        let Place { key, row, .. } = self.place.as_ref()?;
        Some((transcript.get_index_of(key)?, *row))
    }

    fn locate(&self, transcript: &mut Transcript, viewport: &Viewport) -> Option<Place> {
        let mut passed = 0;
        let (key, _) = self.matches.iter().find(|(_, count)| {
            passed += count;
            passed > self.current
        })?;
        let drawn = entry::drawn_text(transcript.get_mut(key)?, &viewport.look);
        let found = self.pattern.as_ref()?.find_iter(&drawn).take(passed - self.current).last();
        let before = &drawn[..found.map_or(0, |found| found.start())];
        let row = before.bytes().filter(|&byte| byte == b'\n').count();
        Some(Place { key: key.clone(), row, size: size(key, transcript, viewport) })
    }
}
