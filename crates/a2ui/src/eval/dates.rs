//! `formatDate`: Unicode date patterns as date-fns reads them, with its English names.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::Value;

use super::coerce::is_truthy;

/// Nothing for a value that is no date, and ISO 8601 for a pattern that cannot be read.
pub(super) fn format(value: &Value, pattern: &str, zone: &TimeZone) -> String {
    let Some(instant) = parse(value, zone) else { return String::new() };
    let time = instant.to_zoned_datetime(zone.clone());
    write(&time, pattern).filter(|_| pattern != "ISO").unwrap_or_else(|| format!("{instant:.3}"))
}

/// As `new Date(value)`: a bare date is in UTC, and a time with no offset is local.
pub(super) fn parse(value: &Value, zone: &TimeZone) -> Option<Timestamp> {
    let Value::String(text) = value else {
        let milliseconds = value.as_f64().filter(|_| is_truthy(value))?;
        return Timestamp::from_millisecond(milliseconds as i64).ok();
    };
    if let Some(date) = bare_date(text) {
        return TimeZone::UTC.to_timestamp(date.into()).ok();
    }
    (text.parse().ok())
        .or_else(|| zone.to_timestamp(text.parse::<DateTime>().ok()?).ok())
        .or_else(|| jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok())
}

pub(crate) fn bare_date(text: &str) -> Option<Date> {
    text.parse().ok().filter(|_| text.len() == "2000-01-01".len())
}

pub(super) fn write(time: &ZonedDateTime, pattern: &str) -> Option<String> {
    let mut text = String::new();
    let mut chars = pattern.chars().peekable();
    let mut is_quoted = false;
    while let Some(letter) = chars.next() {
        if letter == '\'' && chars.next_if_eq(&'\'').is_none() {
            is_quoted = !is_quoted;
        } else if is_quoted || !letter.is_ascii_alphabetic() {
            text.push(letter);
        } else if let Some(number) = number(time, letter)
            && chars.next_if_eq(&'o').is_some()
        {
            text += &ordinal(number);
        } else {
            let width = 1 + std::iter::from_fn(|| chars.next_if_eq(&letter)).count();
            if letter == 'p' && text.len() > 1 && pattern.contains("Pp") {
                text += if pattern.contains("PPP") { " at " } else { ", " };
            }
            text += &field(time, letter, width.min(9))?;
        }
    }
    Some(text)
}

fn number(time: &ZonedDateTime, letter: char) -> Option<i16> {
    Some(match letter {
        'y' => time.year(),
        'Q' | 'q' => ((time.month() + 2) / 3).into(),
        'M' | 'L' => time.month().into(),
        'I' => time.date().iso_week_date().week().into(),
        'd' => time.day().into(),
        'i' => time.weekday().to_monday_one_offset().into(),
        'e' | 'c' => time.weekday().to_sunday_one_offset().into(),
        'H' => time.hour().into(),
        'k' => ((time.hour() + 23) % 24 + 1).into(),
        'h' => ((time.hour() + 11) % 12 + 1).into(),
        'K' => (time.hour() % 12).into(),
        'm' => time.minute().into(),
        's' => time.second().into(),
        _ => return None,
    })
}

fn field(time: &ZonedDateTime, letter: char, width: usize) -> Option<String> {
    let named = |format: &str| time.strftime(format).to_string();
    Some(match (letter, width) {
        ('y', 2) => named("%y"),
        ('Q' | 'q', 3) => format!("Q{}", number(time, letter)?),
        ('M' | 'L', 3) => named("%b"),
        ('M' | 'L', 5) => named("%b")[..1].to_owned(),
        ('M' | 'L', 4..) => named("%B"),
        ('E', ..=3) | ('e' | 'c' | 'i', 3) => named("%a"),
        ('E' | 'e' | 'c' | 'i', 5) => named("%a")[..1].to_owned(),
        ('E' | 'e' | 'c' | 'i', 6) => named("%a")[..2].to_owned(),
        ('E' | 'e' | 'c' | 'i', 4..) => named("%A"),
        ('a', ..=2) => named("%p"),
        ('a', 3) => named("%P"),
        ('a', 5) => named("%P")[..1].to_owned(),
        ('a', _) => format!("{}.m.", &named("%P")[..1]),
        ('S', _) => format!("{:03}000000", time.millisecond())[..width].to_owned(),
        ('X', _) if time.offset().is_zero() => "Z".to_owned(),
        ('X' | 'x', 1) => named("%:::z").replace(':', ""),
        ('X' | 'x', 2 | 4) => named("%z"),
        ('X' | 'x', _) => named("%:z"),
        ('z' | 'O', ..=3) => format!("GMT{}", named("%:::z").replace("+0", "+").replace("-0", "-")),
        ('z' | 'O', _) => named("GMT%:z"),
        ('t', _) => time.timestamp().as_second().to_string(),
        ('T', _) => time.timestamp().as_millisecond().to_string(),
        ('P', 1) => named("%m/%d/%Y"),
        ('P', 2) => write(time, "MMM d, y")?,
        ('P', 3) => write(time, "MMMM do, y")?,
        ('P', _) => write(time, "EEEE, MMMM do, y")?,
        ('p', 1) => write(time, "h:mm a")?,
        ('p', _) => write(time, "h:mm:ss a")?,
        _ => format!("{:0width$}", number(time, letter)?),
    })
}

fn ordinal(number: i16) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}
