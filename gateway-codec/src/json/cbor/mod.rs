//! JSON as CBOR, as in RFC 8949, which is how Diffusion holds it.

mod read;

use num_bigint::{BigInt, Sign};

use super::decimal::{Decimal, MOST_DIGITS};
use super::writer::{non_finite, short_float};
use super::{Encoding, Literal, Short, Writer, write_string};
use crate::block::{Run, append_with};
use crate::scalar::{self, Number};
use crate::{Error, Result};

// The major types, each in the top three bits of an item's first byte.
const UNSIGNED: u8 = 0x00;
const NEGATIVE: u8 = 0x20;
const BYTES: u8 = 0x40;
const STRING: u8 = 0x60;
const ARRAY: u8 = 0x80;
const MAP: u8 = 0xa0;
const TAG: u8 = 0xc0;
const MAJOR_TYPE: u8 = 0xe0;
/// In place of a length.
const INDEFINITE: u8 = 0x1f;

const BIG_UNSIGNED: u8 = 0xc2;
const BIG_NEGATIVE: u8 = 0xc3;
const DECIMAL_FRACTION: u8 = 0xc4;
const BIG_FLOAT: u8 = 0xc5;
const FALSE: u8 = 0xf4;
const TRUE: u8 = 0xf5;
const NULL: u8 = 0xf6;
const UNDEFINED: u8 = 0xf7;
const HALF: u8 = 0xf9;
const FLOAT: u8 = 0xfa;
const DOUBLE: u8 = 0xfb;
const BREAK: u8 = 0xff;

#[derive(Debug)]
pub struct Cbor;

impl Encoding for Cbor {
    const IS_CBOR: bool = true;
    type Reader<'a> = read::CborReader<'a>;
}

/// No branch depends on the argument's width.
#[inline(always)]
fn write_head(major_type: u8, argument: u64, out: &mut Vec<u8>) {
    const FORMS: [(u8, usize); 8] = [(24, 1), (25, 2), (26, 4), (26, 4), (27, 8), (27, 8), (27, 8), (27, 8)];
    let (code, width) = FORMS[(argument | 1).ilog2() as usize / 8];
    append_with::<9>(out, |room| {
        room[0] = major_type | std::hint::select_unpredictable(argument < 24, argument as u8, code);
        room[1..].copy_from_slice(&(argument << (64 - 8 * width)).to_be_bytes());
        1 + std::hint::select_unpredictable(argument < 24, 0, width)
    });
}

impl Cbor {
    /// As it is, even NaN, which JSON has no number for.
    #[inline(always)]
    pub fn any_double(value: f64, out: &mut Vec<u8>) {
        append_with::<9>(out, |room| {
            room[0] = DOUBLE;
            room[1..].copy_from_slice(&value.to_be_bytes());
            9
        });
    }
}

#[cold]
fn write_big_integer(digits: &str, out: &mut Vec<u8>) -> Result<()> {
    let number = Some(digits).filter(|it| it.len() <= MOST_DIGITS).and_then(|it| it.parse::<BigInt>().ok());
    let number =
        number.ok_or_else(|| Error::new(format!("the number has more than {MOST_DIGITS} digits")))?;
    let (major_type, tag, size) = match number.sign() {
        Sign::Minus => (NEGATIVE, BIG_NEGATIVE, -number - 1),
        _ => (UNSIGNED, BIG_UNSIGNED, number),
    };
    match u64::try_from(&size) {
        Ok(size) => write_head(major_type, size, out),
        Err(_) => {
            out.push(tag);
            Cbor::bytes(&size.to_bytes_be().1, out);
        }
    }
    Ok(())
}

impl Writer for Cbor {
    #[inline(always)]
    fn null(out: &mut Vec<u8>) {
        out.push(NULL);
    }

    #[inline(always)]
    fn boolean(value: bool, out: &mut Vec<u8>) {
        out.push(FALSE + u8::from(value));
    }

    #[inline(always)]
    fn integer(value: i64, out: &mut Vec<u8>) {
        let sign = value >> 63;
        write_head(sign as u8 & NEGATIVE, (value ^ sign) as u64, out);
    }

    #[inline(always)]
    fn double(value: f64, out: &mut Vec<u8>) {
        if value.is_finite() { Self::any_double(value, out) } else { non_finite::<Self>(value, out) }
    }

    /// Readers widen a CBOR float, and would then show 0.1 as 0.10000000149011612.
    #[inline]
    fn float(value: f32, out: &mut Vec<u8>) {
        let reread = || fast_float2::parse(zmij::Buffer::new().format(value)).unwrap_or(value.into());
        Self::double(short_float(value).unwrap_or_else(reread), out);
    }

    #[inline]
    fn digits(number: &str, out: &mut Vec<u8>) -> Result<()> {
        if number != "-0" && !number.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
            return write_big_integer(number, out);
        }
        f64::parse(number.as_bytes()).map(|value| Self::double(value, out))
    }

    #[inline(always)]
    fn short(number: Short, text: Run<'_>, out: &mut Vec<u8>) -> Result<()> {
        match number.integer() {
            Some(whole) => Self::integer(whole, out),
            None if number.has_fraction() => Self::any_double(number.nearest_double(), out),
            None => return Self::digits(scalar::utf8(text.bytes())?, out),
        }
        Ok(())
    }

    fn decimal(number: &str, out: &mut Vec<u8>) {
        if let Ok(whole) = number.parse() {
            return Self::integer(whole, out);
        }
        let is_exact = |value: &f64| {
            Decimal::parse(number).is_some_and(|it| it.is_spelt(zmij::Buffer::new().format(*value)))
        };
        match fast_float2::parse(number).ok().filter(is_exact) {
            Some(value) => Self::double(value, out),
            None => write_string::<Self>(number, out),
        }
    }

    #[inline(always)]
    fn string(text: Run<'_>, out: &mut Vec<u8>) {
        match u8::try_from(text.len()) {
            Ok(length) => append_with(out, |room| {
                *room = [STRING | length.min(24), length];
                1 + usize::from(length >= 24)
            }),
            Err(_) => write_head(STRING, text.len() as u64, out),
        }
        text.append_to(out);
    }

    fn bytes(bytes: &[u8], out: &mut Vec<u8>) {
        write_head(BYTES, bytes.len() as u64, out);
        out.extend_from_slice(bytes);
    }

    /// Without a length, as Diffusion's own clients write it, so that nothing is patched afterwards.
    #[inline(always)]
    fn open_array(out: &mut Vec<u8>) {
        out.push(ARRAY | INDEFINITE);
    }

    #[inline(always)]
    fn close_array(out: &mut Vec<u8>) {
        out.push(BREAK);
    }

    #[inline(always)]
    fn open_object(out: &mut Vec<u8>) {
        out.push(MAP | INDEFINITE);
    }

    #[inline(always)]
    fn key(_: bool, name: Run<'_>, out: &mut Vec<u8>) {
        Self::string(name, out);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn literal_key(_: bool, key: &Literal<'_>, out: &mut Vec<u8>) {
        out.extend_from_slice(key.cbor);
    }

    #[inline(always)]
    fn close_object(out: &mut Vec<u8>) {
        out.push(BREAK);
    }
}
