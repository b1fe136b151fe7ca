//! The frame around a confirmation. Its double lines are removed from all outside text, and no
//! image reaches its columns, so nothing that a model or a tool says can draw it.

use a2ui::Surface;
use ratatui::symbols::border;
use ratatui::text::Span;

use crate::Theme;
use crate::layout::Border;

fn status(surface: &Surface) -> &str {
    surface.data()["status"].as_str().unwrap_or_default()
}

pub(super) fn is_pending(surface: &Surface) -> bool {
    status(surface) == "pending"
}

pub(super) fn border(surface: &Surface, theme: &Theme) -> Border {
    let (title, style) = match status(surface) {
        "pending" => ("Confirmation needed", theme.confirmation),
        "running" => ("Confirmed · running", theme.accent),
        "committed" => ("Confirmed · done", theme.success),
        "failed" => ("Confirmed · failed", theme.danger),
        "unknown" => ("Confirmed · outcome unknown", theme.danger),
        "dismissed" => ("Dismissed", theme.muted),
        "expired" => ("Expired", theme.muted),
        _ => ("Confirmation", theme.muted),
    };
    Border { set: border::DOUBLE, style, title: Span::styled(title, style.bold().reversed()) }
}
