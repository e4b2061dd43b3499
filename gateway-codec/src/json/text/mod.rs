//! JSON as text, as in RFC 8259.

pub(super) mod number;
mod read;
mod string;

use super::writer::{non_finite, short_float};
use super::{Encoding, Literal, Writer};
use crate::Result;
use crate::block::{Run, append_all, append_start};

#[derive(Debug)]
pub struct Text;

impl Encoding for Text {
    const IS_CBOR: bool = false;
    type Reader<'a> = read::TextReader<'a>;
}

impl Writer for Text {
    #[inline(always)]
    fn null(out: &mut Vec<u8>) {
        append_all(out, *b"null");
    }

    #[inline(always)]
    fn boolean(value: bool, out: &mut Vec<u8>) {
        append_start(out, if value { b"true " } else { b"false" }, 5 - usize::from(value));
    }

    #[inline(always)]
    fn integer(value: i64, out: &mut Vec<u8>) {
        number::write_integer(value, out);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn double(value: f64, out: &mut Vec<u8>) {
        if !number::write_short_double(value, out) {
            write_any_float(value, out);
        }
    }

    #[inline]
    fn float(value: f32, out: &mut Vec<u8>) {
        match short_float(value) {
            Some(double) => Self::double(double, out),
            None => write_any_float(value, out),
        }
    }

    #[inline]
    fn digits(number: &str, out: &mut Vec<u8>) -> Result<()> {
        Self::decimal(number, out);
        Ok(())
    }

    #[inline]
    fn decimal(number: &str, out: &mut Vec<u8>) {
        out.extend_from_slice(number.as_bytes());
    }

    #[inline(always)]
    fn string(text: Run<'_>, out: &mut Vec<u8>) {
        string::write(text, out);
    }

    #[inline(always)]
    fn open_array(out: &mut Vec<u8>) {
        out.push(b'[');
    }

    #[inline(always)]
    fn before_element(is_first: bool, out: &mut Vec<u8>) {
        append_start(out, b",", usize::from(!is_first));
    }

    #[inline(always)]
    fn close_array(out: &mut Vec<u8>) {
        out.push(b']');
    }

    #[inline(always)]
    fn open_object(out: &mut Vec<u8>) {
        out.push(b'{');
    }

    #[inline(always)]
    fn key(is_first: bool, name: Run<'_>, out: &mut Vec<u8>) {
        Self::before_element(is_first, out);
        Self::string(name, out);
        out.push(b':');
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn literal_key(is_first: bool, key: &Literal<'_>, out: &mut Vec<u8>) {
        out.extend_from_slice(&key.text[usize::from(is_first)..]);
    }

    #[inline(always)]
    fn close_object(out: &mut Vec<u8>) {
        out.push(b'}');
    }
}

#[inline(never)]
fn write_any_float<F: zmij::Float + Into<f64>>(value: F, out: &mut Vec<u8>) {
    match value.into().is_finite() {
        true => out.extend_from_slice(zmij::Buffer::new().format_finite(value).as_bytes()),
        false => non_finite::<Text>(value.into(), out),
    }
}
