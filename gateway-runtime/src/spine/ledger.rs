//! Makes each batch's outcome safe, in order, and only then acknowledges it.

use std::sync::Arc;

use gateway_codec::rows::Failure;
use gateway_manifest::OnError;
use tokio::sync::{mpsc, oneshot};

use super::Service;
use super::queue::Queue;
use super::shipment::{Buffers, Parcel};
use crate::dead_letter::{self, Casualty, Letter, describe_stage};

/// Batches that are ready together share one sync, up to this many.
const LARGEST_GROUP: usize = 16;

#[derive(Default)]
struct Letters {
    all: Vec<Letter>,
    /// How many of them hold a message that its source cannot deliver again.
    irreplaceable: usize,
}

pub(super) struct Ledger {
    service: Arc<Service>,
    queue: Arc<Queue>,
    /// Whether every message so far is safe. Nothing is acknowledged past one that is not.
    unbroken: bool,
}

impl Ledger {
    pub fn new(service: Arc<Service>, queue: Arc<Queue>) -> Self {
        Self { service, queue, unbroken: true }
    }

    pub async fn run(
        mut self,
        mut entries: mpsc::UnboundedReceiver<oneshot::Receiver<Parcel>>,
    ) -> anyhow::Result<()> {
        let mut group = Vec::new();
        while let Some(mut entry) = entries.recv().await {
            if let Ok(parcel) = entry.try_recv() {
                group.push(parcel);
            } else {
                self.close(&mut group).await;
                group.push(entry.await?);
            }
            if entries.is_empty() || group.len() == LARGEST_GROUP {
                self.close(&mut group).await;
            }
        }
        // A lane that ends early leaves batches behind.
        while let Some(parcel) = self.queue.next().await {
            group.push(parcel);
            if self.queue.is_empty() || group.len() == LARGEST_GROUP {
                self.close(&mut group).await;
            }
        }
        Ok(())
    }

    /// Keeps the letters of all these batches, then acknowledges each, and empties `group`.
    async fn close(&mut self, group: &mut Vec<Parcel>) {
        let mut letters = Letters::default();
        for parcel in group.iter_mut() {
            if parcel.is_withdrawn() {
                // Under STOP a failure has ended the lane all the same.
                self.report(&parcel.buffers, &failures(parcel));
                continue;
            }
            let messages = parcel.buffers.batch.len();
            let safe = if !parcel.claims.is_empty() {
                self.answer(parcel);
                messages
            } else if parcel.is_clean() {
                messages
            } else {
                self.write_letters(parcel, &mut letters)
            };
            parcel.safe = if self.unbroken { safe } else { 0 };
            self.unbroken &= safe == messages;
        }
        let is_kept = letters.all.is_empty() || self.keep(letters).await;
        self.unbroken &= is_kept;

        let counters = &self.service.counters;
        for parcel in group.drain(..) {
            if let Some(source) = &parcel.acknowledger
                && is_kept
                && parcel.safe > 0
            {
                source.acknowledge(&parcel.buffers.batch, parcel.safe);
            }
            counters.delivered.add(parcel.delivered);
            counters.delivered_bytes.add(parcel.delivered_bytes);
            counters.filtered.add(parcel.filtered + parcel.buffers.rows.left_out());
            counters.latency.add(parcel.since.elapsed(), parcel.buffers.batch.len());
            counters.finished.add(parcel.buffers.batch.len());
            self.queue.recycle(parcel.buffers);
        }
    }

    /// A sender still has what failed or was not confirmed, so that needs no letter.
    fn answer(&self, parcel: &Parcel) {
        let failures = failures(parcel);
        self.report(&parcel.buffers, &failures);
        let undelivered: Vec<_> = undelivered(parcel).iter().map(|casualty| casualty.message).collect();
        self.service.counters.refused.add(failures.len());
        self.service.counters.undelivered.add(undelivered.len());
        parcel.claims.iter().for_each(|claim| claim.settle(&parcel.buffers, &failures, &undelivered));
    }

    /// Returns how many of the batch's messages, from its start, are safe once `letters` are kept.
    fn write_letters(&self, parcel: &Parcel, letters: &mut Letters) -> usize {
        let Service { plan, counters, .. } = &*self.service;
        let failures = failures(parcel);
        self.report(&parcel.buffers, &failures);

        let mut casualties = undelivered(parcel);
        counters.undelivered.add(casualties.len());
        let mut safe = casualties.first().map_or(parcel.buffers.batch.len(), |first| first.message);
        if let (OnError::Stop, Some(first)) = (plan.on_error, failures.first()) {
            safe = safe.min(first.origin.message());
        }
        if plan.on_error == OnError::Skip {
            counters.skipped.add(failures.len());
        } else {
            let rows = &parcel.buffers.rows;
            casualties.extend(failures.iter().map(|failure| Casualty {
                message: failure.origin.message(),
                element: rows.element(failure.origin),
                fault: Some(&failure.fault),
                truncated: parcel.refusal.as_ref().is_some_and(|refusal| refusal.truncated),
            }));
        }
        if parcel.acknowledger.is_some() {
            // What is not acknowledged comes again, and needs no letter.
            casualties.retain(|casualty| self.unbroken && casualty.message < safe);
        }
        casualties.sort_by_key(|casualty| (casualty.message, casualty.element.map(|element| element.index)));

        letters.all.extend(Letter::of_casualties(plan, &parcel.buffers.batch, &casualties));
        if parcel.acknowledger.is_none() {
            letters.irreplaceable += casualties.len();
        }
        safe
    }

    /// Logs a batch's first failure, and under `STOP` ends the service.
    fn report(&self, buffers: &Buffers, failures: &[&Failure]) {
        let Some(first) = failures.first() else { return };
        let plan = &self.service.plan;
        let message = buffers.batch.get(first.origin.message());
        let (topic, offset, count) = (message.topic, message.position.offset, failures.len());
        let (stage, error) = (describe_stage(plan, first.fault.stage), &first.fault.error);
        tracing::warn!(service = plan.name, topic, offset, count, "a message failed at {stage}: {error}");
        if plan.on_error == OnError::Stop {
            self.service.stop();
        }
    }

    async fn keep(&self, letters: Letters) -> bool {
        let is_kept = dead_letter::keep(&self.service, letters.all).await;
        self.service.counters.lost.add(if is_kept { 0 } else { letters.irreplaceable });
        is_kept
    }
}

/// Those of the chain and of the sink, in the order of their messages.
fn failures(parcel: &Parcel) -> Vec<&Failure> {
    let mut failures: Vec<&Failure> = Vec::new();
    if parcel.is_converted() {
        failures.extend(parcel.buffers.rows.failures().iter().chain(&parcel.rejections));
        failures.sort_by_key(|failure| failure.origin.message());
    }
    failures
}

/// The messages and elements that the sink has not settled, in order.
fn undelivered(parcel: &Parcel) -> Vec<Casualty<'_>> {
    let Buffers { batch, rows, settled } = &parcel.buffers;
    let casualty = |message, element| Casualty { message, element, fault: None, truncated: false };
    if !parcel.is_converted() {
        let truncated = parcel.refusal.as_ref().is_some_and(|refusal| refusal.truncated);
        return (0..batch.len()).map(|message| Casualty { truncated, ..casualty(message, None) }).collect();
    }
    let unsettled = rows.iter().zip(settled).filter(|(_, settled)| !**settled);
    let mut origins: Vec<_> = unsettled.map(|(row, _)| row.origin).collect();
    origins.dedup();
    origins.into_iter().map(|origin| casualty(origin.message(), rows.element(origin))).collect()
}
