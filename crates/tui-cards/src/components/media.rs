//! Image, Video and AudioPlayer. Nothing is fetched unless its host is allowed or the person asks.

use std::rc::Rc;

use ratatui::layout::Size;
use url::Url;

use super::{Node, words};
use crate::control::{self, Click, Control, Hint, Reply};
use crate::layout::{Extent, Pass, Piece, View};
use crate::media::{Encoded, Picture};
use crate::tree::{Props, Remembered};
use crate::{Effect, text};

/// A picture never reaches the first or last column, where a confirmation has its frame.
const MARGIN: usize = 1;

/// How far the image at a URL has come.
#[derive(Clone)]
pub(crate) enum Download {
    Pending,
    Done(Picture),
    Failed(String),
}

/// A placeholder that names its kind, and opens or loads its URL when pressed.
struct Offer {
    id: usize,
    name: String,
    note: String,
    url: Url,
    loads: bool,
}

pub(super) fn video(props: &mut Props) -> Node {
    offer(props, "► Video", false, None)
}

pub(super) fn audio(props: &mut Props) -> Node {
    offer(props, "♪ AudioPlayer", false, None)
}

pub(super) fn image(props: &mut Props) -> Node {
    let (width, height) = match props.word("variant") {
        "icon" => (2, 1),
        "avatar" => (8, 4),
        "smallFeature" => (16, 6),
        "largeFeature" => (64, 18),
        "header" => (240, 10),
        _ => (36, 12),
    };
    let can_draw = props.host().can_draw_images();
    let url = web_url(&props.text("url")).filter(|_| can_draw);
    let note = match url.and_then(|url| Some((props.image(url.clone())?, url))) {
        Some((Download::Done(picture), url)) => {
            let (fit, encoded) = (props.text("fit"), props.remember());
            let id = props.next_control();
            return props.register(Image { id, url, picture, width, height, fit, encoded });
        }
        Some((Download::Pending, _)) => Some("(loading…)".into()),
        Some((Download::Failed(reason), _)) => Some(format!("(not loaded: {reason})")),
        // A thumbnail has no room for its host, which the hint names.
        None if width <= 16 || props.parent().is_some_and(|it| it.kind == "Row") => Some("".into()),
        None => None,
    };
    offer(props, "▨ Image", can_draw, note)
}

fn web_url(text: &str) -> Option<Url> {
    a2ui::safe_url(text).filter(|url| url.scheme() != "mailto")
}

fn offer(props: &mut Props, kind: &str, loads: bool, note: Option<String>) -> Node {
    let name = match text::one_line(&props.text("description")) {
        description if description.is_empty() => kind.to_owned(),
        description => format!("{kind}: {description}"),
    };
    let address = props.text("url");
    let Some(url) = web_url(&address) else {
        let inert = format!("{name} {}", text::truncate(&text::one_line(&address), 60));
        return words::literal(inert.trim_end(), props.theme().muted);
    };
    let note = note.unwrap_or_else(|| format!("({})", url.host_str().unwrap_or_default()));
    props.register(Offer { id: props.next_control(), name, note, url, loads })
}

impl View for Offer {
    fn extent(&self) -> Extent {
        Extent::of_text(format!("{} {}", self.name, self.note).trim_end())
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let style = if pass.has_focus(self.id) { pass.theme.selected } else { pass.theme.link };
        let parts = [(&self.name, style), (&self.note, pass.theme.muted)];
        Piece::flow(parts.map(|(words, style)| Piece::text(words, width, style)), width, 1)
            .control(self.id)
    }

    fn label(&self) -> String {
        self.name.clone()
    }
}

impl Control for Offer {
    fn press(&self) -> Reply {
        let effect = if self.loads { Effect::LoadImage } else { Effect::OpenUrl };
        Reply::Effect(effect(self.url.clone()))
    }

    fn hints(&self) -> Vec<Hint> {
        let verb = if self.loads { "load from" } else { "open" };
        vec![("enter", format!("{verb} {}", self.url.host_str().unwrap_or_default()).into())]
    }
}

struct Image {
    id: usize,
    url: Url,
    picture: Picture,
    /// The most cells that its variant allows.
    width: usize,
    height: usize,
    fit: String,
    encoded: Remembered<Option<(Picture, Size, Rc<Encoded>)>>,
}

impl Image {
    /// `cover` crops to the variant's box. Any other fit shows the whole picture undistorted.
    fn size(&self, room: usize, (across, down): (u32, u32)) -> Size {
        let (width, height) = (self.width.min(room) as f64, self.height as f64);
        let (pixels_across, pixels_down) = self.picture.pixels();
        let columns = f64::from(pixels_across) / f64::from(across);
        let rows = f64::from(pixels_down) / f64::from(down);
        let scale = (width / columns).min(height / rows);
        let (width, height) = match self.fit.as_str() {
            "cover" => (width, height),
            "none" | "scaleDown" if scale > 1.0 => (columns, rows),
            _ => (columns * scale, rows * scale),
        };
        Size::new((width.round() as u16).max(1), (height.round() as u16).max(1))
    }
}

impl View for Image {
    fn extent(&self) -> Extent {
        Extent { min: self.width.min(16), max: self.width, fills: false }.plus(2 * MARGIN)
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let graphics = &pass.host.graphics;
        let room = width.saturating_sub(2 * MARGIN);
        let size = self.size(room, graphics.cell());
        let mut encoded = self.encoded.borrow_mut();
        if !encoded
            .as_ref()
            .is_some_and(|(picture, at, _)| picture.is(&self.picture) && *at == size)
        {
            let fresh = graphics.encode(&self.picture, size);
            *encoded = fresh.map(|fresh| (self.picture.clone(), size, Rc::new(fresh)));
        }
        let piece = match &*encoded {
            Some((.., encoded)) if room > 0 => {
                let mut piece = match pass.has_focus(self.id) {
                    true => Piece::vertical_rule(size.height.into(), pass.theme.accent),
                    false => Piece::default(),
                };
                piece.place(MARGIN, 0, Piece::picture(encoded.clone()));
                piece.width += MARGIN;
                piece
            }
            _ => Piece::text("▨ Image", width, pass.theme.muted),
        };
        piece.control(self.id)
    }

    fn label(&self) -> String {
        "▨".into()
    }
}

impl Control for Image {
    fn press(&self) -> Reply {
        Reply::Effect(Effect::OpenUrl(self.url.clone()))
    }

    /// It only takes the focus, so that a double click on its placeholder opens no browser.
    fn click(&self, _: Click) -> Reply {
        Reply::Used
    }

    fn hints(&self) -> Vec<Hint> {
        control::hints(&[("enter", "open in the browser")])
    }
}
