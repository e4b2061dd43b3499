//! The frames that wait for one session's socket.

use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use tokio::sync::Notify;

/// Those who can wait do so while this much is queued: enough to keep the socket busy.
const COMFORTABLE_BYTES: usize = 256 << 10;

pub(super) struct Outbox {
    limit: usize,
    queue: Mutex<Queue>,
    filled: Notify,
    drained: Notify,
    closed: Notify,
}

#[derive(Default)]
struct Queue {
    frames: Vec<Bytes>,
    bytes: usize,
    /// The part of `bytes` that counts towards the limit.
    update_bytes: usize,
    is_closed: bool,
}

impl Outbox {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            queue: Mutex::default(),
            filled: Notify::new(),
            drained: Notify::new(),
            closed: Notify::new(),
        }
    }

    /// Queues what others caused. Like a real server, closes a session that has fallen too far behind.
    pub fn push_update(&self, frame: Bytes) {
        let mut queue = self.lock();
        if queue.update_bytes > self.limit {
            drop(queue);
            tracing::warn!("closing a Diffusion session whose queue is full");
            return self.close();
        }
        queue.update_bytes += cost(&frame);
        self.enqueue(&mut queue, frame);
    }

    /// Queues what the session asked for. That is bounded by reading no request while there is no room.
    pub fn push_answer(&self, frame: impl Into<Bytes>) {
        self.enqueue(&mut self.lock(), frame.into());
    }

    fn enqueue(&self, queue: &mut Queue, frame: Bytes) {
        if queue.is_closed {
            return;
        }
        if queue.frames.is_empty() {
            self.filled.notify_one();
        }
        queue.bytes += cost(&frame);
        queue.frames.push(frame);
    }

    /// Waits for frames, and takes them all.
    pub async fn take(&self) -> Vec<Bytes> {
        self.until(&self.filled, |queue| !queue.frames.is_empty()).await;
        let mut queue = self.lock();
        (queue.bytes, queue.update_bytes) = (0, 0);
        self.drained.notify_waiters();
        mem::take(&mut queue.frames)
    }

    pub fn has_room(&self) -> bool {
        self.lock().bytes <= self.comfortable_bytes()
    }

    pub async fn room(&self) {
        if !self.has_room() {
            self.until(&self.drained, |queue| queue.bytes <= self.comfortable_bytes()).await;
        }
    }

    fn comfortable_bytes(&self) -> usize {
        COMFORTABLE_BYTES.min(self.limit / 2)
    }

    /// Discards the queue, and makes the connection end.
    pub fn close(&self) {
        *self.lock() = Queue { is_closed: true, ..Queue::default() };
        self.drained.notify_waiters();
        self.closed.notify_waiters();
    }

    pub async fn closed(&self) {
        self.until(&self.closed, |queue| queue.is_closed).await;
    }

    async fn until(&self, signal: &Notify, holds: impl Fn(&Queue) -> bool) {
        loop {
            let signalled = signal.notified();
            if holds(&self.lock()) {
                return;
            }
            signalled.await;
        }
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn cost(frame: &Bytes) -> usize {
    frame.len() + size_of::<Bytes>()
}
