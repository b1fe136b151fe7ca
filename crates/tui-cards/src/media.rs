//! Fetches and decodes images, and encodes them for the terminal's graphics.

use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use image::imageops::FilterType;
use image::{DynamicImage, ImageReader, Limits};
use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui::widgets::Widget;
use ratatui_image::picker::cap_parser::QueryStdioOptions;
use ratatui_image::picker::{Picker, ProtocolType};
use ratatui_image::protocol::halfblocks::Halfblocks;
use ratatui_image::sliced::{SlicedImage, SlicedProtocol};

use url::Url;

const MAX_BYTES: usize = 10 * 1024 * 1024;
const MAX_DECODED_BYTES: u64 = 256 * 1024 * 1024;
/// No image is drawn larger, and shrinking it once keeps later resizes cheap.
const KEPT_PIXELS: u32 = 800;
const TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the request failed")]
    Request(#[from] reqwest::Error),
    #[error("the server answered {0}")]
    Status(reqwest::StatusCode),
    #[error("it is over {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it is not a PNG, JPEG, GIF or WebP image of a usable size")]
    Decode(#[from] image::ImageError),
    #[error("{0}")]
    Io(#[from] std::io::Error),
}

/// A decoded image, cheap to clone.
#[derive(Clone, Debug)]
pub struct Picture(Arc<DynamicImage>);

impl Picture {
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        let mut limits = Limits::default();
        limits.max_alloc = Some(MAX_DECODED_BYTES);
        let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
        reader.limits(limits);
        let mut image = reader.decode()?;
        if image.width().max(image.height()) > KEPT_PIXELS {
            image = image.thumbnail(KEPT_PIXELS, KEPT_PIXELS);
        }
        Ok(Self(Arc::new(image)))
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn pixels(&self) -> (u32, u32) {
        (self.0.width(), self.0.height())
    }
}

/// Answers [`Effect::LoadImage`](crate::Effect::LoadImage). It sends no credentials, and follows a
/// redirect only within the origin, since that is all that was allowed.
pub async fn fetch(url: Url) -> Result<Picture, Error> {
    let client = outbound::client_for(&url).redirect(outbound::within_origin()).timeout(TIMEOUT);
    let response = client.build()?.get(url).send().await?;
    if !response.status().is_success() {
        return Err(Error::Status(response.status()));
    }
    let bytes = outbound::body(response, MAX_BYTES).await?.ok_or(Error::TooLarge)?;
    let decoding = tokio::task::spawn_blocking(move || Picture::decode(&bytes));
    decoding.await.map_err(std::io::Error::other)?
}

/// How this terminal draws images: Kitty, Sixel or iTerm2 graphics, or by default half blocks.
#[derive(Clone, Debug, Default)]
pub struct Graphics(Option<Picker>);

impl Graphics {
    /// A multiplexer is not asked: the query would turn its passthrough on, and swallow keys while
    /// it waits for an answer that may never come.
    pub(crate) fn detect() -> Self {
        let term = std::env::var("TERM").unwrap_or_default();
        let is_multiplexed = std::env::var_os("TMUX").is_some()
            || ["tmux", "screen"].iter().any(|name| term.starts_with(name));
        if is_multiplexed {
            return Self::default();
        }
        let options = QueryStdioOptions { timeout_ms: 500, ..QueryStdioOptions::default() };
        let picker = Picker::from_query_stdio_with_options(options).ok();
        Self(picker.filter(|picker| picker.protocol_type() != ProtocolType::Halfblocks))
    }

    pub(crate) fn has_pixels(&self) -> bool {
        self.0.is_some()
    }

    /// The pixels across and down one cell.
    pub(crate) fn cell(&self) -> (u32, u32) {
        let font = self.0.as_ref().map(Picker::font_size);
        font.map_or((8, 16), |font| (font.width.max(1).into(), font.height.max(1).into()))
    }

    /// Fills `size` with the picture, cropping what does not share its proportions.
    pub(crate) fn encode(&self, picture: &Picture, size: Size) -> Option<Encoded> {
        let (across, down) = if self.0.is_some() { self.cell() } else { (1, 2) };
        let (width, height) = (across * u32::from(size.width), down * u32::from(size.height));
        let image = picture.0.resize_to_fill(width, height, FilterType::Triangle);
        let protocol = match &self.0 {
            Some(picker) => SlicedProtocol::new(picker, image, Some(size)),
            None => Halfblocks::new(image, size).map(SlicedProtocol::Halfblocks),
        };
        protocol.ok().map(Encoded)
    }
}

/// A picture in the terminal's own format, at one size.
pub(crate) struct Encoded(SlicedProtocol);

impl Encoded {
    pub(crate) fn size(&self) -> Size {
        self.0.size()
    }

    /// Draws the rows from `skip` on that fit in `area`.
    pub(crate) fn draw(&self, area: Rect, buffer: &mut Buffer, skip: u16) {
        // An iTerm2 image that is cut at both ends is drawn past its area, so it gets spare room.
        let mut spare = Buffer::empty(Rect { height: self.size().height, ..area });
        SlicedImage::new(&self.0, (0, -skip.cast_signed()).into()).render(area, &mut spare);
        for position in area.positions() {
            if let (Some(from), Some(to)) = (spare.cell(position), buffer.cell_mut(position)) {
                to.clone_from(from);
            }
        }
    }
}
