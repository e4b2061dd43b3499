//! What has arrived at the sink.

use std::fmt;

/// Message `n` has the key `n % KEYS`.
pub const KEYS: u64 = 16;

#[derive(Default)]
pub struct Tally {
    has_arrived: Vec<bool>,
    highest: [u64; KEYS as usize],
    pub delivered: u64,
    pub repeated: u64,
    /// Those that first arrived after a later one of their key.
    pub out_of_order: u64,
}

impl Tally {
    pub fn has_all_below(&self, count: u64) -> bool {
        self.has_arrived.get(..count as usize).is_some_and(|all| !all.contains(&false))
    }

    pub fn add(&mut self, number: u64) {
        self.has_arrived.resize(self.has_arrived.len().max(number as usize + 1), false);
        if std::mem::replace(&mut self.has_arrived[number as usize], true) {
            return self.repeated += 1;
        }
        let highest = &mut self.highest[(number % KEYS) as usize];
        self.out_of_order += u64::from(number < *highest);
        *highest = number.max(*highest);
        self.delivered += 1;
    }
}

pub struct Row {
    pub sent: u64,
    /// Of those that were sent.
    pub bad: u64,
    pub delivered: u64,
    pub repeated: u64,
    pub dead: u64,
    pub out_of_order: u64,
    pub remark: String,
}

impl Row {
    fn lost(&self) -> u64 {
        self.sent.saturating_sub(self.delivered + self.dead)
    }

    pub fn holds(&self) -> bool {
        self.delivered == self.sent - self.bad && self.dead == self.bad && self.out_of_order == 0
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [self.sent, self.delivered, self.repeated, self.dead, self.lost(), self.out_of_order];
        counts.iter().try_for_each(|count| write!(f, "| {count} "))?;
        write!(f, "| {} |", self.remark)
    }
}
