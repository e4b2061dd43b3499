//! What keeps a service from moving messages, for as long as it lasts.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::time::Sleep;

use super::Service;
use crate::backoff::Backoff;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Source,
    Sink,
    /// Dead letters and the disk queue.
    Storage,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Source, Self::Sink, Self::Storage];

    pub fn name(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Sink => "sink",
            Self::Storage => "storage",
        }
    }
}

/// Tells one lane's or request's outage from another's.
type Key = (Part, u64);

/// The source's connection, which whoever hears of it may report on.
pub(super) const CONNECTION: Key = (Part::Source, 0);

#[derive(Default)]
pub struct Causes(Mutex<BTreeMap<Key, String>>);

impl Causes {
    pub fn of(&self, part: Part) -> Option<String> {
        self.lock().range((part, 0)..=(part, u64::MAX)).next().map(|(_, cause)| cause.clone())
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, BTreeMap<Key, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Shows in health from [`Outage::note`] until it is ended or dropped.
pub struct Outage {
    service: Arc<Service>,
    key: Key,
    is_noted: AtomicBool,
    backoff: Backoff,
}

impl Outage {
    pub fn new(service: &Arc<Service>, part: Part) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let key = (part, NEXT.fetch_add(1, Ordering::Relaxed));
        Self { service: service.clone(), key, is_noted: AtomicBool::new(false), backoff: Backoff::default() }
    }

    pub fn note(&self, cause: impl Display) {
        self.service.outages.lock().insert(self.key, format!("{cause:#}"));
        self.is_noted.store(true, Ordering::Relaxed);
    }

    /// Notes, logs and counts a failed attempt, and gives the pause before the next.
    pub fn retry(&mut self, cause: impl Display) -> Sleep {
        tracing::error!(service = self.service.name(), "holding messages: {cause:#}");
        self.service.counters.retries.add(1);
        self.note(cause);
        self.backoff.wait()
    }

    pub fn end(&self) {
        if self.is_noted.swap(false, Ordering::Relaxed) {
            self.service.outages.lock().remove(&self.key);
        }
    }

    /// Ends it, and starts the pauses afresh.
    pub fn reset(&mut self) {
        self.end();
        self.backoff = Backoff::default();
    }
}

impl Drop for Outage {
    fn drop(&mut self) {
        self.end();
    }
}
