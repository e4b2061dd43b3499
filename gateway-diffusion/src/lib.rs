//! An independent client for Diffusion's WebSocket protocol.
//!
//! [`protocol`] is the wire format and [`session`] a client's state machine; neither does any I/O. The
//! `client` feature adds `Client`, which runs a session on tokio.

#[cfg(feature = "client")]
mod client;
pub mod protocol;
mod range;
mod scalar;
mod selector;
pub mod session;
mod subscriber;
mod topic;

#[cfg(feature = "client")]
pub use client::{Calls, Client, Options, OptionsError, Subscription};
pub use protocol::{Malformed, ServiceError};
pub use range::EventRange;
pub use scalar::Scalar;
pub use selector::{Selector, SelectorError, TooCostly, is_in_branch, trim_slashes};
pub use session::{CallError, Demand};
pub use subscriber::{Delivery, Event, Loss, Outage, Status, Subscriber, Update};
pub use topic::{DataType, Reason, Spec, Topic, TopicType};
