//! What the parts of one running service share.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use gateway_codec::chain::Chain;
use gateway_codec::registry::WriterSchemas;
use gateway_manifest::{Setting, Source};
use tokio::sync::{Notify, watch};

use super::Counters;
use super::outage::{CONNECTION, Causes};
use crate::NewChain;
use crate::dead_letter::DeadLetters;

pub struct Service {
    pub plan: gateway_manifest::Service,
    pub counters: Counters,
    pub outages: Causes,
    pub dead_letters: DeadLetters,
    pub mode: Mode,
    /// A source that reads registered Avro adds each schema before it pushes a message that names it.
    pub writer_schemas: Arc<WriterSchemas>,
    /// Whether health and metrics are served, which makes it worth asking servers how they are.
    pub is_monitored: bool,
    new_chain: NewChain,
    phase: watch::Sender<Phase>,
    failure: OnceLock<Failure>,
    is_passive: AtomicBool,
    is_paused: AtomicBool,
    resumed: Notify,
}

/// A service only ever moves forward through these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Running,
    /// The source stops reading, and the sink goes on.
    Draining,
    /// The sink is dropped, and the ledger saves what the source cannot deliver again.
    Saving,
    Ended,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Live,
    /// Its messages are old, and replace a topic's value only if it `overwrites`.
    Replay {
        overwrites: bool,
    },
}

pub struct Failure {
    pub cause: String,
    /// A service that `onError: STOP` has ended would only stop again after a restart.
    pub is_stop: bool,
}

impl Service {
    pub fn new(plan: gateway_manifest::Service, new_chain: NewChain, dead_letters: DeadLetters) -> Self {
        let service = Self {
            is_paused: AtomicBool::new(plan.starts_paused),
            plan,
            new_chain,
            counters: Counters::default(),
            outages: Causes::default(),
            dead_letters,
            mode: Mode::Live,
            is_passive: AtomicBool::new(false),
            writer_schemas: Arc::default(),
            is_monitored: false,
            phase: watch::Sender::new(Phase::Running),
            failure: OnceLock::new(),
            resumed: Notify::new(),
        };
        if matches!(service.plan.source, Source::Diffusion(_) | Source::Kafka(_)) {
            service.set_disconnected("not connected yet");
        }
        service
    }

    pub fn name(&self) -> &str {
        &self.plan.name
    }

    pub fn new_chain(&self) -> Box<dyn Chain> {
        (self.new_chain)(self.plan.limits, &self.plan.settings.iter().map(Setting::text).collect::<Vec<_>>())
    }

    pub fn phase(&self) -> Phase {
        *self.phase.borrow()
    }

    pub fn advance(&self, to: Phase) {
        self.phase.send_modify(|phase| *phase = to.max(*phase));
    }

    pub async fn reached(&self, wanted: Phase) {
        // The channel cannot close while `self` holds its sender.
        let _ = self.phase.subscribe().wait_for(|phase| *phase >= wanted).await;
    }

    /// `None` if the service begins to end first.
    pub async fn unless_draining<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.reached(Phase::Draining) => None,
            outcome = work => Some(outcome),
        }
    }

    /// Waits until the ledgers are done with all that was handed over, which they are by the deadline.
    pub async fn settled(&self) {
        while self.counters.pending() > 0 {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    /// Ends this service, and no other. Only the first cause counts.
    pub fn fail(&self, cause: impl Display) {
        self.end_with(Failure { cause: format!("{cause:#}"), is_stop: false });
    }

    pub(super) fn stop(&self) {
        self.end_with(Failure { cause: "a message failed, and `onError` is STOP".into(), is_stop: true });
    }

    fn end_with(&self, failure: Failure) {
        self.failure.get_or_init(|| {
            tracing::error!(service = self.name(), "the service has failed: {}", failure.cause);
            failure
        });
        self.advance(Phase::Draining);
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.failure.get()
    }

    /// A source that has a server says here that it is receiving from it.
    pub fn set_connected(&self) {
        self.outages.lock().remove(&CONNECTION);
    }

    pub fn set_disconnected(&self, cause: impl Display) {
        self.outages.lock().insert(CONNECTION, format!("{cause:#}"));
    }

    pub fn is_connected(&self) -> bool {
        !self.outages.lock().contains_key(&CONNECTION)
    }

    /// Whether another replica does this service's work.
    pub fn set_passive(&self, is_passive: bool) {
        self.is_passive.store(is_passive, Ordering::Relaxed);
    }

    pub fn is_passive(&self) -> bool {
        self.is_passive.load(Ordering::Relaxed)
    }

    /// A paused source hands over nothing more. What the lanes have still goes on.
    pub fn set_paused(&self, is_paused: bool) {
        if self.is_paused.swap(is_paused, Ordering::Relaxed) != is_paused {
            tracing::info!(service = self.name(), "{}", if is_paused { "paused" } else { "resumed" });
            self.resumed.notify_waiters();
        }
    }

    #[inline]
    pub fn is_paused(&self) -> bool {
        self.is_paused.load(Ordering::Relaxed)
    }

    pub async fn unpaused(&self) {
        loop {
            let resumed = self.resumed.notified();
            if !self.is_paused() {
                return;
            }
            resumed.await;
        }
    }
}
