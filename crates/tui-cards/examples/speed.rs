//! The cost of a frame that turns a page of a sorted DataTable, at 1,000 and at 10,000 rows.

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use a2ui::Message;
use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use serde_json::{Value, json};
use tui_cards::{Card, Edge, Host, Theme};

const FRAMES: usize = 400;
const SCREEN: Rect = Rect::new(0, 0, 120, 40);

fn main() -> Result<(), Box<dyn Error>> {
    let [small, large] = [1_000, 10_000]
        .map(|rows| frame_micros(rows).map(|micros| json!({"size": rows, "value": micros})));
    let row = "TUI frame by table rows";
    println!("{}", json!({"row": row, "unit": "µs", "small": small?, "large": large?}));
    Ok(())
}

/// The median from a key press to the drawn buffer. Every frame shows another page.
fn frame_micros(rows: usize) -> Result<f64, Box<dyn Error>> {
    let mut card = Card::new(Arc::new(Host::new(Theme::DARK)));
    card.apply(&table(rows)?);
    card.focus(Edge::First);
    card.key(KeyCode::Char('r').into());
    let mut micros = Vec::with_capacity(FRAMES);
    let mut last = Buffer::empty(SCREEN);
    for frame in 0..FRAMES {
        let mut buffer = Buffer::empty(SCREEN);
        let key = if (frame / 25).is_multiple_of(2) { KeyCode::Right } else { KeyCode::Left };
        let start = Instant::now();
        card.key(key.into());
        black_box(card.draw(SCREEN, &mut buffer, 0));
        micros.push(start.elapsed().as_secs_f64() * 1e6);
        if buffer == last {
            return Err("the page did not turn".into());
        }
        last = buffer;
    }
    micros.sort_by(f64::total_cmp);
    Ok(micros[FRAMES / 2])
}

fn table(rows: usize) -> serde_json::Result<Vec<Message>> {
    let row = |n: usize| {
        let (id, total) = (format!("ORD-{:05}", n * 7919 % rows), (n % 977) as f64 + 0.5);
        json!({"id": id, "item": "Walnut bench", "placed": "2026-06-20", "total": total})
    };
    let columns = json!([
        {"key": "id"},
        {"key": "item"},
        {"key": "placed", "format": "date"},
        {"key": "total", "format": "currency"},
    ]);
    let table = json!({"id": "root", "component": "DataTable", "rows": {"path": "/rows"}, "columns": columns, "pageSize": 25});
    let rows: Value = (0..rows).map(row).collect();
    serde_json::from_value(json!([
        {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": a2ui::RICH_CATALOG}},
        {"version": "v0.9", "updateDataModel": {"surfaceId": "s", "path": "/rows", "value": rows}},
        {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": [table]}},
    ]))
}
