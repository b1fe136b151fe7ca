//! A table's page as columns, or as one record under another when the columns do not fit.

use ratatui::layout::Alignment;
use ratatui::style::Style;
use ratatui::text::Span;

use super::{BUTTONS, EARLIER, LATER, ROWS, Row, Table};
use crate::grid::{self, GAP};
use crate::layout::{Edges, Extent, Pass, Piece, View};
use crate::text;

/// Text is not squeezed into less than this. A number is never squeezed.
const NARROWEST_TEXT: usize = 12;

impl View for Table {
    fn extent(&self) -> Extent {
        let wanted = self.wanted().iter().sum::<usize>() + self.fixed_cells();
        Extent::filling(wanted.min(30), wanted)
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let theme = pass.theme;
        let widths = self.widths(width);
        let cells = widths
            .as_ref()
            .map_or(width, |widths| widths.iter().sum::<usize>() + self.fixed_cells());
        let rule = || Piece::line(Span::styled("─".repeat(cells), theme.border), width);
        let mut parts = vec![Piece::text(&self.title, width, theme.strong)];
        parts.extend([self.headings(widths.as_deref(), width, pass), rule()]);
        for (index, row) in self.page.iter().enumerate() {
            let is_current = self.state.borrow().cursor % self.page_size == index;
            let is_current = is_current && pass.has_focus(self.id);
            let style = if is_current { theme.selected } else { theme.text };
            let button = self.button(index, width, is_current, pass);
            let piece = match &widths {
                Some(widths) => self.across(row, widths, style, button),
                None => Piece::stack([self.record(row, width, style, pass), button, rule()]),
            };
            parts.push(piece.part(self.id, ROWS + index).current_if(is_current));
        }
        if self.count == 0 {
            parts.push(Piece::text("No rows", width, theme.muted));
        } else if self.count > self.page_size {
            let word = |words: &str, style| Piece::text(words, width, style);
            let pager = [
                word("‹ Previous", theme.accent).part(self.id, EARLIER),
                word(&self.range, theme.muted),
                word("Next ›", theme.accent).part(self.id, LATER),
            ];
            parts.extend(widths.is_some().then(rule));
            parts.push(Piece::flow(pager, width, GAP));
        }
        parts.push(Piece::text(&self.caption, width, theme.muted));
        Piece::stack(parts).with_edges(Edges::Loose).control(self.id)
    }
}

impl Table {
    /// A heading has room for the arrow of a sort.
    fn wanted(&self) -> Vec<usize> {
        let headings = self.columns.iter().map(|column| text::width(&column.label) + 1);
        headings
            .zip(&self.state.borrow().widths)
            .map(|(heading, &cells)| heading.max(cells))
            .collect()
    }

    /// What the gaps and the button take in each row.
    fn fixed_cells(&self) -> usize {
        let button = self.button.as_ref().map_or(0, |label| GAP + text::width(label) + 4);
        GAP * self.columns.len().saturating_sub(1) + button
    }

    /// `None` if the columns cannot stand side by side.
    fn widths(&self, width: usize) -> Option<Vec<usize>> {
        let wanted = self.wanted();
        let state = self.state.borrow();
        let least = |index: usize| {
            let whole = if self.columns[index].is_numeric { state.widths[index] } else { 0 };
            wanted[index].min(NARROWEST_TEXT.max(whole))
        };
        let least: Vec<usize> = (0..wanted.len()).map(least).collect();
        let spare = width.checked_sub(self.fixed_cells() + least.iter().sum::<usize>())?;
        let wishes: Vec<usize> =
            wanted.iter().zip(&least).map(|(all, least)| all - least).collect();
        Some(
            grid::share(&wishes, spare)
                .iter()
                .zip(least)
                .map(|(more, least)| least + more)
                .collect(),
        )
    }

    fn alignment(&self, column: usize) -> Alignment {
        if self.columns[column].is_numeric { Alignment::Right } else { Alignment::Left }
    }

    fn headings(&self, widths: Option<&[usize]>, width: usize, pass: &Pass) -> Piece {
        let sort = self.state.borrow().sort;
        let headings = self.columns.iter().enumerate().map(|(index, column)| {
            let (arrow, style) = match sort.filter(|sort| sort.column == index) {
                Some(sort) => {
                    (if sort.is_descending { "▾" } else { "▴" }, pass.theme.accent.bold())
                }
                None => ("", pass.theme.muted.bold()),
            };
            let label = format!("{}{arrow}", column.label);
            let Some(cells) = widths.map(|widths| widths[index]) else {
                return Piece::text(&label, width, style).part(self.id, index);
            };
            let lines = text::lines(&label, cells, style).into_iter();
            let lines = lines.map(|line| grid::pad(line, cells, self.alignment(index)).into());
            Piece::lines(lines.collect(), cells).part(self.id, index)
        });
        let lead = widths.is_none().then(|| Piece::text("Sort by", width, pass.theme.muted));
        Piece::flow(lead.into_iter().chain(headings), width, GAP)
    }

    fn button(&self, row: usize, width: usize, is_current: bool, pass: &Pass) -> Piece {
        let Some(label) = &self.button else { return Piece::default() };
        let style = if is_current { pass.theme.selected.bold() } else { pass.theme.accent };
        Piece::text(&format!("[ {label} ]"), width, style).part(self.id, BUTTONS + row)
    }

    fn across(&self, row: &Row, widths: &[usize], style: Style, button: Piece) -> Piece {
        let wrap = |(cell, &cells): (&String, &usize)| text::lines(cell, cells, Style::new());
        let cells = row.cells.iter().zip(widths).map(wrap).collect();
        let lines = grid::row(cells, widths, |column| self.alignment(column)).into_iter();
        let mut piece = Piece::lines(lines.map(|line| line.style(style)).collect(), usize::MAX);
        if self.button.is_some() {
            piece.place(piece.width + GAP, 0, button);
        }
        piece
    }

    fn record(&self, row: &Row, width: usize, style: Style, pass: &Pass) -> Piece {
        let widest = self.columns.iter().map(|column| text::width(&column.label)).max();
        let indent = (widest.unwrap_or(0) + GAP).min(width / 2);
        Piece::stack(self.columns.iter().zip(&row.cells).map(|(column, cell)| {
            let mut field = Piece::text(&column.label, indent.saturating_sub(1), pass.theme.muted);
            field.place(indent, 0, Piece::text(cell, width - indent, style));
            field
        }))
    }
}
