//! Makes a Kafka record of a row: its topic, key, headers and framing.

use std::str;

use gateway_codec::message::Message;
use gateway_codec::registry::unframe;
use gateway_codec::rows::Row;
use gateway_codec::template::{Target, check_kafka_topic};
use gateway_codec::{Error, Result, ValueType};
use gateway_manifest::{KafkaSink, OnNull, Service};
use rdkafka::message::{Header, OwnedHeaders};

use super::framing::{Framer, Wanted};
use super::producer::Record;
use super::subjects::Part;
use crate::kafka_record::{self, Key, of, render};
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
    /// The name, where it is the same for every record.
    only_topic: Option<String>,
    topic: Vec<u8>,
    key: Key,
    text: Vec<u8>,
}

impl RecordBuilder {
    pub fn new(settings: KafkaSink, service: &Service, queue_bytes: usize) -> Self {
        Self {
            only_topic: settings.topic.as_literal().filter(|name| check_kafka_topic(name.as_bytes()).is_ok()),
            settings,
            queue_bytes,
            schema_is_bytes: service.output_schema.as_deref().is_some_and(is_bytes_schema),
            has_output_schema: service.output_schema.is_some(),
            keys: Framer::new(Part::Key),
            values: Framer::new(Part::Value),
            topic: Vec::new(),
            key: Key::new(service.limits),
            text: Vec::new(),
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
        for buffer in [&mut self.topic, &mut self.text] {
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
        let topic = match &self.only_topic {
            Some(name) => name,
            None => {
                render(&self.settings.topic, message, row, Target::KafkaTopic, &mut self.topic)
                    .map_err(of("topic"))?;
                str::from_utf8(&self.topic).expect("a Kafka topic's name is ASCII")
            }
        };
        let own_key = self.key.write(&self.settings, message, row)?;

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
            _ if own_key.is_some() => own_key,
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
        let mut headers: Option<OwnedHeaders> = None;
        kafka_record::headers(&self.settings, message, row, (key, payload), &mut self.text, |key, value| {
            headers = Some(headers.take().unwrap_or_default().insert(Header { key, value }));
        })?;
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
}

/// The id of the schema that a key or value came with, and its datum.
fn as_written(framed: &[u8]) -> Result<(Option<u32>, &[u8])> {
    unframe(framed).map(|(id, datum)| (Some(id), datum))
}

fn is_bytes_schema(schema: &str) -> bool {
    let schema: serde_json::Value = serde_json::from_str(schema).unwrap_or_default();
    schema == "bytes" || schema["type"] == "bytes"
}

/// The contents of Avro's `bytes`, which start with their length as a varint.
fn after_length(value: &[u8]) -> &[u8] {
    value.iter().position(|byte| byte & 0x80 == 0).map_or(value, |last| &value[last + 1..])
}
