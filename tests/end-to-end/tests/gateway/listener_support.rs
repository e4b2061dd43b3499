//! Writing a Kafka source's input, and watching its group.

use std::time::Duration;

use gateway_dev::kafka::Record;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::{ClientConfig, Offset, TopicPartitionList};
use serde_json::Value;

use crate::world::{Gateway, World, until};

/// A record for the first partition of the topic `in`.
pub fn record(value: impl AsRef<[u8]>) -> Record {
    Record { topic: "in".into(), value: Some(value.as_ref().to_vec()), ..Record::default() }
}

pub fn with_header(mut record: Record, name: &str, value: &str) -> Record {
    record.headers.push((name.into(), Some(value.into())));
    record
}

impl World {
    pub fn write(&self, records: impl IntoIterator<Item = Record>) {
        tokio::task::block_in_place(|| self.kafka.write(&Vec::from_iter(records))).unwrap();
    }

    pub fn listen(&self, service: &str) -> Gateway {
        self.launch(&[service]).env("ASSIGNOR", "range").spawn()
    }

    /// At least `count` records of `topic`, by partition and offset.
    pub async fn arrivals(&mut self, topic: &str, count: usize) -> Vec<Record> {
        let is_enough =
            |records: &[Record]| records.iter().filter(|record| record.topic == topic).count() >= count;
        let mut records = self.records_until(is_enough).await;
        records.retain(|record| record.topic == topic);
        records.sort_by_key(|record| (record.partition, record.offset));
        records
    }

    pub fn group(&self, name: &str) -> Group {
        self.member(name, "range")
    }

    pub fn member(&self, name: &str, assignor: &str) -> Group {
        let mut config = ClientConfig::new();
        config.set("partition.assignment.strategy", assignor);
        config.set("bootstrap.servers", self.kafka.address()).set("group.id", name);
        config
            .set("enable.auto.commit", "false")
            .set("session.timeout.ms", "4000")
            .set("heartbeat.interval.ms", "200");
        Group(config.create().unwrap())
    }
}

/// Another client of a consumer group that reads `in`.
pub struct Group(pub BaseConsumer);

impl Group {
    pub fn offset(&self, partition: i32) -> Option<i64> {
        let mut list = TopicPartitionList::new();
        list.add_partition("in", partition);
        let committed = self.0.committed_offsets(list, Duration::from_secs(10)).unwrap();
        committed.elements()[0].offset().to_raw().filter(|offset| *offset >= 0)
    }

    pub async fn reaches(&self, partition: i32, offset: i64) {
        until(|| (self.offset(partition) == Some(offset)).then_some(())).await;
        assert_eq!(self.offset(partition), Some(offset));
    }

    pub fn commit(&self, partition: i32, offset: i64) {
        let mut list = TopicPartitionList::new();
        list.add_partition_offset("in", partition, Offset::Offset(offset)).unwrap();
        self.0.commit(&list, rdkafka::consumer::CommitMode::Sync).unwrap();
    }
}

impl Gateway {
    /// Waits for exactly `count` lines of output.
    pub async fn printed_lines(&self, count: usize) -> Vec<String> {
        until(|| (self.output().matches('\n').count() >= count).then_some(())).await;
        let lines: Vec<_> = self.output().lines().map(str::to_owned).collect();
        assert_eq!(lines.len(), count, "{lines:?}");
        lines
    }

    pub async fn printed_json(&self, count: usize) -> Vec<Value> {
        self.printed_lines(count).await.iter().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
