//! A server does not say which topics went during an outage, nor when it has announced the last
//! that is left. So those that are not back count as gone once none has come for a while.

use std::mem;
use std::time::{Duration, Instant};

use super::link::Waiter;
use super::member::Member;
use super::{Session, State};

pub(super) const PERIOD: Duration = Duration::from_secs(5);

impl Session {
    pub(super) fn next_roll_call(&self) -> Option<Instant> {
        let State::Open(link) = &self.state else { return None };
        (link.awaited > 0).then_some(link.next_roll_call)
    }

    pub(super) fn call_roll(&mut self, now: Instant) {
        let State::Open(link) = &mut self.state else { return };
        if link.awaited == 0 || now < link.next_roll_call {
            return;
        }
        link.next_roll_call = now + PERIOD;
        let is_asking = |waiter: &Waiter| matches!(waiter, Waiter::Subscription(_));
        let awaited = self.router.awaited();
        if !link.refused.is_empty() || link.waiters.values().any(is_asking) {
            link.awaited = usize::MAX;
        } else if mem::replace(&mut link.awaited, awaited) == awaited {
            link.awaited = 0;
            self.router.members().for_each(Member::give_up_waiting);
        }
    }
}
