//! The topics that the sink writes to, and which source topics map to each.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use slab::Slab;

use super::cargo::Ticket;
use super::topic::{Job, Kind, Presence, Topic};

#[derive(Default)]
pub struct Topics {
    pub all: Slab<Topic>,
    slots: HashMap<Arc<str>, usize>,
    links: BTreeSet<(Arc<str>, usize)>,
    /// The topics that have jobs, and are not pausing after an error.
    pub ready: Vec<usize>,
    last_job: u64,
}

impl Topics {
    pub fn slot(&mut self, path: &str) -> usize {
        self.slots.get(path).copied().unwrap_or_else(|| {
            let path = Arc::<str>::from(path);
            let slot = self.all.insert(Topic { path: path.clone(), ..Topic::default() });
            self.slots.insert(path, slot);
            slot
        })
    }

    pub fn enqueue(&mut self, slot: usize, kind: Option<Kind>, ticket: Option<Ticket>) {
        let jobs = &mut self.all[slot].jobs;
        self.ready.extend(jobs.is_empty().then_some(slot));
        self.last_job += 1;
        jobs.push_back(Job { number: self.last_job, kind, ticket });
    }

    pub fn link(&mut self, source: &str, slot: usize) {
        let topic = &mut self.all[slot];
        if topic.last_source.as_deref() != Some(source) {
            let source = topic.last_source.insert(source.into());
            topic.sources += usize::from(self.links.insert((source.clone(), slot)));
        }
    }

    /// Gives the topics that no other source topic maps to.
    pub fn unlink(&mut self, source: &str) -> Vec<usize> {
        let source = Arc::<str>::from(source);
        let links = self.links.extract_if((source.clone(), 0)..=(source, usize::MAX), |_| true);
        let is_stale = |slot: &usize| {
            let topic = &mut self.all[*slot];
            topic.last_source = None;
            topic.sources -= 1;
            topic.sources == 0
        };
        links.map(|(_, slot)| slot).filter(is_stale).collect()
    }

    /// Takes back a topic whose requests have been answered, or forgets it if nothing refers to it.
    pub fn put_back(&mut self, slot: usize) {
        let topic = &mut self.all[slot];
        if !topic.jobs.is_empty() {
            self.ready.push(slot);
        } else if topic.published.is_none() && topic.sources == 0 {
            self.slots.remove(&self.all.remove(slot).path);
        } else {
            topic.jobs.shrink_to(4);
        }
    }

    /// A new connection has no streams, and its server may have lost the topics.
    pub fn start_again(&mut self, restores_values: bool) {
        let mut quiet = Vec::new();
        for (slot, topic) in &mut self.all {
            topic.presence = Presence::Unknown;
            let kind =
                topic.published.filter(|kind| restores_values && !kind.is_series && topic.jobs.is_empty());
            quiet.extend(kind.map(|kind| (slot, kind)));
        }
        quiet.into_iter().for_each(|(slot, kind)| self.enqueue(slot, Some(kind), None));
    }
}
