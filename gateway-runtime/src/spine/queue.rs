//! The queue between a source and one lane.
//!
//! There is no timer: a lane that keeps up gets each batch at once, and while it is behind,
//! small batches merge.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gateway_codec::Error;
use gateway_codec::batch::{Batch, Resumption};
use gateway_codec::message::Message;
use tokio::sync::Notify;

use super::budget::Budget;
use super::receipt::{Claim, Receipt};
use super::shipment::{Buffers, Parcel, Refusal};
use super::{Acknowledge, LARGEST_KEPT_BUFFER, Service};

/// Large enough to hide the cost of a batch, and small enough to stay in a core's cache.
pub const BATCH_BYTES: usize = 256 << 10;
const SPARE_BUFFERS: usize = 16;

/// A source's end of one lane. Dropping it hands over the rest, and ends the lane's input.
pub struct Inlet {
    service: Arc<Service>,
    queue: Arc<Queue>,
    budget: Budget,
    may_be_full: bool,
    staged: Batch,
    acknowledger: Option<Arc<dyn Acknowledge>>,
    receipt: Option<Arc<Receipt>>,
    /// For the staged messages of earlier senders.
    claims: Vec<Claim>,
}

impl Inlet {
    pub(super) fn new(service: Arc<Service>, queue: Arc<Queue>, budget: Budget) -> Self {
        Self {
            service,
            queue,
            budget,
            may_be_full: true,
            staged: Batch::default(),
            acknowledger: None,
            receipt: None,
            claims: Vec::new(),
        }
    }

    /// Later messages are acknowledged to `acknowledger`. Without one, the source is taken to be
    /// unable to deliver a message again, and what the sink never confirms is saved.
    pub fn acknowledge_to(&mut self, acknowledger: Arc<dyn Acknowledge>) {
        self.flush();
        self.acknowledger = Some(acknowledger);
    }

    /// The outcome of later messages goes to `receipt`, and none of them gets a dead letter.
    /// A source that does this does it for all its messages.
    pub fn answer_to(&mut self, receipt: Option<Arc<Receipt>>) {
        self.claim_staged();
        self.receipt = receipt;
    }

    fn claim_staged(&mut self) {
        let messages = self.claims.last().map_or(0, |claim| claim.messages.end)..self.staged.len();
        if let Some(receipt) = self.receipt.as_ref().filter(|_| !messages.is_empty()) {
            self.claims.push(Claim { receipt: receipt.clone(), messages });
        }
    }

    /// Copies `message`. The lane sees it after [`Inlet::flush`], or once a batch is full.
    #[inline]
    pub fn push(&mut self, message: &Message<'_>) {
        if let Err(error) = self.service.plan.limits.check_size(message.value.map_or(0, <[u8]>::len)) {
            return self.refuse(message, error);
        }
        self.staged.push(message);
        if self.staged.size_in_bytes() >= BATCH_BYTES {
            self.flush();
        }
    }

    /// As [`Inlet::push`], for one element of a message that was split before.
    pub fn push_element(&mut self, message: &Message<'_>, resumption: Resumption) {
        self.staged.push_element(message, resumption);
        if self.staged.size_in_bytes() >= BATCH_BYTES {
            self.flush();
        }
    }

    /// Fails `message` in its turn, without running the chain.
    #[cold]
    pub fn refuse(&mut self, message: &Message<'_>, error: Error) {
        self.hand_over_refused(message, Refusal { error, truncated: false });
    }

    /// As [`Inlet::refuse`], for a message of whose value the source has only the start.
    #[cold]
    pub fn refuse_truncated(&mut self, message: &Message<'_>, error: Error) {
        self.hand_over_refused(message, Refusal { error, truncated: true });
    }

    /// Call this whenever the source has nothing more ready.
    pub fn flush(&mut self) {
        if !self.staged.is_empty() {
            self.hand_over(None);
        }
    }

    /// Whether the service, over all its lanes, holds as many bytes as it may.
    /// Cheap enough to ask for each message; the answer may be a batch late.
    #[inline]
    pub fn is_full(&mut self) -> bool {
        self.may_be_full = self.may_be_full && self.budget.is_full();
        self.may_be_full
    }

    /// The service's bound, for a source to wait on.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    fn hand_over_refused(&mut self, message: &Message<'_>, refusal: Refusal) {
        self.flush();
        self.staged.push(message);
        self.hand_over(Some(refusal));
    }

    fn hand_over(&mut self, refusal: Option<Refusal>) {
        let bytes = self.staged.size_in_bytes();
        self.may_be_full = true;
        self.claim_staged();
        self.service.counters.received.add(self.staged.len());
        self.service.counters.received_bytes.add(self.staged.payload_bytes());
        let mut state = self.queue.lock();
        if let Some(last) = state.waiting.back_mut()
            && refusal.is_none()
            && self.may_join(last)
        {
            let before = last.buffers.batch.len();
            last.claims.extend(self.claims.drain(..).map(|Claim { receipt, messages }| Claim {
                receipt,
                messages: before + messages.start..before + messages.end,
            }));
            self.staged.iter().for_each(|message| last.buffers.batch.push(&message));
            last.permit.grow(bytes);
            self.staged.clear();
            return;
        }
        let mut buffers = state.spare.pop().unwrap_or_default();
        mem::swap(&mut buffers.batch, &mut self.staged);
        buffers.batch.writer_schemas = Some(self.service.writer_schemas.clone());
        let mut parcel = Parcel::new(buffers, self.budget.charge(bytes), self.acknowledger.clone(), refusal);
        parcel.claims = mem::take(&mut self.claims);
        state.waiting.push_back(parcel);
        drop(state);
        self.queue.changed.notify_one();
    }

    fn may_join(&self, parcel: &Parcel) -> bool {
        let address = |to: &Option<Arc<dyn Acknowledge>>| to.as_ref().map(|to| Arc::as_ptr(to).cast::<()>());
        parcel.refusal.is_none()
            && self.staged.resumptions().is_empty()
            && address(&parcel.acknowledger) == address(&self.acknowledger)
            && parcel.buffers.batch.size_in_bytes() + self.staged.size_in_bytes() <= BATCH_BYTES
    }
}

impl Drop for Inlet {
    fn drop(&mut self) {
        self.flush();
        self.queue.lock().closed = true;
        self.queue.changed.notify_one();
    }
}

#[derive(Default)]
pub(super) struct Queue {
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Parcel>,
    spare: Vec<Buffers>,
    closed: bool,
}

impl Queue {
    /// The oldest batch, or `None` once the source has ended. For one caller at a time.
    pub async fn next(&self) -> Option<Parcel> {
        loop {
            {
                let mut state = self.lock();
                if state.closed || !state.waiting.is_empty() {
                    return state.waiting.pop_front();
                }
            }
            self.changed.notified().await;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.lock().waiting.is_empty()
    }

    pub fn recycle(&self, mut buffers: Buffers) {
        if buffers.size_in_bytes() <= LARGEST_KEPT_BUFFER {
            buffers.clear();
            let mut state = self.lock();
            if state.spare.len() < SPARE_BUFFERS {
                state.spare.push(buffers);
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
