//! The keys that work everywhere. Dispatch, the footer and the help screen all read this table.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Complete,
    Cancel,
    NewTask,
    Tasks,
    Parent,
    Browser,
    Search,
    Copy,
    Markdown,
    PageUp,
    PageDown,
    Top,
    Bottom,
    NextTab,
    SidePane,
    Repaint,
    Help,
    Quit,
}

pub(crate) struct Binding {
    pub action: Action,
    key: KeyEvent,
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
}

const fn ctrl(code: KeyCode) -> KeyEvent {
    KeyEvent::new(code, KeyModifiers::CONTROL)
}

const fn plain(code: KeyCode) -> KeyEvent {
    KeyEvent::new(code, KeyModifiers::NONE)
}

macro_rules! bindings {
    ($($action:ident, $key:expr, $name:literal, $label:literal, $help:literal;)*) => {
        pub(crate) const BINDINGS: &[Binding] = {
            use KeyCode::{Char, End, F, Home, PageDown, PageUp};
            &[$(Binding { action: Action::$action, key: $key, name: $name, label: $label, help: $help }),*]
        };
    };
}

bindings! {
    Complete, ctrl(Char('d')), "ctrl+d", "Complete", "Complete the task";
    Cancel,   ctrl(Char('c')), "ctrl+c", "Cancel", "Cancel the task";
    NewTask,  ctrl(Char('n')), "ctrl+n", "New", "Start a new conversation";
    Tasks,    ctrl(Char('t')), "ctrl+t", "Tasks", "List tasks, to resume one";
    Parent,   plain(F(4)), "f4", "Parent", "Return to the parent task";
    Browser,  ctrl(Char('o')), "ctrl+o", "Browser", "Open the task in a browser";
    Search,   ctrl(Char('f')), "ctrl+f", "Find", "Search the conversation";
    Copy,     ctrl(Char('y')), "ctrl+y", "Copy", "Copy the last answer";
    Markdown, ctrl(Char('r')), "ctrl+r", "Markdown", "Turn Markdown on or off";
    PageUp,   plain(PageUp), "pgup", "Up", "Scroll up";
    PageDown, plain(PageDown), "pgdn", "Down", "Scroll down";
    Top,      ctrl(Home), "ctrl+home", "Top", "Go to the oldest entry";
    Bottom,   ctrl(End), "ctrl+end", "Newest", "Go to the newest entry";
    NextTab,  plain(F(2)), "f2", "Tab", "Switch Task, Plan, Trace";
    SidePane, plain(F(3)), "f3", "Pane", "Show or fold the side pane";
    Repaint,  ctrl(Char('l')), "ctrl+l", "Repaint", "Paint the screen again";
    Help,     plain(F(1)), "f1", "Help", "Show these keys";
    Quit,     ctrl(Char('q')), "ctrl+q", "Quit", "Quit; the task goes on";
}

/// The keys that depend on where the focus is, for the help screen.
pub(crate) const IN_CONTEXT: &[(&str, &[(&str, &str)])] = &[
    (
        "Composer",
        &[
            ("enter", "Send"),
            ("ctrl+j", "New line; also alt+enter"),
            ("↑ ↓", "Earlier messages"),
            ("/", "Commands; tab completes"),
            ("ctrl+a e", "Start, end of the line"),
            ("alt+← →", "Previous, next word"),
            ("ctrl+w u k", "Delete word, left, right"),
        ],
    ),
    (
        "Cards, sources and sub-tasks",
        &[
            ("tab", "Next; shift+tab goes back"),
            ("enter", "Press, or open"),
            ("space", "Tick, or choose"),
            ("arrows", "Move within a control"),
            ("esc", "Back to the composer"),
        ],
    ),
    ("Mouse", &[("click", "Press, or open a citation"), ("drag", "Select and copy")]),
];

impl Action {
    pub(crate) fn of(key: KeyEvent) -> Option<Self> {
        let matches = |it: &&Binding| (it.key.code, it.key.modifiers) == (key.code, key.modifiers);
        BINDINGS.iter().find(matches).map(|binding| binding.action)
    }

    pub(crate) fn binding(self) -> &'static Binding {
        BINDINGS.iter().find(|binding| binding.action == self).expect("every action has a key")
    }
}
