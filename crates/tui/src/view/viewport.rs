//! The reader's place in the transcript. A frame lays out only the entries that it shows.

use std::ops::Range;

use ratatui::layout::Rect;

use super::Canvas;
use super::entry::{self, Look};
use crate::conversation::{Entry, Key, Transcript};

/// A row of the transcript, as an entry's index and a row of that entry, its gap included.
type Place = (usize, usize);

pub(crate) struct Viewport {
    /// The top row, or `None` while the newest entry is followed.
    anchor: Option<Anchor>,
    pub look: Look,
    /// Where the transcript was last drawn.
    pub area: Rect,
    /// The entries that were on the screen then.
    pub shown: Range<usize>,
}

/// Held by key, so that entries which arrive above it do not move the reader.
struct Anchor {
    key: Key,
    /// Where to go on if the entry is withdrawn.
    index: usize,
    row: usize,
    /// The entry's height, and the width at which it had it.
    size: (usize, usize),
}

impl Viewport {
    pub(crate) fn new(look: Look) -> Self {
        Self { anchor: None, look, area: Rect::ZERO, shown: 0..0 }
    }

    pub(crate) fn is_following(&self) -> bool {
        self.anchor.is_none()
    }

    pub(crate) fn is_at_first_entry(&self, transcript: &mut Transcript) -> bool {
        self.top(transcript).0 == 0
    }

    pub(crate) fn follow(&mut self) {
        self.anchor = None;
    }

    pub(crate) fn go_to_top(&mut self, transcript: &mut Transcript) {
        self.settle(transcript, (0, 0));
    }

    /// Scrolls towards the newest entry, or with negative `rows` away from it.
    pub(crate) fn scroll(&mut self, transcript: &mut Transcript, rows: isize) {
        let top = self.top(transcript);
        let place = self.moved(transcript, top, rows);
        self.settle(transcript, place);
    }

    /// Scrolls as little as it takes to show `rows` of an entry.
    pub(crate) fn reveal(&mut self, transcript: &mut Transcript, index: usize, rows: Range<usize>) {
        let gap = self.gap(transcript, index);
        // A row to spare on each side shows the border or the label around a control.
        let first = self.moved(transcript, (index, gap + rows.start), -1);
        let lowest_top = self.moved(transcript, (index, gap + rows.end), 1 - self.rows());
        let top = self.top(transcript).max(lowest_top).min(first);
        self.settle(transcript, top);
    }

    /// Scrolls a row of an entry to the middle.
    pub(crate) fn centre(&mut self, transcript: &mut Transcript, index: usize, row: usize) {
        let place = (index, self.gap(transcript, index) + row);
        let top = self.moved(transcript, place, -self.rows() / 2);
        self.settle(transcript, top);
    }

    pub(crate) fn resize(&mut self, area: Rect) {
        self.area = area;
        self.look.width = usize::from(area.width).saturating_sub(entry::GUTTER).max(1);
    }

    /// `chosen` is the citation that has the focus.
    pub(crate) fn draw(
        &mut self,
        transcript: &mut Transcript,
        canvas: &mut Canvas,
        chosen: Option<(&Key, u32)>,
    ) {
        let (first, mut skip) = self.top(transcript);
        self.settle(transcript, (first, skip));
        self.shown = first..first;
        let mut rest = self.area;
        while !rest.is_empty() && self.shown.end < transcript.len() {
            let index = self.shown.end;
            let (gap, height) = (self.gap(transcript, index), self.height(transcript, index));
            take_rows(&mut rest, gap.saturating_sub(skip));
            let area = take_rows(&mut rest, height.saturating_sub(skip.max(gap)));
            if let Some(entry) = transcript.get_index_mut(index).filter(|_| !area.is_empty()) {
                let chosen = chosen.filter(|(key, _)| *key == entry.0).map(|(_, n)| n);
                entry::draw(entry, canvas, area, skip.saturating_sub(gap), &self.look, chosen);
            }
            (self.shown.end, skip) = (index + 1, 0);
        }
    }

    /// The screen row of a row of an entry, if it is showing.
    pub(crate) fn screen_row(
        &self,
        transcript: &mut Transcript,
        index: usize,
        row: usize,
    ) -> Option<u16> {
        let (first, skip) = self.top(transcript);
        self.shown.contains(&index).then_some(())?;
        let above: usize = (first..index).map(|index| self.height(transcript, index)).sum();
        let offset = (above + self.gap(transcript, index) + row).checked_sub(skip)?;
        (offset < self.area.height.into()).then(|| self.area.y + offset as u16)
    }

    fn rows(&self) -> isize {
        self.area.height as isize
    }

    fn top(&self, transcript: &mut Transcript) -> Place {
        let last_page = self.last_page(transcript);
        let Some(anchor) = &self.anchor else { return last_page };
        let Some(index) = transcript.get_index_of(&anchor.key) else {
            return (anchor.index, 0).min(last_page);
        };
        let (height, (old_height, old_width)) = (self.height(transcript, index), anchor.size);
        // At another width, the same words are as far through the entry as they were.
        let row = if old_width == self.look.width {
            anchor.row
        } else {
            (anchor.row * height + old_height / 2) / old_height.max(1)
        };
        (index, row.min(height.saturating_sub(1))).min(last_page)
    }

    fn last_page(&self, transcript: &mut Transcript) -> Place {
        self.moved(transcript, (transcript.len(), 0), -self.rows())
    }

    fn settle(&mut self, transcript: &mut Transcript, (index, row): Place) {
        self.anchor = ((index, row) < self.last_page(transcript)).then(|| {
            let size = (self.height(transcript, index), self.look.width);
            Anchor { key: transcript.keys()[index].clone(), index, row, size }
        });
    }

    fn moved(&self, transcript: &mut Transcript, (mut index, row): Place, by: isize) -> Place {
        let mut row = row as isize + by;
        while row < 0 && index > 0 {
            index -= 1;
            row += self.height(transcript, index) as isize;
        }
        while index < transcript.len() {
            let height = self.height(transcript, index) as isize;
            if row < height {
                break;
            }
            (index, row) = (index + 1, row - height);
        }
        (index, row.max(0) as usize)
    }

    /// An entry's rows and the gap above it. An entry that shows nothing has no gap.
    fn height(&self, transcript: &mut Transcript, index: usize) -> usize {
        match entry::height(&mut transcript[index], &self.look) {
            0 => 0,
            rows => rows + self.gap(transcript, index),
        }
    }

    fn gap(&self, transcript: &Transcript, index: usize) -> usize {
        let is_tool = |index: usize| matches!(transcript[index], Entry::Tool(_));
        usize::from(index > 0 && !(is_tool(index) && is_tool(index - 1)))
    }
}

/// Cuts up to `rows` off the top of `area`.
fn take_rows(area: &mut Rect, rows: usize) -> Rect {
    let taken = Rect { height: rows.min(area.height.into()) as u16, ..*area };
    (area.y, area.height) = (area.y + taken.height, area.height - taken.height);
    taken
}
