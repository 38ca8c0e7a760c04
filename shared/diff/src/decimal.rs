//! Exact decimal numbers, under JSON numbers, quantities and durations.

/// `digits` times ten to the `exponent`. Equal values have equal fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Decimal {
    pub negative: bool,
    /// Values 0 to 9, most significant first, with no zero at either end.
    digits: Vec<u8>,
    exponent: i64,
}

impl Decimal {
    /// Reads a whole text such as `-1.50e3`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (number, rest) = Self::take(text)?;
        if rest.is_empty() { Some(number) } else { number.with_exponent(rest) }
    }

    /// Reads a sign, digits and a fraction from the start of `text`, and gives what follows.
    pub(crate) fn take(text: &str) -> Option<(Self, &str)> {
        let (whole, rest) = split_digits(text.strip_prefix(['-', '+']).unwrap_or(text));
        let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let digits = whole.bytes().chain(fraction.bytes()).map(|digit| digit - b'0').collect();
        let number = Self { negative: text.starts_with('-'), digits, exponent: -(fraction.len() as i64) };
        Some((number.trimmed(), rest))
    }

    /// Applies a suffix such as `e-3`.
    pub(crate) fn with_exponent(self, suffix: &str) -> Option<Self> {
        Some(self.shifted(suffix.strip_prefix(['e', 'E'])?.parse().ok()?))
    }

    pub(crate) fn shifted(mut self, places: i32) -> Self {
        self.exponent += i64::from(places);
        self.trimmed()
    }

    /// Multiplies by a factor of at most 2^60, which keeps every carry within 64 bits.
    pub(crate) fn times(mut self, factor: u64) -> Self {
        let mut carry = 0;
        self.digits.reverse();
        for digit in &mut self.digits {
            carry += u64::from(*digit) * factor;
            *digit = (carry % 10) as u8;
            carry /= 10;
        }
        while carry > 0 {
            self.digits.push((carry % 10) as u8);
            carry /= 10;
        }
        self.digits.reverse();
        self.trimmed()
    }

    /// The size of the whole part, if it fits, and whether a fraction was cut off.
    pub(crate) fn truncated(&self) -> Option<(i128, bool)> {
        let length = usize::try_from((self.digits.len() as i64 + self.exponent).clamp(0, 40)).ok()?;
        let mut digits = self.digits.iter().copied().chain(std::iter::repeat(0)).take(length);
        let whole = digits.try_fold(0_i128, |sum, digit| sum.checked_mul(10)?.checked_add(digit.into()))?;
        Some((whole, self.exponent < 0))
    }

    pub(crate) fn to_int(&self) -> Option<i64> {
        let (size, _) = self.truncated().filter(|(_, cut)| !cut)?;
        i64::try_from(if self.negative { -size } else { size }).ok()
    }

    fn trimmed(mut self) -> Self {
        while self.digits.pop_if(|digit| *digit == 0).is_some() {
            self.exponent += 1;
        }
        self.digits.drain(..self.digits.iter().take_while(|digit| **digit == 0).count());
        if self.digits.is_empty() {
            (self.negative, self.exponent) = (false, 0);
        }
        self
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
