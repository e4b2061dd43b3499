//! The source's subscriber. It runs on the session's task, and never waits.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gateway_codec::ValueType;
use gateway_codec::message::{Headers, Message, Position};
use gateway_diffusion::{Delivery, Loss, Reason, Status, Subscriber, Topic, Update, is_in_branch};
use gateway_manifest::Sink;
use tokio::sync::Notify;

use super::{TYPES, notes};
use crate::spine::{Inlet, Service};

/// A time in which the queue is full, and updates are missed.
#[derive(Default)]
pub struct Gap {
    pub is_open: AtomicBool,
    pub needs_resuming: Notify,
}

pub struct Receiver {
    service: Arc<Service>,
    inlets: Vec<Inlet>,
    gap: Arc<Gap>,
    declined: HashSet<Arc<str>>,
    /// No topic outside it is taken, whatever a client has asked for.
    branch: String,
    notes: Vec<u8>,
}

impl Receiver {
    pub fn new(service: Arc<Service>, inlets: Vec<Inlet>, gap: Arc<Gap>, branch: String) -> Self {
        Self { service, inlets, gap, declined: HashSet::new(), branch, notes: Vec::new() }
    }

    /// Queued even when the queue is full: nothing later would make up for it.
    fn pass_on_removal(&mut self, path: &str) {
        let plan = &self.service.plan;
        if matches!(&plan.sink, Sink::Diffusion(sink) if sink.removes_stale_topics) {
            let headers = notes::removal(&mut self.notes);
            self.inlets[0].push(&Message { headers, value_type: plan.arms[0].input, ..message_of(path) });
        }
    }

    #[cold]
    fn miss(&self, update: &Update<'_>) -> Delivery {
        if !update.catch_up {
            self.service.counters.lost.add(1);
            if !self.gap.is_open.swap(true, Ordering::Relaxed) {
                self.service.counters.gaps.add(1);
                let service = self.service.name();
                tracing::error!(
                    service,
                    "a gap: the queue is full (GATEWAY_QUEUE_BYTES), so updates are missed"
                );
            }
        }
        self.gap.needs_resuming.notify_one();
        Delivery::Full
    }
}

fn message_of(path: &str) -> Message<'_> {
    Message { topic: path, key: Some(path.as_bytes()), key_type: ValueType::String, ..Message::default() }
}

/// A topic's tag is its lane and its place in [`TYPES`].
impl Subscriber for Receiver {
    fn offer(&mut self, topic: &Topic) -> Option<u64> {
        if !is_in_branch(&topic.path, &self.branch) {
            return None;
        }
        let is_taken = |value_type| self.service.plan.arms.iter().any(|arm| arm.input == value_type);
        let found = TYPES.iter().position(|&(data, value)| topic.data_type == Some(data) && is_taken(value));
        if found.is_none() && self.declined.insert(topic.path.clone()) {
            self.service.counters.declined_topics.add(1);
            let (service, kind) = (self.service.name(), &topic.spec.topic_type);
            tracing::warn!(
                service,
                topic = &*topic.path,
                "ignoring a topic: the service does not take {kind:?}"
            );
        }
        let lane = crc32fast::hash(topic.path.as_bytes()) as usize % self.inlets.len();
        found.map(|place| (lane * TYPES.len() + place) as u64)
    }

    fn value(&mut self, topic: &Topic, tag: u64, update: Update<'_>) -> Delivery {
        let inlet = &mut self.inlets[tag as usize / TYPES.len()];
        if inlet.is_full() {
            return self.miss(&update);
        }
        let event = update.event.as_ref();
        let headers = match (event, &self.service.plan.sink) {
            (Some(_), Sink::Diffusion(_)) => notes::time_series(&topic.spec, &mut self.notes),
            _ => Headers::default(),
        };
        inlet.push(&Message {
            headers,
            value: update.value,
            value_type: TYPES[tag as usize % TYPES.len()].1,
            position: Position {
                offset: event.map(|event| event.sequence as i64),
                timestamp: event.map(|event| event.timestamp as i64),
                ..Position::default()
            },
            ..message_of(&topic.path)
        });
        Delivery::Taken
    }

    fn lost(&mut self, topic: &Topic, loss: Loss) {
        self.service.counters.lost.add(1);
        tracing::error!(service = self.service.name(), topic = &*topic.path, "an update is lost: {loss}");
    }

    fn unsubscribed(&mut self, topic: &Topic, reason: Reason) {
        tracing::debug!(service = self.service.name(), topic = &*topic.path, "unsubscribed: {reason:?}");
        if reason == Reason::Removed {
            self.pass_on_removal(&topic.path);
        }
    }

    fn vanished(&mut self, path: &str) {
        self.pass_on_removal(path);
    }

    fn status(&mut self, status: Status<'_>) {
        let service = self.service.name();
        let was_connected = self.service.is_connected();
        match &status {
            Status::Subscribed => self.service.set_connected(),
            Status::Refused(error) => self.service.set_disconnected(error),
            Status::Disconnected(outage) => self.service.set_disconnected(outage),
        }
        match status {
            Status::Subscribed if was_connected => {}
            Status::Subscribed => tracing::info!(service, "subscribed to Diffusion"),
            Status::Refused(error) => tracing::error!(service, "Diffusion refused the subscription: {error}"),
            Status::Disconnected(outage) => tracing::warn!(service, "no session with Diffusion: {outage}"),
        }
    }

    fn flush(&mut self) {
        self.inlets.iter_mut().for_each(Inlet::flush);
    }
}
