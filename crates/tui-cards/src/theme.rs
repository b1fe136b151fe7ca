//! The styles of everything drawn, for dark, light and colourless terminals.

use ratatui::style::{Color, Style};
use terminal_colorsaurus::{QueryOptions, ThemeMode};

/// Styles by meaning. Hues come from the terminal's own palette wherever that is readable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    /// Ordinary text.
    pub text: Style,
    /// Captions, hints and what is disabled.
    pub muted: Style,
    /// Titles and figures.
    pub strong: Style,
    /// What can be pressed, and the border of what has the focus.
    pub accent: Style,
    pub success: Style,
    pub warning: Style,
    pub danger: Style,
    /// Rules and boxes at rest.
    pub border: Style,
    /// The focused button or row. It shows without colour too.
    pub selected: Style,
    pub code: Style,
    pub link: Style,
    /// The frame of a confirmation, and nothing else.
    pub confirmation: Style,
    /// One style for each series of a chart.
    pub series: [Style; 8],
    /// False under `NO_COLOR`.
    pub has_color: bool,
}

impl Theme {
    pub const DARK: Self = Self::colored(246, 240, Color::Cyan, Color::Yellow);
    /// Most palettes' cyan and yellow cannot be read on white.
    pub const LIGHT: Self = Self::colored(242, 249, Color::Blue, Color::Indexed(130));
    /// Bold, dim, underlined and reversed text only.
    pub const PLAIN: Self = Self {
        text: Style::new(),
        muted: Style::new().dim(),
        strong: Style::new().bold(),
        accent: Style::new().bold(),
        success: Style::new(),
        warning: Style::new().bold(),
        danger: Style::new().bold(),
        border: Style::new().dim(),
        selected: Style::new().reversed(),
        code: Style::new(),
        link: Style::new().underlined(),
        confirmation: Style::new().bold(),
        series: [Style::new(); 8],
        has_color: false,
    };

    /// Honours `NO_COLOR`, and otherwise asks the terminal for its background. The answer arrives
    /// as input, so nothing else may be reading keys yet.
    pub fn detect() -> Self {
        if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
            return Self::PLAIN;
        }
        match terminal_colorsaurus::theme_mode(QueryOptions::default()) {
            Ok(ThemeMode::Light) => Self::LIGHT,
            Ok(ThemeMode::Dark) | Err(_) => Self::DARK,
        }
    }

    const fn colored(muted: u8, border: u8, accent: Color, amber: Color) -> Self {
        const fn fg(color: Color) -> Style {
            Style::new().fg(color)
        }
        Self {
            muted: fg(Color::Indexed(muted)),
            accent: fg(accent),
            success: fg(Color::Green),
            warning: fg(amber),
            danger: fg(Color::Red),
            border: fg(Color::Indexed(border)),
            selected: fg(accent).reversed(),
            code: fg(accent),
            link: fg(accent).underlined(),
            confirmation: fg(amber).bold(),
            series: [
                fg(accent),
                fg(Color::Magenta),
                fg(Color::Green),
                fg(amber),
                fg(Color::Indexed(99)),
                fg(Color::Red),
                fg(Color::Indexed(30)),
                fg(Color::Indexed(muted)),
            ],
            has_color: true,
            ..Self::PLAIN
        }
    }
}
