//! When an idempotent producer may be given records.
//!
//! librdkafka keeps only one request of a partition in flight. While records that have lingered wait
//! behind it, the broker's thread spins, which takes a whole core. So records go in rounds: one is
//! open while its first record lingers, and the next begins when all are reported.

use std::mem;
use std::time::Duration;

use rdkafka::ClientConfig;
use rdkafka::error::KafkaResult;
use tokio::time::Instant;

/// Handing over a full request takes about this long.
const SHORTEST: Duration = Duration::from_millis(2);
/// Few brokers take longer to answer, so records that linger this long need no rounds.
const LONG_LINGER: Duration = Duration::from_millis(50);
/// A round's size is bounded only where one request for each linger still carries this much a second.
const AMPLE_BYTES: f64 = 100e6;
/// One stuck partition, or a topic that is being created, holds the others no longer than this.
const LONGEST_WAIT: Duration = Duration::from_millis(200);
/// About what a request adds to each record.
const FRAME_BYTES: usize = 16;
/// A record counts as this much at least, so that small ones keep below `batch.num.messages`.
const LEAST_BYTES: usize = 100;
/// The clock is read once for so many records.
const STRIDE: usize = 64;

#[derive(Debug, Clone)]
pub struct Rounds {
    /// How long a round is open. `None` if there is no need for rounds.
    length: Option<Duration>,
    /// What one partition may get in a round.
    request_bytes: Option<usize>,
    began: Instant,
    bytes: usize,
    records: usize,
    /// How many partitions the last round went to.
    partitions: usize,
    reached: u64,
}

impl Rounds {
    pub fn new(config: &ClientConfig) -> KafkaResult<Self> {
        let native = config.create_native_config()?;
        let number = |name| native.get(name).map(|text| text.parse::<f64>().unwrap_or_default());
        let linger = Duration::from_secs_f64(number("linger.ms")? / 1000.0).max(SHORTEST);
        let request = number("batch.size")?
            .min(number("batch.num.messages")? * LEAST_BYTES as f64)
            .min(number("message.max.bytes")?);
        let length = (native.get("enable.idempotence")? == "true" && linger < LONG_LINGER).then_some(linger);
        let request_bytes =
            length.filter(|length| request / length.as_secs_f64() >= AMPLE_BYTES).map(|_| request as usize);
        Ok(Self {
            length,
            request_bytes,
            began: Instant::now(),
            bytes: 0,
            records: 0,
            partitions: 0,
            reached: 0,
        })
    }

    /// When the next round begins, even if some of this one is not reported.
    pub fn overdue(&self) -> Instant {
        self.began + self.length.unwrap_or_default() + LONGEST_WAIT
    }

    /// `partitions` has a bit for each that has confirmed a record.
    pub fn reached(&mut self, partitions: u64) {
        self.reached |= partitions;
    }

    pub fn begin(&mut self) {
        (self.began, self.bytes, self.records) = (Instant::now(), 0, 0);
        if self.reached != 0 {
            self.partitions = mem::take(&mut self.reached).count_ones() as usize;
        }
    }

    pub fn is_open(&self) -> bool {
        self.records == 0 || self.has_room() && self.length.is_none_or(|length| self.began.elapsed() < length)
    }

    /// Counts a record that was sent, and says whether another may follow at once.
    #[inline]
    pub fn add(&mut self, bytes: usize) -> bool {
        self.bytes += (bytes + FRAME_BYTES).max(LEAST_BYTES);
        self.records += 1;
        if self.records.is_multiple_of(STRIDE) { self.is_open() } else { self.has_room() }
    }

    /// Keys spread unevenly, so several partitions get less than a request each.
    #[inline]
    fn has_room(&self) -> bool {
        self.request_bytes.is_none_or(|request| self.bytes < request.max(request * self.partitions * 2 / 3))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounds(name: &str, value: &str) -> Rounds {
        Rounds::new(ClientConfig::new().set("enable.idempotence", "true").set(name, value)).unwrap()
    }

    /// Ten of them fill a request.
    fn records_taken(rounds: &mut Rounds) -> usize {
        1 + (1..1000).take_while(|_| rounds.add(100_000)).count()
    }

    #[tokio::test(start_paused = true)]
    async fn a_round_closes_when_its_first_record_has_lingered() {
        let mut rounds = rounds("linger.ms", "20");
        rounds.add(1);
        tokio::time::advance(Duration::from_millis(19)).await;
        assert!(rounds.is_open());
        tokio::time::advance(Duration::from_millis(1)).await;
        assert!(!rounds.is_open());
        rounds.begin();
        assert!(rounds.is_open());
    }

    #[tokio::test(start_paused = true)]
    async fn a_round_grows_with_the_partitions_that_the_last_one_reached() {
        let mut rounds = rounds("linger.ms", "2");
        assert_eq!(records_taken(&mut rounds), 10);
        rounds.reached(0b111_111);
        rounds.begin();
        rounds.begin();
        assert_eq!(records_taken(&mut rounds), 40);
    }

    #[tokio::test(start_paused = true)]
    async fn small_requests_do_not_bound_a_round() {
        for (name, value) in [("batch.size", "16384"), ("batch.num.messages", "100"), ("linger.ms", "20")] {
            assert_eq!(records_taken(&mut rounds(name, value)), 1000, "{name}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_producer_that_would_not_spin_is_never_held_back() {
        for (name, value) in [("enable.idempotence", "false"), ("linger.ms", "50")] {
            let mut rounds = rounds(name, value);
            assert_eq!(records_taken(&mut rounds), 1000);
            tokio::time::advance(Duration::from_secs(1)).await;
            assert!(rounds.is_open(), "{name}");
        }
    }
}
