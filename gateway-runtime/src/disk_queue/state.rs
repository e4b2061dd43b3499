//! Where each chunk is. Chunks are numbered in the order of their updates.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Duration;

use gateway_codec::batch::Batch;
use gateway_codec::message::Message;
use tokio::time::Instant;

use crate::spine::BATCH_BYTES;

/// A passive replica keeps the updates of this long, to cover what the active one had not delivered.
const RECENT: Duration = Duration::from_secs(20);
const MOST_RECENT_BYTES: usize = 32 << 20;

#[derive(Clone)]
pub struct Chunk {
    pub id: i64,
    pub batch: Arc<Batch>,
    pub since: Instant,
}

/// A chunk in the lanes.
struct Fed {
    id: i64,
    batch: Arc<Batch>,
    /// For each lane, how many messages it has been given, up to and including this chunk's.
    ends: Vec<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It has the session lock, or needs none.
    Active,
    /// Another replica has the lock, or the server has not said yet.
    Passive,
    /// There is no session. What was taken in while active is still this replica's to deliver.
    CutOff,
}

pub struct State {
    pub role: Role,
    pub is_closed: bool,
    /// The chunks that are neither saved nor done. Their ids follow each other.
    pub unsaved: VecDeque<Chunk>,
    pub unsaved_bytes: usize,
    pub saved_bytes: u64,
    pub next_id: i64,
    pub next_to_feed: i64,
    /// The store holds nothing from here on.
    pub saved_below: i64,
    pub done_below: i64,
    /// In all chunks that are not done.
    pub messages: u64,
    fed: VecDeque<Fed>,
    pub fed_bytes: usize,
    acknowledged: Vec<u64>,
    recent: VecDeque<(Instant, Batch)>,
    recent_bytes: usize,
    has_forgotten: bool,
}

pub fn lane_of(path: &str, lanes: usize) -> usize {
    if lanes == 1 {
        0
    } else {
        (foldhash::quality::FixedState::default().hash_one(path) % lanes as u64) as usize
    }
}

impl State {
    pub fn new(
        role: Role,
        lanes: usize,
        saved: std::ops::Range<i64>,
        messages: u64,
        saved_bytes: u64,
    ) -> Self {
        Self {
            role,
            is_closed: false,
            unsaved: VecDeque::new(),
            unsaved_bytes: 0,
            saved_bytes,
            next_id: saved.end,
            next_to_feed: saved.start,
            saved_below: saved.end,
            done_below: saved.start,
            messages,
            fed: VecDeque::new(),
            fed_bytes: 0,
            acknowledged: vec![0; lanes],
            recent: VecDeque::new(),
            recent_bytes: 0,
            has_forgotten: false,
        }
    }

    pub fn append(&mut self, batch: Batch, now: Instant) {
        let bytes = batch.size_in_bytes();
        if self.role != Role::Active {
            self.recent_bytes += bytes;
            self.recent.push_back((now, batch));
            return self.forget_old(now);
        }
        self.messages += batch.len() as u64;
        self.unsaved_bytes += bytes;
        // Whoever is feeding or saving a chunk shares it.
        let last = self.unsaved.back_mut().filter(|last| last.id >= self.next_to_feed);
        match last.and_then(|last| Arc::get_mut(&mut last.batch)) {
            Some(last) if last.size_in_bytes() + bytes <= BATCH_BYTES => {
                batch.iter().for_each(|it| last.push(&it))
            }
            _ => {
                self.unsaved.push_back(Chunk { id: self.next_id, batch: batch.into(), since: now });
                self.next_id += 1;
            }
        }
    }

    fn forget_old(&mut self, now: Instant) {
        while let Some((_, old)) = self
            .recent
            .pop_front_if(|(since, _)| now - *since > RECENT || self.recent_bytes > MOST_RECENT_BYTES)
        {
            self.recent_bytes -= old.size_in_bytes();
            self.has_forgotten = true;
        }
    }

    /// Takes in the recent updates. True if earlier ones were let go, so that current values are needed.
    pub fn activate(&mut self, now: Instant) -> bool {
        self.forget_old(now);
        (self.role, self.recent_bytes) = (Role::Active, 0);
        std::mem::take(&mut self.recent).into_iter().for_each(|(_, batch)| self.append(batch, now));
        std::mem::take(&mut self.has_forgotten)
    }

    /// The next chunk to feed, unless that is on the disk.
    pub fn next_in_memory(&self) -> Option<&Chunk> {
        self.unsaved.get(usize::try_from(self.next_to_feed - self.unsaved.front()?.id).ok()?)
    }

    pub fn fed(&mut self, id: i64, batch: Arc<Batch>, ends: &[u64]) {
        self.next_to_feed = id + 1;
        self.fed_bytes += batch.size_in_bytes();
        self.fed.push_back(Fed { id, batch, ends: ends.to_vec() });
        self.acknowledge(0, 0);
    }

    pub fn acknowledge(&mut self, lane: usize, count: usize) {
        self.acknowledged[lane] += count as u64;
        let is_done = |fed: &mut Fed| fed.ends.iter().zip(&self.acknowledged).all(|(end, done)| end <= done);
        while let Some(done) = self.fed.pop_front_if(is_done) {
            self.done_below = done.id + 1;
            self.fed_bytes -= done.batch.size_in_bytes();
            self.messages = self.messages.saturating_sub(done.batch.len() as u64);
        }
        self.release_below(self.done_below);
    }

    /// Memory need no longer hold the chunks before `id`.
    pub fn release_below(&mut self, id: i64) {
        while let Some(chunk) = self.unsaved.pop_front_if(|chunk| chunk.id < id) {
            self.unsaved_bytes -= chunk.batch.size_in_bytes();
        }
    }

    pub fn in_lanes(&self) -> u64 {
        self.fed.iter().map(|fed| fed.batch.len() as u64).sum()
    }

    /// What is left of each chunk in the lanes, so that a restart repeats nothing that was confirmed.
    pub fn unconfirmed(&self) -> Vec<(i64, Batch)> {
        let lanes = self.acknowledged.len();
        let rest_of = |fed: &Fed| {
            let mut places = fed.ends.clone();
            fed.batch.iter().for_each(|message| places[lane_of(message.topic, lanes)] -= 1);
            let is_unconfirmed = |message: &Message<'_>| {
                let lane = lane_of(message.topic, lanes);
                places[lane] += 1;
                places[lane] > self.acknowledged[lane]
            };
            let mut rest = Batch::default();
            fed.batch.iter().filter(is_unconfirmed).for_each(|message| rest.push(&message));
            (fed.id, rest)
        };
        self.fed.iter().map(rest_of).collect()
    }
}
