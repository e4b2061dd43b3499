//! One subscriber, and its share of a topic.

use std::collections::{HashMap, HashSet, VecDeque};
use std::mem;
use std::sync::Arc;

use crate::selector::any_match;
use crate::{Delivery, Event, Selector, Subscriber, Topic, Update};

pub(super) struct Member {
    pub selectors: Vec<Selector>,
    subscriber: Box<dyn Subscriber>,
    needs_flush: bool,
    /// Ids of the topics whose current value the subscriber may lack, oldest first.
    pub backlog: VecDeque<u32>,
    /// The subscriber has room for its backlog.
    pub catching_up: bool,
    /// The last event taken from each time series that is not subscribed just now.
    last_events: HashMap<Arc<str>, Event>,
    /// The topics that it had when the connection was lost, and that are not back yet.
    pub awaited: HashSet<Arc<str>>,
}

/// A subscriber's share of one topic.
pub(super) struct Taker {
    /// Where the [`Member`] is among the session's.
    pub slot: usize,
    tag: u64,
    pub lacks_value: bool,
    pub in_backlog: bool,
    last_event: Option<Event>,
}

impl Member {
    pub fn new(selector: Selector, subscriber: Box<dyn Subscriber>) -> Self {
        Self {
            selectors: vec![selector],
            awaited: HashSet::new(),
            subscriber,
            needs_flush: false,
            backlog: VecDeque::new(),
            catching_up: false,
            last_events: HashMap::new(),
        }
    }

    pub fn tell(&mut self) -> &mut dyn Subscriber {
        self.needs_flush = true;
        &mut *self.subscriber
    }

    pub fn flush(&mut self) {
        if mem::take(&mut self.needs_flush) {
            self.subscriber.flush();
        }
    }

    pub fn offer(&mut self, slot: usize, topic: &Topic) -> Option<Taker> {
        let answers = self.selectors.iter().rev().map(|selector| selector.try_matches(&topic.path));
        let Ok(matches) = any_match(answers) else {
            self.tell().lost(topic, crate::Loss::SelectorTooCostly);
            return None;
        };
        let tag = matches.then(|| self.tell().offer(topic))??;
        self.awaited.remove(&topic.path);
        let last_event = self.last_events.remove(&topic.path);
        Some(Taker { slot, tag, lacks_value: false, in_backlog: false, last_event })
    }

    pub fn deliver(&mut self, taker: &mut Taker, id: u32, topic: &Topic, update: Update<'_>) {
        if update.event.zip(taker.last_event).is_some_and(|(event, last)| is_replay(event, last)) {
            taker.lacks_value = false;
            return;
        }
        match self.tell().value(topic, taker.tag, update) {
            Delivery::Taken => {
                taker.lacks_value = false;
                taker.last_event = update.event;
            }
            Delivery::Full => {
                self.catching_up = false;
                self.owe(taker, id);
            }
        }
    }

    pub fn give_up_waiting(&mut self) {
        for path in mem::take(&mut self.awaited) {
            self.last_events.remove(&path);
            self.tell().vanished(&path);
        }
    }

    pub fn owe(&mut self, taker: &mut Taker, id: u32) {
        taker.lacks_value = true;
        if !mem::replace(&mut taker.in_backlog, true) {
            self.backlog.push_back(id);
        }
    }

    /// The topic may come back, and the server will then replay events.
    pub fn remember(&mut self, taker: &Taker, topic: &Topic) {
        if let Some(event) = taker.last_event {
            self.last_events.insert(topic.path.clone(), event);
        }
    }
}

/// A series that was removed and added again starts its sequence again, but not its clock.
fn is_replay(event: Event, last: Event) -> bool {
    event == last || (event.sequence < last.sequence && event.timestamp <= last.timestamp)
}
