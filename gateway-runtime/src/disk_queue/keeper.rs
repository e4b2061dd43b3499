//! Writes the chunks that stay unconfirmed to the disk, and deletes those that are done.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::DiskQueue;
use super::state::{Chunk, State};
use super::store::Store;
use crate::spine::{Outage, Part};

/// How long an update may be in memory alone. With one sync, this is what a crash can lose.
const PATIENCE: Duration = Duration::from_millis(200);
/// More than the lanes hold, so that a sink that keeps up never reaches it.
const SPILL_BYTES: usize = 24 << 20;
const TRANSACTION_BYTES: usize = 8 << 20;
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

fn is_due(state: &State) -> bool {
    let is_old = |oldest: &Chunk| oldest.since.elapsed() >= PATIENCE;
    // What waits behind a backlog on the disk is bound for the disk too.
    let most = if state.next_to_feed < state.saved_below { TRANSACTION_BYTES / 2 } else { SPILL_BYTES };
    state.unsaved_bytes >= most || state.unsaved.front().is_some_and(is_old)
}

impl DiskQueue {
    pub(super) async fn keep(self: &Arc<Self>) {
        let mut outage = Outage::new(&self.service, Part::Storage);
        let (mut forgotten_below, mut last_forgotten) = (self.state().done_below, Instant::now());
        loop {
            let done_on_disk = |state: &State| state.done_below.min(state.saved_below);
            if self.state().unsaved.is_empty() && done_on_disk(&self.state()) <= forgotten_below {
                outage.reset();
                self.until(|state| {
                    (!state.unsaved.is_empty() || done_on_disk(state) > forgotten_below).then_some(())
                })
                .await;
            }
            let (saves, done_below) = {
                let state = self.state();
                (is_due(&state), done_on_disk(&state))
            };
            let forgets = done_below > forgotten_below && (saves || last_forgotten.elapsed() >= PATIENCE);
            if !saves && !forgets {
                sleep(BETWEEN_LOOKS).await;
                continue;
            }
            let work = move |queue: &Self, store: &mut Store| {
                // Deleting first makes room on a full disk.
                let forgotten = if forgets { store.forget_below(done_below) } else { Ok(()) };
                let saved = if saves { queue.save_oldest(store) } else { Ok(()) };
                queue.change(|state| state.saved_bytes = store.bytes);
                forgotten.and(saved)
            };
            match self.with_store(work).await {
                Ok(()) => outage.reset(),
                Err(error) => {
                    outage.retry(error).await;
                    continue;
                }
            }
            if forgets {
                (forgotten_below, last_forgotten) = (done_below, Instant::now());
            }
        }
    }

    fn save_oldest(&self, store: &mut Store) -> anyhow::Result<()> {
        let mut bytes = 0;
        let fits = |chunk: &&Chunk| {
            let before = bytes;
            bytes += chunk.batch.size_in_bytes();
            before < TRANSACTION_BYTES
        };
        let chunks: Vec<Chunk> = self.state().unsaved.iter().take_while(fits).cloned().collect();
        let Some(last) = chunks.last() else { return Ok(()) };
        store.save(chunks.iter().map(|chunk| (chunk.id, &*chunk.batch)))?;
        self.change(|state| {
            (state.saved_below, state.saved_bytes) = (last.id + 1, store.bytes);
            state.release_below(last.id + 1);
        });
        Ok(())
    }

    pub(super) async fn save_the_rest(self: &Arc<Self>) -> anyhow::Result<()> {
        self.with_store(|queue, store| {
            let (state, service) = (queue.state(), &queue.service);
            let (in_lanes, done_below) = (state.unconfirmed(), state.done_below);
            let waiting: Vec<Chunk> =
                state.unsaved.iter().filter(|it| it.id >= state.next_to_feed).cloned().collect();
            let unsaved: usize = state.unsaved.iter().map(|chunk| chunk.batch.len()).sum();
            let unfed = state.messages.saturating_sub(state.in_lanes()) as usize;
            drop(state);
            // What stays is only repeated.
            let _ = store.forget_below(done_below);
            let rest = in_lanes
                .iter()
                .map(|(id, batch)| (*id, batch))
                .chain(waiting.iter().map(|it| (it.id, &*it.batch)));
            store.save(rest).inspect_err(|_| service.counters.lost.add(unsaved))?;
            store.close();
            let messages = unfed + in_lanes.iter().map(|(_, batch)| batch.len()).sum::<usize>();
            if messages > 0 {
                tracing::warn!(
                    service = service.name(),
                    messages,
                    "left in the disk queue for the next start"
                );
            }
            if !service.is_paused() {
                service.counters.undelivered.add(unfed);
            }
            Ok(())
        })
        .await
    }
}
