//! Numbers in JSON text.

use crate::block::{Run, append_with, word};

const ZEROS: u64 = u64::from_le_bytes(*b"00000000");
const POWERS: [u64; 20] = {
    let mut powers = [1; 20];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};
/// So many digits always fit a `u64`.
const SAFE_DIGITS: usize = 19;

/// A number with no exponent and few digits: `size` divided by ten to the power of `scale`.
#[derive(Clone, Copy)]
pub struct Short {
    is_negative: bool,
    size: u64,
    scale: usize,
    /// Of its text.
    pub length: usize,
}

/// The value and the count of the leading digits, up to eight of them.
#[inline(always)]
fn first_digits(text: &[u8]) -> (u64, usize) {
    // Pairs, then fours, then all eight.
    let join = |values: u64| {
        let pairs = values.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
        let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
        fours.wrapping_mul(10_000 << 32 | 1) >> 32
    };
    let values = word(text) ^ ZEROS;
    match (values.wrapping_add(0x7676_7676_7676_7676) | values) & 0x8080_8080_8080_8080 {
        0 => (join(values), 8),
        not_digits => {
            let last_bit = not_digits.trailing_zeros();
            (join(values << (63 - last_bit) << 8), last_bit as usize / 8)
        }
    }
}

/// Adds the leading digits to `size`, which wraps if they are too many, and gives what follows them.
/// The first `INLINE_WORDS` words of them cost no call.
#[cfg_attr(not(debug_assertions), inline(always))]
fn add_digits<'a, const INLINE_WORDS: usize>(mut text: &'a [u8], size: &mut u64) -> &'a [u8] {
    #[inline(never)]
    fn add_more(text: &[u8], mut size: u64) -> (usize, u64) {
        (add_digits::<{ usize::MAX }>(text, &mut size).len(), size)
    }
    for _ in 0..INLINE_WORDS {
        let (value, count) = first_digits(text);
        *size = size.wrapping_mul(POWERS[count]).wrapping_add(value);
        if count < 8 {
            return &text[count..];
        }
        text = &text[8..];
    }
    let left;
    (left, *size) = add_more(text, *size);
    &text[text.len() - left..]
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn short<const TAKES_FRACTION: bool>(text: &[u8]) -> Option<Short> {
    let (short, rest) = leading::<TAKES_FRACTION>(text)?;
    (!matches!(rest, [b'.' | b'e' | b'E', ..])).then_some(short)
}

/// The sign, digits and fraction that start `text`, and what follows them.
#[cfg_attr(not(debug_assertions), inline(always))]
fn leading<const TAKES_FRACTION: bool>(text: &[u8]) -> Option<(Short, &[u8])> {
    // A branch lets the digits be loaded before the first byte has arrived.
    let (is_negative, unsigned) = match text {
        [b'-', unsigned @ ..] => {
            std::hint::cold_path();
            (true, unsigned)
        }
        _ => (false, text),
    };
    let mut size = 0;
    let mut rest = if TAKES_FRACTION {
        add_digits::<1>(unsigned, &mut size)
    } else {
        add_digits::<2>(unsigned, &mut size)
    };
    let (whole_digits, mut scale) = (unsigned.len() - rest.len(), 0);
    if whole_digits == 0 || (unsigned[0] == b'0') & (whole_digits > 1) {
        return None;
    }
    if TAKES_FRACTION && let [b'.', fraction @ ..] = rest {
        rest = add_digits::<1>(fraction, &mut size);
        scale = Some(fraction.len() - rest.len()).filter(|scale| *scale > 0)?;
    }
    let short = Short { is_negative, size, scale, length: text.len() - rest.len() };
    (whole_digits + scale <= SAFE_DIGITS).then_some((short, rest))
}

impl Short {
    /// The number that all of `text` spells, unless what follows it in its input could be more of it.
    #[inline(always)]
    pub fn of(text: Run<'_>) -> Option<Self> {
        leading::<true>(text.tail()).map(|(short, _)| short).filter(|short| short.length == text.len())
    }

    #[inline(always)]
    pub fn has_fraction(self) -> bool {
        self.scale > 0
    }

    /// This leaves out `-0`, which is a float's, and would lose its sign.
    #[inline(always)]
    pub fn integer(self) -> Option<i64> {
        let fits = self.scale == 0 && i64::try_from(self.size.wrapping_sub(self.is_negative.into())).is_ok();
        fits.then_some(if self.is_negative { self.size.wrapping_neg() } else { self.size } as i64)
    }

    /// Where the digits and the power of ten are both exact, one division rounds correctly.
    #[inline(always)]
    pub fn nearest_double(self) -> f64 {
        let size = match self.size < POWERS[f64::DIGITS as usize] {
            true => self.size as i64 as f64 / POWERS[self.scale] as i64 as f64,
            false => {
                let (quotient, unit) = long_division(self.size, self.scale);
                quotient as f64 * unit
            }
        };
        f64::from_bits(size.to_bits() | u64::from(self.is_negative) << 63)
    }

    #[inline(always)]
    pub fn nearest_float(self) -> f32 {
        const EXACT_POWERS: usize = 10;
        let size =
            match self.size == 0 || self.size <= 1 << f32::MANTISSA_DIGITS && self.scale <= EXACT_POWERS {
                true => self.size as i64 as f32 / POWERS[self.scale] as i64 as f32,
                false => {
                    let (quotient, unit) = long_division(self.size, self.scale);
                    quotient as f32 * unit as f32
                }
            };
        f32::from_bits(size.to_bits() | u32::from(self.is_negative) << 31)
    }
}

/// `size`, which is not 0, over 10^`scale`, as 62 or 63 bits and the power of two that they count.
/// The last bit says whether anything was left over, so rounding them rounds the exact quotient.
#[inline(never)]
fn long_division(size: u64, scale: usize) -> (i64, f64) {
    let (size_shift, power_shift) = (size.leading_zeros(), POWERS[scale].leading_zeros());
    let (dividend, divisor) =
        (u128::from(size << size_shift) << 62, u128::from(POWERS[scale] << power_shift));
    let quotient = dividend / divisor;
    let unit = f64::from_bits(u64::from(1023 + power_shift - size_shift - 62) << 52);
    (quotient as i64 | i64::from(quotient * divisor != dividend), unit)
}

/// The end of the number at `start`, if JSON's grammar allows it.
pub fn end_of(text: &[u8], start: usize) -> Option<usize> {
    let digits =
        |at: usize| Some(text.len() - add_digits::<1>(text.get(at..)?, &mut 0).len()).filter(|end| *end > at);
    let first = start + usize::from(text.get(start) == Some(&b'-'));
    let mut end = digits(first).filter(|end| *end == first + 1 || text[first] != b'0')?;
    if text.get(end) == Some(&b'.') {
        end = digits(end + 1)?;
    }
    if matches!(text.get(end), Some(b'e' | b'E')) {
        end = digits(end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-'))))?;
    }
    Some(end)
}

/// The values of the eight digits of `size`, which is below 10⁸, the first in the lowest byte.
#[inline(always)]
fn eight_digits(size: u64) -> u64 {
    let fours = (size / 10_000) | (size % 10_000) << 32;
    let high_pairs = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
    let pairs = high_pairs | (fours - high_pairs * 100) << 16;
    let tens = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
    tens | (pairs - tens * 10) << 8
}

#[inline(always)]
fn place(room: &mut [u8; 24], at: usize, text: u64) {
    room[at..at + 8].copy_from_slice(&text.to_le_bytes());
}

/// Starts `room` with any sign and a `size` below 10⁸, and gives their length.
#[inline(always)]
fn place_start(room: &mut [u8; 24], is_negative: bool, size: u64) -> usize {
    let (sign, digits) = (usize::from(is_negative), eight_digits(size));
    let zeros = (digits | 1 << 56).trailing_zeros() as usize / 8;
    room[0] = b'-';
    place(room, sign, (digits | ZEROS) >> (8 * zeros));
    sign + 8 - zeros
}

/// Writes whole words, where copying a library's text would cost more than making it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write_integer(value: i64, out: &mut Vec<u8>) {
    match value.unsigned_abs() {
        size if size < POWERS[8] => append_with(
            out,
            #[inline(always)]
            |room| place_start(room, value < 0, size),
        ),
        _ => write_long_integer(value, out),
    }
}

#[inline(never)]
fn write_long_integer(value: i64, out: &mut Vec<u8>) {
    let size = value.unsigned_abs();
    if size >= POWERS[16] {
        return out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    }
    append_with(out, |room| {
        let length = place_start(room, value < 0, size / POWERS[8]);
        place(room, length, eight_digits(size % POWERS[8]) | ZEROS);
        length + 8
    });
}

/// Writes a double with few decimals, as prices and measurements have, or says that it has more.
/// With under 16 digits, text that reads back is the only such text.
#[inline(always)]
pub fn write_short_double(value: f64, out: &mut Vec<u8>) -> bool {
    const SCALE: u64 = 1_000_000;
    /// Adding this rounds to an integer, and leaves it in the low bits.
    const ROUNDER: f64 = (1_u64 << 52) as f64;
    let size = value.abs();
    let scaled = size * SCALE as f64 + ROUNDER;
    if !((0.001..1e8).contains(&size) | (size == 0.0)) || (scaled - ROUNDER) / SCALE as f64 != size {
        return false;
    }
    let millionths = scaled.to_bits() - ROUNDER.to_bits();
    append_with(
        out,
        #[inline(always)]
        |room| {
            let length = place_start(room, value.is_sign_negative(), millionths / SCALE);
            let fraction = eight_digits(millionths % SCALE) >> 8;
            place(room, length, fraction | ZEROS << 8 | u64::from(b'.'));
            length + 8 - (fraction | 1 << 8).leading_zeros() as usize / 8
        },
    );
    true
}
