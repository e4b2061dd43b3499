//! What a session tells those who subscribe through it.

use crate::protocol::{Malformed, NEWEST_VERSION, OLDEST_VERSION, PayloadError, Refusal, ServiceError};
use crate::topic::{Reason, Topic};

/// Called on the session's own task, which pings and other subscribers share: no method may block.
pub trait Subscriber: Send + 'static {
    /// A topic that the selector matches. `None` declines it; a tag comes back with each of its values.
    ///
    /// A topic is offered again whenever the server announces it anew, as after a reconnection.
    fn offer(&mut self, topic: &Topic) -> Option<u64>;

    fn value(&mut self, topic: &Topic, tag: u64, update: Update<'_>) -> Delivery;

    /// An update arrived but cannot be handed over.
    fn lost(&mut self, topic: &Topic, loss: Loss);

    /// The server ended the subscription to a topic. A lost connection is a [`Status`] instead.
    fn unsubscribed(&mut self, topic: &Topic, reason: Reason);

    /// A topic has not come back after a reconnection, so it was removed during the outage.
    fn vanished(&mut self, _path: &str) {}

    /// A session lock to ask for on each connection. Values come whether or not it has been granted.
    fn lock(&self) -> Option<&str> {
        None
    }

    /// The lock is held until the connection or the subscription ends, unless it was refused.
    /// Answering `true` asks for each topic's current value again.
    fn locked(&mut self, _refusal: Option<&ServiceError>) -> bool {
        false
    }

    fn status(&mut self, status: Status<'_>);

    /// Nothing more is ready now.
    fn flush(&mut self);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Update<'a> {
    /// The whole value, with deltas applied. `None` is null, which a binary topic does not have.
    pub value: Option<&'a [u8]>,
    /// Set for a time series.
    pub event: Option<Event>,
    /// A current value from the session's memory, for a subscriber that joined late or was full.
    /// Answering [`Delivery::Full`] to it loses nothing more.
    pub catch_up: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Event {
    pub sequence: u64,
    /// Milliseconds since 1970.
    pub timestamp: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Taken,
    /// The update was dropped. The topic's current value comes when the subscription is resumed,
    /// unless a later update has been taken by then.
    Full,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status<'a> {
    /// The server has accepted the selector. Topics may arrive just before this.
    Subscribed,
    /// The server has refused the selector. The session will ask again.
    Refused(&'a ServiceError),
    /// The connection was lost or an attempt failed. The session will try again.
    Disconnected(&'a Outage),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Loss {
    #[error(transparent)]
    Payload(#[from] PayloadError),
    #[error("a delta follows a value that was lost")]
    DeltaWithoutValue,
    #[error("the selector backtracks too much on this path; simplify its pattern")]
    SelectorTooCostly,
}

/// Why there is no session. It never holds the password.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Outage {
    #[error("{0}")]
    Transport(String),
    #[error("the server did not open a session in time")]
    ConnectTimeout,
    #[error("the server refused the session: {0}")]
    Refused(Refusal),
    #[error("the server speaks protocol version {0}, and this client {OLDEST_VERSION} to {NEWEST_VERSION}")]
    Version(u8),
    #[error("the server has gone silent")]
    Silent,
    #[error("the server ended the session")]
    Ended,
    #[error("the server broke the protocol: {0}")]
    Protocol(#[from] Malformed),
}
