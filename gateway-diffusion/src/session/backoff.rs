//! Pauses between attempts to connect.

use std::time::Duration;

const FIRST_PAUSE: Duration = Duration::from_millis(100);

pub(super) struct Backoff {
    longest: Duration,
    next: Duration,
    random: fastrand::Rng,
}

impl Backoff {
    pub fn new(longest: Duration, seed: u64) -> Self {
        Self { longest, next: FIRST_PAUSE, random: fastrand::Rng::with_seed(seed) }
    }

    /// Doubles each time. Up to half is taken off at random, so that clients do not return together.
    pub fn pause(&mut self) -> Duration {
        let pause = self.next.min(self.longest);
        self.next = pause.saturating_mul(2);
        pause.mul_f64(1.0 - self.random.f64() / 2.0)
    }

    pub fn reset(&mut self) {
        self.next = FIRST_PAUSE;
    }
}
