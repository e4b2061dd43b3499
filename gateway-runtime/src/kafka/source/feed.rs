//! Hands records to their lanes, and holds back those whose schema has yet to come.

use std::mem;
use std::sync::Arc;

use gateway_codec::ValueType;
use gateway_codec::batch::Batch;
use gateway_codec::message::{Message, Position};
use gateway_manifest::KafkaSource;
use rdkafka::message::BorrowedMessage;
use rdkafka::{Message as _, TopicPartitionList};

use super::headers;
use super::offsets::Offsets;
use super::schemas::{Readiness, Schemas};
use crate::spine::{Budget, Inlet};

#[derive(PartialEq, Eq)]
pub enum Outcome {
    Taken,
    /// It was taken, but the lanes want no more.
    Full,
    /// Its partition must be paused before the next poll.
    Held,
}

pub struct Feed {
    key_type: ValueType,
    value_type: ValueType,
    is_synchronous: bool,
    inlets: Vec<Inlet>,
    budget: Budget,
    schemas: Option<Schemas>,
    offsets: Offsets,
    /// At most one message of each partition.
    held: Batch,
    run: Run,
    packed_headers: Vec<u8>,
}

/// Records come in runs of one partition.
#[derive(Default)]
struct Run {
    topic: String,
    partition: Option<i32>,
    lane: usize,
    last_offset: Option<i64>,
}

impl Feed {
    pub fn new(settings: &KafkaSource, inlets: Vec<Inlet>, schemas: Option<Schemas>) -> Self {
        Self {
            key_type: settings.key_type,
            value_type: settings.value_type,
            is_synchronous: settings.synchronous,
            budget: inlets[0].budget().clone(),
            inlets,
            schemas,
            offsets: Offsets::default(),
            held: Batch::default(),
            run: Run::default(),
            packed_headers: Vec::new(),
        }
    }

    #[inline]
    pub fn take(&mut self, record: &BorrowedMessage<'_>) -> Outcome {
        let mut packed = mem::take(&mut self.packed_headers);
        let outcome = self.offer(&Message {
            topic: record.topic(),
            key: record.key(),
            key_type: self.key_type,
            headers: headers::read(record, &mut packed),
            value: record.payload(),
            value_type: self.value_type,
            position: Position {
                partition: Some(record.partition()),
                offset: Some(record.offset()),
                timestamp: record.timestamp().to_millis(),
                ..Position::default()
            },
            ..Message::default()
        });
        self.packed_headers = packed;
        outcome
    }

    pub fn flush(&mut self) {
        self.end_run();
        self.inlets.iter_mut().for_each(Inlet::flush);
    }

    /// Passes on the held messages whose schemas have come. True if a partition may be free again.
    pub fn release(&mut self) -> bool {
        let has_news = self.schemas.as_mut().is_some_and(Schemas::collect);
        if has_news {
            for message in mem::take(&mut self.held).iter() {
                self.offer(&message);
            }
        }
        has_news
    }

    pub fn holds(&self, topic: &str, partition: i32) -> bool {
        self.held.iter().any(|held| held.position.partition == Some(partition) && held.topic == topic)
    }

    pub fn assign(&mut self, partitions: &TopicPartitionList) {
        self.offsets.assign(partitions);
        if self.is_synchronous {
            let acknowledger = Arc::new(self.offsets.clone());
            self.inlets.iter_mut().for_each(|inlet| inlet.acknowledge_to(acknowledger.clone()));
        }
    }

    pub fn revoke(&mut self, partitions: &TopicPartitionList) {
        self.offsets.revoke(partitions);
        for held in mem::take(&mut self.held).iter() {
            if held
                .position
                .partition
                .and_then(|number| partitions.find_partition(held.topic, number))
                .is_none()
            {
                self.held.push(&held);
            }
        }
    }

    /// Ends the lanes' input. Later records are left for the next start.
    pub fn close(&mut self) {
        self.end_run();
        self.inlets.clear();
    }

    pub fn offsets(&self) -> &Offsets {
        &self.offsets
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    #[inline]
    fn offer(&mut self, message: &Message<'_>) -> Outcome {
        let refusal = match self.schemas.as_mut().map(|schemas| schemas.prepare(message)) {
            None | Some(Readiness::Ready) => None,
            Some(Readiness::Refused(error)) => Some(error),
            Some(Readiness::Pending) => {
                self.held.push(message);
                return Outcome::Held;
            }
        };
        if self.run.partition != message.position.partition || self.run.topic != message.topic {
            self.start_run(message);
        }
        self.run.last_offset = message.position.offset;
        let inlet = &mut self.inlets[self.run.lane];
        match refusal {
            None => inlet.push(message),
            Some(error) => inlet.refuse(message, error),
        }
        if inlet.is_full() { Outcome::Full } else { Outcome::Taken }
    }

    fn start_run(&mut self, message: &Message<'_>) {
        self.end_run();
        message.topic.clone_into(&mut self.run.topic);
        self.run.partition = message.position.partition;
        // A sum spreads one topic's partitions evenly.
        let partition = message.position.partition.unwrap_or_default().unsigned_abs();
        self.run.lane =
            crc32fast::hash(message.topic.as_bytes()).wrapping_add(partition) as usize % self.inlets.len();
    }

    fn end_run(&mut self) {
        if let Some((partition, offset)) = self.run.partition.zip(self.run.last_offset.take())
            && !self.is_synchronous
        {
            self.offsets.confirm(&self.run.topic, partition, offset);
        }
    }
}
