//! Reading TOML, with errors that name the line and the key and suggest a spelling.

use serde::de::DeserializeOwned;

/// The error starts with a line number. It never quotes the line, which may hold a secret.
pub(crate) fn toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let at = |error: &toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        before.matches('\n').count() + 1
    };
    let document = toml::Deserializer::parse(text).map_err(|error| {
        let key = error
            .span()
            .and_then(|span| text.get(span))
            .filter(|_| error.message() == "duplicate key");
        format!(
            "{}: {}{}",
            at(&error),
            error.message(),
            key.map(|key| format!(" `{key}`")).unwrap_or_default()
        )
    })?;
    serde_path_to_error::deserialize(document).map_err(|error| {
        let (key, error) = (error.path(), error.inner());
        let message = error.message();
        format!("{}: {key}: {}", at(error), suggestion(message).as_deref().unwrap_or(message))
    })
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
    let likeness =
        |name: &&&str| (strsim::jaro_winkler(&written.to_lowercase(), name) * 1000.0) as u32;
    Some(match known.iter().max_by_key(likeness).filter(|name| likeness(name) > 800) {
        Some(name) => format!("unknown {noun} `{written}`; did you mean `{name}`?"),
        None => format!("unknown {noun} `{written}`; the {noun}s here are {}", known.join(", ")),
    })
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
