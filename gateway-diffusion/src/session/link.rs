//! The state of one open connection: who waits for which reply, and whether the server is alive.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::{Reply, SubscriptionId};
use crate::protocol::SessionInfo;

/// How long a server that sends no pings may be quiet before it is asked for a sign of life.
const DEFAULT_PING_PERIOD: Duration = Duration::from_secs(90);
/// A server with a short ping period is still given this long to answer.
const SHORTEST_PATIENCE: Duration = Duration::from_secs(10);

pub(super) enum Waiter {
    Subscription(SubscriptionId),
    Lock(SubscriptionId),
    /// An index into the session's branches.
    Registration(usize),
    Caller(Reply),
}

pub(super) struct Link {
    pub version: u8,
    pub opened: Instant,
    pub max_message_size: usize,
    pub waiters: HashMap<u64, Waiter>,
    /// The name and number of each session lock that is held.
    pub locks: HashMap<SubscriptionId, (String, u64)>,
    /// Subscriptions that the server refused.
    pub refused: BTreeSet<SubscriptionId>,
    pub refused_branches: Vec<usize>,
    /// How many topics of the last connection were not back at the last roll call.
    pub awaited: usize,
    pub next_roll_call: Instant,
    /// When refused subscriptions and broken topics may next be asked for.
    pub next_repair: Instant,
    last_conversation: u64,
    ping_period: Duration,
    last_heard: Instant,
    /// When the server, having gone quiet, was pinged.
    pub probed: Option<Instant>,
}

impl Link {
    pub fn new(version: u8, session: SessionInfo, awaits_topics: bool, now: Instant) -> Self {
        Self {
            version,
            opened: now,
            max_message_size: session.max_message_size.map_or(usize::MAX, |size| size as usize),
            waiters: HashMap::default(),
            locks: HashMap::default(),
            refused: BTreeSet::new(),
            refused_branches: Vec::new(),
            awaited: if awaits_topics { usize::MAX } else { 0 },
            next_roll_call: now + super::roll_call::PERIOD,
            next_repair: now,
            last_conversation: 0,
            ping_period: match session.ping_period {
                Duration::ZERO => DEFAULT_PING_PERIOD,
                period => period.min(DEFAULT_PING_PERIOD),
            },
            last_heard: now,
            probed: None,
        }
    }

    pub fn open_conversation(&mut self, waiter: Option<Waiter>) -> u64 {
        self.last_conversation += 1;
        self.waiters.extend(waiter.map(|waiter| (self.last_conversation, waiter)));
        self.last_conversation
    }

    pub fn has_refusals(&self) -> bool {
        !self.refused.is_empty() || !self.refused_branches.is_empty()
    }

    pub fn heard(&mut self, now: Instant) {
        self.last_heard = now;
        self.probed = None;
    }

    /// When to ping a server whose own ping is overdue or, after that, to give up on it.
    pub fn silence_deadline(&self) -> Instant {
        let half_period = self.ping_period / 2;
        match self.probed {
            None => self.last_heard + self.ping_period + half_period,
            Some(probed) => probed + half_period.max(SHORTEST_PATIENCE),
        }
    }
}
