//! The values of string, int64 and double topics.

use std::borrow::Cow;

use crate::DataType;
use crate::protocol::cbor::{self, NEGATIVE, SIMPLE, TEXT, UNSIGNED};
use crate::protocol::encoding::{Malformed, Reader, Writer, text};

const HALF: u8 = 0xf9;
const SINGLE: u8 = 0xfa;
const DOUBLE: u8 = 0xfb;
const CHUNKED_TEXT: u8 = 0x7f;
const END_OF_CHUNKS: u8 = 0xff;

#[derive(Debug, Clone, PartialEq)]
pub enum Scalar<'a> {
    String(Cow<'a, str>),
    Int64(i64),
    Double(f64),
}

impl<'a> Scalar<'a> {
    /// Servers do not usually check values, so a topic can hold anything.
    pub fn decode(data_type: DataType, cbor: &'a [u8]) -> Result<Self, Malformed> {
        if let (DataType::String, [CHUNKED_TEXT, chunks @ .., END_OF_CHUNKS]) = (data_type, cbor) {
            return join_chunks(Reader(chunks)).map(|joined| Self::String(joined.into()));
        }
        let mut reader = Reader(cbor);
        let (major, number) = cbor::read_head(&mut reader)?;
        let integer = || i64::try_from(number).map_err(|_| Malformed("the integer does not fit 64 bits"));
        let scalar = match (data_type, major, cbor[0]) {
            (DataType::String, TEXT, _) => Self::String(text(reader.take(number)?)?.into()),
            (DataType::Int64, UNSIGNED, _) => Self::Int64(integer()?),
            (DataType::Int64, NEGATIVE, _) => Self::Int64(!integer()?),
            (DataType::Double, SIMPLE, HALF) => Self::Double(half::f16::from_bits(number as u16).into()),
            (DataType::Double, SIMPLE, SINGLE) => Self::Double(f32::from_bits(number as u32).into()),
            (DataType::Double, SIMPLE, DOUBLE) => Self::Double(f64::from_bits(number)),
            _ => return Err(WRONG_TYPE),
        };
        if reader.is_empty() { Ok(scalar) } else { Err(Malformed("more bytes follow the value")) }
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        match self {
            Self::String(string) => {
                cbor::write_head(TEXT, string.len() as u64, &mut writer);
                writer.raw(string.as_bytes());
            }
            Self::Int64(number @ 0..) => cbor::write_head(UNSIGNED, *number as u64, &mut writer),
            Self::Int64(number) => cbor::write_head(NEGATIVE, !*number as u64, &mut writer),
            Self::Double(number) => {
                writer.put(&DOUBLE).raw(&number.to_be_bytes());
            }
        }
        writer.0
    }
}

const WRONG_TYPE: Malformed = Malformed("the value is not of its topic's type");

fn join_chunks(mut reader: Reader<'_>) -> Result<String, Malformed> {
    let mut joined = String::new();
    while !reader.is_empty() {
        let (TEXT, length) = cbor::read_head(&mut reader)? else { return Err(WRONG_TYPE) };
        joined.push_str(text(reader.take(length)?)?);
    }
    Ok(joined)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_spelling() {
        for (data_type, cbor, expected) in [
            (DataType::Double, &b"\xf9\x3e\x00"[..], Scalar::Double(1.5)),
            (DataType::Double, b"\xfa\x3f\xc0\0\0", Scalar::Double(1.5)),
            (DataType::Int64, b"\x19\0\x05", Scalar::Int64(5)),
            (DataType::Int64, b"\x20", Scalar::Int64(-1)),
            (DataType::String, b"\x7f\x61a\x62bc\xff", Scalar::String("abc".into())),
        ] {
            assert_eq!(Scalar::decode(data_type, cbor), Ok(expected));
        }
    }

    #[test]
    fn reads_what_it_writes() {
        for (data_type, scalar) in [
            (DataType::Int64, Scalar::Int64(i64::MIN)),
            (DataType::Int64, Scalar::Int64(i64::MAX)),
            (DataType::Double, Scalar::Double(0.1)),
            (DataType::String, Scalar::String("é".repeat(200).into())),
        ] {
            assert_eq!(Scalar::decode(data_type, &scalar.encode()), Ok(scalar));
        }
    }

    #[test]
    fn refuses_what_the_type_cannot_hold() {
        for (data_type, cbor) in [
            (DataType::Int64, &b""[..]),
            (DataType::Int64, b"\x1b\x80\0\0\0\0\0\0\0"),
            (DataType::Int64, b"\x01\x01"),
            (DataType::Double, b"\xf5"),
            (DataType::String, b"\x61\xff"),
            (DataType::String, b"\x62a"),
        ] {
            assert!(Scalar::decode(data_type, cbor).is_err(), "{cbor:?}");
        }
    }
}
