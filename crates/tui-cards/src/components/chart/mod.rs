//! ChartView: its data, title, legend and text alternative. Each kind is drawn in its own file.

mod bars;
mod pie;
mod plot;

use a2ui::{Format, Locale};
use ratatui::text::Span;
use serde_json::Value;

use super::Node;
use crate::control::{self, Click, Control, Hint, Reply};
use crate::layout::{Edges, Extent, Pass, Piece, View};
use crate::tree::{Props, Remembered};
use crate::{Theme, text};

const MAX_SERIES: usize = 8;
/// Horizontal bars name each value; past this many the chart has columns and axes.
const MAX_BARS: usize = 60;
const MAX_LISTED: usize = 200;
const POINT_COST: usize = 16;
const TOGGLE: usize = 0;

/// Without colour, series differ by these.
const FILLS: [&str; MAX_SERIES] = ["█", "░", "▓", "▒", "#", "=", "+", "·"];
const MARKERS: [&str; MAX_SERIES] = ["●", "○", "◆", "◇", "■", "□", "▲", "△"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Bar,
    Line,
    Pie,
    Scatter,
}

struct Chart {
    id: usize,
    kind: Kind,
    title: String,
    description: String,
    series: Vec<String>,
    points: Vec<Point>,
    locale: Locale,
    format: Format,
    currency: Option<String>,
    shows_values: Remembered<bool>,
}

struct Point {
    label: String,
    /// Its place in the data, or for a scatter its own number.
    x: f64,
    /// One for each series.
    values: Vec<Option<f64>>,
}

pub(super) fn read(props: &mut Props) -> Node {
    let kind = match props.word("kind") {
        "line" => Kind::Line,
        "pie" => Kind::Pie,
        "scatter" => Kind::Scatter,
        _ => Kind::Bar,
    };
    let series = props.list("series").iter().take(if kind == Kind::Pie { 1 } else { MAX_SERIES });
    let keys: Vec<&str> = series.clone().map(|it| it["key"].as_str().unwrap_or_default()).collect();
    let x = props.word("x");
    // The bound keeps every sum and difference of values finite.
    let number = |value: &Value| value.as_f64().filter(|number| number.abs() < 1e300);
    let point = |(index, row): (usize, &Value)| {
        let label = text::one_line(&a2ui::display(&row[x]));
        props.spend(label.len() + POINT_COST * keys.len().max(1));
        let x = if kind == Kind::Scatter { number(&row[x])? } else { index as f64 };
        Some(Point { label, x, values: keys.iter().map(|key| number(&row[key])).collect() })
    };
    let rows = props.rows("data").iter().enumerate().take_while(|_| props.spend(0));
    let points = rows.filter_map(point).collect();
    let label = |it: &Value| text::one_line(&props.text_of(it.get("label").unwrap_or(&it["key"])));
    let chart = Chart {
        id: props.next_control(),
        kind,
        title: props.text("title"),
        description: props.text("description"),
        series: series.map(label).collect(),
        points,
        locale: props.locale().clone(),
        format: props
            .raw("format")
            .as_str()
            .map_or(Format::Number, |_| Format::of(props.raw("format"))),
        currency: Some(props.text("currency")).filter(|code| !code.is_empty()),
        shows_values: props.remember(),
    };
    props.register(chart)
}

/// A block in the colour or pattern of a series.
fn fill(series: usize, cells: usize, theme: &Theme) -> Span<'static> {
    Span::styled(
        FILLS[if theme.has_color { 0 } else { series }].repeat(cells),
        theme.series[series],
    )
}

fn marker(series: usize, theme: &Theme) -> Span<'static> {
    Span::styled(MARKERS[series], theme.series[series])
}

impl Chart {
    fn write(&self, value: f64) -> String {
        self.write_with(value, 0)
    }

    fn write_with(&self, value: f64, decimals: i16) -> String {
        let currency = self.currency.as_deref();
        text::one_line(&self.locale.format_cell(&value.into(), self.format, currency, decimals))
    }

    fn values(&self) -> impl Iterator<Item = f64> + Clone {
        self.points.iter().flat_map(|point| point.values.iter().flatten().copied())
    }

    fn legend(&self, width: usize, theme: &Theme) -> Piece {
        let entries = self.series.iter().enumerate().map(|(index, label)| {
            let mut key =
                if self.kind == Kind::Bar { fill(index, 1, theme) } else { marker(index, theme) };
            key.content.to_mut().push(' ');
            Piece::marked(key, width, |width| Piece::text(label, width, theme.muted))
        });
        Piece::flow(entries, width, 2)
    }

    /// The numbers behind the picture, a point to a line.
    fn listing(&self, width: usize, theme: &Theme) -> Piece {
        let lines = self.points.iter().take(MAX_LISTED).map(|point| {
            let values = self.series.iter().zip(&point.values);
            let values =
                values.filter_map(|(name, it)| Some(format!("{name} {}", self.write((*it)?))));
            let words = format!("{}: {}", point.label, values.collect::<Vec<_>>().join(" · "));
            Piece::text(&words, width, theme.text)
        });
        let rest = self.points.len().checked_sub(MAX_LISTED).filter(|&rest| rest > 0);
        let rest = rest.map(|rest| Piece::text(&format!("and {rest} more"), width, theme.muted));
        Piece::stack(lines.chain(rest))
    }
}

impl View for Chart {
    fn extent(&self) -> Extent {
        Extent::filling(32, 56)
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let theme = pass.theme;
        let title = Piece::text(&self.title, width, theme.strong);
        if self.values().next().is_none() {
            let style = if pass.has_focus(self.id) { theme.selected } else { theme.muted };
            return Piece::stack([title, Piece::text("No data", width, style)]).control(self.id);
        }
        let shows_values = *self.shows_values.borrow();
        let picture = match self.kind {
            _ if shows_values => None,
            Kind::Pie if self.values().all(|value| value >= 0.0) => pie::draw(self, width, theme),
            // Values below zero are not parts of a whole, so they are drawn as bars.
            Kind::Bar | Kind::Pie if self.points.len() * self.series.len() <= MAX_BARS => {
                bars::draw(self, width, theme)
            }
            _ => plot::draw(self, width, theme),
        };
        let has_legend = picture.is_some() && self.kind != Kind::Pie;
        let style = if pass.has_focus(self.id) { theme.selected } else { theme.muted };
        let toggle =
            Piece::text(if shows_values { "[ Chart ]" } else { "[ Values ]" }, width, style);
        let footer = has_legend.then(|| self.legend(width, theme));
        let parts = [
            title,
            picture.unwrap_or_else(|| self.listing(width, theme)),
            Piece::flow(footer.into_iter().chain([toggle.part(self.id, TOGGLE)]), width, 2),
            Piece::text(&self.description, width, theme.muted),
        ];
        Piece::stack(parts).with_edges(Edges::Loose).control(self.id)
    }
}

impl Control for Chart {
    fn press(&self) -> Reply {
        self.shows_values.replace_with(|shown| !*shown);
        Reply::Used
    }

    fn click(&self, click: Click) -> Reply {
        if click.part == Some(TOGGLE) { self.press() } else { Reply::Used }
    }

    fn hints(&self) -> Vec<Hint> {
        control::hints(&[("enter", "chart or values")])
    }
}
