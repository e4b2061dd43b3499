//! An independent client for Diffusion's WebSocket protocol.
//!
//! [`protocol`] is the wire format and [`session`] a client's state machine; neither does any I/O. The
//! `client` feature adds `Client`, which runs a session on tokio.

#[cfg(feature = "client")]
mod client;
pub mod protocol;
mod scalar;
mod selector;
pub mod session;
mod subscriber;
mod topic;

#[cfg(feature = "client")]
pub use client::{Client, Options, OptionsError, Subscription};
pub use protocol::{Malformed, ServiceError};
pub use scalar::Scalar;
pub use selector::{Selector, SelectorError, TooCostly, trim_slashes};
pub use session::CallError;
pub use subscriber::{Delivery, Event, Loss, Outage, Status, Subscriber, Update};
pub use topic::{DataType, Reason, Spec, Topic, TopicType};
