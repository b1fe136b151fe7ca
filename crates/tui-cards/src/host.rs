//! What an application tells its cards, and what they ask of it.

use a2ui::Locale;
use serde_json::Value;
use url::Url;

use crate::Theme;
use crate::media::Graphics;

/// The terminal and the server that cards are drawn for.
#[derive(Clone, Debug)]
pub struct Host {
    pub theme: Theme,
    pub graphics: Graphics,
    pub locale: Locale,
    /// Hosts whose images load without asking: a name, or a name and port.
    pub media_hosts: Vec<String>,
    /// Only for a server that keeps surface ids starting with `harness` for its confirmations.
    pub frames_confirmations: bool,
}

impl Host {
    /// In the system's locale, with half-block images, and trusting nobody.
    pub fn new(theme: Theme) -> Self {
        Self {
            theme,
            graphics: Graphics::default(),
            locale: Locale::system(),
            media_hosts: Vec::new(),
            frames_confirmations: false,
        }
    }

    pub(crate) fn allows(&self, url: &Url) -> bool {
        let name = url.host_str().unwrap_or_default();
        let with_port = format!("{name}:{}", url.port_or_known_default().unwrap_or_default());
        let is_it =
            |host: &String| [name, &with_port].iter().any(|it| host.eq_ignore_ascii_case(it));
        self.media_hosts.iter().any(is_it)
    }

    /// Half blocks show nothing without colour.
    pub(crate) fn can_draw_images(&self) -> bool {
        self.theme.has_color || self.graphics.has_pixels()
    }
}

/// Something that a card needs its application to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Send this A2UI `action` message, with [`a2ui::client_data_model`] beside it.
    Action(Value),
    /// Send this A2UI `error` message. A card reports each fault once.
    Error(Value),
    /// The person asked to open this http, https or mailto URL: see [`open_url`].
    OpenUrl(Url),
    /// [`fetch`](crate::media::fetch) this, and give the result to [`set_image`](crate::Card::set_image).
    LoadImage(Url),
    /// Put this on the clipboard.
    Copy(String),
}

/// Hands a URL from [`Effect::OpenUrl`] to the system, without waiting for what opens it.
pub fn open_url(url: &Url) -> std::io::Result<()> {
    open::that_detached(url.as_str())
}
