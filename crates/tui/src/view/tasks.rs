//! The list of tasks, from which a person resumes one or starts another.

use jiff::Timestamp;
use protocol::{ClientError, ListTasksResponse, Task, Text};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tui_cards::text;

use super::field::Field;
use super::{Canvas, Target, fitted, indented, state_style};
use crate::keys::Action;

/// The cells of a row that its state and age take.
const DETAILS: usize = 23;

#[derive(Default)]
pub(crate) struct TaskList {
    pub filter: Field,
    rows: Vec<Row>,
    /// The indexes of the rows that pass the filter.
    matching: Vec<usize>,
    /// Counts the row for a new task, which comes first.
    chosen: usize,
    pages: Pages,
}

#[derive(Default)]
enum Pages {
    #[default]
    Loading,
    More(Text),
    All,
    Failed(ClientError),
}

struct Row {
    id: Text,
    title: String,
    /// The title in lower case.
    folded: String,
    state: &'static str,
    updated: Option<Timestamp>,
}

impl From<Task> for Row {
    fn from(task: Task) -> Self {
        let details = task.metadata.task.unwrap_or_default();
        let first_message = task.history.first().map(|message| message.text()).unwrap_or_default();
        let titles = [&*details.name, &first_message, &task.id];
        let title = text::one_line(titles.iter().find(|it| !it.is_empty()).unwrap_or(&""));
        let title = if details.parent_tasks.is_empty() { title } else { format!("↳ {title}") };
        Self {
            folded: title.to_lowercase(),
            title,
            state: task.status.state.label(),
            updated: task.status.timestamp.map(|updated| updated.0),
            id: task.id,
        }
    }
}

impl TaskList {
    pub(crate) fn add(&mut self, page: Result<ListTasksResponse, ClientError>) {
        self.pages = match page {
            Ok(page) => {
                if self.rows.is_empty() && !page.tasks.is_empty() {
                    self.chosen = 1;
                }
                let first = self.rows.len();
                self.rows.extend(page.tasks.into_iter().map(Row::from));
                self.match_from(first);
                if page.next_page_token.is_empty() {
                    Pages::All
                } else {
                    Pages::More(page.next_page_token)
                }
            }
            Err(error) => Pages::Failed(error),
        };
    }

    /// The token of the next page, once the end of the list is near. It is given only once.
    pub(crate) fn wanted_page(&mut self) -> Option<Text> {
        let Pages::More(token) = &self.pages else { return None };
        let token = Some(token.clone()).filter(|_| self.chosen + 30 > self.matching.len())?;
        self.pages = Pages::Loading;
        Some(token)
    }

    pub(crate) fn step(&mut self, by: isize) {
        self.chosen = self.chosen.saturating_add_signed(by).min(self.matching.len());
    }

    pub(crate) fn filter_changed(&mut self) {
        self.chosen = 1;
        self.matching.clear();
        self.match_from(0);
    }

    /// What Enter does.
    pub(crate) fn choice(&self) -> Target {
        match self.chosen.min(self.matching.len()).checked_sub(1) {
            Some(index) => Target::Task(self.rows[self.matching[index]].id.clone()),
            None => Target::Action(Action::NewTask),
        }
    }

    fn match_from(&mut self, first: usize) {
        let filter = self.filter.text().to_lowercase();
        let matches = |row: &Row| row.folded.contains(&filter) || row.id.starts_with(&filter);
        self.matching.extend((first..self.rows.len()).filter(|&index| matches(&self.rows[index])));
    }

    pub(crate) fn draw(&mut self, canvas: &mut Canvas, screen: Rect, now: Timestamp) {
        let theme = canvas.theme;
        let area = canvas.dialog(screen, (90, 22), "Tasks", "↑↓ choose · enter opens · esc closes");
        canvas.line(area, 0, &Line::styled("›", theme.accent));
        self.filter.draw(canvas, Rect { height: 1, ..indented(area, 2) }, "Type to filter", true);

        let width = usize::from(area.width);
        let rows = &self.matching;
        let chosen = self.chosen.min(rows.len());
        let room = usize::from(area.height).saturating_sub(3).max(1);
        let first = (chosen + 1).saturating_sub(room);
        let mut y = 2;
        for index in (first..=rows.len()).take(room) {
            let (mut line, target) = match index.checked_sub(1).map(|index| &self.rows[rows[index]])
            {
                Some(row) => (row_line(row, width, now, canvas), Target::Task(row.id.clone())),
                None => (
                    Line::styled(format!("{:width$}", "+ New task"), theme.accent),
                    Target::Action(Action::NewTask),
                ),
            };
            if index == chosen {
                line = Line::styled(line.to_string(), theme.selected);
            }
            let drawn = canvas.line(area, y, &line);
            canvas.on_click(drawn, target);
            y += 1;
        }
        let note = match &self.pages {
            Pages::Loading => Span::styled("Loading…", theme.muted),
            Pages::Failed(error) => {
                fitted(&format!("Cannot list tasks: {error}"), width, theme.danger)
            }
            _ if rows.is_empty() => Span::styled("No tasks", theme.muted),
            _ => return,
        };
        canvas.line(area, y, &note.into());
    }
}

fn row_line(row: &Row, width: usize, now: Timestamp, canvas: &Canvas) -> Line<'static> {
    let room = width.saturating_sub(DETAILS);
    let title = fitted(&row.title, room, canvas.theme.text);
    let padding = " ".repeat(room.saturating_sub(text::width(&title.content)) + 2);
    let age =
        row.updated.map(|updated| age(now.duration_since(updated).as_mins())).unwrap_or_default();
    Line::from(vec![
        title,
        padding.into(),
        Span::styled(format!("{:14}", row.state), state_style(row.state, canvas.theme)),
        Span::styled(format!("{age:>7}"), canvas.theme.muted),
    ])
}

fn age(minutes: i64) -> String {
    match minutes {
        ..1 => "now".to_owned(),
        1..60 => format!("{minutes} min"),
        60..1440 => format!("{} h", minutes / 60),
        _ => format!("{} d", minutes / 1440),
    }
}
