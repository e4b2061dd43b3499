//! The bodies of service responses, and errors.

use super::encoding::{Field, Malformed, Reader, Writer};
use super::event::EventMeta;
use super::frame::Frame;
use super::request::service::*;
use super::request::{SessionLock, StreamId};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Response<'a> {
    Done,
    Added {
        existed: bool,
    },
    /// Early servers do not count.
    Removed {
        count: Option<u32>,
    },
    /// `existed` is there if the request could add the topic.
    Stream {
        existed: Option<bool>,
        stream: StreamId,
        flags: StreamFlags,
    },
    Appended(EventMeta<'a>),
    Locked(SessionLock<'a>),
    Unlocked {
        was_held: bool,
    },
    MissingTopic {
        proceed: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StreamFlags {
    /// The topic retains its value, so the writer may send deltas.
    pub retains_value: bool,
    /// The writer may skip intermediate values.
    pub may_conflate: bool,
}

impl<'a> Response<'a> {
    /// `service` is that of the request.
    pub fn decode(service: u32, body: &'a [u8]) -> Result<Self, Malformed> {
        let body = &mut Reader(body);
        Ok(match service {
            ADD_TOPIC | ADD_AND_SET => Self::Added { existed: body.read()? },
            REMOVE_TOPICS => Self::Removed { count: (!body.is_empty()).then(|| body.read()).transpose()? },
            OPEN | OPEN_AND_SET | ADD_AND_OPEN | ADD_OPEN_AND_SET => Self::Stream {
                existed: matches!(service, ADD_AND_OPEN | ADD_OPEN_AND_SET)
                    .then(|| body.read())
                    .transpose()?,
                stream: body.read()?,
                flags: body.read()?,
            },
            APPEND | APPEND_AT => Self::Appended(body.read()?),
            LOCK => Self::Locked(body.read()?),
            UNLOCK => Self::Unlocked { was_held: body.read()? },
            MISSING_TOPIC => Self::MissingTopic { proceed: body.read()? },
            _ => Self::Done,
        })
    }

    pub fn frame(&self, conversation: u64) -> Vec<u8> {
        let mut body = Writer::default();
        match self {
            Self::Done => &mut body,
            Self::Added { existed } => body.put(existed),
            Self::Removed { count } => body.put_some(count.as_ref()),
            Self::Stream { existed, stream, flags } => body.put_some(existed.as_ref()).put(stream).put(flags),
            Self::Appended(meta) => body.put(meta),
            Self::Locked(lock) => body.put(lock),
            Self::Unlocked { was_held } => body.put(was_held),
            Self::MissingTopic { proceed } => body.put(proceed),
        };
        Frame::Response { conversation, body: &body.0 }.encode()
    }
}

impl Field<'_> for bool {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        reader.read().map(|byte: u8| byte != 0)
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&u8::from(*self));
    }
}

impl Field<'_> for StreamFlags {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        reader.read().map(|bits: u8| Self { retains_value: bits & 1 != 0, may_conflate: bits & 2 != 0 })
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&(u8::from(self.retains_value) | u8::from(self.may_conflate) << 1));
    }
}

/// The other side's refusal of a request. Decide on the code, never on the text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{} (error {code})", text.escape_debug())]
pub struct ServiceError {
    pub code: u32,
    pub text: String,
}

impl ServiceError {
    pub const COMMUNICATION_FAILURE: u32 = 100;
    pub const SESSION_CLOSED: u32 = 101;
    pub const TIMED_OUT: u32 = 102;
    pub const ACCESS_DENIED: u32 = 103;
    pub const INVALID_DATA: u32 = 106;
    pub const WRONG_DATA_TYPE: u32 = 108;
    pub const REPARTITIONING: u32 = 110;
    pub const ROUTING_FAILED: u32 = 112;
    pub const HANDLER_CONFLICT: u32 = 201;
    pub const MISSING_TOPIC: u32 = 503;
    pub const DELTA_WITHOUT_VALUE: u32 = 505;
    pub const NO_SUCH_TOPIC: u32 = 9000;
    pub const NOT_A_TIME_SERIES: u32 = 9001;
    pub const OTHER_SPECIFICATION: u32 = 9004;
    pub const INVALID_PATH: u32 = 9005;
    pub const INVALID_SPECIFICATION: u32 = 9006;
    pub const CONSTRAINT_NOT_MET: u32 = 9012;
    pub const INVALID_STREAM: u32 = 9013;

    pub fn new(code: u32, text: impl ToString) -> Self {
        Self { code, text: text.to_string() }
    }

    /// The answer to a request for a service that this side does not offer.
    pub fn unknown_service(service: u32) -> Self {
        Self::new(Self::COMMUNICATION_FAILURE, format_args!("service {service} is not offered"))
    }
}

impl Field<'_> for ServiceError {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok(Self { text: reader.read()?, code: reader.read()? })
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&self.text).put(&self.code);
    }
}
