//! Colours source code with the theme's styles.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::{Theme, text};

/// Grammars are slow and backtrack, so what is past these sizes stays uncoloured.
pub(crate) const MAX_BYTES: usize = 16 * 1024;
const MAX_LINE_BYTES: usize = 500;
const MAX_KEPT_BLOCKS: usize = 256;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_nonewlines);

/// By language and code, since a block is laid out again at each width and each edit of its card.
type Kept = HashMap<[String; 2], (Theme, Vec<Line<'static>>)>;

thread_local! {
    static KEPT: RefCell<Kept> = RefCell::default();
}

/// Cleans `code` and returns its lines, unwrapped. An unknown language gives plain lines.
pub(crate) fn lines(code: &str, language: &str, theme: &Theme) -> Vec<Line<'static>> {
    let code = text::clean(code);
    let mut lines = colored(&code[..code.floor_char_boundary(MAX_BYTES)], language, theme);
    if code.len() > MAX_BYTES {
        lines.pop();
    }
    lines.extend(code.lines().skip(lines.len()).map(|line| Line::from(line.to_owned())));
    lines
}

/// No lines for an unknown language.
fn colored(code: &str, language: &str, theme: &Theme) -> Vec<Line<'static>> {
    let Some(mut highlighter) = Highlighter::new(language, theme) else { return Vec::new() };
    let key = [language, code].map(str::to_owned);
    KEPT.with_borrow_mut(|kept| {
        if let Some((_, lines)) = kept.get(&key).filter(|(its, _)| its == theme) {
            return lines.clone();
        }
        let color = |line: &str| {
            let colored = (line.len() <= MAX_LINE_BYTES).then(|| highlighter.line(line)).flatten();
            colored.unwrap_or_else(|| Line::from(line.to_owned()))
        };
        let lines: Vec<_> = code.lines().map(color).collect();
        if kept.len() == MAX_KEPT_BLOCKS {
            kept.clear();
        }
        kept.insert(key, (*theme, lines.clone()));
        lines
    })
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
