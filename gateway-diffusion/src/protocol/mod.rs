//! The wire format, in both directions. Clients and servers share it.

pub(crate) mod cbor;
pub mod delta;
pub(crate) mod encoding;
mod event;
mod frame;
mod handshake;
mod request;
mod response;
#[cfg(test)]
mod tests;

pub use cbor::NULL;
pub use encoding::{Malformed, PayloadError};
pub use event::{EventMeta, TimeSeriesEvent};
pub use frame::{Frame, ONE_WAY, TOPIC_HEADER_SIZE, TopicFrame, inflate};
pub use handshake::{
    ConnectionRequest, ConnectionResponse, Login, NEWEST_VERSION, OLDEST_VERSION, Refusal, SessionInfo,
};
pub use request::{Constraint, Handler, Request, SessionLock, StreamId, Target};
pub use response::{Response, ServiceError, StreamFlags};
