//! Session locks, with which subscribers of several sessions elect one of them.

use super::link::Waiter;
use super::{Session, State, SubscriptionId};
use crate::ServiceError;
use crate::protocol::{Request, Response, SessionLock};

fn lock(name: &str, number: u64) -> SessionLock<'_> {
    SessionLock { name, number, ends_with_connection: true }
}

impl Session {
    /// Comes before the subscription, so that a free lock is granted before the first value.
    pub(super) fn ask_for_lock(&mut self, id: SubscriptionId) {
        if let Some(name) = self.member(id).and_then(|member| member.tell().lock().map(str::to_owned)) {
            self.request(&Request::Lock(lock(&name, id)), Some(Waiter::Lock(id)));
        }
    }

    pub(super) fn on_lock(&mut self, id: SubscriptionId, outcome: Result<&[u8], ServiceError>) {
        let granted =
            outcome.as_ref().ok().map(|body| Response::decode(Request::Lock(lock("", 0)).service(), body));
        if let (Some(Ok(Response::Locked(held))), State::Open(link)) = (granted, &mut self.state) {
            link.locks.insert(id, (held.name.to_owned(), held.number));
        }
        let Some(&slot) = self.slots.get(&id) else { return self.release_lock(id) };
        if self.router.member(slot).is_some_and(|member| member.tell().locked(outcome.as_ref().err())) {
            self.router.owe_every_value(slot);
        }
    }

    pub(super) fn release_lock(&mut self, id: SubscriptionId) {
        if let State::Open(link) = &mut self.state
            && let Some((name, number)) = link.locks.remove(&id)
        {
            self.request(&Request::Unlock(lock(&name, number)), None);
        }
    }
}
