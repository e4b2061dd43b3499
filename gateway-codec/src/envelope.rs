//! A value with its key, headers and position, as one JSON object on one line.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::avro::schema::Kind;
use crate::json::{self, Scratch, Text};
use crate::message::{Headers, Message};
use crate::registry::unframe;
use crate::rows::Row;
use crate::scalar::{self, Number};
use crate::wire::{self, Form};
use crate::{Limits, Result, ValueType, avro};

/// Marks a header's name that is not UTF-8, since a name can only be a string.
const ENCODED_NAME: &str = "base64:";

/// The MIME type of a value as text, or as the bytes that it is.
pub fn content_type(value_type: ValueType, is_csv: bool) -> &'static str {
    match value_type {
        ValueType::Json => "application/json",
        ValueType::Xml => "application/xml",
        ValueType::Avro => "avro/binary",
        ValueType::Bytes => "application/octet-stream",
        _ if is_csv => "text/csv; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    }
}

pub struct Envelope {
    /// The form of the rows' values.
    form: Form,
    is_csv: bool,
    scratch: Scratch,
}

impl Envelope {
    pub fn new(form: Form, is_csv: bool, limits: Limits) -> Self {
        Self { form, is_csv, scratch: Scratch::new(limits) }
    }

    /// Appends the object for `row`, which came from `message`, or else nothing.
    pub fn write(&mut self, message: &Message<'_>, row: &Row<'_>, out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        self.write_members(message, row, out).inspect_err(|_| out.truncate(start))
    }

    fn write_members(&mut self, message: &Message<'_>, row: &Row<'_>, out: &mut Vec<u8>) -> Result<()> {
        out.extend_from_slice(b"{\"MSG\":");
        self.write_value(row.value_type, self.form, row.value, out).map_err(|error| error.in_field("MSG"))?;
        out.extend_from_slice(b",\"KEY\":");
        self.write_key(message, out).map_err(|error| error.in_field("KEY"))?;
        out.extend_from_slice(b",\"HEADERS\":");
        write_headers(message.headers, out);
        out.extend_from_slice(b",\"TIMESTAMP\":");
        write_optional(message.position.timestamp, out);
        out.extend_from_slice(b",\"TOPIC\":");
        json::write_string::<Text>(message.topic, out);
        out.extend_from_slice(b",\"PARTITION\":");
        write_optional(message.position.partition, out);
        out.extend_from_slice(b",\"OFFSET\":");
        write_optional(message.position.offset, out);
        out.extend_from_slice(b",\"CONTENT_TYPE\":");
        json::write_string::<Text>(content_type(row.value_type, self.is_csv), out);
        out.push(b'}');
        Ok(())
    }

    fn write_key(&mut self, message: &Message<'_>, out: &mut Vec<u8>) -> Result<()> {
        let (ValueType::Avro, Some(key), Some(schemas)) =
            (message.key_type, message.key, message.writer_schemas)
        else {
            return self.write_value(message.key_type, Form::Kafka, message.key, out);
        };
        let (id, datum) = unframe(key)?;
        let schema = schemas.get(id)?;
        match schema[schema.root()].kind {
            Kind::Bytes => self.write_value(ValueType::Bytes, Form::Kafka, Some(datum), out),
            _ => avro::to_json::<Text>(&schema, Default::default(), datum, out, &mut self.scratch),
        }
    }

    fn write_value(
        &mut self,
        of: ValueType,
        form: Form,
        value: Option<&[u8]>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let start = out.len();
        match (of, value) {
            (_, None) => out.extend_from_slice(b"null"),
            (ValueType::Bytes | ValueType::Avro, Some(bytes)) => write_base64("", bytes, out),
            (ValueType::String | ValueType::Xml | ValueType::Uuid, Some(text)) if form != Form::Diffusion => {
                write_text(text, out);
            }
            (ValueType::String | ValueType::Xml | ValueType::Uuid, Some(cbor)) => {
                json::write_string::<Text>(wire::read_string(form, cbor, &mut self.scratch)?, out);
            }
            (_, Some(value)) => {
                wire::recode(of, form, Form::Text, value, out, &mut self.scratch)?;
                // JSON has no number for NaN or an infinity.
                if of.is_number() && !out.last().is_some_and(u8::is_ascii_digit) {
                    out.insert(start, b'"');
                    out.push(b'"');
                }
            }
        }
        Ok(())
    }
}

fn write_optional(number: Option<impl Number>, out: &mut Vec<u8>) {
    match number {
        Some(number) => number.print(out),
        None => out.extend_from_slice(b"null"),
    }
}

fn write_headers(headers: Headers<'_>, out: &mut Vec<u8>) {
    let mut headers: Vec<_> = headers.iter().collect();
    // Stable, so that the values of one name keep their order.
    headers.sort_by_key(|(name, _)| *name);
    out.push(b'{');
    for (index, repeats) in headers.chunk_by(|a, b| a.0 == b.0).enumerate() {
        out.extend((index > 0).then_some(b','));
        match scalar::utf8(repeats[0].0) {
            Ok(name) if !name.starts_with(ENCODED_NAME) => json::write_string::<Text>(name, out),
            _ => write_base64(ENCODED_NAME, repeats[0].0, out),
        }
        out.push(b':');
        out.extend((repeats.len() > 1).then_some(b'['));
        for (index, (_, value)) in repeats.iter().enumerate() {
            out.extend((index > 0).then_some(b','));
            match value {
                Some(value) => write_text(value, out),
                None => out.extend_from_slice(b"null"),
            }
        }
        out.extend((repeats.len() > 1).then_some(b']'));
    }
    out.push(b'}');
}

/// A string, or `{"base64": …}` for what is not UTF-8.
fn write_text(bytes: &[u8], out: &mut Vec<u8>) {
    if let Ok(text) = scalar::utf8(bytes) {
        return json::write_string::<Text>(text, out);
    }
    out.extend_from_slice(b"{\"base64\":");
    write_base64("", bytes, out);
    out.push(b'}');
}

fn write_base64(prefix: &str, bytes: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    out.extend_from_slice(prefix.as_bytes());
    let start = out.len();
    out.resize(start + bytes.len().div_ceil(3) * 4, 0);
    STANDARD.encode_slice(bytes, &mut out[start..]).expect("there is room for every padded group");
    out.push(b'"');
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::message::Position;

    fn wrap(message: Message<'_>, value_type: ValueType, value: Option<&[u8]>) -> Result<Value> {
        let row = Row { origin: Default::default(), value, value_type, fields: Default::default() };
        let mut out = Vec::new();
        Envelope::new(Form::Text, false, Limits::default()).write(&message, &row, &mut out)?;
        assert!(!out.contains(&b'\n'));
        Ok(serde_json::from_slice(&out).unwrap())
    }

    #[test]
    fn each_type_has_its_json() {
        let cases: [(ValueType, &[u8], Value); 7] = [
            (ValueType::Json, b"{\n\"a\": 1}", json!({"a": 1})),
            (ValueType::Xml, b"<a>\n</a>", json!("<a>\n</a>")),
            (ValueType::Long, b"-5", json!(-5)),
            (ValueType::Double, b"1.0E7", json!(1e7)),
            (ValueType::Double, b"-Infinity", json!("-Infinity")),
            (ValueType::Bytes, b"\xff", json!("/w==")),
            (ValueType::Avro, b"", json!("")),
        ];
        for (value_type, value, wanted) in cases {
            assert_eq!(wrap(Message::default(), value_type, Some(value)).unwrap()["MSG"], wanted);
        }
    }

    #[test]
    fn repeated_null_and_binary_headers_survive() {
        let mut packed = Vec::new();
        let headers: [(&[u8], Option<&[u8]>); 5] = [
            (b"h", Some(b"2")),
            (b"n", None),
            (b"h", Some(b"1")),
            (b"\xff", Some(b"\xfe")),
            (b"base64:", None),
        ];
        headers.iter().for_each(|(name, value)| Headers::pack(&mut packed, name, *value));
        let message = Message {
            topic: "t",
            key: Some(b"\0\0\0\x07"),
            key_type: ValueType::Integer,
            headers: Headers::from_packed(&packed),
            position: Position { partition: Some(1), offset: Some(2), timestamp: Some(3), row: None },
            ..Message::default()
        };
        let headers = json!({"h": ["2", "1"], "n": null, "base64:/w==": {"base64": "/g=="}, "base64:YmFzZTY0Og==": null});
        let wanted = json!({
            "MSG": null, "KEY": 7, "HEADERS": headers, "TIMESTAMP": 3, "TOPIC": "t", "PARTITION": 1, "OFFSET": 2,
            "CONTENT_TYPE": "application/json",
        });
        assert_eq!(wrap(message, ValueType::Json, None).unwrap(), wanted);
        let error =
            wrap(Message { key_type: ValueType::Long, ..message }, ValueType::Json, None).unwrap_err();
        assert_eq!(error.path(), "KEY");
    }
}
