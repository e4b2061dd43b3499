//! What writes JSON in either encoding, and two writers that write less.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{Cbor, Scalar, Short, Text, write_string};
use crate::Result;
use crate::block::Run;
use crate::scalar::Number;

/// A key or a symbol, spelt beforehand in each encoding.
#[derive(Debug)]
pub struct Literal<'a> {
    pub name: &'a str,
    /// `,"name":`
    pub text: &'a [u8],
    pub cbor: &'a [u8],
}

impl Literal<'_> {
    /// The `text` and `cbor` of a name.
    pub fn spell(name: &str) -> (Vec<u8>, Vec<u8>) {
        let (mut text, mut cbor) = (Vec::new(), Vec::new());
        Text::key(false, Run::of(name.as_bytes()), &mut text);
        Cbor::key(false, Run::of(name.as_bytes()), &mut cbor);
        (text, cbor)
    }
}

/// Appends to `out`. Strings are valid UTF-8.
pub trait Writer {
    fn null(out: &mut Vec<u8>);
    fn boolean(value: bool, out: &mut Vec<u8>);
    fn integer(value: i64, out: &mut Vec<u8>);
    /// NaN and the infinities become strings.
    fn double(value: f64, out: &mut Vec<u8>);
    /// As the shortest decimal that is nearest to it, so that 0.1 stays 0.1.
    fn float(value: f32, out: &mut Vec<u8>);
    /// A JSON number. Where the encoding has no digits, a fraction becomes the nearest double.
    fn digits(number: &str, out: &mut Vec<u8>) -> Result<()>;
    /// As `digits`, for a number that has been read already.
    #[inline(always)]
    fn short(_number: Short, text: Run<'_>, out: &mut Vec<u8>) -> Result<()> {
        text.append_to(out);
        Ok(())
    }
    /// A JSON number that must stay exact, even if that makes it a string.
    fn decimal(number: &str, out: &mut Vec<u8>);
    fn string(text: Run<'_>, out: &mut Vec<u8>);

    fn open_array(_out: &mut Vec<u8>) {}
    fn before_element(_is_first: bool, _out: &mut Vec<u8>) {}
    fn close_array(_out: &mut Vec<u8>) {}
    fn open_object(_out: &mut Vec<u8>) {}
    fn key(_is_first: bool, _name: Run<'_>, _out: &mut Vec<u8>) {}
    fn close_object(_out: &mut Vec<u8>) {}

    #[inline(always)]
    fn literal_key(is_first: bool, key: &Literal<'_>, out: &mut Vec<u8>) {
        Self::key(is_first, Run::of(key.name.as_bytes()), out);
    }

    /// CBOR's byte strings, which text holds as Base64.
    fn bytes(bytes: &[u8], out: &mut Vec<u8>)
    where
        Self: Sized,
    {
        write_string::<Self>(&BASE64_STANDARD.encode(bytes), out);
    }

    #[inline]
    fn scalar(scalar: Scalar<'_>, out: &mut Vec<u8>) -> Result<()>
    where
        Self: Sized,
    {
        match scalar {
            Scalar::Null => Self::null(out),
            Scalar::Boolean(value) => Self::boolean(value, out),
            Scalar::Integer(value) => Self::integer(value, out),
            Scalar::Double(value) => Self::double(value, out),
            Scalar::Digits(number) => Self::digits(number, out)?,
            Scalar::String(text) => write_string::<Self>(text, out),
            Scalar::Bytes(bytes) => Self::bytes(bytes, out),
        }
        Ok(())
    }
}

/// The double that prints as this float does, if the float has few decimals. Numbers with so few
/// lie further apart than floats do, so no other can match.
#[inline(always)]
pub(super) fn short_float(value: f32) -> Option<f64> {
    let size = Some(value.abs()).filter(|size| *size < 65_536.0)?;
    let scale = if size < 512.0 { 1e4 } else { 1e2 };
    let double = (f64::from(size) * scale + 0.5) as i32 as f64 / scale;
    (double as f32 == size).then(|| double.copysign(value.into()))
}

#[cold]
pub(super) fn non_finite<W: Writer>(value: f64, out: &mut Vec<u8>) {
    let mut name = Vec::new();
    value.print(&mut name);
    W::string(Run::of(&name), out);
}

/// Writes nothing: reading into it checks or skips a value.
#[derive(Debug)]
pub struct Discard;

impl Writer for Discard {
    fn null(_: &mut Vec<u8>) {}
    fn boolean(_: bool, _: &mut Vec<u8>) {}
    fn integer(_: i64, _: &mut Vec<u8>) {}
    fn double(_: f64, _: &mut Vec<u8>) {}
    fn float(_: f32, _: &mut Vec<u8>) {}
    fn decimal(_: &str, _: &mut Vec<u8>) {}
    fn string(_: Run<'_>, _: &mut Vec<u8>) {}
    fn bytes(_: &[u8], _: &mut Vec<u8>) {}

    fn digits(_: &str, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    fn short(_: Short, _: Run<'_>, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }
}

/// Writes a scalar as text without quotes, as a template or a CSV cell holds it. Null is empty.
#[derive(Debug)]
pub struct Bare;

impl Writer for Bare {
    fn null(_: &mut Vec<u8>) {}

    fn boolean(value: bool, out: &mut Vec<u8>) {
        Text::boolean(value, out);
    }

    fn integer(value: i64, out: &mut Vec<u8>) {
        Text::integer(value, out);
    }

    fn double(value: f64, out: &mut Vec<u8>) {
        if value.is_finite() { Text::double(value, out) } else { value.print(out) }
    }

    fn float(value: f32, out: &mut Vec<u8>) {
        if value.is_finite() { Text::float(value, out) } else { value.print(out) }
    }

    fn digits(number: &str, out: &mut Vec<u8>) -> Result<()> {
        Text::digits(number, out)
    }

    fn decimal(number: &str, out: &mut Vec<u8>) {
        Text::decimal(number, out);
    }

    #[inline]
    fn string(text: Run<'_>, out: &mut Vec<u8>) {
        text.append_to(out);
    }
}
