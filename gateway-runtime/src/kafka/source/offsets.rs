//! How far each assigned partition is safe.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gateway_codec::batch::Batch;
use gateway_codec::message::Message;
use rdkafka::{Offset, TopicPartitionList};

use crate::spine::Acknowledge;

/// The offsets as one assignment sees them. What was read before a partition was last assigned
/// no longer counts: another consumer may have committed further since.
#[derive(Clone, Default)]
pub struct Offsets {
    topics: Arc<Mutex<Topics>>,
    generation: u64,
    is_withdrawn: Arc<AtomicBool>,
}

type Topics = HashMap<String, HashMap<i32, Progress>>;

struct Progress {
    since_generation: u64,
    /// The offset to go on from, unless the library has it already.
    unstored: Option<i64>,
    stored: Option<i64>,
}

pub struct News {
    pub offsets: TopicPartitionList,
    /// Whether one may lie below the group's, as after Kafka has cut a log short.
    pub may_go_back: bool,
}

impl Offsets {
    /// Starts a generation. A partition that comes with an offset is safe up to there.
    pub fn assign(&mut self, partitions: &TopicPartitionList) {
        self.generation += 1;
        let mut topics = self.lock();
        for element in partitions.elements() {
            let unstored = element.offset().to_raw().filter(|offset| *offset >= 0);
            let progress = Progress { since_generation: self.generation, unstored, stored: None };
            topics.entry(element.topic().to_owned()).or_default().insert(element.partition(), progress);
        }
    }

    pub fn revoke(&mut self, partitions: &TopicPartitionList) {
        let mut topics = self.lock();
        for element in partitions.elements() {
            topics.get_mut(element.topic()).map(|topic| topic.remove(&element.partition()));
        }
        topics.retain(|_, partitions| !partitions.is_empty());
        let has_none_left = topics.is_empty();
        drop(topics);
        if has_none_left {
            std::mem::take(&mut self.is_withdrawn).store(true, Ordering::Relaxed);
        }
    }

    /// Everything up to and including `offset` is safe.
    pub fn confirm(&self, topic: &str, partition: i32, offset: i64) {
        if let Some(progress) = self.lock().get_mut(topic).and_then(|topic| topic.get_mut(&partition))
            && progress.since_generation <= self.generation
        {
            progress.unstored = Some(offset + 1);
        }
    }

    /// The offsets that have moved since the last call.
    pub fn take_news(&self) -> News {
        let mut news = News { offsets: TopicPartitionList::new(), may_go_back: false };
        for (topic, partitions) in self.lock().iter_mut() {
            for (partition, progress) in partitions {
                if let Some(next) = progress.unstored.take() {
                    news.may_go_back |= progress.stored.replace(next).is_none_or(|last| next < last);
                    // Only a negative offset is refused.
                    let _ = news.offsets.add_partition_offset(topic, *partition, Offset::Offset(next));
                }
            }
        }
        news
    }

    fn lock(&self) -> MutexGuard<'_, Topics> {
        self.topics.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Acknowledge for Offsets {
    fn is_withdrawn(&self) -> bool {
        self.is_withdrawn.load(Ordering::Relaxed)
    }

    fn acknowledge(&self, batch: &Batch, count: usize) {
        let mut messages = batch.iter().take(count).peekable();
        while let Some(Message { topic, position, .. }) = messages.next() {
            let is_followed =
                |next: &Message<'_>| next.position.partition == position.partition && next.topic == topic;
            if !messages.peek().is_some_and(is_followed)
                && let Some((partition, offset)) = position.partition.zip(position.offset)
            {
                self.confirm(topic, partition, offset);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use gateway_codec::message::Position;

    use super::*;

    fn list(partitions: &[i32]) -> TopicPartitionList {
        let mut list = TopicPartitionList::new();
        for partition in partitions {
            list.add_partition("t", *partition);
        }
        list
    }

    fn batch(places: &[(i32, i64)]) -> Batch {
        let mut batch = Batch::default();
        for &(partition, offset) in places {
            let position =
                Position { partition: Some(partition), offset: Some(offset), ..Position::default() };
            batch.push(&Message { topic: "t", position, ..Message::default() });
        }
        batch
    }

    fn news(offsets: &Offsets) -> Vec<(i32, i64)> {
        let news = offsets.take_news().offsets.to_topic_map();
        let mut news: Vec<_> =
            news.iter().map(|((_, partition), at)| (*partition, at.to_raw().unwrap())).collect();
        news.sort();
        news
    }

    #[test]
    fn only_the_acknowledged_part_of_a_batch_counts() {
        let mut offsets = Offsets::default();
        offsets.assign(&list(&[0, 1]));
        offsets.acknowledge(&batch(&[(0, 5), (1, 7), (0, 6), (0, 7), (1, 8)]), 3);
        assert_eq!(news(&offsets), [(0, 7), (1, 8)]);
        assert_eq!(news(&offsets), []);
    }

    #[test]
    fn a_late_acknowledgement_counts_only_for_a_partition_that_was_kept() {
        let mut offsets = Offsets::default();
        offsets.assign(&list(&[0, 1, 2]));
        let earlier = offsets.clone();
        offsets.revoke(&list(&[1, 2]));
        offsets.assign(&list(&[1]));
        earlier.acknowledge(&batch(&[(0, 5), (1, 5), (2, 5)]), 3);
        assert_eq!(news(&offsets), [(0, 6)]);
    }
}
