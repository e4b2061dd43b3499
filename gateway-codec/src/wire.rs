//! How each kind of source and sink holds a value of each type.
//!
//! Chains call these with a constant form, so each match is gone once it is inlined.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::json::{self, Cbor, Scalar, Scratch, Text, Writer};
use crate::scalar::{self, Number};
use crate::{Error, Result, ValueType};

/// BYTES and AVRO are raw in every form.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Form {
    /// One CBOR item.
    Diffusion,
    /// What Java's serializers write: big-endian numbers, and UTF-8 for the rest.
    Kafka,
    /// UTF-8, with numbers as Java prints them.
    Text,
}

/// STRING or XML.
#[inline]
pub fn read_string<'a>(form: Form, input: &'a [u8], scratch: &'a mut Scratch) -> Result<&'a str> {
    match form {
        Form::Diffusion => match json::read_scalar::<Cbor>(input, scratch)? {
            Scalar::String(text) => Ok(text),
            _ => Err(Error::new("the value of a STRING topic is not a string")),
        },
        Form::Kafka | Form::Text => scalar::utf8(input),
    }
}

/// `text` has been checked as UTF-8.
#[inline]
pub fn write_string(form: Form, text: &[u8], out: &mut Vec<u8>) -> Result<()> {
    match form {
        Form::Diffusion => json::write_string::<Cbor>(scalar::utf8(text)?, out),
        Form::Kafka | Form::Text => out.extend_from_slice(text),
    }
    Ok(())
}

#[inline]
pub fn read_number<N: Number>(form: Form, input: &[u8], scratch: &mut Scratch) -> Result<N> {
    match form {
        Form::Diffusion => match json::read_scalar::<Cbor>(input, scratch)? {
            Scalar::Integer(value) => N::from_long(value),
            Scalar::Double(value) if !N::IS_WHOLE => N::from_double(value),
            _ => Err(Error::new(format!("the topic's value is not {}", N::NAME))),
        },
        Form::Kafka => N::from_bytes(input),
        Form::Text => N::parse(input.trim_ascii()),
    }
}

#[inline]
pub fn write_number<N: Number>(form: Form, value: N, out: &mut Vec<u8>) -> Result<()> {
    match form {
        Form::Diffusion if N::IS_WHOLE => Cbor::integer(value.convert()?, out),
        Form::Diffusion => Cbor::any_double(value.convert()?, out),
        Form::Kafka => value.write_bytes(out),
        Form::Text => value.print(out),
    }
    Ok(())
}

pub fn read_uuid(form: Form, input: &[u8], scratch: &mut Scratch) -> Result<Uuid> {
    scalar::parse_uuid(read_string(form, input, scratch)?.as_bytes().trim_ascii())
}

pub fn write_uuid(form: Form, uuid: Uuid, out: &mut Vec<u8>) -> Result<()> {
    write_string(form, uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()).as_bytes(), out)
}

/// Appends the same value in another form, where the type is known only at run time.
pub fn recode(
    value_type: ValueType,
    from: Form,
    to: Form,
    input: &[u8],
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<()> {
    match value_type {
        ValueType::Bytes | ValueType::Avro => {
            out.extend_from_slice(input);
            Ok(())
        }
        ValueType::String | ValueType::Xml => {
            write_string(to, read_string(from, input, scratch)?.as_bytes(), out)
        }
        ValueType::Short => write_number(to, read_number::<i16>(from, input, scratch)?, out),
        ValueType::Integer => write_number(to, read_number::<i32>(from, input, scratch)?, out),
        ValueType::Long => write_number(to, read_number::<i64>(from, input, scratch)?, out),
        ValueType::Float => write_number(to, read_number::<f32>(from, input, scratch)?, out),
        ValueType::Double => write_number(to, read_number::<f64>(from, input, scratch)?, out),
        ValueType::Uuid => write_uuid(to, read_uuid(from, input, scratch)?, out),
        ValueType::Json => match (from == Form::Diffusion, to == Form::Diffusion) {
            (true, true) => json::transcode::<Cbor, Cbor>(input, out, scratch),
            (true, false) => json::transcode::<Cbor, Text>(input, out, scratch),
            (false, true) => json::transcode::<Text, Cbor>(input, out, scratch),
            (false, false) => json::transcode::<Text, Text>(input, out, scratch),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recoded(value_type: ValueType, from: Form, to: Form, input: &[u8]) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        recode(value_type, from, to, input, &mut out, &mut Scratch::new(Default::default())).map(|()| out)
    }

    #[test]
    fn every_form_holds_the_same_value() {
        let cases: [(ValueType, &str, &[u8], &[u8]); 6] = [
            (ValueType::String, "é", "é".as_bytes(), b"\x62\xc3\xa9"),
            (ValueType::Short, "-2", b"\xff\xfe", b"\x21"),
            (ValueType::Integer, "256", b"\0\0\x01\0", b"\x19\x01\0"),
            (ValueType::Long, "5", b"\0\0\0\0\0\0\0\x05", b"\x05"),
            (ValueType::Float, "1.5", b"\x3f\xc0\0\0", b"\xfb\x3f\xf8\0\0\0\0\0\0"),
            (ValueType::Double, "NaN", b"\x7f\xf8\0\0\0\0\0\0", b"\xfb\x7f\xf8\0\0\0\0\0\0"),
        ];
        for (value_type, text, kafka, diffusion) in cases {
            let forms = [(Form::Text, text.as_bytes()), (Form::Kafka, kafka), (Form::Diffusion, diffusion)];
            for ((from, input), (to, output)) in forms.into_iter().flat_map(|from| forms.map(|to| (from, to)))
            {
                assert_eq!(
                    recoded(value_type, from, to, input).unwrap(),
                    output,
                    "{value_type} {from:?} {to:?}"
                );
            }
        }
    }

    #[test]
    fn a_value_of_another_type_fails() {
        assert!(recoded(ValueType::Long, Form::Kafka, Form::Text, b"\0\0\0\x01").is_err());
        assert!(recoded(ValueType::Long, Form::Diffusion, Form::Text, b"\xf9\x3e\x00").is_err());
        assert!(recoded(ValueType::String, Form::Diffusion, Form::Text, b"\x05").is_err());
        assert!(recoded(ValueType::String, Form::Kafka, Form::Text, b"\xff").is_err());
        assert!(
            recoded(ValueType::Uuid, Form::Text, Form::Kafka, b"055b93a84eda41d88b73b852a1d4da1e").is_err()
        );
    }
}
