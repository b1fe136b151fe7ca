//! Reading TOML, with errors that name the line and the key and suggest a spelling.

use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue, Error};

/// The error starts with a line number. It never quotes the line, which may hold a secret.
pub(crate) fn toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| explain(text, &error))
}

fn explain(text: &str, error: &Error) -> String {
    let (span, message) = (error.span().unwrap_or_default(), error.message());
    let line = text.get(..span.start).unwrap_or_default().matches('\n').count() + 1;
    let Ok(document) = DeTable::parse(text) else {
        return match text.get(span).filter(|_| message == "duplicate key") {
            Some(key) => format!("{line}: {message} `{key}`"),
            None => format!("{line}: {message}"),
        };
    };
    let path = path_to(&DeValue::Table(document.into_inner()), &span).unwrap_or_default();
    let key = path.strip_prefix('.').unwrap_or(&path);
    format!("{line}: {key}: {}", suggestion(message).as_deref().unwrap_or(message))
}

/// The way to the key or value that is written at `span`, such as `.case[0].name`. Tracking it
/// while reading would double the code that is compiled for every section.
fn path_to(within: &DeValue, span: &Range<usize>) -> Option<String> {
    let below = |value, is_it: bool| path_to(value, span).or_else(|| is_it.then(String::new));
    match within {
        DeValue::Table(table) => table.iter().find_map(|(key, value)| {
            let rest = below(value.get_ref(), key.span() == *span || value.span() == *span)?;
            Some(format!(".{key}{rest}"))
        }),
        DeValue::Array(items) => items.iter().enumerate().find_map(|(at, item)| {
            Some(format!("[{at}]{}", below(item.get_ref(), item.span() == *span)?))
        }),
        _ => None,
    }
}

/// Adds advice to one of serde's messages, such as "unknown field `a`, expected one of `b`, `c`".
fn suggestion(message: &str) -> Option<String> {
    for (ending, hint) in [
        ("expected a sequence", r#"write a list, as in ["…"]"#),
        ("expected a string", r#"write it in quotes, and a time with its unit, as in "30s""#),
        (
            "invalid socket address syntax",
            r#"write an IP address and a port, as in "127.0.0.1:8080""#,
        ),
    ] {
        if message.ends_with(ending) {
            return Some(format!("{message}; {hint}"));
        }
    }
    let noun = if message.starts_with("unknown field") {
        "key"
    } else {
        message.starts_with("unknown variant").then_some("value")?
    };
    let mut quoted = message.split('`').skip(1).step_by(2);
    let written = quoted.next()?;
    let known: Vec<_> = quoted.collect();
    Some(match meant(written, known.iter().copied()) {
        Some(name) => format!("unknown {noun} `{written}`; did you mean `{name}`?"),
        None => format!("unknown {noun} `{written}`; the {noun}s here are {}", known.join(", ")),
    })
}

/// The known name that `written` is most likely a slip for.
pub(crate) fn meant<'a>(written: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let written = written.to_lowercase();
    let likeness = |name: &&str| (strsim::jaro_winkler(&written, name) * 1000.0) as u32;
    known.max_by_key(likeness).filter(|name| likeness(name) > 800)
}

#[cfg(test)]
mod tests {
    use crate::Config;

    fn fault(text: &str) -> String {
        super::toml::<Config>(text).unwrap_err()
    }

    #[test]
    fn a_misspelt_key_gets_a_suggestion() {
        assert_eq!(
            fault("[agent]\ninstrutions = 'Be brief.'"),
            "2: agent.instrutions: unknown key `instrutions`; did you mean `instructions`?"
        );
    }

    #[test]
    fn a_value_in_another_letter_case_gets_a_suggestion() {
        assert_eq!(
            fault("[model]\n\nprovider = 'OpenAI'"),
            "3: model.provider: unknown value `OpenAI`; did you mean `openai`?"
        );
    }

    #[test]
    fn a_fault_names_its_key_however_the_table_is_written() {
        for (text, place) in [
            ("[mcp.notes]\nargs = ['a', 2]", "2: mcp.notes.args[1]: "),
            ("mcp.notes.env = { A = 1 }", "1: mcp.notes.env.A: "),
            ("[agent]\n[knowledge.collections.staff]", "2: knowledge.collections.staff: missing"),
            ("[agnet.more]\nname = 'Desk'", "1: agnet: unknown key"),
            ("[limits]\nturn_deadline = 'soon'", "2: limits.turn_deadline: "),
            ("[agent]\n[agent]", "2: duplicate key `agent`"),
        ] {
            assert!(fault(text).starts_with(place), "{}", fault(text));
        }
    }

    #[test]
    fn a_secret_under_a_wrong_key_is_not_repeated() {
        let fault = fault("[model]\napi_key = 'sk-secret'");
        assert!(fault.contains("`api_key_env`") && !fault.contains("sk-secret"), "{fault}");
    }

    #[test]
    fn a_byte_order_mark_and_crlf_change_nothing() {
        let config: Config = super::toml("\u{feff}[agent]\r\nname = 'Desk'\r\n").unwrap();
        assert_eq!(config.agent.name, "Desk");
    }
}
