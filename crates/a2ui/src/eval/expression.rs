//! The parser of `formatString` templates. It yields the same literals, bindings and calls that a
//! component could hold, so one evaluator and one validator serve both.

use serde_json::{Map, Value, json};

use crate::invalid::{Invalid, invalid, quoted};

const MAX_DEPTH: usize = 32;

/// Parts `Hello ${/name}` into `"Hello "` and `{"path": "/name"}`. `\${` is a literal `${`.
pub(crate) fn parse(template: &str) -> Result<Vec<Value>, Invalid> {
    let mut parser = Parser { rest: template };
    let mut parts = Vec::new();
    while let Some((text, rest)) = parser.rest.split_once("${") {
        parser.rest = rest;
        match text.strip_suffix('\\') {
            Some(text) => parts.push(format!("{text}${{").into()),
            None => parts.extend([text.into(), parser.block(0)?]),
        }
    }
    parts.push(parser.rest.into());
    Ok(parts)
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    /// An expression and its closing brace.
    fn block(&mut self, depth: usize) -> Result<Value, Invalid> {
        let value = self.expression(depth)?;
        self.expect("}")?;
        Ok(value)
    }

    fn expression(&mut self, depth: usize) -> Result<Value, Invalid> {
        if depth > MAX_DEPTH {
            return Err(invalid!("an expression may nest at most {MAX_DEPTH} deep"));
        }
        if self.eat("${") {
            return self.block(depth + 1);
        }
        if let Some(quote) = ['\'', '"'].into_iter().find(|quote| self.rest.starts_with(*quote)) {
            return self.string(quote);
        }
        if self.rest.starts_with(|first: char| first.is_ascii_digit()) {
            let digits = self.take(|next| next.is_ascii_digit() || next == '.');
            let number = digits.parse::<f64>();
            return number
                .map(Value::from)
                .map_err(|_| invalid!("{} is no number", quoted(digits)));
        }
        Ok(match self.take(|next| next.is_ascii_alphanumeric() || "/._-~".contains(next)) {
            "true" => true.into(),
            "false" => false.into(),
            "null" | "" => "".into(),
            name if self.eat("(") => json!({"call": name, "args": self.arguments(depth)?}),
            path => json!({"path": path}),
        })
    }

    fn arguments(&mut self, depth: usize) -> Result<Map<String, Value>, Invalid> {
        let mut arguments = Map::new();
        while !self.eat(")") {
            let name = self.take(|next| next.is_ascii_alphanumeric() || next == '_');
            self.expect(":")?;
            arguments.insert(name.to_owned(), self.expression(depth + 1)?);
            self.eat(",");
        }
        Ok(arguments)
    }

    fn string(&mut self, quote: char) -> Result<Value, Invalid> {
        let mut text = String::new();
        let mut chars = self.rest[1..].chars();
        while let Some(next) = chars.next() {
            match next {
                _ if next == quote => {
                    self.rest = chars.as_str();
                    return Ok(text.into());
                }
                '\\' => text.extend(chars.next().map(|escaped| match escaped {
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    other => other,
                })),
                _ => text.push(next),
            }
        }
        Err(invalid!("a string in ${{…}} has no closing {quote}"))
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|next| !wanted(next)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), Invalid> {
        if self.eat(token) {
            return Ok(());
        }
        Err(invalid!(
            "expected \"{token}\" at {}; ${{…}} holds one path or name(arg: value), with no operators",
            quoted(self.rest)
        ))
    }
}
