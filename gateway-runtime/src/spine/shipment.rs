//! A batch on its way through a lane, and what became of each of its rows.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use gateway_codec::Error;
use gateway_codec::batch::Batch;
use gateway_codec::chain::{Chain, Fault, Stage};
use gateway_codec::message::Message;
use gateway_codec::rows::{Failure, Row, Rows};
use tokio::sync::oneshot;

use super::Acknowledge;
use super::budget::{Budget, Permit};
use super::receipt::Claim;

/// A tiny batch is charged this much of a lane's window, which bounds their number too.
const SMALLEST_CHARGE: usize = 32 << 10;

/// The memory of a batch, which later batches use again.
#[derive(Default)]
pub(super) struct Buffers {
    pub batch: Batch,
    pub rows: Rows,
    /// For each row, whether the sink has settled it.
    pub settled: Vec<bool>,
}

impl Buffers {
    pub fn size_in_bytes(&self) -> usize {
        self.batch.size_in_bytes() + self.rows.size_in_bytes()
    }

    pub fn clear(&mut self) {
        self.batch.clear();
        self.rows.clear();
        self.settled.clear();
    }
}

/// Why a batch's only message must not reach the chain.
pub(super) struct Refusal {
    pub error: Error,
    pub truncated: bool,
}

/// Owns the original messages from the source until the ledger is done with them.
pub(super) struct Parcel {
    pub buffers: Buffers,
    pub permit: Permit,
    pub acknowledger: Option<Arc<dyn Acknowledge>>,
    pub refusal: Option<Refusal>,
    /// If senders wait for its messages, these cover them all.
    pub claims: Vec<Claim>,
    /// Its share of the lane's window, from when the chain has finished with it.
    window: Option<Permit>,
    pub since: Instant,
    pub delivered: usize,
    pub delivered_bytes: usize,
    pub filtered: usize,
    pub rejections: Vec<Failure>,
    /// How many messages, from the start, the ledger will acknowledge.
    pub safe: usize,
}

impl Parcel {
    pub fn new(
        buffers: Buffers,
        permit: Permit,
        acknowledger: Option<Arc<dyn Acknowledge>>,
        refusal: Option<Refusal>,
    ) -> Self {
        Self {
            buffers,
            permit,
            acknowledger,
            refusal,
            claims: Vec::new(),
            window: None,
            since: Instant::now(),
            delivered: 0,
            delivered_bytes: 0,
            filtered: 0,
            rejections: Vec::new(),
            safe: 0,
        }
    }

    pub fn is_converted(&self) -> bool {
        self.window.is_some()
    }

    #[inline]
    pub fn is_withdrawn(&self) -> bool {
        self.acknowledger.as_ref().is_some_and(|source| source.is_withdrawn())
    }

    /// Whether every message was delivered or filtered out.
    pub fn is_clean(&self) -> bool {
        let rows = &self.buffers.rows;
        self.is_converted() && self.delivered + self.filtered == rows.len() && rows.failures().is_empty()
    }
}

/// Under `onError: STOP`, the number of the lane's first shipment that holds a failure.
#[derive(Clone)]
pub(super) struct Stop(Arc<AtomicU64>);

impl Stop {
    pub fn new() -> Self {
        Self(Arc::new(AtomicU64::new(u64::MAX)))
    }
}

/// A converted batch in a sink's hands.
///
/// Dropping it gives it to the ledger. A row that was not settled by then is not delivered.
pub struct Shipment {
    /// `None` only while it is dropped.
    contents: Option<(Parcel, oneshot::Sender<Parcel>)>,
    number: u64,
    stop: Option<Stop>,
    /// Rows from here on follow a failure that stops the service.
    withheld_from: usize,
}

impl Shipment {
    pub fn row_count(&self) -> usize {
        self.parcel().buffers.rows.len()
    }

    /// The row at `index`, which must be below [`Shipment::row_count`].
    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        self.parcel().buffers.rows.get(index)
    }

    /// The message that `row` came from.
    #[inline]
    pub fn message(&self, row: &Row<'_>) -> Message<'_> {
        self.parcel().buffers.batch.get(row.origin.message())
    }

    /// Whether the row is still to be sent. Ask just before sending it.
    #[inline]
    pub fn wants(&self, index: usize) -> bool {
        let parcel = self.parcel();
        index < self.withheld_from
            && !parcel.buffers.settled[index]
            && !self.follows_a_stop()
            && !parcel.is_withdrawn()
    }

    /// The other side has confirmed the row.
    #[inline]
    pub fn deliver(&mut self, index: usize) {
        let parcel = self.settle(index);
        parcel.delivered += 1;
        parcel.delivered_bytes += parcel.buffers.rows.value_bytes(index);
    }

    /// The sink's settings leave the row out.
    pub fn filter(&mut self, index: usize) {
        self.settle(index).filtered += 1;
    }

    /// The row itself is at fault, so that no retry can help.
    #[cold]
    pub fn reject(&mut self, index: usize, error: Error) {
        let origin = self.row(index).origin;
        self.settle(index).rejections.push(Failure { origin, fault: Fault { stage: Stage::Sink, error } });
        self.withhold_from(index);
    }

    #[inline]
    fn settle(&mut self, index: usize) -> &mut Parcel {
        let parcel = self.parcel_mut();
        assert!(!parcel.buffers.settled[index], "a row is settled once");
        parcel.buffers.settled[index] = true;
        parcel
    }

    fn withhold_from(&mut self, index: usize) {
        if let Some(Stop(first)) = &self.stop {
            first.fetch_min(self.number, Ordering::Relaxed);
            self.withheld_from = self.withheld_from.min(index);
        }
    }

    #[inline]
    pub(super) fn follows_a_stop(&self) -> bool {
        self.stop.as_ref().is_some_and(|Stop(first)| first.load(Ordering::Relaxed) < self.number)
    }

    pub(super) fn new(parcel: Parcel, number: u64, stop: Option<Stop>) -> (Self, oneshot::Receiver<Parcel>) {
        let (ledger, returned) = oneshot::channel();
        (Self { contents: Some((parcel, ledger)), number, stop, withheld_from: usize::MAX }, returned)
    }

    /// Makes the rows, charges them to `window`, and returns the size of batch and rows.
    pub(super) fn convert(&mut self, chain: &mut dyn Chain, window: &Budget) -> usize {
        let parcel = self.parcel_mut();
        let Buffers { batch, rows, settled } = &mut parcel.buffers;
        if let Some(refusal) = &parcel.refusal {
            rows.start_message(0);
            rows.fail(Fault { stage: Stage::Source, error: refusal.error.clone() });
        } else {
            chain.run(batch, rows);
        }
        settled.resize(rows.len(), false);
        let rows_before_failure = rows.failures().first().map(|failure| {
            rows.iter().take_while(|row| row.origin.message() < failure.origin.message()).count()
        });
        let bytes = parcel.buffers.size_in_bytes();
        parcel.window = Some(window.charge(bytes.max(SMALLEST_CHARGE)));
        if let Some(count) = rows_before_failure {
            self.withhold_from(count);
        }
        bytes
    }

    #[inline]
    fn parcel(&self) -> &Parcel {
        &self.contents.as_ref().expect("only `drop` takes the contents").0
    }

    #[inline]
    fn parcel_mut(&mut self) -> &mut Parcel {
        &mut self.contents.as_mut().expect("only `drop` takes the contents").0
    }
}

impl Drop for Shipment {
    fn drop(&mut self) {
        if let Some((parcel, ledger)) = self.contents.take() {
            // Without a ledger nothing is acknowledged, which is the safe outcome.
            let _ = ledger.send(parcel);
        }
    }
}
