//! A client session as a state machine, with no socket and no clock.
//!
//! Its driver feeds it frames and the time, carries out its [`Action`]s, and ends every burst of input
//! with [`Session::advance`].

mod backoff;
mod entry;
mod frames;
mod link;
mod locks;
mod member;
mod missing;
mod roll_call;
mod router;

use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::time::{Duration, Instant};

use backoff::Backoff;
use link::{Link, Waiter};
use member::Member;
pub use missing::{Demand, Listener};
use router::{Change, Router};

use crate::protocol::{Frame, Malformed, NEWEST_VERSION, Request, ServiceError};
use crate::{Outage, Selector, Status, Subscriber};

/// How long a closing session waits for the server's farewell.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);
/// Remembered values that a subscriber gets per burst: as many as a burst of frames may bring.
const CATCH_UP_BUDGET: usize = 1024;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The longest pause before trying anything again.
    pub reconnect_interval: Duration,
    pub connect_timeout: Duration,
    /// The largest payload of a topic.
    pub max_message_size: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Connect {
        version: u8,
    },
    Send(Vec<u8>),
    /// Drop the connection, or the attempt at one.
    Disconnect,
}

/// Chosen by the driver, and never used twice.
pub type SubscriptionId = u64;

/// Gets the body of a call's response.
pub type Reply = Box<dyn FnOnce(Result<&[u8], CallError>) + Send>;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    #[error("there is no connection, so the request was not sent")]
    NotConnected,
    #[error("the request is larger than the server's maximum message size of {0} bytes")]
    TooLarge(usize),
    #[error("the connection ended before the reply, so the outcome is unknown")]
    Interrupted,
    #[error("the server refused: {0}")]
    Refused(ServiceError),
    #[error("the server's reply broke the protocol: {0}")]
    Malformed(#[from] Malformed),
}

enum State {
    Waiting { until: Instant },
    Connecting { version: u8, deadline: Instant },
    Open(Box<Link>),
    Closing { deadline: Instant },
    Closed,
}

pub struct Session {
    limits: Limits,
    state: State,
    backoff: Backoff,
    /// Why the session is not open, for subscribers that join meanwhile.
    outage: Option<Outage>,
    router: Router,
    /// Each subscription's slot in the router.
    slots: BTreeMap<SubscriptionId, usize>,
    branches: Vec<missing::Branch>,
    /// How many times the session has opened.
    connections: u64,
    actions: VecDeque<Action>,
}

impl Session {
    /// `seed` varies the pauses between attempts.
    pub fn new(limits: Limits, seed: u64, now: Instant) -> Self {
        Self {
            limits,
            state: State::Waiting { until: now },
            backoff: Backoff::new(limits.reconnect_interval, seed),
            outage: None,
            router: Router::default(),
            slots: BTreeMap::new(),
            branches: Vec::new(),
            connections: 0,
            actions: VecDeque::new(),
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.state, State::Open(_))
    }

    /// The open connection's number, or else why there is none.
    pub fn connection(&self) -> Result<u64, Option<&Outage>> {
        if self.is_open() { Ok(self.connections) } else { Err(self.outage.as_ref()) }
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.state, State::Closed)
    }

    pub fn next_action(&mut self) -> Option<Action> {
        self.actions.pop_front()
    }

    pub fn subscribe(&mut self, id: SubscriptionId, selector: Selector, subscriber: Box<dyn Subscriber>) {
        let mut member = Member::new(selector, subscriber);
        if let Some(outage) = &self.outage {
            member.tell().status(Status::Disconnected(outage));
        }
        self.slots.insert(id, self.router.join(member));
        self.ask_for_lock(id);
        self.select(id);
    }

    /// Adds a selector to a subscription. A topic that several of them match still comes once.
    pub fn extend(&mut self, id: SubscriptionId, selector: Selector) {
        let Some(&slot) = self.slots.get(&id) else { return };
        self.request(&Request::Subscribe { selector: selector.as_str() }, Some(Waiter::Subscription(id)));
        self.router.extend(slot, selector);
    }

    pub fn unsubscribe(&mut self, id: SubscriptionId) {
        if let Some(slot) = self.slots.remove(&id) {
            self.router.leave(slot);
            self.release_lock(id);
            self.send_changes();
        }
    }

    /// The subscriber has room again for the current values that it lacks.
    pub fn resume(&mut self, id: SubscriptionId) {
        if let Some(member) = self.member(id) {
            member.catching_up = true;
        }
    }

    /// The subscriber has lost values that it took, and needs each topic's current one.
    pub fn refresh(&mut self, id: SubscriptionId) {
        if let Some(&slot) = self.slots.get(&id) {
            self.router.owe_every_value(slot);
        }
    }

    /// False if the request was not sent, which `reply` has been told.
    pub fn call(&mut self, service: u32, body: &[u8], reply: Reply) -> bool {
        let State::Open(link) = &mut self.state else {
            reply(Err(CallError::NotConnected));
            return false;
        };
        let conversation = link.open_conversation(None);
        let frame = Frame::Request { service, conversation, body }.encode();
        if frame.len() > link.max_message_size {
            reply(Err(CallError::TooLarge(link.max_message_size)));
            return false;
        }
        link.waiters.insert(conversation, Waiter::Caller(reply));
        self.actions.push_back(Action::Send(frame));
        true
    }

    pub fn close(&mut self, now: Instant) {
        match self.state {
            State::Open(_) => {
                self.actions.push_back(Action::Send(Frame::Close.encode()));
                self.enter(State::Closing { deadline: now + CLOSE_TIMEOUT });
            }
            State::Waiting { .. } | State::Connecting { .. } => self.disconnect(State::Closed),
            State::Closing { .. } | State::Closed => {}
        }
    }

    /// The connection, or the attempt at one, has failed.
    pub fn fail(&mut self, outage: Outage, now: Instant) {
        match &self.state {
            State::Closing { .. } | State::Closed => return self.disconnect(State::Closed),
            // A server that accepts sessions only to drop them is not hammered.
            State::Open(link) if now - link.opened >= self.limits.reconnect_interval => self.backoff.reset(),
            _ => {}
        }
        let until = now + self.backoff.pause();
        self.disconnect(State::Waiting { until });
        self.router.forget_topics();
        self.router.members().for_each(|member| member.tell().status(Status::Disconnected(&outage)));
        self.outage = Some(outage);
    }

    /// Does what is due and flushes the subscribers. Gives the time by which to call it again.
    pub fn advance(&mut self, now: Instant) -> Option<Instant> {
        if self.deadline().is_some_and(|deadline| deadline <= now) {
            self.expire(now);
        }
        self.call_roll(now);
        let has_more = self.router.catch_up(CATCH_UP_BUDGET);
        self.router.members().for_each(Member::flush);
        if has_more { Some(now) } else { self.deadline().into_iter().chain(self.next_roll_call()).min() }
    }

    fn deadline(&self) -> Option<Instant> {
        match &self.state {
            State::Open(link) if self.router.has_broken_topics() || link.has_refusals() => {
                Some(link.silence_deadline().min(link.next_repair))
            }
            State::Open(link) => Some(link.silence_deadline()),
            State::Waiting { until } => Some(*until),
            State::Connecting { deadline, .. } | State::Closing { deadline } => Some(*deadline),
            State::Closed => None,
        }
    }

    fn expire(&mut self, now: Instant) {
        match &mut self.state {
            State::Waiting { .. } => self.connect(NEWEST_VERSION, now),
            State::Connecting { .. } => self.fail(Outage::ConnectTimeout, now),
            State::Open(link) if now < link.silence_deadline() => {
                link.next_repair = now + self.limits.reconnect_interval;
                let branches = mem::take(&mut link.refused_branches);
                mem::take(&mut link.refused).into_iter().for_each(|id| self.select(id));
                branches.into_iter().for_each(|branch| self.register(branch));
                self.router.mend_broken_topics();
                self.send_changes();
            }
            State::Open(link) if link.probed.is_none() => {
                link.probed = Some(now);
                self.request(&Request::UserPing, None);
            }
            State::Open(_) => self.fail(Outage::Silent, now),
            State::Closing { .. } | State::Closed => self.disconnect(State::Closed),
        }
    }

    fn connect(&mut self, version: u8, now: Instant) {
        self.state = State::Connecting { version, deadline: now + self.limits.connect_timeout };
        self.actions.push_back(Action::Connect { version });
    }

    fn disconnect(&mut self, next: State) {
        self.actions.clear();
        self.actions.push_back(Action::Disconnect);
        self.enter(next);
    }

    fn enter(&mut self, next: State) {
        let State::Open(link) = mem::replace(&mut self.state, next) else { return };
        for waiter in link.waiters.into_values() {
            if let Waiter::Caller(reply) = waiter {
                reply(Err(CallError::Interrupted));
            }
        }
    }

    fn member(&mut self, id: SubscriptionId) -> Option<&mut Member> {
        self.router.member(*self.slots.get(&id)?)
    }

    fn select(&mut self, id: SubscriptionId) {
        let selectors = self.member(id).into_iter().flat_map(|member| &member.selectors);
        for selector in selectors.map(Selector::to_string).collect::<Vec<_>>() {
            self.request(&Request::Subscribe { selector: &selector }, Some(Waiter::Subscription(id)));
        }
    }

    fn send_changes(&mut self) {
        while let Some(change) = self.router.changes.pop_front() {
            let request = match &change {
                Change::Subscribe(selector) => Request::Subscribe { selector: selector.as_str() },
                Change::Unsubscribe(selector) => Request::Unsubscribe { selector: selector.as_str() },
            };
            self.request(&request, None);
        }
    }

    /// Without a connection there is nothing to ask: opening the next one subscribes afresh.
    fn request(&mut self, request: &Request<'_>, waiter: Option<Waiter>) {
        if let State::Open(link) = &mut self.state {
            let conversation = link.open_conversation(waiter);
            self.actions.push_back(Action::Send(request.frame(conversation, link.version)));
        }
    }
}
