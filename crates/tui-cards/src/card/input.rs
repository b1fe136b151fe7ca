//! A card's focus, keys, mouse and paste.

use a2ui::{ClientMessage, Component, Press, Scope};
use crossterm::event::{
    KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind,
};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::Card;
use crate::Effect;
use crate::control::{Click, Hint, Reply};
use crate::layout::{Mark, Spot};
use crate::tree::OpenModal;

/// An end of a card's controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    First,
    Last,
}

/// What a card did with a key, a click or a paste.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// It may look different now.
    Used,
    Ignored,
    /// The focus moved past this end, and the card no longer has it.
    Left(Edge),
}

impl Card {
    /// Focuses the control at one end. It is false if the card has none.
    pub fn focus(&mut self, edge: Edge) -> bool {
        self.build();
        let mut controls = self.tree.reachable();
        self.focus_on(if edge == Edge::First { controls.next() } else { controls.next_back() });
        self.is_focused()
    }

    pub fn blur(&mut self) {
        self.focus_on(None);
    }

    /// An update may take the focus away.
    pub fn is_focused(&self) -> bool {
        self.focus.is_some()
    }

    /// The keys of the focused control, for a footer.
    pub fn hints(&self) -> Vec<Hint> {
        let Some(index) = self.focused() else { return Vec::new() };
        let mut hints = self.tree.controls[index].control.hints();
        hints.extend(self.tree.dialog.is_some().then(|| ("esc", "close".into())));
        hints
    }

    /// The focused control gets the key first. Tab and the arrows then move the focus, and Escape
    /// closes a Modal.
    pub fn key(&mut self, key: KeyEvent) -> Input {
        let Some(index) = self.ready().filter(|_| key.kind != KeyEventKind::Release) else {
            return Input::Ignored;
        };
        let is_shifted = key.modifiers.contains(KeyModifiers::SHIFT);
        match (self.tree.controls[index].control.key(key), key.code) {
            (Reply::Ignored, KeyCode::Tab) if is_shifted => self.step(index, Edge::First, true),
            (Reply::Ignored, KeyCode::BackTab | KeyCode::Up) => self.step(index, Edge::First, true),
            (Reply::Ignored, KeyCode::Tab | KeyCode::Down) => self.step(index, Edge::Last, true),
            (Reply::Ignored, KeyCode::Left) => self.step(index, Edge::First, false),
            (Reply::Ignored, KeyCode::Right) => self.step(index, Edge::Last, false),
            (Reply::Ignored, KeyCode::Esc) if !self.modals.is_empty() => {
                self.obey(index, Reply::CloseModal)
            }
            (reply, _) => self.obey(index, reply),
        }
    }

    pub fn paste(&mut self, text: &str) -> Input {
        let Some(index) = self.ready() else { return Input::Ignored };
        self.obey(index, self.tree.controls[index].control.paste(text))
    }

    /// `column` and `row` count from the card's top left. A click on a control gives it the focus,
    /// and a drag belongs to the focused card wherever the pointer goes.
    pub fn mouse(&mut self, kind: MouseEventKind, column: u16, row: usize) -> Input {
        let column = usize::from(column);
        let place = |spot: Spot| {
            let Mark::Target(hit) = spot.mark else { return None };
            let (x, y) = (column.saturating_sub(spot.x), row.saturating_sub(spot.y));
            Some((hit.control, Click { part: hit.part, x, y, width: spot.width }))
        };
        match kind {
            MouseEventKind::Down(MouseButton::Left) => {
                self.held = self.lay_out(self.width).target_at(column, row);
                let Some((index, click)) = self.held.and_then(place) else {
                    let is_outside =
                        !self.modals.is_empty() && !self.canvas.is_covered(column, row, 1);
                    return if is_outside { self.close_modal() } else { Input::Ignored };
                };
                self.focus_on(Some(index));
                self.obey(index, self.tree.controls[index].control.click(click))
            }
            MouseEventKind::Drag(MouseButton::Left) => {
                match (self.ready(), self.held.and_then(place)) {
                    (Some(focused), Some((index, click))) if focused == index => {
                        self.obey(index, self.tree.controls[index].control.drag(click))
                    }
                    _ => Input::Ignored,
                }
            }
            MouseEventKind::Up(_) => {
                self.held = None;
                Input::Ignored
            }
            _ => Input::Ignored,
        }
    }

    /// The focused control, laid out as it is now: several keys may come between two frames.
    fn ready(&mut self) -> Option<usize> {
        self.lay_out(self.width);
        self.focused()
    }

    fn focus_on(&mut self, control: Option<usize>) {
        let focus = control.map(|index| self.tree.controls[index].instance.clone());
        if self.focus != focus {
            (self.focus, self.laid_out) = (focus, None);
        }
    }

    /// Moves the focus towards an end. In a Modal it goes round.
    fn step(&mut self, from: usize, towards: Edge, may_leave: bool) -> Input {
        let controls = self.tree.reachable();
        let (next, around) = match towards {
            Edge::First => (from.wrapping_sub(1), controls.end - 1),
            Edge::Last => (from + 1, controls.start),
        };
        if controls.contains(&next) {
            self.focus_on(Some(next));
        } else if self.tree.dialog.is_some() {
            self.focus_on(Some(around));
        } else if may_leave {
            self.blur();
            return Input::Left(towards);
        }
        Input::Used
    }

    fn obey(&mut self, index: usize, reply: Reply) -> Input {
        let entry = &self.tree.controls[index];
        let (instance, binding, mut written) =
            (entry.instance.clone(), entry.binding.clone(), None);
        match reply {
            Reply::Ignored => return Input::Ignored,
            Reply::Next => return self.step(index, Edge::Last, false),
            Reply::CloseModal => return self.close_modal(),
            Reply::Used => {}
            Reply::Set(_) if self.is_frozen() => {}
            Reply::Set(value) => match &binding {
                Some(path) => written = self.enter(path, value),
                None => self.model.enter_unbound(instance, value),
            },
            Reply::PressRow(row) => {
                self.run(&instance.id, &row, |it| &it.get("rowAction")["action"])
            }
            Reply::Press => {
                let opened =
                    entry.opens.clone().map(|modal| OpenModal { modal, trigger: instance.clone() });
                self.is_stale = opened.is_some();
                self.modals.extend(opened);
                self.run(&instance.id, &instance.scope, |it| it.get("action"));
            }
            Reply::Effect(Effect::LoadImage(url)) => {
                self.load(url);
                self.is_stale = true;
            }
            Reply::Effect(effect) => self.effects.push(effect),
        }
        let is_stale = std::mem::take(&mut self.is_stale);
        self.read((!is_stale).then_some((index, written)));
        Input::Used
    }

    fn close_modal(&mut self) -> Input {
        self.focus = self.modals.pop().map(|open| open.trigger);
        self.read(None);
        Input::Used
    }

    fn run(&mut self, source: &str, scope: &str, action: fn(&Component) -> &Value) {
        let Some(surface) = self.surface() else { return };
        let scope = Scope::at(surface, &self.host.locale, scope);
        let press = |component| scope.press(source, action(component), Timestamp::now());
        let effect = match surface.component(source).and_then(press) {
            Some(Press::Open(url)) => Effect::OpenUrl(url),
            Some(Press::Send(action)) if !self.is_frozen() => {
                Effect::Action(json!(ClientMessage::Action(action)))
            }
            Some(Press::Send(_)) | None => return,
        };
        self.effects.push(effect);
    }
}
