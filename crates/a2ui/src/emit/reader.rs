//! A JSON reader for what a model writes. It takes text in pieces, shows what it has so far, and
//! forgives the slips that have one meaning: a stray or missing comma, objects in a row, a raw
//! line break or an unknown escape in a string. It never guesses at text that was cut off.

use serde_json::{Map, Value};

use crate::invalid::{Invalid, invalid, quoted};

pub(super) const MAX_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 80;

#[derive(Debug, Default)]
pub(super) struct Reader {
    documents: Vec<Value>,
    open: Vec<Open>,
    token: Token,
    /// The bytes read so far.
    pub(super) length: usize,
    /// How many objects and arrays have ended.
    pub(super) closed: usize,
}

/// A container that has not ended.
#[derive(Debug, Clone)]
pub(super) enum Open {
    Array(Vec<Value>),
    /// With the key that waits for its value.
    Object(Map<String, Value>, Option<String>),
}

#[derive(Debug, Default)]
enum Token {
    #[default]
    None,
    /// A number, `true`, `false` or `null`.
    Word(String),
    /// What follows an opening quote, as strict JSON.
    String { source: String, is_escaped: bool },
}

impl Open {
    pub(super) fn key(&self) -> Option<&str> {
        match self {
            Self::Object(_, key) => key.as_deref(),
            Self::Array(_) => None,
        }
    }

    /// Ends the container, with `last` as the value that was being read.
    fn end_with(self, last: Option<Value>) -> Value {
        match self {
            Self::Array(items) => items.into_iter().chain(last).collect(),
            Self::Object(mut map, key) => {
                map.extend(key.zip(last));
                map.into()
            }
        }
    }
}

impl Reader {
    /// Every top-level value of a whole text.
    pub(super) fn read(text: &str) -> Result<Vec<Value>, Invalid> {
        let mut reader = Self::default();
        reader.push(text)?;
        reader.push(" ")?;
        if !reader.open.is_empty() || !matches!(reader.token, Token::None) {
            return Err(invalid!("the JSON is cut off, or lacks a closing bracket or quote"));
        }
        Ok(reader.documents)
    }

    pub(super) fn push(&mut self, text: &str) -> Result<(), Invalid> {
        if self.length + text.len() > MAX_BYTES {
            return Err(invalid!("the JSON is over the limit of {} MiB", MAX_BYTES >> 20));
        }
        for next in text.chars() {
            self.length += next.len_utf8();
            self.step(next)
                .map_err(|error| error.within(format_args!("not JSON at byte {}", self.length)))?;
        }
        Ok(())
    }

    /// The containers that have not ended, outermost first.
    pub(super) fn open(&self) -> &[Open] {
        &self.open
    }

    /// The bytes of the string being read, or zero.
    pub(super) fn string_length(&self) -> usize {
        if let Token::String { source, .. } = &self.token { source.len() } else { 0 }
    }

    /// The string being read, without an escape that has only begun.
    pub(super) fn string(&self) -> Option<String> {
        let Token::String { source, .. } = &self.token else { return None };
        let longest_escape = r"\ud83d\ude00".len();
        (0..longest_escape)
            .find_map(|cut| decode(source.get(..source.len().checked_sub(cut)?)?).ok())
    }

    /// The values so far, as if `last` came next in the outer `depth` containers and they ended.
    pub(super) fn so_far(&self, depth: usize, last: Option<Value>) -> Vec<Value> {
        let open = self.open[..depth].iter().cloned();
        let unfinished = open.rfold(last, |last, container| Some(container.end_with(last)));
        self.documents.iter().cloned().chain(unfinished).collect()
    }

    fn step(&mut self, next: char) -> Result<(), Invalid> {
        match &mut self.token {
            Token::String { source, is_escaped } => {
                match (std::mem::take(is_escaped), next) {
                    (false, '"') => {
                        let text = decode(source)?;
                        return self.end_token(text.into());
                    }
                    (false, '\\') => *is_escaped = true,
                    (true, '"' | '\\' | '/' | 'b' | 'f' | 'n' | 'r' | 't' | 'u') => {
                        source.extend(['\\', next])
                    }
                    (was_escaped, _) => {
                        if was_escaped && next != '\'' {
                            source.push_str(r"\\");
                        }
                        match next {
                            ..' ' => source.push_str(&format!("\\u{:04x}", u32::from(next))),
                            _ => source.push(next),
                        }
                    }
                }
                Ok(())
            }
            Token::Word(word) if is_in_word(next) => {
                word.push(next);
                Ok(())
            }
            Token::Word(word) => {
                let value = serde_json::from_str(word)
                    .map_err(|_| invalid!("unexpected {}", quoted(word)))?;
                self.end_token(value)?;
                self.punctuation(next)
            }
            Token::None => self.punctuation(next),
        }
    }

    fn punctuation(&mut self, next: char) -> Result<(), Invalid> {
        match (next, self.open.last()) {
            ('{' | '[', _) if self.open.len() == MAX_DEPTH => {
                return Err(invalid!("it nests past the depth limit of {MAX_DEPTH}"));
            }
            ('{', _) => self.open.push(Open::Object(Map::new(), None)),
            ('[', _) => self.open.push(Open::Array(Vec::new())),
            ('}', Some(Open::Object(_, None))) | (']', Some(Open::Array(_))) => {
                self.closed += 1;
                let ended = self.open.pop().map(|container| container.end_with(None));
                return self.place(ended.unwrap_or_default());
            }
            ('"', _) => self.token = Token::String { source: String::new(), is_escaped: false },
            (':', Some(Open::Object(_, Some(_)))) => {}
            (',', container) if container.and_then(Open::key).is_none() => {}
            _ if next.is_whitespace() => {}
            _ if is_in_word(next) => self.token = Token::Word(next.into()),
            _ => return Err(invalid!("unexpected {next:?}")),
        }
        Ok(())
    }

    fn end_token(&mut self, value: Value) -> Result<(), Invalid> {
        self.token = Token::None;
        self.place(value)
    }

    fn place(&mut self, value: Value) -> Result<(), Invalid> {
        match self.open.last_mut() {
            None => self.documents.push(value),
            Some(Open::Array(items)) => items.push(value),
            Some(Open::Object(map, waiting)) => match (waiting.take(), value) {
                (Some(key), value) => drop(map.insert(key, value)),
                (None, Value::String(key)) => *waiting = Some(key),
                // Objects in a row, where the list that they belong to has no brackets.
                (None, value) => match map.iter_mut().next_back() {
                    Some((key, list))
                        if value.is_object() && (key == "messages" || key == "components") =>
                    {
                        match list {
                            Value::Array(items) => items.push(value),
                            first => *first = vec![first.take(), value].into(),
                        }
                    }
                    _ => return Err(invalid!("a value has no key")),
                },
            },
        }
        Ok(())
    }
}

fn is_in_word(next: char) -> bool {
    next.is_alphanumeric() || matches!(next, '-' | '+' | '.')
}

fn decode(source: &str) -> Result<String, Invalid> {
    if !source.contains('\\') {
        return Ok(source.to_owned());
    }
    serde_json::from_str(&format!("\"{source}\""))
        .map_err(|_| invalid!("a string has a bad \\u escape"))
}
