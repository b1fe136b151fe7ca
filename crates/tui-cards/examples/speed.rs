//! From a key press to its frame: turning a page of a long table, and typing in a very large card.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use a2ui::Message;
use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use serde_json::{Value, json};
use tui_cards::{Card, Edge, Host, Theme};

type Outcome<T> = Result<T, Box<dyn Error>>;

const FRAMES: usize = 400;
const SCREEN: Rect = Rect::new(0, 0, 120, 40);

fn main() -> Outcome<()> {
    let columns = json!([
        {"key": "id"},
        {"key": "item"},
        {"key": "placed", "format": "date"},
        {"key": "total", "format": "currency"},
    ]);
    let table = json!([{"id": "root", "component": "DataTable", "rows": {"path": "/rows"}, "columns": columns, "pageSize": 25}]);
    let turn = |size| -> Outcome<Value> {
        let mut card = card(&table, size)?;
        card.key(KeyCode::Char('r').into());
        let micros = frames(card, [KeyCode::Right, KeyCode::Left])?;
        Ok(json!({"size": size, "value": micros[FRAMES / 2]}))
    };
    let row = "TUI frame by table rows";
    println!(
        "{}",
        json!({"row": row, "unit": "µs", "small": turn(1_000)?, "large": turn(10_000)?})
    );

    let text = |key| json!({"id": key, "component": "Text", "text": {"path": key}});
    let form = json!([
        {"id": "root", "component": "List", "children": {"path": "/rows", "componentId": "row"}},
        {"id": "row", "component": "Row", "children": ["id", "placed", "total", "field"]},
        {"id": "field", "component": "TextField", "label": "Item", "value": {"path": "item"}},
        text("id"), text("placed"), text("total"),
    ]);
    let micros = frames(card(&form, 9_000)?, [KeyCode::Char('a'), KeyCode::Backspace])?;
    let row = "TUI key press to frame in a card of 45,000 components, 99th percentile";
    println!("{}", json!({"row": row, "unit": "ms", "value": micros[FRAMES * 99 / 100] / 1e3}));
    Ok(())
}

/// The microseconds of each frame, sorted. Each of `keys` is pressed 25 times in turn.
fn frames(mut card: Card, keys: [KeyCode; 2]) -> Outcome<Vec<f64>> {
    let mut micros = Vec::with_capacity(FRAMES);
    let mut last = Buffer::empty(SCREEN);
    card.draw(SCREEN, &mut last, 0);
    for frame in 0..FRAMES {
        let mut buffer = Buffer::empty(SCREEN);
        let start = Instant::now();
        card.key(keys[frame / 25 % 2].into());
        card.draw(SCREEN, &mut buffer, 0);
        micros.push(start.elapsed().as_secs_f64() * 1e6);
        if buffer == last {
            return Err("the key changed nothing".into());
        }
        last = buffer;
    }
    micros.sort_by(f64::total_cmp);
    Ok(micros)
}

fn card(components: &Value, rows: usize) -> Outcome<Card> {
    let row = |n: usize| {
        let (id, total) = (format!("ORD-{:05}", n * 7919 % rows), (n % 977) as f64 + 0.5);
        json!({"id": id, "item": "Walnut bench", "placed": "2026-06-20", "total": total})
    };
    let rows: Value = (0..rows).map(row).collect();
    let messages: Vec<Message> = serde_json::from_value(json!([
        {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": a2ui::RICH_CATALOG}},
        {"version": "v0.9", "updateDataModel": {"surfaceId": "s", "path": "/rows", "value": rows}},
        {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": components}},
    ]))?;
    let mut card = Card::new(Arc::new(Host::new(Theme::DARK)));
    card.apply(&messages);
    card.focus(Edge::First);
    Ok(card)
}
