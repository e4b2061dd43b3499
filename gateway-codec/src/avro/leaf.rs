//! The rules for types that hold one JSON scalar, both ways.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};

use super::schema::{Kind, Logical, Node};
use super::wire::{Datum, Pending, write_bytes, write_long};
use super::{Options, logical};
use crate::block::Run;
use crate::json::decimal::Decimal;
use crate::json::{Scalar, Scratch, Writer};
use crate::scalar::Number;
use crate::{Error, Result};

/// A type without parts, and how JSON holds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Leaf {
    pub base: Base,
    pub logical: Option<Logical>,
    pub is_base64: bool,
    pub is_iso: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    String,
    Bytes,
    Fixed(usize),
}

/// Why a scalar does not fit. It allocates nothing, since a union may try several branches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unfit {
    Kind,
    Because(&'static str),
}

pub(super) type Fit<T = ()> = Result<T, Unfit>;

const NOT_A_NUMBER: Unfit = Unfit::Because("the string is not a number");
pub(super) const OUT_OF_RANGE: Unfit = Unfit::Because("the value is out of range");

impl Leaf {
    pub const fn plain(base: Base) -> Self {
        Self { base, logical: None, is_base64: false, is_iso: false }
    }

    /// `None` for an enum, or a type with parts.
    pub fn of(node: &Node, options: Options) -> Option<Self> {
        let base = match node.kind {
            Kind::Null => Base::Null,
            Kind::Boolean => Base::Boolean,
            Kind::Int => Base::Int,
            Kind::Long => Base::Long,
            Kind::Float => Base::Float,
            Kind::Double => Base::Double,
            Kind::String => Base::String,
            Kind::Bytes => Base::Bytes,
            Kind::Fixed { size, .. } => Base::Fixed(size),
            Kind::Enum { .. } | Kind::Array(_) | Kind::Map(_) | Kind::Union(_) | Kind::Record { .. } => {
                return None;
            }
        };
        Some(Self {
            base,
            logical: node.logical,
            is_base64: options.base64_bytes,
            is_iso: options.iso_logical_types,
        })
    }

    pub(super) fn name(self) -> &'static str {
        match (self.logical, self.base) {
            (Some(logical), _) => logical::name(logical),
            (None, Base::Null) => "null",
            (None, Base::Boolean) => "a boolean",
            (None, Base::Int) => "an int",
            (None, Base::Long) => "a long",
            (None, Base::Float) => "a float",
            (None, Base::Double) => "a double",
            (None, Base::String) => "a string",
            (None, Base::Bytes | Base::Fixed(_)) => "bytes",
        }
    }

    /// Whether the scalar is of this type's own JSON kind, and would lose nothing in it.
    pub(super) fn is_home_to(self, scalar: Scalar<'_>) -> bool {
        let is_decimal = matches!(self.logical, Some(Logical::Decimal { .. } | Logical::BigDecimal));
        match (self.base, scalar) {
            (_, Scalar::Null | Scalar::Boolean(_) | Scalar::Bytes(_)) => true,
            (Base::String | Base::Bytes | Base::Fixed(_), Scalar::String(_)) => !is_decimal,
            (_, Scalar::String(_)) => false,
            (Base::Float, number) => survives::<f32>(number),
            (Base::Double, number) => survives::<f64>(number),
            _ => true,
        }
    }

    /// Appends the scalar's Avro bytes, or leaves some that the caller drops.
    pub(super) fn encode(self, scalar: Scalar<'_>, out: &mut Vec<u8>) -> Fit {
        if let Some(logical) = self.logical {
            return logical::encode(self, logical, scalar, out);
        }
        match (self.base, scalar) {
            (Base::Null, Scalar::Null) => {}
            (Base::Boolean, Scalar::Boolean(value)) => out.push(value.into()),
            (Base::Boolean, Scalar::String(text)) => {
                let value =
                    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text.trim_ascii()));
                out.push(value.ok_or(Unfit::Because("the string is neither `true` nor `false`"))? as u8);
            }
            (Base::Int | Base::Long, _) => self.write_whole(whole(scalar)?, out)?,
            (Base::Float, _) => out.extend_from_slice(&nearest::<f32>(scalar)?.to_le_bytes()),
            (Base::Double, _) => out.extend_from_slice(&nearest::<f64>(scalar)?.to_le_bytes()),
            (Base::String, Scalar::String(text)) => write_bytes(out, text.as_bytes()),
            (Base::Bytes | Base::Fixed(_), _) => self.write_sized(out, |out| self.raw_bytes(scalar, out))?,
            _ => return Err(Unfit::Kind),
        }
        Ok(())
    }

    #[inline]
    pub(super) fn write_whole(self, value: i64, out: &mut Vec<u8>) -> Fit {
        if self.base == Base::Int && i32::try_from(value).is_err() {
            return Err(OUT_OF_RANGE);
        }
        write_long(out, value);
        Ok(())
    }

    /// Puts a length before what `write` appends, or checks it against a `fixed`'s.
    pub(super) fn write_sized(self, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> Fit) -> Fit {
        let Base::Fixed(size) = self.base else {
            let length = Pending::new(out);
            return write(out).map(|()| length.fill_with_length(out));
        };
        let start = out.len();
        write(out)?;
        if out.len() - start == size {
            Ok(())
        } else {
            Err(Unfit::Because("it is not as long as its `fixed` type says"))
        }
    }

    pub(super) fn raw_bytes(self, scalar: Scalar<'_>, out: &mut Vec<u8>) -> Fit {
        match scalar {
            Scalar::Bytes(bytes) => out.extend_from_slice(bytes),
            Scalar::String(text) if self.is_base64 => {
                STANDARD_PAD_INDIFFERENT
                    .decode_vec(text, out)
                    .map_err(|_| Unfit::Because("the string is not Base64"))?;
            }
            Scalar::String(text) => {
                for character in text.chars() {
                    out.push(
                        u8::try_from(character)
                            .map_err(|_| Unfit::Because("a character above U+00FF is not a byte"))?,
                    );
                }
            }
            _ => return Err(Unfit::Kind),
        }
        Ok(())
    }

    /// Reads one value, and writes it as JSON.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn decode<W: Writer>(
        self,
        datum: &mut Datum<'_>,
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let logical = self.logical.filter(|_| self.is_iso || !matches!(self.base, Base::Int | Base::Long));
        match (logical, self.base) {
            (Some(logical), _) => logical::decode::<W>(self, logical, datum, out, scratch)?,
            (None, Base::Null) => W::null(out),
            (None, Base::Boolean) => W::boolean(datum.boolean()?, out),
            (None, Base::Int | Base::Long) => W::integer(self.read_whole(datum)?, out),
            (None, Base::Float) => W::float(f32::from_le_bytes(datum.array()?), out),
            (None, Base::Double) => W::double(f64::from_le_bytes(datum.array()?), out),
            (None, Base::String) => W::string(datum.string()?, out),
            (None, Base::Bytes | Base::Fixed(_)) => {
                let bytes = self.read_sized(datum)?;
                W::string(self.spell_bytes(bytes, &mut scratch.text), out);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn read_whole(self, datum: &mut Datum<'_>) -> Result<i64> {
        if self.base == Base::Int { datum.int().map(i64::from) } else { datum.long() }
    }

    #[inline(always)]
    pub(super) fn read_sized<'a>(self, datum: &mut Datum<'a>) -> Result<&'a [u8]> {
        if let Base::Fixed(size) = self.base { datum.fixed(size) } else { datum.bytes() }.map(Run::bytes)
    }

    fn spell_bytes<'a>(self, bytes: &[u8], text: &'a mut String) -> Run<'a> {
        text.clear();
        if self.is_base64 {
            STANDARD.encode_string(bytes, text);
        } else {
            text.extend(bytes.iter().copied().map(char::from));
        }
        Run::of(text.as_bytes())
    }
}

impl Unfit {
    #[cold]
    pub fn error(self, expected: &str, found: Scalar<'_>) -> Error {
        Error::new(match self {
            Self::Kind => format!("expected {expected}, found {}", found.describe()),
            Self::Because(reason) => format!("expected {expected}, but {reason}"),
        })
    }
}

/// Calls `then` with the number's digits. A double has the shortest that read back as it.
pub(super) fn with_digits<T>(scalar: Scalar<'_>, then: impl FnOnce(Decimal<'_>) -> Fit<T>) -> Fit<T> {
    let (mut whole, mut double) = (itoa::Buffer::new(), zmij::Buffer::new());
    let text = match scalar {
        Scalar::Integer(value) => whole.format(value),
        Scalar::Double(value) if value.is_finite() => double.format_finite(value),
        Scalar::Double(_) => return Err(OUT_OF_RANGE),
        Scalar::Digits(text) | Scalar::String(text) => text,
        Scalar::Null | Scalar::Boolean(_) | Scalar::Bytes(_) => return Err(Unfit::Kind),
    };
    then(Decimal::parse(text).ok_or(NOT_A_NUMBER)?)
}

#[inline]
pub(super) fn whole(scalar: Scalar<'_>) -> Fit<i64> {
    match scalar {
        Scalar::Integer(value) => return Ok(value),
        Scalar::String(text) if let Ok(value) = text.parse() => return Ok(value),
        Scalar::Double(value) if value.fract() == 0.0 => {
            return i64::from_double(value).map_err(|_| OUT_OF_RANGE);
        }
        _ => {}
    }
    with_digits(scalar, |number| match number.is_whole_at(0) {
        true => number.whole_at(0).and_then(|value| value.try_into().ok()).ok_or(OUT_OF_RANGE),
        false => Err(Unfit::Because("the number has a fraction")),
    })
}

fn nearest<F: Number + fast_float2::FastFloat + Into<f64>>(scalar: Scalar<'_>) -> Fit<F> {
    let converted = match scalar {
        Scalar::Integer(value) => F::from_long(value),
        Scalar::Double(value) => F::from_double(value),
        Scalar::String(name @ ("NaN" | "Infinity" | "-Infinity")) => F::parse(name.as_bytes()),
        Scalar::Digits(text) | Scalar::String(text) => {
            let digits = Some(text.trim_ascii())
                .filter(|text| text.ends_with(|last: char| last.is_ascii_digit() || last == '.'));
            let value: F = digits.and_then(|digits| fast_float2::parse(digits).ok()).ok_or(NOT_A_NUMBER)?;
            return if value.into().is_finite() { Ok(value) } else { Err(OUT_OF_RANGE) };
        }
        Scalar::Null | Scalar::Boolean(_) | Scalar::Bytes(_) => return Err(Unfit::Kind),
    };
    converted.map_err(|_| OUT_OF_RANGE)
}

/// Whether the nearest float is the number, or at least prints as it.
fn survives<F: Number + fast_float2::FastFloat + zmij::Float + Into<f64>>(number: Scalar<'_>) -> bool {
    nearest::<F>(number).is_ok_and(|value| match number {
        Scalar::Integer(whole) => value.into() as i128 == whole.into(),
        Scalar::Double(double) if value.into() == double || double.is_nan() => true,
        _ => with_digits(number, |digits| Ok(digits.is_spelt(zmij::Buffer::new().format(value)))) == Ok(true),
    })
}
