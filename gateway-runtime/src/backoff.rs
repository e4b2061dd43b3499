//! Pauses between attempts during an outage.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(100);
const LONGEST: Duration = Duration::from_secs(5);

#[derive(Debug, Default)]
pub struct Backoff {
    last: Duration,
}

impl Backoff {
    /// Sleeps twice as long as the time before.
    pub fn wait(&mut self) -> tokio::time::Sleep {
        self.last = (self.last * 2).clamp(FIRST, LONGEST);
        tokio::time::sleep(self.last)
    }
}
