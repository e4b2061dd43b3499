//! Reads a `<Messages>` document, and pushes either all of its messages or none.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use gateway_codec::batch::Batch;
use gateway_codec::chain::Chain;
use gateway_codec::message::{Message, Position};
use gateway_codec::rows::{Row, Rows};
use gateway_codec::template::Target;
use gateway_codec::xml::messages::{Document, Types, in_message};
use gateway_codec::{Error, Result, ValueType};
use gateway_manifest::{KafkaConnection, KafkaSink, Setting, Sink, XmlKey};

use super::{Feed, Halt};
use crate::dead_letter::describe_stage;
use crate::kafka_record::{self, Key};
use crate::spine::{Outcome, Refused, Service};

const REHEARSED_BYTES: usize = 256 << 10;
/// What the producer counts for a record besides its key, headers and value.
const KAFKA_RECORD_OVERHEAD: usize = 36;
const KAFKA_HEADER_OVERHEAD: usize = 8;

/// Gives back the input as it came.
pub fn cut(feed: &mut Feed<'_>, keys: XmlKey) -> Result<Vec<u8>, Halt> {
    let (service, mut input) = (feed.service(), Vec::new());
    let goes_on = feed.fill(&mut input, feed.limits().max_message_bytes + 1)?;
    let strip = |message| without_key_if(keys == XmlKey::Ignored, message);
    let document = read(service, &input, keys);
    match document.as_ref().map_err(Error::clone).and_then(|document| {
        rehearse(service, document.messages().map(|message| feed.with_topic(strip(message))))
            .map(|()| document)
    }) {
        Ok(document) => {
            if keys == XmlKey::Ignored && document.messages().any(|message| message.key.is_some()) {
                tracing::warn!(service = service.name(), "keys are left out, since `keyDataType` is NONE");
            }
            document.messages().for_each(|message| feed.push_message(strip(message)));
        }
        Err(error) => {
            let whole = Message { value: Some(&input), value_type: ValueType::Xml, ..Message::default() };
            feed.refuse_message(whole, !goes_on, error);
        }
    }
    Ok(input)
}

fn without_key_if(is_ignored: bool, message: Message<'_>) -> Message<'_> {
    Message { key: message.key.filter(|_| !is_ignored), ..message }
}

fn read(service: &Service, input: &[u8], keys: XmlKey) -> Result<Document> {
    let plan = &service.plan;
    plan.limits.check_size(input.len())?;
    let (key, needs_key) = match keys {
        XmlKey::Required(key) => (key, true),
        XmlKey::Unset | XmlKey::Ignored => (ValueType::String, false),
    };
    Document::read(&decode(input)?, Types { value: plan.arms[0].input, key, needs_key }, plan.limits)
}

/// By its byte-order mark, or else its declaration.
fn decode(input: &[u8]) -> Result<Cow<'_, str>> {
    let (encoding, start) = match (Encoding::for_bom(input), declared_encoding(input)) {
        (Some(marked), _) => marked,
        // A declaration that reads as ASCII is not in UTF-16, whatever it says.
        (None, Some(label)) => Encoding::for_label(label)
            .map(|encoding| (encoding.output_encoding(), 0))
            .ok_or_else(|| Error::new("the encoding that the document declares is not known"))?,
        (None, None) => (UTF_8, 0),
    };
    let text = encoding.decode_without_bom_handling_and_without_replacement(&input[start..]);
    text.ok_or_else(|| Error::new(format!("the document is not valid {}", encoding.name())))
}

fn declared_encoding(input: &[u8]) -> Option<&[u8]> {
    let declaration = input.strip_prefix(b"<?xml")?.split(|byte| *byte == b'>').next()?;
    let rest = &declaration[memchr::memmem::find(declaration, b"encoding")?..];
    rest.split(|byte| matches!(byte, b'"' | b'\'')).nth(1)
}

/// Finds the first message that the chain or the sink's settings would fail, and sends nothing.
fn rehearse<'a>(service: &Service, messages: impl Iterator<Item = Message<'a>>) -> Result<()> {
    let mut chain = service.new_chain();
    let (mut batch, mut rows, mut messages) = (Batch::default(), Rows::default(), messages.peekable());
    while let Some(message) = messages.next() {
        batch.push(&message);
        if batch.size_in_bytes() >= REHEARSED_BYTES || messages.peek().is_none() {
            rehearse_batch(service, &mut *chain, &batch, &mut rows)?;
            batch.clear();
            rows.clear();
        }
    }
    Ok(())
}

fn rehearse_batch(service: &Service, chain: &mut dyn Chain, batch: &Batch, rows: &mut Rows) -> Result<()> {
    let numbered =
        |position: Position, error| in_message(position.offset.unwrap_or_default() as usize, &error);
    chain.run(batch, rows);
    if let Some(failure) = rows.failures().first() {
        let (stage, error) = (describe_stage(&service.plan, failure.fault.stage), &failure.fault.error);
        let position = batch.get(failure.origin.message()).position;
        return Err(numbered(position, Error::new(format!("at {stage}: {error}"))));
    }
    let Sink::Kafka(sink) = &service.plan.sink else { return Ok(()) };
    let limit = sink.connection.properties.get("message.max.bytes").map(Setting::text);
    let limit = limit.as_deref().unwrap_or(KafkaConnection::LARGEST_MESSAGE).parse().unwrap_or(usize::MAX);
    let mut buffers = (Key::new(service.plan.limits), Vec::new());
    for row in rows.iter() {
        let message = batch.get(row.origin.message());
        match kafka_size(sink, &message, &row, &mut buffers) {
            Ok(size) if size <= limit => {}
            outcome => {
                let error =
                    outcome.err().unwrap_or_else(|| Error::new("larger than Kafka's `message.max.bytes`"));
                return Err(numbered(message.position, error));
            }
        }
    }
    Ok(())
}

fn kafka_size(
    sink: &KafkaSink,
    message: &Message<'_>,
    row: &Row<'_>,
    (key, text): &mut (Key, Vec<u8>),
) -> Result<usize> {
    kafka_record::render(&sink.topic, message, row, Target::KafkaTopic, text)?;
    let key = key.write(sink, message, row)?.or(message.key);
    let mut size = KAFKA_RECORD_OVERHEAD + key.map_or(0, <[u8]>::len) + row.value.map_or(0, <[u8]>::len);
    kafka_record::headers(sink, message, row, (key, row.value), text, |name, value| {
        size += KAFKA_HEADER_OVERHEAD + name.len() + value.map_or(0, <[u8]>::len);
    })?;
    Ok(size)
}

/// Why a document's status is -1, if a message or the document itself has failed.
pub fn cause(outcome: &Outcome) -> Option<String> {
    let Refused { position, fault, .. } = outcome.failures.first()?;
    Some(match position.offset {
        Some(number) => {
            format!("{}; other messages may have been sent", in_message(number as usize, &fault.error))
        }
        None => fault.error.to_string(),
    })
}
