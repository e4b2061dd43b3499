//! The consumer's loop: reading, pausing, rebalancing and leaving.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::bail;
use rdkafka::TopicPartitionList;
use rdkafka::consumer::{CommitMode, Consumer as _, RebalanceProtocol};
use rdkafka::error::KafkaResult;
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::context::{Consumer, Rebalance};
use super::feed::{Feed, Outcome};
use super::offsets::News;
use super::start;
use crate::backoff::Backoff;
use crate::spine::{Phase, Service};

/// How long an idle consumer waits for a record before it looks at everything else.
const IDLE: Duration = Duration::from_millis(50);
/// It also looks at everything else after this many records.
const LONGEST_BURST: usize = 4096;
/// Pausing throws away what has been fetched ahead, so full lanes first get this long to make room.
const BEFORE_PAUSING: Duration = Duration::from_millis(500);
/// How long a rebalance waits for messages in flight, which the next owner would repeat.
const HAND_OVER: Duration = Duration::from_secs(2);
const GLANCE: Duration = Duration::from_millis(5);

pub struct Poller {
    service: Arc<Service>,
    consumer: Arc<Consumer>,
    feed: Feed,
    starts_at_the_end: bool,
    /// Whether every partition is paused.
    is_paused: bool,
}

impl Poller {
    pub fn new(service: Arc<Service>, consumer: Arc<Consumer>, feed: Feed, starts_at_the_end: bool) -> Self {
        Self { service, consumer, feed, starts_at_the_end, is_paused: false }
    }

    /// Blocks until the service ends. `leaving` is dropped when only Kafka is still waited for.
    pub fn run(mut self, leaving: oneshot::Sender<()>) {
        if let Err(error) = self.read() {
            self.service.fail(error);
        }
        self.feed.close();
        // The ledger ends by the service's deadline, whatever the sink does.
        while !self.is_settled() && self.service.phase() < Phase::Saving {
            self.store_offsets();
            thread::sleep(GLANCE);
        }
        self.wait_until_settled();
        self.store_offsets();
        drop(leaving);
        self.leave();
    }

    fn read(&mut self) -> anyhow::Result<()> {
        while self.service.phase() == Phase::Running {
            let outcome = self.read_burst();
            let is_released = self.feed.release();
            self.feed.flush();
            self.store_offsets();
            let is_rebalanced = self.answer_rebalance()?;
            let was_paused = self.is_paused;
            let is_asked = self.service.is_paused();
            self.is_paused = is_asked || self.lanes_stay_full();
            if self.is_paused && !was_paused && !is_asked {
                tracing::info!(
                    service = self.service.name(),
                    "paused reading Kafka until the sink catches up"
                );
            }
            if outcome == Outcome::Held || is_released || is_rebalanced || self.is_paused != was_paused {
                self.apply_pauses()?;
            }
            if let Some((_, reason)) = self.consumer.client().fatal_error() {
                bail!("Kafka ended the consumer: {reason}");
            }
        }
        Ok(())
    }

    /// Takes the records that are ready. Errors have been logged by the context, and pass by themselves.
    fn read_burst(&mut self) -> Outcome {
        let mut patience = IDLE;
        for _ in 0..LONGEST_BURST {
            let Some(Ok(record)) = self.consumer.poll(patience) else { break };
            patience = Duration::ZERO;
            match self.feed.take(&record) {
                Outcome::Taken => {}
                other => return other,
            }
        }
        Outcome::Taken
    }

    fn lanes_stay_full(&self) -> bool {
        let budget = self.feed.budget();
        if !self.is_paused && !budget.is_full() {
            return false;
        }
        let runtime = Handle::current();
        if self.is_paused {
            runtime.block_on(timeout(GLANCE, budget.half_free())).is_err()
        } else {
            runtime.block_on(timeout(BEFORE_PAUSING, budget.room())).is_err()
        }
    }

    fn apply_pauses(&self) -> KafkaResult<()> {
        let (mut paused, mut flowing) = (TopicPartitionList::new(), TopicPartitionList::new());
        for element in self.consumer.assignment()?.elements() {
            let (topic, partition) = (element.topic(), element.partition());
            let waits = self.is_paused || self.feed.holds(topic, partition);
            if waits { &mut paused } else { &mut flowing }.add_partition(topic, partition);
        }
        self.consumer.pause(&paused)?;
        self.consumer.resume(&flowing)
    }

    /// The library commits what is stored: at intervals, and when it gives a partition up.
    fn store_offsets(&self) {
        let News { offsets, may_go_back } = self.feed.offsets().take_news();
        if offsets.count() == 0 {
            return;
        }
        let mut outcome = self.consumer.store_offsets(&offsets);
        if may_go_back {
            // By itself it commits only what lies above the group's offset.
            outcome = outcome.and_then(|()| self.consumer.commit(&offsets, CommitMode::Async));
        }
        if let Err(error) = outcome {
            tracing::debug!(service = self.service.name(), "Kafka: {error}");
        }
    }

    fn answer_rebalance(&mut self) -> KafkaResult<bool> {
        let Some(rebalance) = self.consumer.context().take_rebalance() else { return Ok(false) };
        let is_incremental = matches!(self.consumer.rebalance_protocol(), RebalanceProtocol::Cooperative);
        let service = self.service.clone();
        match rebalance {
            Rebalance::Assign(partitions) => {
                let partitions = self.with_starts(partitions);
                self.feed.assign(&partitions);
                if is_incremental {
                    self.consumer.incremental_assign(&partitions)?;
                } else {
                    self.consumer.assign(&partitions)?;
                }
                tracing::info!(
                    service = service.name(),
                    partitions = partitions.count(),
                    "assigned by Kafka"
                );
            }
            Rebalance::Revoke(partitions) => {
                if !self.consumer.assignment_lost() {
                    self.wait_until_settled();
                    self.store_offsets();
                }
                self.feed.revoke(&partitions);
                if is_incremental {
                    self.consumer.incremental_unassign(&partitions)?;
                } else {
                    self.consumer.unassign()?;
                }
                tracing::info!(service = service.name(), partitions = partitions.count(), "revoked by Kafka");
            }
        }
        Ok(true)
    }

    /// Gives no partition if the service ends before it is known where they start.
    fn with_starts(&self, partitions: TopicPartitionList) -> TopicPartitionList {
        if !self.starts_at_the_end {
            return partitions;
        }
        let mut backoff = Backoff::default();
        while self.service.phase() == Phase::Running {
            match start::at_the_end(&self.consumer, &partitions) {
                Ok(starts) => return starts,
                Err(error) => {
                    tracing::warn!(service = self.service.name(), "cannot find where to start: {error}")
                }
            }
            Handle::current().block_on(self.service.unless_draining(backoff.wait()));
        }
        TopicPartitionList::new()
    }

    fn is_settled(&self) -> bool {
        self.service.counters.pending() == 0
    }

    fn wait_until_settled(&self) {
        let deadline = Instant::now() + HAND_OVER;
        while !self.is_settled() && Instant::now() < deadline {
            thread::sleep(GLANCE);
        }
    }

    /// Commits and leaves the group. With no broker this can take long, and is not waited for.
    fn leave(&mut self) {
        if self.consumer.close_queue().is_err() {
            return;
        }
        while !self.consumer.closed() {
            drop(self.consumer.poll(GLANCE));
            if let Err(error) = self.answer_rebalance() {
                tracing::debug!(service = self.service.name(), "Kafka: {error}");
            }
        }
    }
}
