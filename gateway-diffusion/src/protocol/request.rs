//! The bodies of service requests.

use std::collections::BTreeMap;

use super::encoding::{Field, Malformed, Reader, Writer};
use super::frame::Frame;
use crate::topic::{Reason, Spec, TopicType};

pub(super) mod service {
    pub const SUBSCRIBE: u32 = 3;
    pub const UNSUBSCRIBE: u32 = 4;
    pub const REGISTER_HANDLER: u32 = 20;
    pub const DEREGISTER_HANDLER: u32 = 21;
    pub const UNSUBSCRIBED: u32 = 42;
    pub const MISSING_TOPIC: u32 = 50;
    pub const SYSTEM_PING: u32 = 55;
    pub const USER_PING: u32 = 56;
    pub const REMOVE_TOPICS: u32 = 83;
    pub const SUBSCRIBED: u32 = 87;
    pub const APPEND: u32 = 99;
    pub const ADD_TOPIC: u32 = 112;
    pub const LOCK: u32 = 114;
    pub const UNLOCK: u32 = 116;
    pub const SET: u32 = 118;
    pub const ADD_AND_SET: u32 = 122;
    pub const OPEN: u32 = 125;
    pub const OPEN_AND_SET: u32 = 126;
    pub const CHECK_STREAM: u32 = 127;
    pub const STREAM_VALUE: u32 = 128;
    pub const STREAM_DELTA: u32 = 129;
    pub const ADD_AND_OPEN: u32 = 130;
    pub const ADD_OPEN_AND_SET: u32 = 131;
    pub const APPEND_AT: u32 = 166;
}

use service::*;

/// From this version on, a selector is followed by a scope, which is left empty.
const FIRST_VERSION_WITH_SCOPE: u8 = 29;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Request<'a> {
    // A client asks:
    UserPing,
    Subscribe { selector: &'a str },
    Unsubscribe { selector: &'a str },
    AddTopic { path: &'a str, spec: Spec },
    RemoveTopics { selector: &'a str },
    Set { path: &'a str, target: Target, value: &'a [u8], constraint: Constraint<'a> },
    OpenStream { path: &'a str, target: Target, value: Option<&'a [u8]>, constraint: Constraint<'a> },
    CheckStream { stream: StreamId },
    StreamValue { stream: StreamId, value: &'a [u8] },
    StreamDelta { stream: StreamId, delta: &'a [u8] },
    Append { path: &'a str, data_type: &'a str, value: &'a [u8], timestamp: Option<u64> },
    RegisterHandler { handler: Handler<'a>, id: u64 },
    DeregisterHandler { handler: Handler<'a> },
    Lock(SessionLock<'a>),
    Unlock(SessionLock<'a>),
    // A server asks:
    SystemPing,
    Subscribed { id: u32, path: &'a str, spec: Spec },
    Unsubscribed { id: u32, reason: Reason },
    MissingTopic { selector: &'a str, session: BTreeMap<String, String>, servers: Vec<&'a str>, handler: u64 },
}

/// The topic that an update is for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// It must exist, and hold values of this type.
    Existing(TopicType),
    /// It is added if it is missing.
    Add(Spec),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Constraint<'a> {
    None,
    /// The topic holds exactly these bytes.
    Value(&'a [u8]),
    NoValue,
    NoTopic,
}

/// A server grants a lock to one session at a time, and answers the others when their turn comes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SessionLock<'a> {
    pub name: &'a str,
    /// The asker's own number for its request; once granted, the server's for this holding.
    pub number: u64,
    pub ends_with_connection: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StreamId {
    pub topic: u32,
    pub instance: u32,
    pub partition: u32,
    pub generation: u32,
}

/// A session's offer to answer a service's requests about a branch of the topic tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Handler<'a> {
    pub service: u32,
    pub group: &'a str,
    pub branch: &'a str,
}

impl<'a> Handler<'a> {
    pub fn of_missing_topics(branch: &'a str) -> Self {
        Self { service: MISSING_TOPIC, group: "default", branch }
    }
}

impl<'a> Request<'a> {
    pub fn service(&self) -> u32 {
        match self {
            Self::UserPing => USER_PING,
            Self::Subscribe { .. } => SUBSCRIBE,
            Self::Unsubscribe { .. } => UNSUBSCRIBE,
            Self::AddTopic { .. } => ADD_TOPIC,
            Self::RemoveTopics { .. } => REMOVE_TOPICS,
            Self::Set { target: Target::Existing(_), .. } => SET,
            Self::Set { target: Target::Add(_), .. } => ADD_AND_SET,
            Self::OpenStream { target: Target::Existing(_), value: None, .. } => OPEN,
            Self::OpenStream { target: Target::Existing(_), value: Some(_), .. } => OPEN_AND_SET,
            Self::OpenStream { target: Target::Add(_), value: None, .. } => ADD_AND_OPEN,
            Self::OpenStream { target: Target::Add(_), value: Some(_), .. } => ADD_OPEN_AND_SET,
            Self::CheckStream { .. } => CHECK_STREAM,
            Self::StreamValue { .. } => STREAM_VALUE,
            Self::StreamDelta { .. } => STREAM_DELTA,
            Self::Append { timestamp: None, .. } => APPEND,
            Self::Append { timestamp: Some(_), .. } => APPEND_AT,
            Self::RegisterHandler { .. } => REGISTER_HANDLER,
            Self::DeregisterHandler { .. } => DEREGISTER_HANDLER,
            Self::Lock(_) => LOCK,
            Self::Unlock(_) => UNLOCK,
            Self::SystemPing => SYSTEM_PING,
            Self::Subscribed { .. } => SUBSCRIBED,
            Self::Unsubscribed { .. } => UNSUBSCRIBED,
            Self::MissingTopic { .. } => MISSING_TOPIC,
        }
    }

    /// Gives `None` for an unknown service. Bytes after the known fields, such as a scope, are ignored.
    pub fn decode(service: u32, body: &'a [u8]) -> Result<Option<Self>, Malformed> {
        let body = &mut Reader(body);
        Ok(Some(match service {
            USER_PING => Self::UserPing,
            SUBSCRIBE => Self::Subscribe { selector: body.read()? },
            UNSUBSCRIBE => Self::Unsubscribe { selector: body.read()? },
            ADD_TOPIC => Self::AddTopic { path: body.read()?, spec: body.read()? },
            REMOVE_TOPICS => Self::RemoveTopics { selector: body.read()? },
            SET | ADD_AND_SET => Self::Set {
                path: body.read()?,
                target: Target::read(body, service == ADD_AND_SET)?,
                value: body.read()?,
                constraint: body.read()?,
            },
            OPEN | OPEN_AND_SET | ADD_AND_OPEN | ADD_OPEN_AND_SET => Self::OpenStream {
                path: body.read()?,
                target: Target::read(body, matches!(service, ADD_AND_OPEN | ADD_OPEN_AND_SET))?,
                value: matches!(service, OPEN_AND_SET | ADD_OPEN_AND_SET).then(|| body.read()).transpose()?,
                constraint: body.read()?,
            },
            CHECK_STREAM => Self::CheckStream { stream: body.read()? },
            STREAM_VALUE => Self::StreamValue { stream: body.read()?, value: body.read()? },
            STREAM_DELTA => Self::StreamDelta { stream: body.read()?, delta: body.read()? },
            APPEND | APPEND_AT => Self::Append {
                path: body.read()?,
                data_type: body.read()?,
                value: body.read()?,
                timestamp: (service == APPEND_AT).then(|| body.read()).transpose()?,
            },
            REGISTER_HANDLER => Self::RegisterHandler { handler: body.read()?, id: body.read()? },
            DEREGISTER_HANDLER => Self::DeregisterHandler { handler: body.read()? },
            LOCK => Self::Lock(body.read()?),
            UNLOCK => Self::Unlock(body.read()?),
            SYSTEM_PING => Self::SystemPing,
            SUBSCRIBED => Self::Subscribed { id: body.read()?, path: body.read()?, spec: body.read()? },
            UNSUBSCRIBED => Self::Unsubscribed { id: body.read()?, reason: body.read()? },
            MISSING_TOPIC => Self::MissingTopic {
                selector: body.read()?,
                session: body.read()?,
                servers: body.read()?,
                handler: body.read()?,
            },
            _ => return Ok(None),
        }))
    }

    pub fn frame(&self, conversation: u64, version: u8) -> Vec<u8> {
        Frame::Request { service: self.service(), conversation, body: &self.body(version) }.encode()
    }

    pub fn body(&self, version: u8) -> Vec<u8> {
        let mut body = Writer::default();
        match self {
            Self::UserPing | Self::SystemPing => &mut body,
            Self::Subscribe { selector } | Self::Unsubscribe { selector } => {
                body.put(selector).put_some((version >= FIRST_VERSION_WITH_SCOPE).then_some(&""))
            }
            Self::AddTopic { path, spec } => body.put(path).put(spec),
            Self::RemoveTopics { selector } => body.put(selector),
            Self::Set { path, target, value, constraint } => {
                target.write(body.put(path)).put(value).put(constraint)
            }
            Self::OpenStream { path, target, value, constraint } => {
                target.write(body.put(path)).put_some(value.as_ref()).put(constraint)
            }
            Self::CheckStream { stream } => body.put(stream),
            Self::StreamValue { stream, value } => body.put(stream).put(value),
            Self::StreamDelta { stream, delta } => body.put(stream).put(delta),
            Self::Append { path, data_type, value, timestamp } => {
                body.put(path).put(data_type).put(value).put_some(timestamp.as_ref())
            }
            Self::RegisterHandler { handler, id } => body.put(handler).put(id),
            Self::DeregisterHandler { handler } => body.put(handler),
            Self::Lock(lock) | Self::Unlock(lock) => body.put(lock),
            Self::Subscribed { id, path, spec } => body.put(id).put(path).put(spec),
            Self::Unsubscribed { id, reason } => body.put(id).put(reason),
            Self::MissingTopic { selector, session, servers, handler } => {
                body.put(selector).put(session).put(servers).put(handler)
            }
        };
        body.0
    }
}

impl Target {
    fn read(reader: &mut Reader<'_>, adds: bool) -> Result<Self, Malformed> {
        Ok(if adds { Self::Add(reader.read()?) } else { Self::Existing(reader.read()?) })
    }

    fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        match self {
            Self::Existing(topic_type) => writer.put(topic_type),
            Self::Add(spec) => writer.put(spec),
        }
    }
}

/// The operator "is", on a binary value.
const SAME_BYTES: (u8, u8) = (1, 4);

impl<'a> Field<'a> for Constraint<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        match reader.read::<u8>()? {
            0 => Ok(Self::None),
            2 if (reader.read()?, reader.read()?) == SAME_BYTES => reader.read().map(Self::Value),
            3 => Ok(Self::NoValue),
            5 => Ok(Self::NoTopic),
            _ => Err(Malformed("this kind of constraint is not supported")),
        }
    }

    fn write(&self, writer: &mut Writer) {
        match self {
            Self::None => writer.put(&0_u8),
            Self::Value(bytes) => writer.put(&2_u8).put(&SAME_BYTES.0).put(&SAME_BYTES.1).put(bytes),
            Self::NoValue => writer.put(&3_u8),
            Self::NoTopic => writer.put(&5_u8),
        };
    }
}

impl<'a> Field<'a> for SessionLock<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        Ok(Self { name: reader.read()?, number: reader.read()?, ends_with_connection: reader.read()? })
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&self.name).put(&self.number).put(&self.ends_with_connection);
    }
}

impl Field<'_> for StreamId {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok(Self {
            topic: reader.read()?,
            instance: reader.read()?,
            partition: reader.read()?,
            generation: reader.read()?,
        })
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&self.topic).put(&self.instance).put(&self.partition).put(&self.generation);
    }
}

impl<'a> Field<'a> for Handler<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        Ok(Self { service: reader.read()?, group: reader.read()?, branch: reader.read()? })
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&self.service).put(&self.group).put(&self.branch);
    }
}
