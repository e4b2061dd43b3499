//! Shares one session's topics among its subscribers.
//!
//! A server keeps one set of topics for a session, and unsubscribing a selector would also take away
//! what another selector matches. So while it is shared, topics are given up one path at a time.

use std::collections::VecDeque;
use std::mem;

use foldhash::{HashMap, HashSet};

use super::entry::{Current, Entry};
use super::member::Member;
use crate::protocol::{PayloadError, TopicFrame};
use crate::{Loss, Reason, Selector, Spec, Topic};

/// A change to the server's set that the router wants.
pub(super) enum Change {
    Subscribe(Selector),
    Unsubscribe(Selector),
}

#[derive(Default)]
pub(super) struct Router {
    members: Vec<Option<Member>>,
    topics: HashMap<u32, Entry>,
    /// Topics whose deltas are of no use until a whole value comes.
    broken: HashSet<u32>,
    scratch: Vec<u8>,
    pub changes: VecDeque<Change>,
}

impl Router {
    pub fn member(&mut self, slot: usize) -> Option<&mut Member> {
        self.members.get_mut(slot)?.as_mut()
    }

    pub fn members(&mut self) -> impl Iterator<Item = &mut Member> {
        self.members.iter_mut().flatten()
    }

    pub fn awaited(&self) -> usize {
        self.members.iter().flatten().map(|member| member.awaited.len()).sum()
    }

    pub fn join(&mut self, member: Member) -> usize {
        let slot = self.members.iter().position(Option::is_none).unwrap_or_else(|| {
            self.members.push(None);
            self.members.len() - 1
        });
        self.members[slot] = Some(member);
        self.offer_known_topics(slot, None);
        slot
    }

    pub fn extend(&mut self, slot: usize, selector: Selector) {
        let Some(member) = self.member(slot) else { return };
        member.selectors.push(selector.clone());
        if self.members().nth(1).is_some() {
            self.offer_known_topics(slot, Some(&selector));
        }
    }

    /// The server says nothing of topics that the session already has, so those come from memory.
    fn offer_known_topics(&mut self, slot: usize, only: Option<&Selector>) {
        let Some(member) = &mut self.members[slot] else { return };
        for (&id, entry) in &mut self.topics {
            let is_taken = entry.takers.iter().any(|taker| taker.slot == slot);
            if is_taken || only.is_some_and(|selector| !selector.matches(&entry.topic.path)) {
                continue;
            }
            let Some(mut taker) = member.offer(slot, &entry.topic) else { continue };
            if !entry.topic.spec.is_set(Spec::DONT_RETAIN_VALUE) {
                member.owe(&mut taker, id);
                member.catching_up = true;
            }
            entry.takers.push(taker);
        }
    }

    pub fn owe_every_value(&mut self, slot: usize) {
        let Some(member) = &mut self.members[slot] else { return };
        let retained =
            self.topics.iter_mut().filter(|(_, entry)| !entry.topic.spec.is_set(Spec::DONT_RETAIN_VALUE));
        for (&id, entry) in retained {
            entry
                .takers
                .iter_mut()
                .filter(|taker| taker.slot == slot)
                .for_each(|taker| member.owe(taker, id));
        }
        member.catching_up = true;
    }

    pub fn leave(&mut self, slot: usize) {
        let Some(mut member) = self.members[slot].take() else { return };
        member.flush();
        if self.members().next().is_none() {
            self.topics.clear();
            return self.changes.extend(member.selectors.into_iter().map(Change::Unsubscribe));
        }
        self.topics.retain(|_, entry| {
            entry.takers.retain(|taker| taker.slot != slot);
            if entry.takers.is_empty() {
                self.changes.push_back(Change::Unsubscribe(Selector::path(&entry.topic.path)));
            }
            !entry.takers.is_empty()
        });
    }

    pub fn subscribed(&mut self, id: u32, path: &str, spec: Spec) {
        match self.topics.get_mut(&id) {
            Some(entry) if *entry.topic.path == *path && entry.topic.spec == spec => {
                entry.announced_again = true;
                return;
            }
            Some(_) => self.unsubscribed(id, Reason::Unknown),
            None => {}
        }
        let topic = Topic { path: path.into(), data_type: spec.data_type(), spec };
        let members = self.members.iter_mut().enumerate();
        let mut takers: Vec<_> =
            members.filter_map(|(slot, member)| member.as_mut()?.offer(slot, &topic)).collect();
        if takers.is_empty() {
            self.changes.push_back(Change::Unsubscribe(Selector::path(path)));
        } else {
            takers.shrink_to_fit();
            self.topics
                .insert(id, Entry { topic, takers, current: Current::default(), announced_again: false });
        }
    }

    pub fn unsubscribed(&mut self, id: u32, reason: Reason) {
        let Some(Entry { topic, takers, .. }) = self.topics.remove(&id) else { return };
        for taker in takers {
            let Some(member) = self.member(taker.slot) else { continue };
            if reason != Reason::Removed {
                member.remember(&taker, &topic);
            }
            member.tell().unsubscribed(&topic, reason);
        }
        // Somebody still wants this topic, and the server will not send it again unasked.
        if matches!(reason, Reason::Requested | Reason::BackPressure) {
            self.changes.push_back(Change::Subscribe(Selector::path(&topic.path)));
        }
    }

    /// Frames for a topic that was given up keep coming until the server has heard of it.
    pub fn update(&mut self, frame: TopicFrame<'_>, limit: usize) {
        let Some(entry) = self.topics.get_mut(&frame.id) else { return };
        let may_be_repeat = mem::take(&mut entry.announced_again) && !frame.is_delta;
        if may_be_repeat && entry.current.payload() == Some(frame.payload) {
            return;
        }
        let advanced = entry.current.advance(frame, limit, &mut self.scratch);
        if advanced.is_err() && frame.is_delta {
            self.broken.insert(frame.id);
        }
        let update = advanced.and_then(|()| {
            entry.current.update(&entry.topic, false).map_err(|cause| Loss::from(PayloadError::from(cause)))
        });
        for taker in &mut entry.takers {
            let Some(member) = &mut self.members[taker.slot] else { continue };
            match update {
                Ok(update) => member.deliver(taker, frame.id, &entry.topic, update),
                Err(loss) => member.tell().lost(&entry.topic, loss),
            }
        }
    }

    pub fn has_broken_topics(&self) -> bool {
        !self.broken.is_empty()
    }

    /// Only a new subscription makes a server send a whole value: `unsubscribed` asks for it.
    pub fn mend_broken_topics(&mut self) {
        let entries = self.broken.drain().filter_map(|id| self.topics.get(&id));
        let still_broken = entries.filter(|entry| entry.current.payload().is_none());
        self.changes.extend(still_broken.map(|entry| Change::Unsubscribe(Selector::path(&entry.topic.path))));
    }

    /// Hands each subscriber up to `budget` values of its backlog. Says whether more could go at once.
    pub fn catch_up(&mut self, budget: usize) -> bool {
        for (slot, member) in self.members.iter_mut().enumerate() {
            let Some(member) = member else { continue };
            for _ in 0..budget {
                member.catching_up &= !member.backlog.is_empty();
                let Some(id) = member.backlog.pop_front_if(|_| member.catching_up) else { break };
                let Some(entry) = self.topics.get_mut(&id) else { continue };
                let Some(taker) = entry.takers.iter_mut().find(|taker| taker.slot == slot) else { continue };
                taker.in_backlog = false;
                if taker.lacks_value
                    && entry.current.payload().is_some()
                    && let Ok(update) = entry.current.update(&entry.topic, true)
                {
                    member.deliver(taker, id, &entry.topic, update);
                }
            }
        }
        self.members().any(|member| member.catching_up)
    }

    /// Topic ids and values last only as long as a connection.
    pub fn forget_topics(&mut self) {
        for entry in mem::take(&mut self.topics).into_values() {
            for taker in &entry.takers {
                if let Some(member) = self.member(taker.slot) {
                    member.remember(taker, &entry.topic);
                    member.awaited.insert(entry.topic.path.clone());
                }
            }
        }
        self.members().for_each(|member| member.backlog.clear());
        self.broken.clear();
        self.changes.clear();
    }
}
