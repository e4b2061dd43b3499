//! The queue behind a source that can neither wait nor deliver again.
//!
//! Every update passes through it, in chunks. The pump feeds them to the lanes, and the keeper
//! writes those that stay unconfirmed to the disk. While the sink keeps up, the disk is not touched.

mod chunk;
mod keeper;
mod pump;
mod state;
mod store;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gateway_codec::batch::Batch;
use tokio::sync::{Notify, watch};
use tokio::time::Instant;

pub use chunk::update_of;
pub use state::Role;

use crate::settings::Options;
use crate::spine::{Inlet, Phase, Service};
use state::State;
use store::Store;

/// What may wait for a disk that is slow, or has failed.
const MOST_UNSAVED_BYTES: usize = 64 << 20;

pub struct DiskQueue {
    service: Arc<Service>,
    limit: u64,
    state: Mutex<State>,
    changed: watch::Sender<()>,
    store: Mutex<Store>,
    /// Updates found it full, so the source must give those topics' current values.
    pub needs_resuming: Notify,
    /// Updates of unknown topics were lost, so the source must give every current value.
    pub found_damage: Notify,
}

impl DiskQueue {
    pub fn open(
        service: &Arc<Service>,
        options: &Options,
        role: Role,
        lanes: usize,
    ) -> anyhow::Result<Arc<Self>> {
        let (store, contents) = Store::open(&options.data_dir, service.name())?;
        if let Some(cause) = contents.gap {
            service.counters.gaps.add(1);
            tracing::warn!(service = service.name(), "a gap: {cause}");
        }
        if contents.messages > 0 {
            tracing::info!(service = service.name(), messages = contents.messages, "found in the disk queue");
        }
        service.counters.backlog.set(contents.messages);
        Ok(Arc::new(Self {
            service: service.clone(),
            limit: options.queue_bytes.get(),
            state: Mutex::new(State::new(role, lanes, contents.ids, contents.messages, store.bytes)),
            changed: watch::Sender::new(()),
            store: Mutex::new(store),
            needs_resuming: Notify::new(),
            found_damage: Notify::new(),
        }))
    }

    /// Never waits. Once the service is ending, nothing more is taken.
    pub fn append(&self, batch: Batch) {
        self.change(|state| (!state.is_closed).then(|| state.append(batch, Instant::now())));
    }

    pub fn is_full(&self) -> bool {
        self.is_filled(&self.state(), 1)
    }

    pub async fn half_free(&self) {
        self.until(|state| (!self.is_filled(state, 2)).then_some(())).await;
    }

    /// Whether it holds at least one of so many parts of what it may.
    fn is_filled(&self, state: &State, parts: usize) -> bool {
        let held = state.saved_bytes + state.unsaved_bytes as u64;
        state.role == Role::Active
            && (held * parts as u64 >= self.limit || state.unsaved_bytes * parts >= MOST_UNSAVED_BYTES)
    }

    pub fn role(&self) -> Role {
        self.state().role
    }

    /// True if the source must now give each topic's current value.
    pub fn set_role(&self, role: Role) -> bool {
        self.change(|state| {
            state.role = role;
            role == Role::Active && !state.is_closed && state.activate(Instant::now())
        })
    }

    /// Runs until the service has drained, and then saves what is left.
    pub async fn run(self: &Arc<Self>, inlets: Vec<Inlet>) -> anyhow::Result<()> {
        let close = async {
            self.service.reached(Phase::Draining).await;
            self.change(|state| state.is_closed = true);
        };
        let drain = async {
            tokio::join!(close, self.pump(inlets));
            self.service.settled().await;
        };
        tokio::select! {
            () = drain => {}
            () = self.keep() => {}
        }
        self.save_the_rest().await
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state();
        let outcome = change(&mut state);
        self.service.counters.backlog.set(state.messages);
        drop(state);
        self.changed.send_replace(());
        outcome
    }

    async fn until<T>(&self, mut found: impl FnMut(&State) -> Option<T>) -> T {
        let mut changes = self.changed.subscribe();
        loop {
            if let Some(found) = found(&self.state()) {
                return found;
            }
            // The channel cannot close while `self` holds its sender.
            let _ = changes.changed().await;
        }
    }

    /// The work is finished even if the caller stops waiting for it.
    async fn with_store<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &mut Store) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let queue = self.clone();
        let work = move || work(&queue, &mut queue.store.lock().unwrap_or_else(PoisonError::into_inner));
        tokio::task::spawn_blocking(work).await?
    }
}
