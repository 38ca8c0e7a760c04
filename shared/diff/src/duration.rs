//! Durations as Go writes them.

use std::fmt;
use std::str::FromStr;

use crate::decimal::Decimal;

const SECOND: u64 = 1_000_000_000;
const PRINTED: [(&str, u64); 6] =
    [("h", 3600 * SECOND), ("m", 60 * SECOND), ("s", SECOND), ("ms", 1_000_000), ("us", 1000), ("ns", 1)];
/// Go takes both the micro sign and the Greek letter.
const ALSO_READ: [(&str, u64); 2] = [("\u{b5}s", 1000), ("\u{3bc}s", 1000)];

/// A duration such as `1h30m`, compared by value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GoDuration(i64);

/// Text that Go's `time.ParseDuration` refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a duration")]
#[non_exhaustive]
pub struct DurationError;

impl GoDuration {
    /// The length in nanoseconds.
    pub fn nanos(self) -> i64 {
        self.0
    }
}

impl FromStr for GoDuration {
    type Err = DurationError;

    fn from_str(text: &str) -> Result<Self, DurationError> {
        let size = unsigned(text.strip_prefix(['-', '+']).unwrap_or(text)).ok_or(DurationError)?;
        i64::try_from(if text.starts_with('-') { -size } else { size }).map(Self).map_err(|_| DurationError)
    }
}

fn unsigned(mut text: &str) -> Option<i128> {
    if text == "0" {
        return Some(0);
    }
    let starts_number = |character: char| character == '.' || character.is_ascii_digit();
    let mut total = 0_i128;
    loop {
        let (number, rest) = Decimal::take(text).filter(|_| text.starts_with(starts_number))?;
        let (unit, rest) = rest.split_at(rest.find(starts_number).unwrap_or(rest.len()));
        let (_, nanos) = PRINTED.iter().chain(&ALSO_READ).find(|(name, _)| *name == unit)?;
        total = total.checked_add(number.times(*nanos).truncated()?.0)?;
        if rest.is_empty() {
            return Some(total);
        }
        text = rest;
    }
}

impl fmt::Display for GoDuration {
    /// Prints each unit that is not zero: `4h`, `1m30s`, `1s500ms`.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => return out.write_str("0s"),
            ..0 => out.write_str("-")?,
            _ => {}
        }
        let mut rest = self.0.unsigned_abs();
        for (name, nanos) in PRINTED {
            if rest >= nanos {
                write!(out, "{}{name}", rest / nanos)?;
                rest %= nanos;
            }
        }
        Ok(())
    }
}
