//! The `$Object_to_…` converters between a lone JSON value and a number or a UUID.

use uuid::Uuid;

use crate::json::decimal::Decimal;
use crate::json::{self, Encoding, Scalar, Scratch};
use crate::scalar::{self, Number};
use crate::{Error, Result};

/// A JSON number, or a string that holds a number.
pub fn json_to_number<E: Encoding, N: Number>(input: &[u8], scratch: &mut Scratch) -> Result<N> {
    match json::read_scalar::<E>(input, scratch)? {
        Scalar::Integer(value) => N::from_long(value),
        Scalar::Double(value) => N::from_double(value),
        Scalar::Digits(digits) if N::IS_WHOLE => {
            N::from_long(whole_part(digits).ok_or_else(scalar::out_of_range::<N>)?)
        }
        Scalar::Digits(text) | Scalar::String(text) => N::parse(text.as_bytes()),
        Scalar::Null | Scalar::Boolean(_) | Scalar::Bytes(_) => {
            Err(Error::new("the JSON value is not a number"))
        }
    }
}

/// Cuts the fraction off on the digits, since a double would round them first.
fn whole_part(number: &str) -> Option<i64> {
    Decimal::parse(number)?.whole_at(0)?.try_into().ok()
}

pub fn json_to_uuid<E: Encoding>(input: &[u8], scratch: &mut Scratch) -> Result<Uuid> {
    match json::read_scalar::<E>(input, scratch)? {
        Scalar::String(text) => scalar::parse_uuid(text.as_bytes()),
        _ => Err(Error::new("the JSON value is not a string, as a UUID would be")),
    }
}

pub fn number_to_json<E: Encoding, N: Number>(value: N, out: &mut Vec<u8>) -> Result<()> {
    if N::IS_WHOLE {
        E::integer(value.convert()?, out);
    } else if size_of::<N>() == size_of::<f32>() {
        E::float(value.convert()?, out);
    } else {
        E::double(value.convert()?, out);
    }
    Ok(())
}

pub fn uuid_to_json<E: Encoding>(uuid: Uuid, out: &mut Vec<u8>) -> Result<()> {
    json::write_string::<E>(uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()), out);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn long(json: &str) -> Option<i64> {
        json_to_number::<json::Text, _>(json.as_bytes(), &mut Scratch::new(Default::default())).ok()
    }

    #[test]
    fn a_json_number_loses_only_its_fraction() {
        for (json, whole) in [
            ("9007199254740993.5", 9007199254740993),
            ("-2.9", -2),
            ("1e2", 100),
            ("0.99999999999999999999", 0),
            ("1234e-2", 12),
            ("1e-99999999999999999999", 0),
            ("0e99999999999999999999", 0),
            ("-9223372036854775808.9", i64::MIN),
            ("\"42\"", 42),
        ] {
            assert_eq!(long(json), Some(whole), "{json}");
        }
        for json in
            ["9223372036854775808", "1e19", "1e99999999999999999999", "true", "null", "[1]", "\"4.0\""]
        {
            assert_eq!(long(json), None, "{json}");
        }
    }
}
