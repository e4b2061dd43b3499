//! The key and headers that a Kafka sink gives a row. Rehearsals ask too, and have no Kafka client.

use gateway_codec::message::Message;
use gateway_codec::registry::{KEY_SCHEMA_HEADER, VALUE_SCHEMA_HEADER};
use gateway_codec::rows::Row;
use gateway_codec::template::{Target, Template};
use gateway_codec::wire::{self, Form};
use gateway_codec::{Error, Limits, Result, ValueType, json};
use gateway_manifest::KafkaSink;

use crate::spine::LARGEST_KEPT_BUFFER;

pub struct Key {
    bytes: Vec<u8>,
    text: Vec<u8>,
    scratch: json::Scratch,
}

impl Key {
    pub fn new(limits: Limits) -> Self {
        Self { bytes: Vec::new(), text: Vec::new(), scratch: json::Scratch::new(limits) }
    }

    /// `None` where the message's key passes as it is.
    #[inline]
    pub fn write(&mut self, sink: &KafkaSink, message: &Message<'_>, row: &Row<'_>) -> Result<Option<&[u8]>> {
        Ok(self.fill(sink, message, row).map_err(of("key"))?.then_some(&self.bytes))
    }

    #[inline]
    fn fill(&mut self, settings: &KafkaSink, message: &Message<'_>, row: &Row<'_>) -> Result<bool> {
        let Self { bytes: key, text, scratch } = self;
        if key.capacity() + text.capacity() > LARGEST_KEPT_BUFFER {
            (*key, *text) = Default::default();
        }
        let key_type = match (&settings.key, settings.key_type, message.key) {
            (Some(template), None | Some(ValueType::Bytes), _) => {
                return render(template, message, row, Target::Data, key).map(|()| true);
            }
            (Some(template), Some(key_type), _) => {
                render(template, message, row, Target::Data, text)?;
                key_type
            }
            (None, Some(ValueType::Bytes), _) if message.key_type == ValueType::Avro => {
                key.clear();
                key.extend_from_slice(message.key.unwrap_or_default());
                return Ok(message.key.is_some());
            }
            (None, Some(key_type), Some(_)) if key_type != message.key_type => {
                text.clear();
                message.key_text(text)?;
                key_type
            }
            (None, ..) => return Ok(false),
        };
        key.clear();
        wire::recode(key_type, Form::Text, Form::Kafka, text, key, scratch).map(|()| true)
    }
}

/// Gives `add` the sink's own headers. Without any, it gives the message's, but for those that would
/// misdescribe the record's new `key` and `value`.
#[inline]
pub fn headers(
    sink: &KafkaSink,
    message: &Message<'_>,
    row: &Row<'_>,
    (key, value): (Option<&[u8]>, Option<&[u8]>),
    buffer: &mut Vec<u8>,
    mut add: impl FnMut(&str, Option<&[u8]>),
) -> Result<()> {
    if let Some(templates) = &sink.headers {
        for (name, template) in templates {
            render(template, message, row, Target::Data, buffer).map_err(of("headers"))?;
            add(name, Some(buffer));
        }
        return Ok(());
    }
    for (name, text) in message.headers.iter() {
        let name = str::from_utf8(name).map_err(|_| Error::new("`headers`: a header's name is not UTF-8"))?;
        let still_holds = match name {
            KEY_SCHEMA_HEADER => key == message.key,
            VALUE_SCHEMA_HEADER => value == message.value,
            _ if name.eq_ignore_ascii_case("content-type") => {
                text.is_some_and(|text| describes(text, row.value_type)) || value == message.value
            }
            _ => true,
        };
        if still_holds {
            add(name, text);
        }
    }
    Ok(())
}

/// Whether any value of this type may go by that content type.
fn describes(content_type: &[u8], value_type: ValueType) -> bool {
    let essence = content_type.split(|byte| *byte == b';').next().unwrap_or_default().trim_ascii();
    let names: &[&[u8]] = match value_type {
        ValueType::Json => &[b"application/json"],
        ValueType::Xml => &[b"application/xml", b"text/xml"],
        ValueType::String => &[b"text/plain"],
        _ => &[],
    };
    names.iter().any(|name| name.eq_ignore_ascii_case(essence))
}

#[inline]
pub fn render(
    template: &Template,
    message: &Message<'_>,
    row: &Row<'_>,
    target: Target,
    out: &mut Vec<u8>,
) -> Result<()> {
    out.clear();
    template.render(message, row.fields, target, out)
}

/// Names the sink's setting in a failure.
pub fn of(setting: &'static str) -> impl Fn(Error) -> Error {
    move |error| Error::new(format!("`{setting}`: {error}"))
}
