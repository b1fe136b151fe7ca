//! What a component that takes input hears, and what it may answer.

use std::borrow::Cow;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use serde_json::Value;

use crate::Effect;

/// A key and what it does.
pub type Hint = (&'static str, Cow<'static, str>);

pub(crate) trait Control {
    /// What Enter, Space and a click do, unless `key` or `click` says otherwise.
    fn press(&self) -> Reply {
        Reply::Ignored
    }

    fn key(&self, key: KeyEvent) -> Reply {
        if is_press(key) { self.press() } else { Reply::Ignored }
    }

    fn click(&self, _click: Click) -> Reply {
        self.press()
    }

    /// The pointer moved with the button held, after a click on this control.
    fn drag(&self, _click: Click) -> Reply {
        Reply::Ignored
    }

    fn paste(&self, _text: &str) -> Reply {
        Reply::Ignored
    }

    fn hints(&self) -> Vec<Hint>;
}

/// A place in a control, or in the `part` of it that was hit.
#[derive(Clone, Copy)]
pub(crate) struct Click {
    pub(crate) part: Option<usize>,
    pub(crate) x: usize,
    pub(crate) y: usize,
    pub(crate) width: usize,
}

#[derive(Clone)]
pub(crate) enum Reply {
    /// Nothing changed, so the control is not drawn again.
    Ignored,
    /// Only the control's own state changed.
    Used,
    /// The component's `value` is now this.
    Set(Value),
    /// Move the focus on.
    Next,
    /// Run the component's `action`, and open the modal that it is the trigger of.
    Press,
    /// Run the component's `rowAction` for the item at this path.
    PressRow(String),
    CloseModal,
    Effect(Effect),
}

pub(crate) fn is_press(key: KeyEvent) -> bool {
    key.code == KeyCode::Enter || typed(key) == Some(' ')
}

/// The character that a key types. AltGr arrives as Control with Alt.
pub(crate) fn typed(key: KeyEvent) -> Option<char> {
    let held = |modifier| key.modifiers.contains(modifier);
    let is_shortcut = held(KeyModifiers::CONTROL) != held(KeyModifiers::ALT);
    key.code.as_char().filter(|character| !is_shortcut && !character.is_control())
}

pub(crate) fn hints(hints: &[(&'static str, &'static str)]) -> Vec<Hint> {
    hints.iter().map(|&(key, does)| (key, does.into())).collect()
}
