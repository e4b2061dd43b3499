//! Makes a Kafka record of a row: its topic, key, headers and framing.

use std::collections::HashMap;
use std::str;

use gateway_codec::message::Message;
use gateway_codec::rows::Row;
use gateway_codec::template::{Target, Template};
use gateway_codec::wire::{self, Form};
use gateway_codec::{Error, Result, ValueType, json};
use gateway_manifest::{KafkaSink, OnNull, Service};
use rdkafka::message::{Header, OwnedHeaders};

use super::producer::Record;
use crate::spine::LARGEST_KEPT_BUFFER;

/// The first byte of Confluent's framing, before the schema's id.
const MAGIC: u8 = 0;

pub enum Built<'a> {
    Record(Record<'a>),
    /// The schema has yet to be registered for this topic.
    NeedsSchemaId(&'a str),
    /// A null value, under `onNull: SKIP`.
    Skipped,
}

pub struct RecordBuilder {
    settings: KafkaSink,
    /// A larger value would wait for ever for room in the producer's queue.
    queue_bytes: usize,
    /// Confluent's serializers write a value of the schema `"bytes"` without its length.
    schema_is_bytes: bool,
    schema_ids: HashMap<String, u32>,
    /// The topic and id of the last AVRO record, which the next one most often shares.
    last_schema_id: Option<(String, u32)>,
    topic: Vec<u8>,
    key: Vec<u8>,
    text: Vec<u8>,
    framed: Vec<u8>,
    scratch: json::Scratch,
}

impl RecordBuilder {
    pub fn new(settings: KafkaSink, service: &Service, queue_bytes: usize) -> Self {
        Self {
            settings,
            queue_bytes,
            schema_is_bytes: service.output_schema.as_deref().is_some_and(is_bytes_schema),
            schema_ids: HashMap::new(),
            last_schema_id: None,
            topic: Vec::new(),
            key: Vec::new(),
            text: Vec::new(),
            framed: Vec::new(),
            scratch: json::Scratch::new(service.limits),
        }
    }

    pub fn learn_schema_id(&mut self, topic: String, id: u32) {
        self.schema_ids.insert(topic, id);
    }

    /// Frees what a huge record has left behind.
    pub fn shrink(&mut self) {
        for buffer in [&mut self.topic, &mut self.key, &mut self.text, &mut self.framed] {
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
        let headers = self.headers(message, row).map_err(of("headers"))?;
        let topic = str::from_utf8(&self.topic).expect("a Kafka topic's name is ASCII");

        let payload = match row.value {
            Some(value) if row.value_type == ValueType::Avro => {
                let id = match &self.last_schema_id {
                    Some((last, id)) if last == topic => *id,
                    _ => {
                        let Some(&id) = self.schema_ids.get(topic) else {
                            return Ok(Built::NeedsSchemaId(topic));
                        };
                        let last = self.last_schema_id.get_or_insert_default();
                        topic.clone_into(&mut last.0);
                        last.1 = id;
                        id
                    }
                };
                self.framed.clear();
                self.framed.push(MAGIC);
                self.framed.extend(id.to_be_bytes());
                self.framed.extend_from_slice(if self.schema_is_bytes { after_length(value) } else { value });
                Some(&self.framed[..])
            }
            value => value,
        };
        if payload.is_some_and(|payload| payload.len() > self.queue_bytes) {
            return Err(Error::new("larger than Kafka's `queue.buffering.max.kbytes`"));
        }
        let key = if has_own_key { Some(&self.key[..]) } else { message.key };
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
            (None, Some(key_type), Some(original)) if key_type != message.key_type => {
                text.clear();
                wire::recode(message.key_type, Form::Kafka, Form::Text, original, text, scratch)?;
                key_type
            }
            (None, ..) => return Ok(false),
        };
        key.clear();
        wire::recode(key_type, Form::Text, Form::Kafka, text, key, scratch).map(|()| true)
    }

    #[inline]
    fn headers(&mut self, message: &Message<'_>, row: &Row<'_>) -> Result<Option<OwnedHeaders>> {
        let mut headers = None;
        let mut add = |key: &str, value: Option<&[u8]>| {
            headers = Some(headers.take().unwrap_or_else(OwnedHeaders::new).insert(Header { key, value }));
        };
        if let Some(templates) = &self.settings.headers {
            for (name, template) in templates {
                render(template, message, row, Target::Data, &mut self.text)?;
                add(name, Some(&self.text));
            }
        } else {
            for (name, value) in message.headers.iter() {
                add(str::from_utf8(name).map_err(|_| Error::new("a header's name is not UTF-8"))?, value);
            }
        }
        Ok(headers)
    }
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
