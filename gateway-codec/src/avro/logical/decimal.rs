//! Decimals: digits to and from two's complement, with nothing rounded.

use num_bigint::{BigInt, Sign};

use crate::avro::leaf::{Base, Fit, OUT_OF_RANGE, Unfit, with_digits};
use crate::avro::wire::{Pending, write_long};
use crate::json::Scalar;
use crate::json::decimal::{Decimal, MOST_DIGITS};
use crate::{Error, Result};

pub fn encode(scalar: Scalar<'_>, precision: u32, scale: u32, base: Base, out: &mut Vec<u8>) -> Fit {
    with_digits(scalar, |number| {
        if !number.is_whole_at(scale.into()) {
            return Err(Unfit::Because("the number has more decimals than its `scale`"));
        }
        if number.length_at(scale.into()) > precision as usize {
            return Err(Unfit::Because("the number has more digits than its `precision`"));
        }
        write_unscaled(number, scale.into(), if let Base::Fixed(size) = base { size } else { 0 }, out)
    })
}

/// The digits, then the scale, as they were written.
pub fn encode_big(scalar: Scalar<'_>, out: &mut Vec<u8>) -> Fit {
    with_digits(scalar, |number| {
        let scale = i32::try_from(number.written_scale).map_err(|_| OUT_OF_RANGE)?;
        let length = Pending::new(out);
        write_unscaled(number, scale.into(), 0, out)?;
        length.fill_with_length(out);
        write_long(out, scale.into());
        Ok(())
    })
}

/// As few bytes as hold the number, or `width` if that is more.
fn write_unscaled(number: Decimal<'_>, scale: i64, width: usize, out: &mut Vec<u8>) -> Fit {
    let mut write = |bytes: &[u8]| {
        let padding = if bytes[0] < 0x80 { 0 } else { 0xff };
        out.resize(out.len() + width.saturating_sub(bytes.len()), padding);
        out.extend_from_slice(bytes);
    };
    if number.length_at(scale) > MOST_DIGITS {
        return Err(OUT_OF_RANGE);
    }
    match number.whole_at(scale) {
        Some(small) => {
            let spare_bits = (small ^ small >> 127).leading_zeros() - 1;
            write(&small.to_be_bytes()[spare_bits as usize / 8..]);
        }
        None => {
            let sign = if number.is_negative { Sign::Minus } else { Sign::Plus };
            let large = BigInt::from_radix_be(sign, &number.digits_at(scale).collect::<Vec<_>>(), 10);
            write(&large.ok_or(OUT_OF_RANGE)?.to_signed_bytes_be());
        }
    }
    Ok(())
}

/// A JSON number with `scale` decimals.
pub fn print<'a>(mut unscaled: &[u8], scale: i64, text: &'a mut String) -> Result<&'a str> {
    // A wide `fixed` repeats the sign.
    while let [0, 0..0x80, ..] | [0xff, 0x80..=0xff, ..] = unscaled {
        unscaled = &unscaled[1..];
    }
    match unscaled {
        [] => text.push('0'),
        [first, rest @ ..] if unscaled.len() <= size_of::<i128>() => {
            let value =
                rest.iter().fold(i128::from(*first as i8), |value, byte| value << 8 | i128::from(*byte));
            text.push_str(itoa::Buffer::new().format(value));
        }
        _ if unscaled.len() <= MOST_DIGITS / 2 => {
            text.push_str(&BigInt::from_signed_bytes_be(unscaled).to_string())
        }
        _ => return Err(Error::new(format!("the decimal has more than {MOST_DIGITS} digits"))),
    }
    match usize::try_from(scale) {
        Ok(0) => {}
        Ok(scale @ ..=MOST_DIGITS) => {
            let sign = usize::from(text.starts_with('-'));
            while text.len() - sign <= scale {
                text.insert(sign, '0');
            }
            text.insert(text.len() - scale, '.');
        }
        _ => text.push_str(&format!("e{}", -scale)),
    }
    Ok(text)
}
