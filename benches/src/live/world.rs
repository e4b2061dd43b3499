//! The broker's topics, and what a process costs while it fills one.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use gateway_dev::registry::Registry;
use gateway_interop_tests::broker::broker;
use gateway_interop_tests::gateway::Gateway;
use gateway_interop_tests::java::Java;
use gateway_interop_tests::process::Process;
use rdkafka::admin::{AdminClient, AdminOptions};
use rdkafka::client::DefaultClientContext;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::producer::{BaseRecord, DefaultProducerContext, Producer, ThreadedProducer};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};

use crate::built;

pub const PARTITIONS: i32 = 4;
const PATIENCE: Duration = Duration::from_secs(60);

pub struct World {
    pub broker: &'static str,
    registry: Registry,
    java: Java,
    pub producer: ThreadedProducer<DefaultProducerContext>,
    watcher: BaseConsumer,
}

pub fn client(broker: &str) -> ClientConfig {
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", broker).set_log_level(rdkafka::config::RDKafkaLogLevel::Error);
    config
}

pub fn producer(broker: &str) -> ClientConfig {
    let mut config = client(broker);
    config
        .set("compression.type", "lz4")
        .set("enable.idempotence", "true")
        .set("partitioner", "murmur2_random");
    config
}

pub fn length(watcher: &BaseConsumer, topic: &str) -> usize {
    let end =
        |partition| watcher.fetch_watermarks(topic, partition, PATIENCE).map_or(0, |(_, end)| end as usize);
    (0..PARTITIONS).map(end).sum()
}

impl World {
    /// The schema gets the id 1, which the peers take for granted.
    pub async fn new(schema: &str) -> Result<Self> {
        let (broker, registry) = (broker().await.address("OPEN"), Registry::start(Default::default()).await?);
        registry.add(
            "first",
            &gateway_runtime::codec::avro::Schema::of_text(schema).context("not a schema")?.to_string(),
        );
        Ok(Self {
            broker,
            registry,
            java: Java::start().await,
            producer: producer(broker).create()?,
            watcher: client(broker).create()?,
        })
    }

    pub async fn new_topic(&mut self) -> String {
        let name = format!("t{}", fastrand::u64(..));
        self.java.create(&name, PARTITIONS as usize).await;
        name
    }

    /// A run at ten times the size would otherwise fill tens of gigabytes.
    pub async fn delete(&self, topics: &[&str]) -> Result<()> {
        let admin: AdminClient<DefaultClientContext> = client(self.broker).create()?;
        admin.delete_topics(topics, &AdminOptions::new()).await?;
        Ok(())
    }

    /// Goes round `messages` until the topic has `count` records, each with one of a thousand keys.
    pub async fn filled_topic(&mut self, messages: &[Vec<u8>], count: usize) -> Result<String> {
        let (topic, keys) =
            (self.new_topic().await, Vec::from_iter((0..1000).map(|key| format!("key-{key}"))));
        for (key, value) in keys.iter().cycle().zip(messages.iter().cycle()).take(count) {
            while self.producer.send(BaseRecord::to(&topic).key(key).payload(value)).is_err() {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
        self.producer.flush(PATIENCE)?;
        ensure!(self.length(&topic) == count, "not every record was written");
        Ok(topic)
    }

    pub async fn gateway(&self, service: &str, settings: &[(&str, &str)]) -> Result<Gateway> {
        let settings = [settings, &[("REGISTRY", self.registry.url())]].concat();
        Ok(Gateway::start(&built("bench-gateway")?.to_string_lossy(), service, &settings).await)
    }

    pub fn length(&self, topic: &str) -> usize {
        length(&self.watcher, topic)
    }

    pub fn reader(&self, topic: &str, partitions: i32) -> Result<BaseConsumer> {
        let reader: BaseConsumer =
            client(self.broker).set("group.id", "reader").set("enable.auto.commit", "false").create()?;
        let mut list = TopicPartitionList::new();
        list.add_partition_range(topic, 0, partitions - 1);
        list.set_all_offsets(Offset::Beginning)?;
        reader.assign(&list)?;
        Ok(reader)
    }

    /// The keys and values with which the first partition starts, by key.
    pub fn sample(&self, topic: &str, count: usize) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
        let reader = self.reader(topic, 1)?;
        let next = |_| {
            let record = reader.poll(PATIENCE).context("the topic is too short")??;
            Ok((record.key().unwrap_or_default().to_vec(), record.payload().unwrap_or_default().to_vec()))
        };
        (0..count).map(next).collect()
    }
}

pub struct Cost {
    pub nanoseconds: f64,
    pub per_second: f64,
    pub peak_mib: u64,
}

/// Waits until `done` has reached `count`. The first third, with start-up and warming up, is left out.
pub async fn cost(process: &Process, count: usize, mut done: impl FnMut() -> usize) -> Result<Cost> {
    let (mut marks, mut last) = (Vec::new(), (0, Instant::now()));
    for goal in [count / 3, count] {
        while last.0 < goal {
            ensure!(last.1.elapsed() < PATIENCE, "it stalled after {} of {count} messages", last.0);
            tokio::time::sleep(Duration::from_millis(20)).await;
            last = Some(done()).filter(|now| *now > last.0).map_or(last, |now| (now, Instant::now()));
        }
        marks.push((last.0, last.1, process.cpu()));
    }
    let messages = (marks[1].0 - marks[0].0) as f64;
    Ok(Cost {
        nanoseconds: (marks[1].2 - marks[0].2).as_nanos() as f64 / messages,
        per_second: messages / (marks[1].1 - marks[0].1).as_secs_f64(),
        peak_mib: process.peak_mib(),
    })
}
