//! Runs services side by side, and ends each by a deadline.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::connectors::Wired;
use crate::settings::Options;
use crate::spine::{Lanes, Phase, Service};

/// How long the ledger gets to save what was not delivered.
const SAVING: Duration = Duration::from_secs(20);

pub struct Supervisor {
    drain: Duration,
    services: Vec<Arc<Service>>,
    running: JoinSet<()>,
}

impl Supervisor {
    pub fn new(options: &Options) -> Self {
        Self {
            drain: Duration::from_secs(options.drain_seconds.into()),
            services: Vec::new(),
            running: JoinSet::new(),
        }
    }

    pub fn start(&mut self, wired: Wired) {
        let Wired { service, source, sinks, queue_bytes } = wired;
        tracing::info!(service = service.name(), lanes = sinks.len(), "started");
        let lanes = Lanes::start(&service, source, sinks, queue_bytes);
        self.running.spawn(watch(service.clone(), lanes, self.drain));
        self.services.push(service);
    }

    /// Waits for every service to end. True if none failed, and all was delivered or dealt with.
    pub async fn finish(mut self, mut signals: Signals) -> bool {
        let mut next_phase = Phase::Draining;
        loop {
            tokio::select! {
                ended = self.running.join_next() => if ended.is_none() { break },
                () = signals.next() => {
                    tracing::info!("shutting down");
                    self.services.iter().for_each(|service| service.advance(next_phase));
                    // A second signal does not wait for the sinks.
                    next_phase = Phase::Saving;
                }
            }
        }
        self.services.iter().all(|service| {
            service.failure().is_none()
                && service.counters.undelivered.get() == 0
                && service.counters.lost.get() == 0
        })
    }
}

pub struct Signals {
    terminate: Signal,
    interrupt: Signal,
}

impl Signals {
    /// From here on, SIGTERM and SIGINT no longer end the process at once.
    pub fn catch() -> io::Result<Self> {
        Ok(Self { terminate: signal(SignalKind::terminate())?, interrupt: signal(SignalKind::interrupt())? })
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.terminate.recv() => {}
            _ = self.interrupt.recv() => {}
        }
    }
}

async fn watch(service: Arc<Service>, lanes: Lanes, drain: Duration) {
    let deadline = async {
        service.reached(Phase::Draining).await;
        let _ = timeout(drain, service.reached(Phase::Saving)).await;
        service.advance(Phase::Saving);
        sleep(SAVING).await;
    };
    tokio::select! {
        () = lanes.finished() => {}
        () = deadline => {
            service.counters.lost.add(service.counters.pending() as usize);
            service.fail("it ran out of time to save what was not delivered");
        }
    }
    service.advance(Phase::Ended);
    summarise(&service);
}

fn summarise(service: &Service) {
    let counters = &service.counters;
    let if_any = |count: u64| (count > 0).then_some(count);
    tracing::info!(
        service = service.name(),
        received = counters.received.get(),
        delivered = counters.delivered.get(),
        filtered = if_any(counters.filtered.get()),
        refused = if_any(counters.refused.get()),
        skipped = if_any(counters.skipped.get()),
        dead_letters = if_any(counters.dead_letters.get()),
        undelivered = if_any(counters.undelivered.get()),
        retries = if_any(counters.retries.get()),
        declined_topics = if_any(counters.declined_topics.get()),
        gaps = if_any(counters.gaps.get()),
        lost = if_any(counters.lost.get()),
        "ended"
    );
    if counters.dead_letters.get() > 0 {
        let (file, topic) = (service.dead_letters.file.path(), service.plan.dead_letter_topic.as_ref());
        tracing::warn!(
            service = service.name(),
            topic = topic.map(|it| it.name.text()),
            ?file,
            "there are dead letters"
        );
    }
}
