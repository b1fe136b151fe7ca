//! DataTable: sorting, paging and a row action. Only the rows of the page are ever read.

mod draw;

use a2ui::Format;
use crossterm::event::{KeyCode, KeyEvent};
use serde_json::Value;

use super::Node;
use crate::control::{self, Click, Control, Hint, Reply};
use crate::text;
use crate::tree::{Props, Remembered};

const MAX_COLUMNS: usize = 64;
const MAX_PAGE: usize = 1000;
/// The cells of text that one value may take; it wraps within them.
const MAX_CELL: usize = 300;

// The parts below these are the columns' headings.
const EARLIER: usize = MAX_COLUMNS;
const LATER: usize = MAX_COLUMNS + 1;
const ROWS: usize = MAX_COLUMNS + 2;
const BUTTONS: usize = ROWS + MAX_PAGE;

struct Table {
    id: usize,
    title: String,
    caption: String,
    columns: Vec<Column>,
    page: Vec<Row>,
    page_size: usize,
    count: usize,
    /// The words of the footer, such as "11–20 of 3,000".
    range: String,
    /// The label of each row's button, if rows have one.
    button: Option<String>,
    state: Remembered<State>,
}

struct Column {
    label: String,
    is_numeric: bool,
}

struct Row {
    cells: Vec<String>,
    /// Its place in the data model.
    path: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
struct Sort {
    column: usize,
    is_descending: bool,
}

#[derive(Default)]
struct State {
    /// The selected row, counted in sorted order. The page is the one that holds it.
    cursor: usize,
    sort: Option<Sort>,
    /// The rows in sorted order, and the sort and the revision of the data that it is for.
    order: (Vec<usize>, Option<(Sort, u64)>),
    /// The widest cell seen in each column, so that turning pages does not shake them.
    widths: Vec<usize>,
}

pub(super) fn read(props: &mut Props) -> Node {
    let rows = props.rows("rows");
    let specs = props.list("columns");
    let specs = &specs[..specs.len().min(MAX_COLUMNS)];
    let keys: Vec<String> = specs.iter().map(|spec| props.text_of(&spec["key"])).collect();
    let page_size = (props.number("pageSize").unwrap_or(10.0) as usize).clamp(1, MAX_PAGE);

    let remembered = props.remember::<State>();
    let state = &mut *remembered.borrow_mut();
    state.cursor = state.cursor.min(rows.len().saturating_sub(1));
    state.sort = state.sort.filter(|sort| sort.column < specs.len());
    let first = state.cursor / page_size * page_size;
    let shown = first..rows.len().min(first + page_size);
    let indexes: Vec<usize> = match state.sort {
        Some(sort) => {
            let wanted = Some((sort, props.revision()));
            if state.order.1 != wanted {
                let cells = rows.iter().map(|row| &row[&keys[sort.column]]);
                state.order = (a2ui::order(cells, sort.is_descending), wanted);
            }
            state.order.0[shown.clone()].into()
        }
        None => shown.clone().collect(),
    };

    let decimals = |key| a2ui::decimals(indexes.iter().map(|&index| &rows[index][key]));
    let decimals: Vec<i16> = keys.iter().map(decimals).collect();
    let row = |&index: &usize| {
        let cell = |((spec, key), &decimals): ((&Value, &String), &i16)| {
            let words =
                props.format(&rows[index][key], &spec["format"], &spec["currency"], decimals);
            text::truncate(&words, MAX_CELL).into_owned()
        };
        let path = props.item_path("rows", index);
        Row { cells: specs.iter().zip(&keys).zip(&decimals).map(cell).collect(), path }
    };
    let page: Vec<Row> = indexes.iter().take_while(|_| props.spend(0)).map(row).collect();
    let column = |(spec, key): (&Value, &String)| Column {
        label: text::one_line(&props.text_of(spec.get("label").unwrap_or(&spec["key"]))),
        is_numeric: match spec.get("format") {
            Some(format) => Format::of(format).is_numeric(),
            None => rows.first().is_some_and(|row| row[key].is_number()),
        },
    };
    let columns: Vec<Column> = specs.iter().zip(&keys).map(column).collect();

    state.widths.resize(columns.len(), 0);
    for row in &page {
        for (widest, cell) in state.widths.iter_mut().zip(&row.cells) {
            *widest = text::width(cell).max(*widest);
        }
    }
    let [from, to, count] = [shown.start + 1, shown.end, rows.len()]
        .map(|number| props.locale().format(&number.into(), Format::Number, None));
    props.register(Table {
        id: props.next_control(),
        title: props.text("title"),
        caption: props.text("caption"),
        columns,
        page,
        page_size,
        count: rows.len(),
        range: format!("{from}–{to} of {count}"),
        button: props
            .raw("rowAction")
            .get("label")
            .filter(|_| !props.is_read_only())
            .map(|label| text::one_line(&props.text_of(label))),
        state: remembered.clone(),
    })
}

impl Table {
    fn press_row(&self, row: usize) -> Reply {
        let path = self.page.get(row).and_then(|row| row.path.clone());
        path.filter(|_| self.button.is_some()).map_or(Reply::Used, Reply::PressRow)
    }

    fn turn(&self, state: &mut State, is_forward: bool) {
        let page = state.cursor / self.page_size;
        if is_forward && (page + 1) * self.page_size < self.count {
            state.cursor += self.page_size;
        } else if !is_forward && page > 0 {
            state.cursor -= self.page_size;
        }
    }
}

impl State {
    fn sort_by(&mut self, sort: Option<Sort>) {
        (self.sort, self.cursor) = (sort, 0);
    }
}

impl Control for Table {
    fn key(&self, key: KeyEvent) -> Reply {
        let state = &mut *self.state.borrow_mut();
        let row = state.cursor % self.page_size;
        match (key.code, control::typed(key)) {
            (KeyCode::Up, _) if row > 0 => state.cursor -= 1,
            (KeyCode::Down, _) if row + 1 < self.page.len() => state.cursor += 1,
            (KeyCode::Left, _) => self.turn(state, false),
            (KeyCode::Right, _) => self.turn(state, true),
            (KeyCode::Home, _) => state.cursor = 0,
            (KeyCode::End, _) => state.cursor = self.count,
            (_, Some('s')) => {
                let column = state.sort.map_or(0, |sort| sort.column + 1);
                state.sort_by(Some(Sort { column, is_descending: false }));
            }
            (_, Some('r')) => {
                let sort = state.sort.unwrap_or(Sort { column: 0, is_descending: false });
                state.sort_by(Some(Sort { is_descending: !sort.is_descending, ..sort }));
            }
            _ if control::is_press(key) => return self.press_row(row),
            _ => return Reply::Ignored,
        }
        Reply::Used
    }

    fn click(&self, click: Click) -> Reply {
        let state = &mut *self.state.borrow_mut();
        let first = state.cursor / self.page_size * self.page_size;
        match click.part {
            None => {}
            // Ascending, descending, and then as it came.
            Some(column @ ..EARLIER) => state.sort_by(match state.sort {
                Some(sort) if sort.column == column && sort.is_descending => None,
                sort => {
                    Some(Sort { column, is_descending: sort.is_some_and(|it| it.column == column) })
                }
            }),
            Some(arrow @ (EARLIER | LATER)) => self.turn(state, arrow == LATER),
            Some(part @ ROWS..BUTTONS) => state.cursor = first + part - ROWS,
            Some(part) => {
                state.cursor = first + part - BUTTONS;
                return self.press_row(part - BUTTONS);
            }
        }
        Reply::Used
    }

    fn hints(&self) -> Vec<Hint> {
        let mut hints = control::hints(&[("s", "sort"), ("r", "reverse")]);
        hints.extend((self.count > self.page_size).then(|| ("←→", "page".into())));
        hints.extend(self.button.clone().map(|label| ("enter", label.into())));
        hints
    }
}
