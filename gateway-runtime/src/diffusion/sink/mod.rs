//! The Diffusion sink.
//!
//! It works in rounds: every request that may be in flight goes out at once, and what arrives
//! meanwhile makes the next round. Each topic has its own queue, so one that fails delays no other.

mod admit;
mod cargo;
mod settle;
mod topic;
mod topics;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;
use std::sync::Arc;

use gateway_diffusion::{Calls, Client, Spec};
use gateway_manifest::{DiffusionSink, Source, UpdateMode};
use tokio::time::{Instant, sleep_until};

use super::notes;
use crate::spine::{Mode, Outage, Part, Service, Shipments, Sink, Task};
use cargo::Cargo;
use topic::Presence;
use topics::Topics;

/// Bounds the memory of a round that restores every topic.
const MOST_TOPICS_IN_A_ROUND: usize = 4096;

pub struct Publisher {
    service: Arc<Service>,
    settings: DiffusionSink,
    client: Client,
    /// Whether the source is Diffusion too.
    is_replica: bool,
    /// Whether each topic's last value is sent again on a new connection.
    restores_values: bool,
    /// Whether a value that someone else has set must stay.
    spares_values: bool,
    /// The number of the connection that the topics' states are about.
    connection: u64,
    /// Lasts while a topic waits for a permission.
    denial: Outage,
    cargo: Cargo,
    topics: Topics,
    paused: BinaryHeap<Reverse<(Instant, usize)>>,
    path: Vec<u8>,
}

impl Sink for Publisher {
    fn run(mut self: Box<Self>, shipments: Shipments) -> Task {
        Box::pin(async move {
            self.publish(shipments).await;
            Ok(())
        })
    }
}

impl Publisher {
    pub fn new(service: &Arc<Service>, settings: &DiffusionSink, client: Client) -> Self {
        let is_replica = matches!(service.plan.source, Source::Diffusion(_));
        let spares_values = service.mode == Mode::Replay { overwrites: false };
        let update_mode = if spares_values { UpdateMode::SimpleSync } else { settings.update_mode };
        Self {
            service: service.clone(),
            settings: DiffusionSink { update_mode, ..settings.clone() },
            spares_values,
            client,
            is_replica,
            restores_values: is_replica
                && service.mode == Mode::Live
                && !settings.properties.contains_key(Spec::DONT_RETAIN_VALUE),
            connection: 0,
            denial: Outage::new(service, Part::Sink),
            cargo: Cargo::default(),
            topics: Topics::default(),
            paused: BinaryHeap::new(),
            path: Vec::new(),
        }
    }

    async fn publish(&mut self, mut shipments: Shipments) {
        let (client, service) = (self.client.clone(), self.service.clone());
        let outage = Outage::new(&service, Part::Sink);
        outage.note("not connected yet");
        let report = |cause: &gateway_diffusion::Outage| {
            tracing::warn!(service = service.name(), "cannot publish to Diffusion: {cause}");
            outage.note(cause);
        };
        let mut reconnection = Box::pin(client.connection_after(self.connection, report));
        let mut has_more = true;
        while has_more || !self.topics.ready.is_empty() || !self.paused.is_empty() {
            let next_retry = self.paused.peek().map(|Reverse((when, _))| *when);
            let can_send = !self.topics.ready.is_empty() && client.is_on(self.connection);
            tokio::select! {
                biased;
                connection = &mut reconnection => {
                    tracing::info!(service = service.name(), "publishing to Diffusion");
                    outage.end();
                    self.connection = connection;
                    self.topics.start_again(self.restores_values);
                    reconnection.set(client.connection_after(connection, report));
                }
                shipment = shipments.recv(), if has_more => match shipment {
                    Some(shipment) => self.admit(shipment),
                    None => has_more = false,
                },
                () = async { sleep_until(next_retry.unwrap_or_else(Instant::now)).await }, if next_retry.is_some() => {
                    self.topics.ready.extend(self.paused.pop().map(|Reverse((_, slot))| slot));
                }
                () = async {}, if can_send => self.round().await,
            }
        }
    }

    async fn round(&mut self) {
        let later = self.topics.ready.split_off(self.topics.ready.len().min(MOST_TOPICS_IN_A_ROUND));
        let slots = mem::replace(&mut self.topics.ready, later);
        let counts: Vec<usize> = slots.iter().map(|slot| self.prepare(*slot)).collect();
        // Each job's number, its topic, its place in that topic's queue, and its place among the outcomes.
        let mut order = Vec::new();
        for (&slot, &count) in slots.iter().zip(&counts) {
            for (index, job) in self.topics.all[slot].jobs.iter().take(count).enumerate() {
                order.push((job.number, slot, index, order.len()));
            }
        }
        order.sort_unstable();
        let mut calls = Calls::default();
        for &(_, slot, index, _) in &order {
            self.topics.all[slot].call(index, &self.cargo, &self.settings, self.spares_values, &mut calls);
        }
        let answers = self.client.call_all(self.connection, calls, Presence::after).await;
        let mut outcomes = vec![Ok(None); order.len()];
        for (answer, (.., place)) in answers.into_iter().zip(order) {
            outcomes[place] = answer;
        }
        let mut rest = outcomes.as_slice();
        for (slot, count) in slots.into_iter().zip(counts) {
            let own = rest.split_off(..count).filter(|own| !own.is_empty());
            match own.and_then(|own| self.settle(slot, own)) {
                Some(pause) => self.paused.push(Reverse((Instant::now() + pause, slot))),
                None => self.topics.put_back(slot),
            }
        }
        if self.paused.is_empty() {
            self.denial.end();
        }
    }

    /// Drops the topic's jobs that have become needless, and says how many of the rest go in this round.
    fn prepare(&mut self, slot: usize) -> usize {
        let topic = &mut self.topics.all[slot];
        while let Some(job) = topic.jobs.front().copied() {
            match job.ticket {
                Some(ticket) if !self.cargo.wants(ticket) => self.cargo.release(ticket),
                _ if topic.published.is_some() => break,
                None => {}
                Some(ticket) if self.is_replica && notes::is_removal(self.cargo.headers(ticket)) => {
                    self.cargo.filter(ticket)
                }
                Some(_) => break,
            }
            topic.finish_job();
        }
        let allowed = topic.prepare(self.settings.update_mode);
        topic
            .jobs
            .iter()
            .take(allowed)
            .take_while(|job| job.ticket.is_none_or(|it| self.cargo.wants(it)))
            .count()
    }
}
