//! Feeds a Kafka source from its samples. A file's name is its topic.

use std::path::Path;

use gateway_codec::ValueType;
use gateway_codec::wire::{self, Form};
use gateway_dev::kafka::Record;
use gateway_dev::registry::{datum, framed};
use gateway_manifest::{KafkaSource, Service, Setting};

use super::kafka::Servers;
use super::{samples, show};
use crate::kafka::Topics;

/// Where the topics are known only at start-up, the samples' own stand in.
pub fn name_topics(source: &mut KafkaSource, files: &[(String, Vec<u8>)]) {
    if source.topics.is_empty() {
        source.topic_is_pattern = false;
        source.topics = files.iter().map(|(name, _)| Setting::literal(topic_of(name))).collect();
        source.topics.extend(files.is_empty().then(|| Setting::literal("samples")));
    }
}

/// Returns how many records the source will receive.
pub fn publish(
    servers: &mut Servers,
    service: &Service,
    source: &KafkaSource,
    files: &[(String, Vec<u8>)],
) -> anyhow::Result<u64> {
    let topics = Topics::new(source)?;
    if let Topics::Names(names) = &topics {
        names.iter().for_each(|name| servers.broker.ensure_topic(name));
    }
    let mut records = Vec::new();
    for (name, contents) in files {
        if !topics.includes(&topic_of(name)) {
            show::note(format_args!("left out {name:?}: the service does not read a topic of that name"));
            continue;
        }
        let file = SampleFile { servers, service, source, name };
        if let Err(reason) = file.read(contents, &mut records) {
            show::note(format_args!("left out the rest of {name:?}: {reason:#}"));
        }
    }
    servers.write_unseen(&records)?;
    Ok(records.len() as u64)
}

/// `orders/eu.json` and `orders.eu.json` are both for `orders.eu`.
fn topic_of(file: &str) -> String {
    Path::new(file).with_extension("").to_string_lossy().replace('/', ".")
}

struct SampleFile<'a> {
    servers: &'a Servers,
    service: &'a Service,
    source: &'a KafkaSource,
    name: &'a str,
}

impl SampleFile<'_> {
    fn read(&self, contents: &[u8], records: &mut Vec<Record>) -> anyhow::Result<()> {
        let extension = samples::extension(Path::new(self.name));
        let (content_type, shown_as) = match extension.as_str() {
            "json" | "jsonl" => ("application/json", ValueType::Json),
            "xml" => ("application/xml", ValueType::Xml),
            "txt" => ("text/plain", ValueType::String),
            "bin" => ("application/octet-stream", ValueType::Bytes),
            _ => anyhow::bail!("a sample ends in .json, .jsonl, .xml, .txt or .bin"),
        };
        let is_binary = shown_as == ValueType::Bytes;
        let values =
            if is_binary { vec![(1, contents)] } else { samples::texts(&extension, contents).collect() };
        let topic = topic_of(self.name);
        for (line, sample) in values {
            let value = self
                .value(&topic, sample, is_binary)
                .map_err(|error| error.context(format!("line {line}")))?;
            show::input(&topic, &show::value(Some(sample), shown_as, Form::Text, None));
            let header = ("Content-Type".to_owned(), Some(content_type.into()));
            records.push(Record {
                topic: topic.clone(),
                key: self.key(records.len() + 1),
                headers: Vec::from_iter((self.source.value_type != ValueType::Avro).then_some(header)),
                value: Some(value),
                ..Record::default()
            });
        }
        Ok(())
    }

    fn value(&self, topic: &str, sample: &[u8], is_binary: bool) -> anyhow::Result<Vec<u8>> {
        match (self.source.value_type, &self.service.input_schema) {
            (ValueType::Avro, Some(schema)) => {
                let id = self.servers.registry.add(&format!("{topic}-value"), schema);
                Ok(framed(id, &if is_binary { sample.to_vec() } else { datum(schema, sample)? }))
            }
            (ValueType::Avro, None) => anyhow::bail!("AVRO samples need the source's `schemaFilePath`"),
            // Text that is not what it should be is the chain's to refuse.
            (ValueType::Json, _) => Ok(sample.to_vec()),
            _ if is_binary => Ok(sample.to_vec()),
            (value_type, _) => Ok(in_kafka_form(value_type, sample)?),
        }
    }

    /// The record's number, if a key of the source's type can be that.
    fn key(&self, number: usize) -> Option<Vec<u8>> {
        let key_type = self.source.key_type;
        in_kafka_form(key_type, number.to_string().as_bytes()).ok().filter(|_| key_type != ValueType::Avro)
    }
}

fn in_kafka_form(value_type: ValueType, text: &[u8]) -> gateway_codec::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    wire::recode(value_type, Form::Text, Form::Kafka, text, &mut bytes, &mut show::scratch()).map(|()| bytes)
}
