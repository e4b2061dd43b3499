//! A bound on bytes held, which is the back-pressure.

use tokio::sync::watch;

/// A charge never waits, so that a message larger than the limit still passes, alone.
/// Whoever charges looks for room first.
#[derive(Debug, Clone)]
pub struct Budget {
    used: watch::Sender<usize>,
    limit: usize,
}

/// Gives its bytes back when dropped.
#[derive(Debug)]
pub struct Permit {
    budget: Budget,
    bytes: usize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { used: watch::Sender::new(0), limit }
    }

    pub fn charge(&self, bytes: usize) -> Permit {
        let mut permit = Permit { budget: self.clone(), bytes: 0 };
        permit.grow(bytes);
        permit
    }

    pub fn is_full(&self) -> bool {
        *self.used.borrow() >= self.limit
    }

    pub async fn room(&self) {
        self.below(self.limit).await;
    }

    pub async fn half_free(&self) {
        self.below(self.limit.div_ceil(2)).await;
    }

    async fn below(&self, bytes: usize) {
        // The channel cannot close while `self` holds a sender.
        let _ = self.used.subscribe().wait_for(|used| *used < bytes).await;
    }
}

impl Permit {
    pub fn grow(&mut self, bytes: usize) {
        self.bytes += bytes;
        self.budget.used.send_if_modified(|used| {
            *used += bytes;
            false
        });
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.budget.used.send_if_modified(|used| {
            let may_be_awaited = *used >= self.budget.limit / 2;
            *used -= self.bytes;
            may_be_awaited
        });
    }
}
