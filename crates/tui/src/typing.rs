//! Reads the terminal's input, and recognises a paste where the terminal does not mark one.

use std::io;
use std::time::Duration;

use crossterm::event::{Event, EventStream, KeyCode, KeyEventKind, KeyModifiers};
use futures::StreamExt;
use tokio::sync::mpsc;
use tokio::time::timeout;

/// No person presses a key this soon after Enter.
const BURST: Duration = Duration::from_millis(5);

/// Sends what was typed, in batches that are each drawn once, until either side closes.
pub(crate) async fn read(batches: mpsc::UnboundedSender<io::Result<Vec<Event>>>) {
    let mut input = EventStream::new().ready_chunks(4096);
    while let Some(mut batch) = input.next().await {
        let has_enter = batch.iter().flatten().any(|event| character(event) == Some('\n'));
        while has_enter && let Ok(Some(more)) = timeout(BURST, input.next()).await {
            batch.extend(more);
        }
        let batch: io::Result<Vec<_>> = batch.into_iter().collect();
        if batches.send(batch.map(join_paste)).is_err() {
            break;
        }
    }
}

/// A burst of text with a line break inside is a paste, whose Enters must send nothing.
fn join_paste(mut batch: Vec<Event>) -> Vec<Event> {
    batch.retain(|event| !matches!(event, Event::Key(key) if key.kind == KeyEventKind::Release));
    match batch.iter().map(character).collect::<Option<String>>() {
        Some(text) if text.trim().contains('\n') => vec![Event::Paste(text)],
        _ => batch,
    }
}

fn character(event: &Event) -> Option<char> {
    let key = event.as_key_event()?;
    match (key.code, key.modifiers - KeyModifiers::SHIFT) {
        (KeyCode::Char(character), KeyModifiers::NONE) => Some(character),
        (KeyCode::Enter, KeyModifiers::NONE) => Some('\n'),
        (KeyCode::Char('j'), KeyModifiers::CONTROL) => Some('\n'),
        (KeyCode::Tab, KeyModifiers::NONE) => Some('\t'),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(text: &str) -> Vec<Event> {
        let code =
            |character| if character == '\r' { KeyCode::Enter } else { KeyCode::Char(character) };
        text.chars().map(|character| Event::Key(code(character).into())).collect()
    }

    #[test]
    fn only_a_burst_with_a_break_inside_is_a_paste() {
        assert_eq!(join_paste(keys("one\rtwo\r")), [Event::Paste("one\ntwo\n".into())]);
        assert_eq!(join_paste(keys("one\r")), keys("one\r"));
    }
}
