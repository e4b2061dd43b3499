//! `startFrom: LATEST`.

use std::collections::HashSet;
use std::time::Duration;

use rdkafka::consumer::Consumer as _;
use rdkafka::error::KafkaResult;
use rdkafka::{Offset, TopicPartitionList};

use super::context::Consumer;

const TIMEOUT: Duration = Duration::from_secs(3);

/// `partitions`, where each for which the group has no offset starts at its present end.
///
/// That end is a number, so it can be committed: a restart then misses nothing that came after it.
pub fn at_the_end(consumer: &Consumer, partitions: &TopicPartitionList) -> KafkaResult<TopicPartitionList> {
    let mut starts = partitions.clone();
    if partitions.count() == 0 {
        return Ok(starts);
    }
    // A topic that has been deleted since would never answer.
    let subscription = consumer.subscription()?;
    let subscribed = subscription.elements();
    let topics: HashSet<_> = subscribed.iter().map(|element| element.topic()).collect();
    let mut new = TopicPartitionList::new();
    let offsets = consumer.committed_offsets(partitions.clone(), TIMEOUT)?;
    for committed in offsets.elements().iter().filter(|element| topics.contains(element.topic())) {
        committed.error()?;
        if committed.offset() == Offset::Invalid {
            new.add_partition_offset(committed.topic(), committed.partition(), Offset::End)?;
        }
    }
    if new.count() > 0 {
        for end in consumer.offsets_for_times(new, TIMEOUT)?.elements() {
            end.error()?;
            starts.set_partition_offset(end.topic(), end.partition(), end.offset())?;
        }
    }
    Ok(starts)
}
