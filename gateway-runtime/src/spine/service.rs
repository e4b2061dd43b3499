//! What the parts of one running service share.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gateway_codec::registry::WriterSchemas;
use tokio::sync::watch;

use super::Counters;
use crate::NewChain;
use crate::dead_letter::DeadLetterFile;

pub struct Service {
    pub plan: gateway_manifest::Service,
    pub new_chain: NewChain,
    pub counters: Counters,
    pub dead_letters: DeadLetterFile,
    /// A source that reads registered Avro adds each schema before it pushes a message that names it.
    pub writer_schemas: Arc<WriterSchemas>,
    phase: watch::Sender<Phase>,
    failed: AtomicBool,
    connected: AtomicBool,
}

/// A service only ever moves forward through these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Running,
    /// The source stops reading, and the sink goes on.
    Draining,
    /// The sink is dropped, and the ledger saves what the source cannot deliver again.
    Saving,
}

impl Service {
    pub fn new(plan: gateway_manifest::Service, new_chain: NewChain, dead_letters: DeadLetterFile) -> Self {
        Self {
            plan,
            new_chain,
            counters: Counters::default(),
            dead_letters,
            writer_schemas: Arc::default(),
            phase: watch::Sender::new(Phase::Running),
            failed: AtomicBool::new(false),
            connected: AtomicBool::new(false),
        }
    }

    pub fn name(&self) -> &str {
        &self.plan.name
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

    /// Ends this service, and no other. Only the first cause is logged.
    pub fn fail(&self, cause: impl Display) {
        if !self.failed.swap(true, Ordering::Relaxed) {
            tracing::error!(service = self.name(), "the service has failed: {cause:#}");
        }
        self.advance(Phase::Draining);
    }

    /// A source that has a server says here whether it is receiving from it.
    pub fn set_connected(&self, connected: bool) {
        self.connected.store(connected, Ordering::Relaxed);
    }

    pub fn is_connected(&self) -> bool {
        self.connected.load(Ordering::Relaxed)
    }

    pub fn has_failed(&self) -> bool {
        self.failed.load(Ordering::Relaxed)
    }
}
