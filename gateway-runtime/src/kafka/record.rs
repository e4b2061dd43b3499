//! Makes a Kafka record of a row: its topic, key, headers and framing.

use std::str;

use gateway_codec::message::Message;
use gateway_codec::registry::{KEY_SCHEMA_HEADER, VALUE_SCHEMA_HEADER, unframe};
use gateway_codec::rows::Row;
use gateway_codec::template::{Target, Template};
use gateway_codec::wire::{self, Form};
use gateway_codec::{Error, Result, ValueType, json};
use gateway_manifest::{KafkaSink, OnNull, Service};
use rdkafka::message::{Header, OwnedHeaders};

use super::framing::{Framer, Wanted};
use super::producer::Record;
use super::subjects::Part;
use crate::spine::LARGEST_KEPT_BUFFER;

pub enum Built<'a> {
    Record(Record<'a>),
    /// The schema has yet to be registered for this topic.
    NeedsSchemaId(Wanted),
    /// A null value, under `onNull: SKIP`.
    Skipped,
}

pub struct RecordBuilder {
    settings: KafkaSink,
    /// A larger value would wait for ever for room in the producer's queue.
    queue_bytes: usize,
    /// Confluent's serializers write a value of the schema `"bytes"` without its length.
    schema_is_bytes: bool,
    has_output_schema: bool,
    keys: Framer,
    values: Framer,
    topic: Vec<u8>,
    key: Vec<u8>,
    text: Vec<u8>,
    scratch: json::Scratch,
}

impl RecordBuilder {
    pub fn new(settings: KafkaSink, service: &Service, queue_bytes: usize) -> Self {
        Self {
            settings,
            queue_bytes,
            schema_is_bytes: service.output_schema.as_deref().is_some_and(is_bytes_schema),
            has_output_schema: service.output_schema.is_some(),
            keys: Framer::new(Part::Key),
            values: Framer::new(Part::Value),
            topic: Vec::new(),
            key: Vec::new(),
            text: Vec::new(),
            scratch: json::Scratch::new(service.limits),
        }
    }

    pub fn learn_schema_id(&mut self, wanted: Wanted, id: u32) {
        match wanted.part {
            Part::Key => self.keys.learn(wanted, id),
            Part::Value => self.values.learn(wanted, id),
        }
    }

    /// Frees what a huge record has left behind.
    pub fn shrink(&mut self) {
        self.keys.shrink();
        self.values.shrink();
        for buffer in [&mut self.topic, &mut self.key, &mut self.text] {
            if buffer.capacity() > LARGEST_KEPT_BUFFER {
                *buffer = Vec::new();
            }
        }
    }

    #[inline]
    pub fn build<'a>(&'a mut self, message: &Message<'a>, row: &Row<'a>, number: usize) -> Result<Built<'a>> {
        if row.value.is_none() && self.settings.on_null == OnNull::Skip {
            return Ok(Built::Skipped);
        }
        render(&self.settings.topic, message, row, Target::KafkaTopic, &mut self.topic)
            .map_err(of("topic"))?;
        let has_own_key = self.write_key(message, row).map_err(of("key"))?;
        let topic = str::from_utf8(&self.topic).expect("a Kafka topic's name is ASCII");

        let payload = match row.value {
            Some(value) if row.value_type == ValueType::Avro => {
                let (writer, datum) = match (self.has_output_schema, self.schema_is_bytes) {
                    (true, true) => (None, after_length(value)),
                    (true, false) => (None, value),
                    (false, _) => as_written(message.value.unwrap_or_default())?,
                };
                match self.values.frame(topic, writer, datum) {
                    Ok(framed) => Some(framed),
                    Err(wanted) => return Ok(Built::NeedsSchemaId(wanted)),
                }
            }
            value => value,
        };
        if payload.is_some_and(|payload| payload.len() > self.queue_bytes) {
            return Err(Error::new("larger than Kafka's `queue.buffering.max.kbytes`"));
        }
        let key = match message.key {
            _ if has_own_key => Some(&self.key[..]),
            Some(key)
                if message.key_type == ValueType::Avro && self.settings.connection.registry.is_some() =>
            {
                let (writer, datum) = as_written(key).map_err(of("key"))?;
                match self.keys.frame(topic, writer, datum) {
                    Ok(framed) => Some(framed),
                    Err(wanted) => return Ok(Built::NeedsSchemaId(wanted)),
                }
            }
            key => key,
        };
        let headers = match &self.settings.headers {
            Some(templates) => own_headers(templates, message, row, &mut self.text),
            None => passed_headers(message, key, payload, row.value_type),
        };
        let headers = headers.map_err(of("headers"))?;
        Ok(Built::Record(Record {
            topic,
            partition: None,
            payload,
            key,
            timestamp: None,
            headers,
            delivery_opaque: number,
        }))
    }

    /// Writes `self.key`, or returns false where the message's key passes as it is.
    #[inline]
    fn write_key(&mut self, message: &Message<'_>, row: &Row<'_>) -> Result<bool> {
        let Self { settings, key, text, scratch, .. } = self;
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

/// The id of the schema that a key or value came with, and its datum.
fn as_written(framed: &[u8]) -> Result<(Option<u32>, &[u8])> {
    unframe(framed).map(|(id, datum)| (Some(id), datum))
}

#[inline]
fn own_headers(
    templates: &[(String, Template)],
    message: &Message<'_>,
    row: &Row<'_>,
    text: &mut Vec<u8>,
) -> Result<Option<OwnedHeaders>> {
    let mut headers = None;
    for (name, template) in templates {
        render(template, message, row, Target::Data, text)?;
        add(&mut headers, name, Some(text));
    }
    Ok(headers)
}

/// The message's headers, but for those that would misdescribe the new `key` and `value`.
#[inline]
fn passed_headers(
    message: &Message<'_>,
    key: Option<&[u8]>,
    value: Option<&[u8]>,
    value_type: ValueType,
) -> Result<Option<OwnedHeaders>> {
    let mut headers = None;
    for (name, text) in message.headers.iter() {
        let name = str::from_utf8(name).map_err(|_| Error::new("a header's name is not UTF-8"))?;
        let still_holds = match name {
            KEY_SCHEMA_HEADER => key == message.key,
            VALUE_SCHEMA_HEADER => value == message.value,
            _ if name.eq_ignore_ascii_case("content-type") => {
                text.is_some_and(|text| describes(text, value_type)) || value == message.value
            }
            _ => true,
        };
        if still_holds {
            add(&mut headers, name, text);
        }
    }
    Ok(headers)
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

fn add(headers: &mut Option<OwnedHeaders>, key: &str, value: Option<&[u8]>) {
    *headers = Some(headers.take().unwrap_or_default().insert(Header { key, value }));
}

#[inline]
fn render(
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
fn of(setting: &'static str) -> impl Fn(Error) -> Error {
    move |error| Error::new(format!("`{setting}`: {error}"))
}

fn is_bytes_schema(schema: &str) -> bool {
    let schema: serde_json::Value = serde_json::from_str(schema).unwrap_or_default();
    schema == "bytes" || schema["type"] == "bytes"
}

/// The contents of Avro's `bytes`, which start with their length as a varint.
fn after_length(value: &[u8]) -> &[u8] {
    value.iter().position(|byte| byte & 0x80 == 0).map_or(value, |last| &value[last + 1..])
}
