//! How many records of the assigned partitions the group has yet to commit.

use std::time::Duration;

use rdkafka::Offset;
use rdkafka::consumer::Consumer as _;
use rdkafka::error::KafkaResult;

use super::context::Consumer;

const TIMEOUT: Duration = Duration::from_secs(2);

/// It asks the brokers, since the library's own figure stands still while a partition is paused.
pub fn measure(consumer: &Consumer) -> KafkaResult<u64> {
    let assigned = consumer.assignment()?;
    if assigned.count() == 0 {
        return Ok(0);
    }
    let offsets_at = |place| {
        let mut partitions = assigned.clone();
        partitions.set_all_offsets(place)?;
        consumer.offsets_for_times(partitions, TIMEOUT)
    };
    let (starts, ends) = (offsets_at(Offset::Beginning)?, offsets_at(Offset::End)?);
    let committed = consumer.committed_offsets(assigned, TIMEOUT)?;
    let [starts, ends, committed] = [starts, ends, committed].map(|list| list.to_topic_map());
    let number =
        |offset: Option<&Offset>| offset.and_then(|it| u64::try_from(it.to_raw()?).ok()).unwrap_or(0);
    let behind = |(place, end)| {
        number(Some(end)).saturating_sub(number(starts.get(place)).max(number(committed.get(place))))
    };
    Ok(ends.iter().map(behind).sum())
}
