//! Kubernetes quantities, without floating point.

use std::fmt;
use std::str::FromStr;

use crate::decimal::Decimal;

const NANOS: i128 = 1_000_000_000;
const BINARY: [(&str, u32); 6] = [("Ei", 60), ("Pi", 50), ("Ti", 40), ("Gi", 30), ("Mi", 20), ("Ki", 10)];
const DECIMAL: [(&str, i32); 10] =
    [("E", 18), ("P", 15), ("T", 12), ("G", 9), ("M", 6), ("k", 3), ("", 0), ("m", -3), ("u", -6), ("n", -9)];

/// A quantity such as `500m` or `16Gi`, compared by value.
///
/// As in Kubernetes, what is finer than a billionth rounds away from zero, and a value with a binary
/// suffix is capped at 2^63 - 1. It prints in one form for each value, whatever the spelling was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity(i128);

/// Text that is no [`Quantity`], or one beyond 10^29.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a quantity")]
#[non_exhaustive]
pub struct QuantityError;

impl Quantity {
    /// The value in billionths, which is exact.
    pub fn nanos(self) -> i128 {
        self.0
    }

    /// The value rounded away from zero to a whole number, like Go's `Quantity.Value`.
    pub fn whole(self) -> i128 {
        self.0 / NANOS + (self.0 % NANOS).signum()
    }
}

impl From<i64> for Quantity {
    fn from(whole: i64) -> Self {
        Self(i128::from(whole) * NANOS)
    }
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        let (number, suffix) = Decimal::take(text).ok_or(QuantityError)?;
        let binary = BINARY.iter().find(|(name, _)| *name == suffix);
        let number = match (binary, DECIMAL.iter().find(|(name, _)| *name == suffix)) {
            (Some((_, bits)), _) => number.times(1 << bits),
            (_, Some((_, places))) => number.shifted(*places),
            _ => number.with_exponent(suffix).ok_or(QuantityError)?,
        }
        .shifted(9);
        let size = number.truncated().and_then(|(whole, cut)| whole.checked_add(cut.into()));
        let size = match binary {
            Some(_) => size.unwrap_or(i128::MAX).min(Self::from(i64::MAX).0),
            None => size.ok_or(QuantityError)?,
        };
        Ok(Self(if number.negative { -size } else { size }))
    }
}

impl fmt::Display for Quantity {
    /// Uses the suffix that gives the smallest whole number.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 {
            return out.write_str("0");
        }
        let uncapped = self.0.abs() <= Self::from(i64::MAX).0;
        let binary = BINARY.iter().filter(|_| uncapped).map(|(name, bits)| (NANOS << bits, *name));
        let decimal = DECIMAL.iter().map(|(name, places)| (10_i128.pow((places + 9).unsigned_abs()), *name));
        let (unit, suffix) =
            binary.chain(decimal).filter(|(unit, _)| self.0 % unit == 0).max().unwrap_or((1, "n"));
        write!(out, "{}{suffix}", self.0 / unit)
    }
}
