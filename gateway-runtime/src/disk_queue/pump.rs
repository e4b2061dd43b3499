//! Feeds chunks to the lanes in order, from memory or from the disk, as fast as they are taken.

use std::sync::Arc;
use std::time::Duration;

use gateway_codec::batch::Batch;
use tokio::time::timeout;

use super::DiskQueue;
use super::state::{Role, lane_of};
use super::store::Loaded;
use crate::dead_letter::Letter;
use crate::spine::{Acknowledge, Inlet, Outage, Part, Phase};

/// Whole chunks count, since one slow lane keeps every chunk in which it has a message.
const MOST_FED_BYTES: usize = 12 << 20;
/// After this long as a passive replica, a backlog could only undo what the active one has sent since.
const OVERTAKEN: Duration = Duration::from_secs(30);
const WHY_OVERTAKEN: &str = "another replica took over while this message waited in the disk queue";

struct Lane(Arc<DiskQueue>, usize);

impl Acknowledge for Lane {
    fn acknowledge(&self, _: &Batch, count: usize) {
        self.0.change(|state| state.acknowledge(self.1, count));
    }
}

impl DiskQueue {
    /// Ends when the queue is closed and empty, or its service may deliver no more.
    pub(super) async fn pump(self: &Arc<Self>, mut inlets: Vec<Inlet>) {
        for (index, inlet) in inlets.iter_mut().enumerate() {
            inlet.acknowledge_to(Arc::new(Lane(self.clone(), index)));
        }
        let service = &self.service;
        let is_held_back = |role| service.is_paused() || service.failure().is_some() || role == Role::Passive;
        tokio::select! {
            biased;
            () = service.reached(Phase::Saving) => {}
            () = async {
                service.reached(Phase::Draining).await;
                self.until(|state| is_held_back(state.role).then_some(())).await;
            } => {}
            () = self.feed_all(&mut inlets) => {}
        }
    }

    async fn feed_all(self: &Arc<Self>, inlets: &mut [Inlet]) {
        let (mut ends, mut is_overtaken) = (vec![0; inlets.len()], false);
        loop {
            let has_more = self
                .until(|it| (it.next_to_feed < it.next_id).then_some(true).or(it.is_closed.then_some(false)));
            if !has_more.await {
                return;
            }
            self.until(|state| (state.fed_bytes < MOST_FED_BYTES).then_some(())).await;
            self.service.unpaused().await;
            is_overtaken = self.role() == Role::Passive && (is_overtaken || self.stays_passive().await);
            let (id, mut batch) = self.next_chunk().await;
            if is_overtaken {
                self.keep_as_letters(&batch).await;
                self.change(|state| state.messages = state.messages.saturating_sub(batch.len() as u64));
                batch = Arc::default();
            }
            for message in batch.iter() {
                let lane = lane_of(message.topic, ends.len());
                ends[lane] += 1;
                inlets[lane].push(&message);
            }
            self.change(|state| state.fed(id, batch, &ends));
            inlets.iter_mut().for_each(Inlet::flush);
        }
    }

    async fn stays_passive(&self) -> bool {
        timeout(OVERTAKEN, self.until(|state| (state.role != Role::Passive).then_some(()))).await.is_err()
    }

    async fn keep_as_letters(&self, batch: &Batch) {
        let letters = Letter::of_undelivered(&self.service.plan, batch, WHY_OVERTAKEN);
        if !crate::dead_letter::keep(&self.service, letters).await {
            // The service is ending, and the chunk stays.
            std::future::pending().await
        }
    }

    /// A damaged one is empty.
    async fn next_chunk(self: &Arc<Self>) -> (i64, Arc<Batch>) {
        let (next, saved_below) = {
            let state = self.state();
            if let Some(chunk) = state.next_in_memory() {
                return (chunk.id, chunk.batch.clone());
            }
            (state.next_to_feed, state.saved_below)
        };
        let mut outage = Outage::new(&self.service, Part::Storage);
        let loaded = loop {
            match self.with_store(move |_, store| store.load(next)).await {
                Ok(loaded) => break loaded,
                Err(error) => outage.retry(error).await,
            }
        };
        let Loaded { id, messages, batch } =
            loaded.unwrap_or(Loaded { id: saved_below - 1, messages: 0, batch: None });
        if batch.is_none() {
            self.service.counters.gaps.add(1);
            self.service.counters.lost.add(messages);
            self.found_damage.notify_one();
            self.change(|state| state.messages = state.messages.saturating_sub(messages as u64));
            tracing::error!(
                service = self.service.name(),
                messages,
                "a gap: a part of the disk queue is damaged"
            );
        }
        (id, batch.unwrap_or_default().into())
    }
}
