//! The source's subscriber. It runs on the session's task, and never waits.

use std::collections::HashSet;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gateway_codec::batch::Batch;
use gateway_codec::message::{Headers, Message, Position};
use gateway_diffusion::{
    Delivery, Loss, Reason, ServiceError, Status, Subscriber, Topic, Update, is_in_branch,
};
use gateway_manifest::Sink;

use super::{TYPES, notes};
use crate::disk_queue::{DiskQueue, Role, update_of};
use crate::spine::{BATCH_BYTES, Service};

pub struct Receiver {
    service: Arc<Service>,
    queue: Arc<DiskQueue>,
    staged: Batch,
    may_be_full: bool,
    /// Whether the queue is full, so that updates are missed.
    is_in_gap: Arc<AtomicBool>,
    declined: HashSet<Arc<str>>,
    /// No topic outside it is taken, whatever a client has asked for.
    branch: String,
    /// The session lock that makes one replica the active one.
    lock: Option<String>,
    notes: Vec<u8>,
}

impl Receiver {
    pub fn new(
        service: Arc<Service>,
        queue: Arc<DiskQueue>,
        is_in_gap: Arc<AtomicBool>,
        branch: String,
        lock: Option<String>,
    ) -> Self {
        let (staged, declined, notes) = Default::default();
        Self { service, queue, staged, may_be_full: true, is_in_gap, declined, branch, lock, notes }
    }

    /// Queued even when the queue is full: nothing later would make up for it.
    fn pass_on_removal(&mut self, path: &str) {
        let plan = &self.service.plan;
        if matches!(&plan.sink, Sink::Diffusion(sink) if sink.removes_stale_topics) {
            let headers = notes::removal(&mut self.notes);
            self.staged.push(&Message { headers, value_type: plan.arms[0].input, ..update_of(path) });
        }
    }

    #[cold]
    fn miss(&self, update: &Update<'_>) -> Delivery {
        if !update.catch_up {
            self.service.counters.lost.add(1);
            if !self.is_in_gap.swap(true, Ordering::Relaxed) {
                self.service.counters.gaps.add(1);
                let service = self.service.name();
                tracing::error!(
                    service,
                    "a gap: the queue is full (GATEWAY_QUEUE_BYTES) or cannot be written, so updates are missed"
                );
            }
        }
        self.queue.needs_resuming.notify_one();
        Delivery::Full
    }

    /// True if the queue now needs each topic's current value.
    fn take_role(&mut self, role: Role) -> bool {
        self.flush();
        self.service.set_passive(role == Role::Passive);
        self.queue.set_role(role)
    }
}

/// A topic's tag is its place in [`TYPES`].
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
        found.map(|place| place as u64)
    }

    fn value(&mut self, topic: &Topic, tag: u64, update: Update<'_>) -> Delivery {
        // Only a flush can fill it.
        self.may_be_full = self.may_be_full && self.queue.is_full();
        if self.may_be_full {
            return self.miss(&update);
        }
        let event = update.event.as_ref();
        let headers = match (event, &self.service.plan.sink) {
            (Some(_), Sink::Diffusion(_)) => notes::time_series(&topic.spec, &mut self.notes),
            _ => Headers::default(),
        };
        self.staged.push(&Message {
            headers,
            value: update.value,
            value_type: TYPES[tag as usize].1,
            position: Position {
                offset: event.map(|event| event.sequence as i64),
                timestamp: event.map(|event| event.timestamp as i64),
                ..Position::default()
            },
            ..update_of(&topic.path)
        });
        if self.staged.size_in_bytes() >= BATCH_BYTES {
            self.flush();
        }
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

    fn lock(&self) -> Option<&str> {
        self.lock.as_deref()
    }

    fn locked(&mut self, refusal: Option<&ServiceError>) -> bool {
        let service = self.service.name();
        match refusal {
            Some(error) => tracing::warn!(
                service,
                "active without an election, since Diffusion refused the session lock: {error}"
            ),
            None if self.service.is_passive() => tracing::info!(service, "taking over as the active replica"),
            None => {}
        }
        self.take_role(Role::Active)
    }

    fn status(&mut self, status: Status<'_>) {
        let (service, was_connected) = (self.service.clone(), self.service.is_connected());
        let (name, role) = (service.name(), self.queue.role());
        match status {
            Status::Subscribed if was_connected => {}
            Status::Subscribed => {
                if role != Role::Active {
                    tracing::info!(
                        service = name,
                        lock = self.lock,
                        "passive, while another replica has the lock"
                    );
                    self.take_role(Role::Passive);
                }
                service.set_connected();
                tracing::info!(service = name, "subscribed to Diffusion");
            }
            Status::Refused(error) => {
                service.set_disconnected(error);
                tracing::error!(service = name, "Diffusion refused the subscription: {error}");
            }
            Status::Disconnected(outage) => {
                service.counters.gaps.add(usize::from(was_connected && role == Role::Active));
                service.set_disconnected(outage);
                tracing::warn!(service = name, "no session with Diffusion: {outage}");
                if self.lock.is_some() {
                    self.take_role(Role::CutOff);
                }
            }
        }
    }

    fn flush(&mut self) {
        if !self.staged.is_empty() {
            let next = Batch::sized_like(&self.staged);
            self.queue.append(mem::replace(&mut self.staged, next));
            self.may_be_full = true;
        }
    }
}
