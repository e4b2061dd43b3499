//! What every service counts. The spine adds to these once a batch.

use std::sync::atomic::{AtomicU64, Ordering};

use super::latency::Latency;

#[derive(Debug, Default)]
pub struct Counters {
    /// Messages handed over by the source.
    pub received: Counter,
    pub received_bytes: Counter,
    /// Messages that have yet to be finished, where the source can tell.
    pub backlog: Counter,
    /// Messages that the ledger is done with.
    pub finished: Counter,
    /// Rows that the sink has confirmed.
    pub delivered: Counter,
    pub delivered_bytes: Counter,
    /// Left out by a converter, or under `onNull: SKIP`.
    pub filtered: Counter,
    /// Failures left out under `onError: SKIP`.
    pub skipped: Counter,
    /// Failures that their sender was told of, in place of a dead letter.
    pub refused: Counter,
    /// Requests that an HTTP sink has settled, counted at once since a batch of them can take long.
    pub answered: Counter,
    /// Letters in the file or the topic, whether of bad data or of undelivered messages.
    pub dead_letters: Counter,
    /// Messages that the sink had not confirmed when the service ended.
    pub undelivered: Counter,
    /// Attempts made again after an outage of the source, the sink or the disk.
    pub retries: Counter,
    /// Diffusion topics of a type that the service does not take.
    pub declined_topics: Counter,
    /// Times that a source may have missed messages.
    pub gaps: Counter,
    /// Messages that were received, and could be neither delivered nor saved.
    pub lost: Counter,
    pub latency: Latency,
}

impl Counters {
    /// Messages in the lanes.
    pub fn pending(&self) -> u64 {
        let finished = self.finished.get();
        self.received.get() - finished
    }

    pub fn lag(&self) -> u64 {
        self.backlog.get().max(self.pending())
    }
}

#[derive(Debug, Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, count: usize) {
        self.0.fetch_add(count as u64, Ordering::Release);
    }

    pub fn set(&self, count: u64) {
        self.0.store(count, Ordering::Release);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Acquire)
    }
}
