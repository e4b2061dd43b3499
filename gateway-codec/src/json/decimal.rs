//! A number as its decimal digits, so that nothing is rounded on the way to an integer or a decimal.

/// Far beyond any real number, and few enough to convert at once.
pub const MOST_DIGITS: usize = 4096;

/// Digits without zeros at either end, times a power of ten.
#[derive(Debug, Clone, Copy)]
pub struct Decimal<'a> {
    pub is_negative: bool,
    /// The digits before and after the point that was written.
    digits: [&'a [u8]; 2],
    exponent: i64,
    /// The digits that were written after the point, less the exponent that was written.
    pub written_scale: i64,
}

impl<'a> Decimal<'a> {
    /// Reads more than JSON allows, such as `+1`, `007` and `.5`, since the text may be a CSV cell.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (is_negative, text) = split_sign(text.as_bytes().trim_ascii());
        let (whole, rest) = split_digits(text);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
        let written_exponent = match rest {
            _ if whole.is_empty() && fraction.is_empty() => return None,
            [] => 0,
            [b'e' | b'E', exponent @ ..] => parse_exponent(exponent)?,
            _ => return None,
        };
        let written_scale = fraction.len() as i64 - written_exponent;
        let fraction = without_last_zeros(fraction);
        let kept = if fraction.is_empty() { without_last_zeros(whole) } else { whole };
        let exponent = written_exponent + (whole.len() - kept.len()) as i64 - fraction.len() as i64;
        let digits = match without_first_zeros(kept) {
            [] => [&[][..], without_first_zeros(fraction)],
            whole => [whole, fraction],
        };
        let is_zero = digits == [b"", b""];
        Some(Self { is_negative, digits, exponent: if is_zero { 0 } else { exponent }, written_scale })
    }

    fn count(&self) -> usize {
        self.digits[0].len() + self.digits[1].len()
    }

    /// Whether it is a whole number once the point has moved `scale` places to the right.
    pub fn is_whole_at(&self, scale: i64) -> bool {
        self.count() == 0 || self.exponent + scale >= 0
    }

    /// The number of digits before the point, once it has moved `scale` places to the right.
    pub fn length_at(&self, scale: i64) -> usize {
        if self.count() == 0 {
            0
        } else {
            usize::try_from(self.count() as i64 + self.exponent + scale).unwrap_or(0)
        }
    }

    /// The values of those digits.
    pub fn digits_at(&self, scale: i64) -> impl Iterator<Item = u8> {
        let written = self.digits[0].iter().chain(self.digits[1]).map(|digit| digit - b'0');
        written.chain(std::iter::repeat(0)).take(self.length_at(scale))
    }

    /// The number that those digits make, if it fits.
    pub fn whole_at(&self, scale: i64) -> Option<i128> {
        let size = self
            .digits_at(scale)
            .try_fold(0_i128, |size, digit| size.checked_mul(10)?.checked_add(digit.into()))?;
        Some(if self.is_negative { -size } else { size })
    }

    /// Whether `printed`, such as the shortest text of a float, is this very number.
    pub fn is_spelt(&self, printed: &str) -> bool {
        Decimal::parse(printed).is_some_and(|other| {
            self.exponent == other.exponent
                && self.digits_at(-self.exponent).eq(other.digits_at(-other.exponent))
        })
    }
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] | rest => (false, rest),
    }
}

fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn parse_exponent(text: &[u8]) -> Option<i64> {
    /// Beyond any input's length, and far from overflow.
    const LARGEST: i64 = 1 << 40;
    let (is_negative, text) = split_sign(text);
    let (digits @ [_, ..], []) = split_digits(text) else { return None };
    let size = digits.iter().fold(0, |size, digit| LARGEST.min(size * 10 + i64::from(digit - b'0')));
    Some(if is_negative { -size } else { size })
}

fn without_first_zeros(digits: &[u8]) -> &[u8] {
    &digits[digits.iter().take_while(|digit| **digit == b'0').count()..]
}

fn without_last_zeros(digits: &[u8]) -> &[u8] {
    &digits[..digits.len() - digits.iter().rev().take_while(|digit| **digit == b'0').count()]
}
