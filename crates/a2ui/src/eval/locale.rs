//! Numbers, money, plurals and dates for one reader.

use fixed_decimal::{Decimal, SignedRoundingMode, UnsignedRoundingMode};
use icu_decimal::DecimalFormatter;
use icu_decimal::options::GroupingStrategy;
use icu_experimental::dimension::currency::CurrencyType;
use icu_experimental::dimension::currency::formatter::CurrencyFormatter;
use icu_experimental::dimension::percent::formatter::PercentFormatter;
use icu_locale_core::locale;
use icu_plurals::{PluralCategory, PluralRules};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{dates, display};

/// A reader's language and time zone. The default is American English in UTC.
#[derive(Debug, Clone)]
pub struct Locale {
    language: icu_locale_core::Locale,
    zone: TimeZone,
}

/// How the rich catalog writes a value: its `format` property.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Number,
    Currency,
    Percent,
    Date,
    Datetime,
}

impl Format {
    /// The format that a `format` property names, or `Text`.
    pub fn of(property: &Value) -> Self {
        Self::deserialize(property).unwrap_or_default()
    }

    /// Whether a column of this format aligns right.
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Currency | Self::Percent)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Digits {
    pub(super) decimals: Option<i16>,
    pub(super) grouping: bool,
}

impl Default for Locale {
    fn default() -> Self {
        Self::new("", TimeZone::UTC)
    }
}

impl Locale {
    /// `language` is a BCP 47 tag or a POSIX name such as `de_DE.UTF-8`; any other means `en-US`.
    pub fn new(language: &str, zone: TimeZone) -> Self {
        let tag = language.split(['.', '@']).next().unwrap_or_default().replace('_', "-");
        Self { language: tag.parse().unwrap_or(locale!("en-US")), zone }
    }

    /// The locale that `LC_ALL`, `LC_NUMERIC` or `LANG` names, in the system's time zone (`TZ`).
    pub fn system() -> Self {
        let mut names = ["LC_ALL", "LC_NUMERIC", "LANG"].into_iter().flat_map(std::env::var);
        Self::new(&names.find(|name| !name.is_empty()).unwrap_or_default(), TimeZone::system())
    }

    pub fn zone(&self) -> &TimeZone {
        &self.zone
    }

    /// Writes a metric or a chart's value. One that does not fit its format is written as it is.
    pub fn format(&self, value: &Value, format: Format, currency: Option<&str>) -> String {
        self.format_cell(value, format, currency, 0)
    }

    /// Like [`format`](Self::format), but a `number` has the [`decimals`] of its column.
    pub fn format_cell(
        &self,
        value: &Value,
        format: Format,
        currency: Option<&str>,
        decimals: i16,
    ) -> String {
        let decimals = Some(decimals).filter(|&decimals| decimals > 0 && format == Format::Number);
        let digits = Digits { decimals, grouping: true };
        self.try_format(value, format, currency.unwrap_or("USD"), digits)
            .unwrap_or_else(|| display(value))
    }

    fn try_format(
        &self,
        value: &Value,
        format: Format,
        currency: &str,
        digits: Digits,
    ) -> Option<String> {
        match format {
            Format::Text => None,
            Format::Number => self.decimal(value.as_f64()?, digits),
            Format::Currency => self.money(value.as_f64()?, currency, digits),
            Format::Percent => {
                let formatter = PercentFormatter::try_new((&self.language).into(), <_>::default());
                let percent = trimmed(value.as_f64()? * 100.0, 1)?;
                Some(formatter.ok()?.format(&percent).to_string())
            }
            Format::Date | Format::Datetime => {
                if let Some(date) = dates::bare_date(value.as_str()?) {
                    return dates::write(&date.to_zoned_datetime(TimeZone::UTC).ok()?, "PP");
                }
                let time = dates::parse(value, &self.zone)?.to_zoned_datetime(self.zone.clone());
                dates::write(&time, if format == Format::Date { "PP" } else { "PP, p" })
            }
        }
    }

    /// With no fixed number of decimals, it keeps up to three.
    pub(super) fn decimal(&self, number: f64, digits: Digits) -> Option<String> {
        let decimal = match digits.decimals {
            Some(decimals) => rounded(number, decimals)?,
            None => trimmed(number, 3)?,
        };
        let grouping =
            if digits.grouping { GroupingStrategy::Auto } else { GroupingStrategy::Never };
        let formatter = DecimalFormatter::try_new((&self.language).into(), grouping.into()).ok()?;
        Some(formatter.format(&decimal).to_string())
    }

    pub(super) fn money(&self, amount: f64, currency: &str, digits: Digits) -> Option<String> {
        let Ok(currency) = CurrencyType::try_from_str(&currency.to_ascii_lowercase()) else {
            return Some(rounded(amount, digits.decimals.unwrap_or(2))?.to_string());
        };
        // ICU4X has no option for decimals or grouping here, so it writes one unit of the currency,
        // which shows the symbol's place and the usual decimals, and the amount takes its place.
        let formatter =
            CurrencyFormatter::try_new_symbol((&self.language).into(), currency, <_>::default());
        let unit = Decimal::from(if amount.is_sign_negative() { -1 } else { 1 });
        let sample = formatter.ok()?.format_fixed_decimal(&unit).to_string();
        let before = &sample[..sample.find(char::is_numeric)?];
        let after = sample.rsplit(char::is_numeric).next()?;
        let usual = sample.matches(char::is_numeric).count() as i16 - 1;
        let digits = Digits { decimals: digits.decimals.or(Some(usual)), ..digits };
        Some(format!("{before}{}{after}", self.decimal(amount.abs(), digits)?))
    }

    /// The name of the plural form for `count`.
    pub(super) fn plural(&self, count: f64) -> Option<&'static str> {
        let rules = PluralRules::try_new_cardinal((&self.language).into()).ok()?;
        Some(match rules.category_for(&trimmed(count, 3)?) {
            PluralCategory::Zero => "zero",
            PluralCategory::One => "one",
            PluralCategory::Two => "two",
            PluralCategory::Few => "few",
            PluralCategory::Many => "many",
            PluralCategory::Other => "other",
        })
    }
}

/// The decimals that a table writes each `number` of a column with: as many as the longest has.
pub fn decimals<'a>(cells: impl Iterator<Item = &'a Value>) -> i16 {
    let numbers = cells.filter(|cell| cell.is_f64()).filter_map(|cell| trimmed(cell.as_f64()?, 3));
    numbers.map(|number| -number.absolute.magnitude_range().start()).max().unwrap_or(0)
}

/// Rounds to at most `decimals`, with no zeros at the end.
fn trimmed(number: f64, decimals: i16) -> Option<Decimal> {
    let mut decimal = rounded(number, decimals)?;
    decimal.absolute.trim_end();
    Some(decimal)
}

/// Rounds the shortest decimal form of `number`, halves away from zero, to exactly `decimals`.
fn rounded(number: f64, decimals: i16) -> Option<Decimal> {
    let mode = SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfExpand);
    Some(number.to_string().parse::<Decimal>().ok()?.rounded_with_mode(-decimals, mode))
}
