//! Numbers in JSON text.

use crate::block::append_start;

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
/// So many digits always fit an `i64`.
const SAFE_DIGITS: usize = 18;

/// A number with no exponent and few digits: `size` divided by ten to the power of `scale`.
#[derive(Clone, Copy)]
pub struct Short {
    pub is_negative: bool,
    pub size: u64,
    pub scale: usize,
    pub end: usize,
}

/// Adds the digits at `at` to `size`, which wraps if they are too many, and gives their end.
#[inline(always)]
fn add_digits(text: &[u8], mut at: usize, size: &mut u64) -> usize {
    while let Some(word) = text.get(at..).and_then(<[u8]>::first_chunk) {
        let values = u64::from_le_bytes(*word) ^ ZEROS;
        let not_digits = (values.wrapping_add(0x7676_7676_7676_7676) | values) & 0x8080_8080_8080_8080;
        let count = not_digits.trailing_zeros() as usize / 8;
        if count == 0 {
            return at;
        }
        // Pairs, then fours, then all eight, with the digits moved to the word's end.
        let pairs = (values << (64 - 8 * count)).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
        let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
        *size = size.wrapping_mul(POWERS[count]).wrapping_add(fours.wrapping_mul(10_000 << 32 | 1) >> 32);
        at += count;
        if count < 8 {
            return at;
        }
    }
    while let Some(digit @ b'0'..=b'9') = text.get(at) {
        *size = size.wrapping_mul(10).wrapping_add((digit - b'0').into());
        at += 1;
    }
    at
}

#[inline(always)]
pub fn short<const TAKES_FRACTION: bool>(text: &[u8], start: usize) -> Option<Short> {
    let is_negative = *text.get(start)? == b'-';
    let first = start + usize::from(is_negative);
    let mut size = 0;
    let point = add_digits(text, first, &mut size);
    let whole_digits = point - first;
    if whole_digits == 0 || whole_digits > 1 && text[first] == b'0' {
        return None;
    }
    let (mut end, mut scale) = (point, 0);
    if TAKES_FRACTION && text.get(point) == Some(&b'.') {
        end = add_digits(text, point + 1, &mut size);
        scale = Some(end - point - 1).filter(|scale| *scale > 0)?;
    }
    let goes_on = matches!(text.get(end), Some(b'.' | b'e' | b'E'));
    (!goes_on && whole_digits + scale <= SAFE_DIGITS).then_some(Short { is_negative, size, scale, end })
}

impl Short {
    /// Both operands are exact, so the one division rounds correctly.
    #[inline(always)]
    pub fn exact_double(self) -> Option<f64> {
        let size = self.size as i64 as f64 / *POWERS.get(self.scale)? as i64 as f64;
        (self.size <= 1 << f64::MANTISSA_DIGITS).then_some(if self.is_negative { -size } else { size })
    }

    #[inline(always)]
    pub fn exact_float(self) -> Option<f32> {
        const EXACT_POWERS: usize = 10;
        let size = self.size as i64 as f32 / *POWERS[..=EXACT_POWERS].get(self.scale)? as i64 as f32;
        (self.size <= 1 << f32::MANTISSA_DIGITS).then_some(if self.is_negative { -size } else { size })
    }
}

/// The end of the number at `start`, if JSON's grammar allows it.
pub fn end_of(text: &[u8], start: usize) -> Option<usize> {
    let digits = |at: usize| Some(add_digits(text, at, &mut 0)).filter(|end| *end > at);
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
fn write_below_8_digits(size: u64, out: &mut Vec<u8>) {
    let digits = eight_digits(size);
    let zeros = (digits | 1 << 56).trailing_zeros() as usize / 8;
    append_start(out, &((digits | ZEROS) >> (8 * zeros)).to_le_bytes(), 8 - zeros);
}

/// Writes whole words, where copying a library's text would cost more than making it.
#[inline(always)]
pub fn write_integer(value: i64, out: &mut Vec<u8>) {
    match u64::try_from(value) {
        Ok(size) if size < POWERS[8] => write_below_8_digits(size, out),
        _ => write_long_integer(value, out),
    }
}

fn write_long_integer(value: i64, out: &mut Vec<u8>) {
    let size = value.unsigned_abs();
    if size >= POWERS[16] {
        return out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    }
    append_start(out, b"-", usize::from(value < 0));
    if size < POWERS[8] {
        return write_below_8_digits(size, out);
    }
    write_below_8_digits(size / POWERS[8], out);
    out.extend_from_slice(&(eight_digits(size % POWERS[8]) | ZEROS).to_le_bytes());
}

/// The shortest text that reads back as `value`, which is finite.
#[inline]
pub fn write_double(value: f64, out: &mut Vec<u8>) {
    // Prices and measurements have few decimals. With under 16 digits, text that reads back is the only such text.
    const SCALE: u64 = 1_000_000;
    let millionths = (value * SCALE as f64 + 0.5) as i64;
    if !(0.001..1e8).contains(&value) || millionths as f64 / SCALE as f64 != value {
        return out.extend_from_slice(zmij::Buffer::new().format_finite(value).as_bytes());
    }
    write_below_8_digits(millionths as u64 / SCALE, out);
    let fraction = eight_digits(millionths as u64 % SCALE) >> 8;
    let length = 8 - (fraction | 1 << 8).leading_zeros() as usize / 8;
    append_start(out, &((fraction | ZEROS) & !0xff | u64::from(b'.')).to_le_bytes(), length);
}
