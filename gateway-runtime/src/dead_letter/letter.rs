//! One line of a dead-letter file.
//!
//! This is a stored format. Later versions may add fields, and must go on reading these.

use std::str;

use anyhow::ensure;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use gateway_codec::batch::Batch;
use gateway_codec::chain::{Fault, Stage};
use gateway_codec::message::{Headers, Message, Position};
use gateway_codec::rows::Element;
use gateway_codec::wire::Form;
use gateway_codec::{Limits, ValueType, json};
use gateway_manifest::Service;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

const VERSION: u32 = 1;
const UNDELIVERED: &str = "the service ended before its sink confirmed this message";
/// A preview is for reading, so a larger value gets none.
const LARGEST_PREVIEWED: usize = 64 << 10;
/// Keeps a line within the depth that jq and other parsers read.
const DEEPEST_PREVIEWED: usize = 64;

/// A message, or an element of one, that needs a letter.
pub(crate) struct Casualty<'a> {
    /// Its index in the batch.
    pub message: usize,
    pub element: Option<Element<'a>>,
    /// `None` where nothing is wrong with it, but the sink never confirmed it.
    pub fault: Option<&'a Fault>,
    pub truncated: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Letter {
    pub version: u32,
    pub time: String,
    pub service: String,
    pub stage: LetterStage,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub converter: Option<Converter>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    pub reason: String,
    pub topic: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timestamp: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<u64>,
    pub key_type: ValueType,
    pub key: Option<Blob>,
    pub headers: Vec<Header>,
    /// Where this is set, the value is that element alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<ElementPlace>,
    pub value_type: ValueType,
    pub form: Form,
    pub value: Option<Blob>,
    /// Whether `value` is only the start of one that was too large, or was not read to its end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// A CBOR value as JSON, for people. A replay ignores it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<Box<RawValue>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LetterStage {
    Source,
    Converter,
    Sink,
    Undelivered,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Converter {
    pub index: u32,
    pub name: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Header {
    pub name: Blob,
    pub value: Option<Blob>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ElementPlace {
    pub index: usize,
    pub next_converter: u32,
}

impl Letter {
    pub(crate) fn of_casualties(service: &Service, batch: &Batch, casualties: &[Casualty<'_>]) -> Vec<Self> {
        let time = format!("{:.3}", jiff::Timestamp::now());
        casualties.iter().map(|it| Self::new(service, batch.get(it.message), it, time.clone())).collect()
    }

    /// One for each message of `batch`.
    pub fn of_undelivered(service: &Service, batch: &Batch, reason: &str) -> Vec<Self> {
        let all = (0..batch.len()).map(|message| Casualty {
            message,
            element: None,
            fault: None,
            truncated: false,
        });
        let letters = Self::of_casualties(service, batch, &all.collect::<Vec<_>>());
        letters.into_iter().map(|letter| Self { reason: reason.to_owned(), ..letter }).collect()
    }

    /// Each ends in a line break.
    pub fn lines(letters: &[Self]) -> Vec<u8> {
        let mut lines = Vec::new();
        for letter in letters {
            serde_json::to_writer(&mut lines, letter).expect("a letter is plain data");
            lines.push(b'\n');
        }
        lines
    }

    fn new(service: &Service, message: Message<'_>, casualty: &Casualty<'_>, time: String) -> Self {
        let form_of = |is_cbor| if is_cbor { Form::Diffusion } else { Form::Text };
        let (value_type, form, value) = match casualty.element {
            Some(element) => (ValueType::Json, form_of(element.is_cbor), Some(element.json)),
            None => (message.value_type, service.source_form, message.value),
        };
        let is_cbor = form == Form::Diffusion && value_type != ValueType::Bytes;
        let (stage, converter) = match casualty.fault.map(|fault| fault.stage) {
            None => (LetterStage::Undelivered, None),
            Some(Stage::Source) => (LetterStage::Source, None),
            Some(Stage::Sink) => (LetterStage::Sink, None),
            Some(stage @ Stage::Converter(index)) => {
                let name = super::describe_stage(service, stage).to_owned();
                (LetterStage::Converter, Some(Converter { index, name }))
            }
        };
        let header = |(name, value): (&[u8], Option<&[u8]>)| Header {
            name: Blob::new(name),
            value: value.map(Blob::new),
        };
        Self {
            version: VERSION,
            time,
            service: service.name.clone(),
            stage,
            converter,
            field: casualty.fault.map(|fault| fault.error.path()).filter(|path| !path.is_empty()),
            reason: casualty.fault.map_or(UNDELIVERED.to_owned(), |fault| fault.error.full_reason()),
            topic: message.topic.to_owned(),
            partition: message.position.partition,
            offset: message.position.offset,
            timestamp: message.position.timestamp,
            row: message.position.row,
            key_type: message.key_type,
            key: message.key.map(Blob::new),
            headers: message.headers.iter().map(header).collect(),
            element: (casualty.element)
                .map(|Element { index, next_converter, .. }| ElementPlace { index, next_converter }),
            value_type,
            form,
            value: value.map(|value| {
                if is_cbor { Blob::Binary { base64: value.to_vec() } } else { Blob::new(value) }
            }),
            truncated: casualty.truncated,
            preview: value.filter(|_| is_cbor).and_then(preview),
        }
    }

    pub fn parse(line: &str) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        // The parser's own message may quote the payload.
        let invalid =
            |error: serde_json::Error| anyhow::anyhow!("not a dead letter (column {})", error.column());
        let Versioned { version } = serde_json::from_str(line).map_err(invalid)?;
        ensure!(version <= VERSION, "a dead letter of version {version} needs a later release");
        serde_json::from_str(line).map_err(invalid)
    }

    /// The message as its source received it. Its headers are packed into `headers`.
    pub fn message<'a>(&'a self, headers: &'a mut Vec<u8>) -> Message<'a> {
        headers.clear();
        for Header { name, value } in &self.headers {
            Headers::pack(headers, name.bytes(), value.as_ref().map(Blob::bytes));
        }
        Message {
            topic: &self.topic,
            key: self.key.as_ref().map(Blob::bytes),
            key_type: self.key_type,
            headers: Headers::from_packed(headers),
            value: self.value.as_ref().map(Blob::bytes),
            value_type: self.value_type,
            position: Position {
                partition: self.partition,
                offset: self.offset,
                timestamp: self.timestamp,
                row: self.row,
            },
            writer_schemas: None,
        }
    }
}

fn preview(cbor: &[u8]) -> Option<Box<RawValue>> {
    if cbor.len() > LARGEST_PREVIEWED {
        return None;
    }
    let mut text = Vec::new();
    let mut scratch = json::Scratch::new(Limits { max_depth: DEEPEST_PREVIEWED, ..Limits::default() });
    json::transcode::<json::Cbor, json::Text>(cbor, &mut text, &mut scratch).ok()?;
    serde_json::from_slice(&text).ok()
}

/// Exact bytes: a JSON string where they are text, and otherwise `{"base64": "…"}`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Blob {
    Text(String),
    Binary {
        #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
        base64: Vec<u8>,
    },
}

impl Blob {
    pub fn new(bytes: &[u8]) -> Self {
        let is_readable =
            |text: &&str| text.chars().all(|c| !c.is_control() || matches!(c, '\t' | '\n' | '\r'));
        match str::from_utf8(bytes).ok().filter(is_readable) {
            Some(text) => Self::Text(text.to_owned()),
            None => Self::Binary { base64: bytes.to_vec() },
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Binary { base64 } => base64,
        }
    }
}

fn to_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
