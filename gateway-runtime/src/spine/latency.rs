//! How long messages take from their source to the ledger. A batch is timed once, by its oldest.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::Counter;

/// In seconds.
const BOUNDS: [f64; 12] =
    [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 10.0, 60.0, f64::INFINITY];

#[derive(Debug, Default)]
pub struct Latency {
    buckets: [Counter; BOUNDS.len()],
    microseconds: AtomicU64,
}

impl Latency {
    pub fn add(&self, time: Duration, messages: usize) {
        self.buckets[BOUNDS.partition_point(|bound| *bound < time.as_secs_f64())].add(messages);
        self.microseconds.fetch_add((time.as_micros() * messages as u128) as u64, Ordering::Relaxed);
    }

    /// Each bound, with the number of messages that took no longer.
    pub fn within(&self) -> impl Iterator<Item = (f64, u64)> {
        BOUNDS.into_iter().zip(self.buckets.iter().scan(0, |sum, bucket| {
            *sum += bucket.get();
            Some(*sum)
        }))
    }

    pub fn total_seconds(&self) -> f64 {
        self.microseconds.load(Ordering::Relaxed) as f64 / 1e6
    }
}
