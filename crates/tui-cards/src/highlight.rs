//! Colours source code with the theme's styles.

use std::sync::LazyLock;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::{Theme, text};

/// Grammars are slow and backtrack, so what is past these sizes stays uncoloured.
pub(crate) const MAX_BYTES: usize = 16 * 1024;
const MAX_LINE_BYTES: usize = 500;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_nonewlines);

/// Cleans `code` and returns its lines, unwrapped. An unknown language gives plain lines.
pub(crate) fn lines(code: &str, language: &str, theme: &Theme) -> Vec<Line<'static>> {
    let code = text::clean(code);
    let mut highlighter = Highlighter::new(language, theme);
    let mut read = 0;
    let color = |line: &str| {
        read += line.len();
        let affordable = read <= MAX_BYTES && line.len() <= MAX_LINE_BYTES;
        let colored = highlighter.as_mut().filter(|_| affordable).and_then(|it| it.line(line));
        colored.unwrap_or_else(|| Line::from(line.to_owned()))
    };
    code.lines().map(color).collect()
}

struct Highlighter {
    parser: ParseState,
    scopes: ScopeStack,
    styles: Vec<(Scope, Style)>,
}

impl Highlighter {
    fn new(language: &str, theme: &Theme) -> Option<Self> {
        let language = match language {
            "" => return None,
            "ts" | "tsx" | "jsx" | "typescript" => "js",
            "shell" | "console" => "sh",
            other => other,
        };
        let parser = ParseState::new(SYNTAXES.find_syntax_by_token(language)?);
        let styles = [
            ("comment", theme.muted),
            ("string", theme.success),
            ("constant", theme.series[3]),
            ("keyword.operator", theme.text),
            ("keyword", theme.series[1]),
            ("storage", theme.series[1]),
            ("entity", theme.code),
            ("support", theme.code),
            ("markup.inserted", theme.success),
            ("markup.deleted", theme.danger),
        ];
        let styles = styles.iter().filter_map(|(name, it)| Some((Scope::new(name).ok()?, *it)));
        Some(Self { parser, scopes: ScopeStack::new(), styles: styles.collect() })
    }

    fn line(&mut self, line: &str) -> Option<Line<'static>> {
        let changes = self.parser.parse_line(line, &SYNTAXES).ok()?;
        let mut spans = Vec::new();
        for (region, change) in ScopeRegionIterator::new(&changes, line) {
            self.scopes.apply(change).ok()?;
            let style = self.scopes.as_slice().iter().rev().find_map(|&scope| {
                self.styles.iter().find(|(kind, _)| kind.is_prefix_of(scope)).map(|it| it.1)
            });
            spans.push(Span::styled(region.to_owned(), style.unwrap_or_default()));
        }
        Some(Line::from(spans))
    }
}
