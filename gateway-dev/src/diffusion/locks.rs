//! Session locks. The first in each queue holds the lock.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use gateway_diffusion::protocol::{Response, SessionLock};

use super::hub::SessionId;
use super::outbox::Outbox;

pub(super) struct Asker {
    pub session: SessionId,
    pub outbox: Arc<Outbox>,
    pub conversation: u64,
    pub ends_with_connection: bool,
}

#[derive(Default)]
pub(super) struct Locks {
    queues: HashMap<String, VecDeque<Asker>>,
    last_number: u64,
    /// Whether every request is refused, as for a principal that lacks the permission.
    pub are_denied: bool,
}

impl Locks {
    pub fn ask(&mut self, name: &str, asker: Asker) {
        let queue = self.queues.entry(name.to_owned()).or_default();
        queue.push_back(asker);
        if queue.len() == 1 {
            self.grant(name);
        }
    }

    /// Whether the session held it.
    pub fn release(&mut self, name: &str, session: SessionId) -> bool {
        let Some(queue) = self.queues.get_mut(name) else { return false };
        let was_held = queue.front().is_some_and(|first| first.session == session);
        queue.retain(|asker| asker.session != session);
        if queue.is_empty() {
            self.queues.remove(name);
        } else if was_held {
            self.grant(name);
        }
        was_held
    }

    pub fn release_all(&mut self, session: SessionId) {
        for name in self.queues.keys().cloned().collect::<Vec<_>>() {
            self.release(&name, session);
        }
    }

    fn grant(&mut self, name: &str) {
        self.last_number += 1;
        let Asker { outbox, conversation, ends_with_connection, .. } = &self.queues[name][0];
        let lock =
            SessionLock { name, number: self.last_number, ends_with_connection: *ends_with_connection };
        outbox.push_answer(Response::Locked(lock).frame(*conversation));
    }
}
