//! One message as its source received it.

use crate::avro::schema::Kind;
use crate::json::{Bare, Scratch, Text};
use crate::registry::{WriterSchemas, unframe};
use crate::wire::{self, Form};
use crate::{Limits, Result, ValueType, avro};

/// A borrowed view; a [`Batch`](crate::batch::Batch) owns the bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Message<'a> {
    /// A Kafka topic, a Diffusion path or a file's name.
    pub topic: &'a str,
    /// Always in Kafka's form for `key_type`, whatever the source.
    pub key: Option<&'a [u8]>,
    pub key_type: ValueType,
    pub headers: Headers<'a>,
    /// In the source's form for `value_type`. `None` is a tombstone or a null Diffusion value.
    pub value: Option<&'a [u8]>,
    pub value_type: ValueType,
    pub position: Position,
    /// Where a key or value of the type AVRO has a registry's prefix, the schemas that it may name.
    pub writer_schemas: Option<&'a WriterSchemas>,
}

impl Message<'_> {
    /// Appends the key as text, which for AVRO is its JSON, and a lone string without quotes.
    /// False if there is no key.
    pub fn key_text(&self, out: &mut Vec<u8>) -> Result<bool> {
        let Some(key) = self.key else { return Ok(false) };
        let scratch = || Scratch::new(Limits::default());
        match (self.key_type, self.writer_schemas) {
            (ValueType::String | ValueType::Bytes, _) => out.extend_from_slice(key),
            (ValueType::Avro, Some(schemas)) => {
                let (id, datum) = unframe(key)?;
                let schema = schemas.get(id)?;
                match schema[schema.root()].kind {
                    Kind::Bytes => out.extend_from_slice(datum),
                    Kind::Record { .. } | Kind::Array(_) | Kind::Map(_) | Kind::Union(_) => {
                        avro::to_json::<Text>(&schema, Default::default(), datum, out, &mut scratch())?;
                    }
                    _ => avro::to_json::<Bare>(&schema, Default::default(), datum, out, &mut scratch())?,
                }
            }
            (key_type, _) => wire::recode(key_type, Form::Kafka, Form::Text, key, out, &mut scratch())?,
        }
        Ok(true)
    }
}

/// Where and when a message stood in its source, as far as that source can say.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Position {
    pub partition: Option<i32>,
    pub offset: Option<i64>,
    /// Milliseconds since 1970.
    pub timestamp: Option<i64>,
    /// Of a CSV row that travels alone, as a spreadsheet would number it.
    pub row: Option<u64>,
}

/// Headers packed end to end, which keeps their order, repeats, nulls and bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Headers<'a>(&'a [u8]);

const NULL_LENGTH: u32 = u32::MAX;

impl<'a> Headers<'a> {
    /// Reads what [`Headers::pack`] wrote.
    pub fn from_packed(packed: &'a [u8]) -> Self {
        Self(packed)
    }

    /// Appends one header to `packed`.
    pub fn pack(packed: &mut Vec<u8>, name: &[u8], value: Option<&[u8]>) {
        for part in [Some(name), value] {
            packed.extend(part.map_or(NULL_LENGTH, |bytes| bytes.len() as u32).to_le_bytes());
            packed.extend_from_slice(part.unwrap_or_default());
        }
    }

    pub fn packed(self) -> &'a [u8] {
        self.0
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Names and values, in order.
    pub fn iter(self) -> impl Iterator<Item = (&'a [u8], Option<&'a [u8]>)> {
        let mut rest = self.0;
        std::iter::from_fn(move || Some((take_part(&mut rest)??, take_part(&mut rest)?)))
    }

    /// The value of the last header of this name, as in Java's `lastHeader`, but in any case.
    pub fn get(self, name: &str) -> Option<&'a [u8]> {
        self.iter().filter(|(found, _)| found.eq_ignore_ascii_case(name.as_bytes())).last()?.1
    }
}

fn take_part<'a>(rest: &mut &'a [u8]) -> Option<Option<&'a [u8]>> {
    let (length, after) = rest.split_first_chunk()?;
    *rest = after;
    match u32::from_le_bytes(*length) {
        NULL_LENGTH => Some(None),
        length => rest.split_off(..length as usize).map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_keep_order_repeats_nulls_and_bytes() {
        let given: [(&[u8], Option<&[u8]>); 5] = [
            (b"h", Some(b"1")),
            (b"h", Some(b"2")),
            (b"n", None),
            (b"e", Some(b"")),
            (b"\xff", Some(b"\xff")),
        ];
        let mut packed = Vec::new();
        for (name, value) in given {
            Headers::pack(&mut packed, name, value);
        }
        let headers = Headers::from_packed(&packed);
        assert_eq!(headers.iter().collect::<Vec<_>>(), given);
        assert_eq!(headers.get("H"), Some(&b"2"[..]));
        assert_eq!(headers.get("n"), None);
    }
}
