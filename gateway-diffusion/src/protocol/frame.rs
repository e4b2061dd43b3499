//! Frames: every binary WebSocket message after the connection response.

use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use super::encoding::{Malformed, PayloadError, Reader, Writer};
use super::response::ServiceError;

/// The conversation id of a request that wants no reply.
pub const ONE_WAY: u64 = 0;
/// What precedes the payload in a topic frame.
pub const TOPIC_HEADER_SIZE: usize = 5;

const REQUEST: u8 = 0x00;
const EARLY_RESPONSE: u8 = 0x01;
const EARLY_ERROR: u8 = 0x02;
const VALUE: u8 = 0x04;
const DELTA: u8 = 0x05;
const RESPONSE: u8 = 0x06;
const ERROR: u8 = 0x07;
const SESSION_ENDED: u8 = 0x1c;
const CLOSE: u8 = 0x1d;
const COMPRESSED: u8 = 0x80;

/// A reply echoes its request's `conversation`, and does not name the service.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Frame<'a> {
    Request { service: u32, conversation: u64, body: &'a [u8] },
    Response { conversation: u64, body: &'a [u8] },
    Error { conversation: u64, error: ServiceError },
    Topic(TopicFrame<'a>),
    SessionEnded,
    Close,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TopicFrame<'a> {
    pub id: u32,
    pub is_delta: bool,
    /// The payload needs [`inflate`].
    pub is_compressed: bool,
    pub payload: &'a [u8],
}

impl<'a> Frame<'a> {
    pub fn value(id: u32, payload: &'a [u8]) -> Self {
        Self::Topic(TopicFrame { id, is_delta: false, is_compressed: false, payload })
    }

    pub fn delta(id: u32, payload: &'a [u8]) -> Self {
        Self::Topic(TopicFrame { id, is_delta: true, is_compressed: false, payload })
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let mut reader = Reader(bytes);
        let kind: u8 = reader.read()?;
        // Replies used to repeat the service. Which release stopped is not known, so both forms are read.
        if matches!(kind, EARLY_RESPONSE | EARLY_ERROR) {
            reader.read::<u32>()?;
        }
        Ok(match kind {
            _ if matches!(kind & !COMPRESSED, VALUE | DELTA) => Self::Topic(TopicFrame {
                id: u32::from_be_bytes(reader.array()?),
                is_delta: kind & !COMPRESSED == DELTA,
                is_compressed: kind & COMPRESSED != 0,
                payload: reader.0,
            }),
            REQUEST => {
                Self::Request { service: reader.read()?, conversation: reader.read()?, body: reader.0 }
            }
            RESPONSE | EARLY_RESPONSE => Self::Response { conversation: reader.read()?, body: reader.0 },
            ERROR | EARLY_ERROR => Self::Error { conversation: reader.read()?, error: reader.read()? },
            SESSION_ENDED => Self::SessionEnded,
            CLOSE => Self::Close,
            _ => return Err(Malformed("a frame is of an unknown type")),
        })
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        match self {
            Self::Request { service, conversation, body } => {
                writer.put(&REQUEST).put(service).put(conversation).raw(body)
            }
            Self::Response { conversation, body } => writer.put(&RESPONSE).put(conversation).raw(body),
            Self::Error { conversation, error } => writer.put(&ERROR).put(conversation).put(error),
            Self::Topic(TopicFrame { id, is_delta, is_compressed, payload }) => {
                let kind =
                    if *is_delta { DELTA } else { VALUE } | if *is_compressed { COMPRESSED } else { 0 };
                writer.0.reserve_exact(TOPIC_HEADER_SIZE + payload.len());
                writer.put(&kind).raw(&id.to_be_bytes()).raw(payload)
            }
            Self::SessionEnded => writer.put(&SESSION_ENDED),
            Self::Close => writer.put(&CLOSE),
        };
        writer.0
    }
}

/// Expands a compressed payload to at most `limit` bytes.
pub fn inflate(payload: &[u8], limit: usize) -> Result<Vec<u8>, PayloadError> {
    decompress_to_vec_zlib_with_limit(payload, limit).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput => PayloadError::TooLarge,
        _ => Malformed("a compressed payload is not a zlib stream").into(),
    })
}
