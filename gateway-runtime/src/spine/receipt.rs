//! Tells a sender who is waiting what became of its messages.

use std::mem;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gateway_codec::chain::Fault;
use gateway_codec::message::Position;
use gateway_codec::rows::Failure;
use tokio::sync::oneshot;

use super::budget::Permit;
use super::shipment::Buffers;

/// An outcome describes this many failures, and counts the rest.
const MOST_DESCRIBED: usize = 100;

#[derive(Debug, Default)]
pub struct Outcome {
    /// How many messages the input held. `None` if it was not handed over to its end.
    messages: Option<usize>,
    /// How many of them were delivered, left out or failed.
    settled: usize,
    /// Of messages, and of their elements.
    pub failure_count: usize,
    pub failures: Vec<Refused>,
}

impl Outcome {
    /// The number of messages, provided that each was either confirmed or has failed.
    pub fn settled(&self) -> Option<usize> {
        self.messages.filter(|messages| *messages == self.settled)
    }
}

#[derive(Debug)]
pub struct Refused {
    /// Among the sender's messages, from 1.
    pub number: usize,
    pub position: Position,
    pub element: Option<usize>,
    pub fault: Fault,
}

/// Shared by the batches that hold one sender's messages. The last to let go sends the outcome.
pub struct Receipt {
    outcome: Mutex<Outcome>,
    sender: Option<oneshot::Sender<Outcome>>,
    _permit: Option<Permit>,
}

impl Receipt {
    /// `permit` is kept until the outcome is known.
    pub fn new(permit: Option<Permit>) -> (Arc<Self>, oneshot::Receiver<Outcome>) {
        let (sender, outcome) = oneshot::channel();
        (Arc::new(Self { outcome: Mutex::default(), sender: Some(sender), _permit: permit }), outcome)
    }

    /// The whole input has been handed over, as so many messages.
    pub fn expect(&self, messages: usize) {
        self.lock().messages = Some(messages);
    }

    pub fn is_awaited(&self) -> bool {
        self.sender.as_ref().is_some_and(|sender| !sender.is_closed())
    }

    fn lock(&self) -> MutexGuard<'_, Outcome> {
        self.outcome.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        let outcome = mem::take(&mut *self.lock());
        // A sender who has gone was never told of any success.
        let _ = self.sender.take().map(|sender| sender.send(outcome));
    }
}

/// The run of a batch's messages that one sender waits for.
pub(super) struct Claim {
    pub receipt: Arc<Receipt>,
    pub messages: Range<usize>,
}

impl Claim {
    /// Both lists are the whole batch's, in its order.
    pub fn settle(&self, buffers: &Buffers, failures: &[&Failure], undelivered: &[usize]) {
        let Range { start, end } = self.messages;
        let mut outcome = self.receipt.lock();
        let before = |bound| failures.partition_point(|failure| failure.origin.message() < bound);
        let failures = &failures[before(start)..before(end)];
        for Failure { origin, fault } in failures.iter().take(MOST_DESCRIBED - outcome.failures.len()) {
            let number = outcome.settled + origin.message() - start + 1;
            let position = buffers.batch.get(origin.message()).position;
            let element = buffers.rows.element(*origin).map(|element| element.index);
            outcome.failures.push(Refused { number, position, element, fault: fault.clone() });
        }
        outcome.failure_count += failures.len();
        let first_undelivered = undelivered.get(undelivered.partition_point(|message| *message < start));
        outcome.settled += first_undelivered.map_or(end, |first| end.min(*first)) - start;
    }
}
