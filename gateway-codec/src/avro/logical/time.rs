//! Dates, times and durations, as ISO 8601 text. A unit is never guessed, and nothing is cut off.

use std::fmt::Write;

use jiff::civil::{Date, DateTime, Time, date};
use jiff::{SignedDuration, Span, Timestamp};

use crate::avro::leaf::{Fit, OUT_OF_RANGE, Unfit};
use crate::avro::schema::{Logical, TimeUnit};
use crate::{Error, Result};

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
const NANOS_A_SECOND: i64 = 1_000_000_000;
const NANOS_A_DAY: i64 = 86_400 * NANOS_A_SECOND;
const TOO_FINE: Unfit = Unfit::Because("it is finer than the type's unit");

/// The nanoseconds in one of what the type stores.
fn unit(logical: Logical) -> i64 {
    match logical {
        Logical::Time(unit) | Logical::Timestamp(unit) | Logical::LocalTimestamp(unit) => match unit {
            TimeUnit::Millis => 1_000_000,
            TimeUnit::Micros => 1_000,
            TimeUnit::Nanos => 1,
        },
        _ => NANOS_A_DAY,
    }
}

/// Any other string can only be the stored number.
pub fn looks_iso(text: &str) -> bool {
    !text
        .trim_ascii()
        .trim_start_matches('-')
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b".eE+".contains(&byte))
}

pub fn check_stored(logical: Logical, stored: i64) -> Fit<i64> {
    match logical {
        Logical::Time(_) if !(0..NANOS_A_DAY / unit(logical)).contains(&stored) => Err(OUT_OF_RANGE),
        _ => Ok(stored),
    }
}

pub fn parse(logical: Logical, text: &str) -> Fit<i64> {
    // The library reads the part that it is asked for and drops the rest, so the rest is refused here.
    let has_only = |signs: &[u8]| text.bytes().all(|byte| byte.is_ascii_digit() || signs.contains(&byte));
    let (since, example) = match logical {
        Logical::Time(_) => (
            text.parse::<Time>()
                .ok()
                .filter(|_| has_only(b":.,"))
                .map(|time| time.duration_since(Time::midnight())),
            "the string is not a time such as 23:59:59.999",
        ),
        Logical::Timestamp(_) => (
            text.parse().ok().map(Timestamp::as_duration),
            "the string is not a date and time with an offset, such as 2024-02-29T23:59:59Z",
        ),
        Logical::LocalTimestamp(_) => (
            text.parse::<DateTime>()
                .ok()
                .filter(|_| has_no_offset(text))
                .map(|local| local.duration_since(EPOCH)),
            "the string is not a date and time without an offset, such as 2024-02-29T23:59:59",
        ),
        _ => (
            text.parse::<Date>().ok().filter(|_| has_only(b"+-")).map(|day| day.duration_since(EPOCH.date())),
            "the string is not a day of the calendar such as 2024-02-29",
        ),
    };
    if since.is_some() && text.contains(":60") {
        return Err(Unfit::Because("Avro has no leap seconds"));
    }
    let (nanos, unit) = (since.ok_or(Unfit::Because(example))?.as_nanos(), i128::from(unit(logical)));
    if nanos % unit == 0 { (nanos / unit).try_into().map_err(|_| OUT_OF_RANGE) } else { Err(TOO_FINE) }
}

fn has_no_offset(text: &str) -> bool {
    text.split_once(['T', 't', ' ']).is_none_or(|(_, time)| !time.contains(['+', '-', '[']))
}

pub fn print(logical: Logical, stored: i64, text: &mut String) -> Result<&str> {
    let nanos = i128::from(stored) * i128::from(unit(logical));
    let second = i128::from(NANOS_A_SECOND);
    let since =
        i64::try_from(nanos / second).map(|seconds| SignedDuration::new(seconds, (nanos % second) as i32));
    let local = since
        .ok()
        .filter(|_| check_stored(logical, stored).is_ok())
        .and_then(|since| EPOCH.checked_add(since).ok());
    let local =
        local.ok_or_else(|| Error::new("the date or time is out of the range that ISO text can hold"))?;
    let _ = match logical {
        Logical::Time(_) => write!(text, "{}", local.time()),
        Logical::Timestamp(_) => write!(text, "{local}Z"),
        Logical::LocalTimestamp(_) => write!(text, "{local}"),
        _ => write!(text, "{}", local.date()),
    };
    Ok(text)
}

/// Months, days and milliseconds.
pub fn parse_duration(text: &str) -> Fit<[u32; 3]> {
    let Ok(span) = text.parse::<Span>() else {
        return parse_printed_duration(text)
            .ok_or(Unfit::Because("the string is not a duration such as P1M2DT3.004S"));
    };
    if span.get_microseconds() != 0 || span.get_nanoseconds() != 0 {
        return Err(TOO_FINE);
    }
    let seconds = (i64::from(span.get_hours()) * 60 + span.get_minutes()) * 60 + span.get_seconds();
    let part = |count: i64| u32::try_from(count).map_err(|_| OUT_OF_RANGE);
    Ok([
        part(i64::from(span.get_years()) * 12 + i64::from(span.get_months()))?,
        part(i64::from(span.get_weeks()) * 7 + i64::from(span.get_days()))?,
        part(seconds * 1000 + span.get_milliseconds())?,
    ])
}

/// Avro holds more months and days than the library's 20,000 years.
#[cold]
fn parse_printed_duration(text: &str) -> Option<[u32; 3]> {
    let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+'));
    let (months, rest) = text.strip_prefix('P')?.split_once('M')?;
    let (days, rest) = rest.split_once("DT")?;
    let (seconds, millis) = rest.strip_suffix('S')?.split_once('.').filter(|(_, it)| it.len() == 3)?;
    Some([number(months)?, number(days)?, number(seconds)?.checked_mul(1000)?.checked_add(number(millis)?)?])
}

pub fn print_duration([months, days, millis]: [u32; 3], text: &mut String) -> &str {
    let _ = write!(text, "P{months}M{days}DT{}.{:03}S", millis / 1000, millis % 1000);
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_duration_is_read_as_it_is_printed() {
        for parts in [[0; 3], [1, 1 << 29, 1], [1 << 29, 0, 0], [u32::MAX; 3]] {
            assert_eq!(parse_duration(print_duration(parts, &mut String::new())), Ok(parts));
        }
        for text in ["P4294967296M0DT0.000S", "P999999M0DT4294967.296S", "P+1M0DT0.000S"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
