//! The way from any source to any sink, compiled once.
//!
//! A source pushes messages into an [`Inlet`]. A lane takes them a batch at a time, runs the
//! chain, and hands the [`Sink`] a [`Shipment`]. However the sink lets go of that, it reaches
//! the ledger, which keeps the dead letters and then tells the source through [`Acknowledge`].

mod budget;
mod counters;
mod lane;
mod latency;
mod ledger;
mod outage;
mod queue;
mod receipt;
mod service;
mod shipment;
#[cfg(test)]
mod tests;

use std::pin::Pin;

use gateway_codec::batch::Batch;
use tokio::sync::mpsc;

pub use budget::{Budget, Permit};
pub use counters::{Counter, Counters};
pub use lane::{Lanes, STACK_BYTES};
pub use outage::{Outage, Part};
pub use queue::{BATCH_BYTES, Inlet};
pub use receipt::{Outcome, Receipt, Refused};
pub use service::{Mode, Phase, Service};
pub use shipment::Shipment;

/// A buffer that has held more than this is freed rather than used again.
pub(crate) const LARGEST_KEPT_BUFFER: usize = 1 << 20;

pub type Task = Pin<Box<dyn Future<Output = anyhow::Result<()>> + Send>>;

pub type Shipments = mpsc::UnboundedReceiver<Shipment>;

/// A service's way in.
pub trait Source: Send {
    /// Pushes messages until there are no more, or the service is [`Phase::Draining`].
    ///
    /// There is one inlet for each lane. A path or partition must always take the same one.
    fn run(self: Box<Self>, inlets: Vec<Inlet>) -> Task;
}

/// One lane's way out.
pub trait Sink: Send {
    /// Sends rows in order and settles each, until `shipments` ends and none is in flight.
    ///
    /// An outage is ridden out; an error ends the service. The task may be dropped at any time.
    fn run(self: Box<Self>, shipments: Shipments) -> Task;
}

/// Tells a source which messages it need not deliver again.
pub trait Acknowledge: Send + Sync {
    /// The first `count` messages of `batch` are safe, as is everything before them in their lane.
    fn acknowledge(&self, batch: &Batch, count: usize);

    /// True once someone else is to deliver these messages, so that sending them would disturb the order.
    fn is_withdrawn(&self) -> bool {
        false
    }
}
