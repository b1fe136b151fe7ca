//! The value of a DateTimeInput: read from ISO 8601, changed by unit, and written in its own shape.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
}

impl Unit {
    pub(super) fn blank(self) -> &'static str {
        match self {
            Self::Year => "YYYY",
            Self::Month => "MM",
            Self::Day => "DD",
            Self::Hour => "hh",
            Self::Minute => "mm",
        }
    }

    pub(super) fn of(self, moment: DateTime) -> i16 {
        match self {
            Self::Year => moment.year(),
            Self::Month => moment.month().into(),
            Self::Day => moment.day().into(),
            Self::Hour => moment.hour().into(),
            Self::Minute => moment.minute().into(),
        }
    }

    /// A day that the new month lacks becomes its last.
    pub(super) fn add(self, moment: DateTime, amount: i16) -> DateTime {
        let span = match self {
            Self::Year => Span::new().try_years(amount),
            Self::Month => Span::new().try_months(amount),
            Self::Day => Span::new().try_days(amount),
            Self::Hour => Span::new().try_hours(amount),
            Self::Minute => Span::new().try_minutes(amount),
        };
        span.and_then(|span| moment.checked_add(span)).unwrap_or(moment)
    }

    /// `None` if there is no such month, day, hour or minute.
    pub(super) fn set(self, moment: DateTime, number: i16) -> Option<DateTime> {
        let changed = self.add(moment, number - self.of(moment));
        (self.of(changed) == number).then_some(changed)
    }
}

/// Which parts a value has, and the zone in which the person reads it.
pub(super) struct Shape {
    pub(super) has_date: bool,
    pub(super) has_time: bool,
    /// False for a value that came without an offset, which gets none back.
    pub(super) is_instant: bool,
    pub(super) zone: TimeZone,
}

impl Shape {
    pub(super) fn units(&self) -> &'static [Unit] {
        const ALL: &[Unit] = &[Unit::Year, Unit::Month, Unit::Day, Unit::Hour, Unit::Minute];
        &ALL[if self.has_date { 0 } else { 3 }..if self.has_time { 5 } else { 3 }]
    }

    /// A date alone is read at `time`. Without a date to edit, every value is on the same day.
    pub(super) fn read(&self, iso: &str, time: Time) -> Option<DateTime> {
        let moment = if let Ok(instant) = iso.parse::<Timestamp>() {
            self.zone.to_datetime(instant)
        } else if !iso.contains(':') {
            iso.parse::<Date>().ok()?.to_datetime(time)
        } else if let Ok(moment) = iso.parse::<DateTime>() {
            moment
        } else {
            Date::ZERO.to_datetime(iso.trim_end_matches('Z').parse().ok()?)
        };
        Some(self.confine(moment))
    }

    pub(super) fn now(&self) -> DateTime {
        let now = self.zone.to_datetime(Timestamp::now());
        self.confine(now.date().at(now.hour(), now.minute(), 0, 0))
    }

    pub(super) fn confine(&self, moment: DateTime) -> DateTime {
        let date = if self.has_date { moment.date() } else { Date::ZERO };
        date.to_datetime(if self.has_time { moment.time() } else { Time::MIN })
    }

    pub(super) fn write(&self, moment: DateTime) -> String {
        match (self.has_date, self.has_time) {
            (true, false) => moment.date().to_string(),
            (false, _) => moment.strftime("%H:%M:%S").to_string(),
            (true, true) => match self.zone.to_timestamp(moment) {
                Ok(instant) if self.is_instant => instant.to_string(),
                _ => moment.to_string(),
            },
        }
    }
}
