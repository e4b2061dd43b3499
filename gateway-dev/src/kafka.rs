//! Kafka, as librdkafka's mock cluster plays it.
//!
//! It makes a topic of 4 partitions on first use, and keeps only the last 5 MiB of each.

use std::collections::HashMap;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::message::Headers;
use rdkafka::mocking::MockCluster;
use rdkafka::producer::DefaultProducerContext;
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};

const TIMEOUT: Duration = Duration::from_secs(20);

pub type Cluster = MockCluster<'static, DefaultProducerContext>;
type Command = Box<dyn FnOnce(&Cluster) + Send>;

/// One broker, with the id [`Kafka::BROKER`]. It stops when dropped.
pub struct Kafka {
    address: String,
    /// The cluster cannot leave the thread that made it.
    commands: mpsc::Sender<Command>,
    thread: Option<thread::JoinHandle<()>>,
}

impl Kafka {
    pub const BROKER: i32 = 1;

    pub fn start() -> anyhow::Result<Self> {
        let (commands, inbox) = mpsc::channel::<Command>();
        let (started, address) = mpsc::channel();
        let thread = thread::spawn(move || match MockCluster::new(1) {
            Ok(cluster) => {
                let _ = started.send(Ok(cluster.bootstrap_servers()));
                inbox.into_iter().for_each(|command| command(&cluster));
            }
            Err(error) => drop(started.send(Err(error))),
        });
        let address = address.recv()?.context("cannot start the embedded Kafka")?;
        Ok(Self { address, commands, thread: Some(thread) })
    }

    /// `host:port`.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Runs `command` on the cluster, to make topics or inject faults.
    pub fn control<T: Send + 'static>(&self, command: impl FnOnce(&Cluster) -> T + Send + 'static) -> T {
        let (done, outcome) = mpsc::channel();
        let _ = self.commands.send(Box::new(move |cluster| drop(done.send(command(cluster)))));
        outcome.recv().expect("the cluster's thread runs until `self` is dropped")
    }

    pub fn reader(&self) -> anyhow::Result<Reader> {
        let consumer = ClientConfig::new()
            .set("bootstrap.servers", &self.address)
            .set("group.id", "gateway-dev")
            .set("enable.auto.commit", "false")
            .set("auto.offset.reset", "earliest")
            .set("fetch.wait.max.ms", "10")
            .set("reconnect.backoff.max.ms", "200")
            .create()?;
        Ok(Reader { consumer, next_offsets: HashMap::new() })
    }
}

impl Drop for Kafka {
    fn drop(&mut self) {
        self.commands = mpsc::channel().0;
        let _ = self.thread.take().map(thread::JoinHandle::join);
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub topic: String,
    pub partition: i32,
    pub offset: i64,
    pub key: Option<Vec<u8>>,
    pub headers: Vec<(String, Option<Vec<u8>>)>,
    pub value: Option<Vec<u8>>,
}

/// Reads every topic, as an ordinary consumer.
pub struct Reader {
    consumer: BaseConsumer,
    next_offsets: HashMap<(String, i32), i64>,
}

impl Reader {
    /// Blocks to fetch the records written since the last call, by topic, partition and offset.
    pub fn read_new(&mut self) -> anyhow::Result<Vec<Record>> {
        let mut ends = HashMap::new();
        let mut assignment = TopicPartitionList::new();
        for topic in self.consumer.fetch_metadata(None, TIMEOUT)?.topics() {
            for partition in topic.partitions().iter().filter(|_| topic.error().is_none()) {
                let place = (topic.name().to_owned(), partition.id());
                let (first, end) = self.consumer.fetch_watermarks(&place.0, place.1, TIMEOUT)?;
                let next = self.next_offsets.get(&place).map_or(first, |next| first.max(*next));
                if next < end {
                    assignment.add_partition_offset(&place.0, place.1, Offset::Offset(next))?;
                    ends.insert(place, end);
                }
            }
        }
        self.consumer.assign(&assignment)?;

        let deadline = Instant::now() + TIMEOUT;
        let mut records = Vec::new();
        while !ends.is_empty() {
            ensure!(Instant::now() < deadline, "the embedded Kafka did not give its records in time");
            // Errors here tell of past outages, which the consumer gets over by itself.
            let Some(Ok(message)) = self.consumer.poll(Duration::from_millis(50)) else { continue };
            let (place, next) = ((message.topic().to_owned(), message.partition()), message.offset() + 1);
            if ends.get(&place).is_some_and(|end| next >= *end) {
                ends.remove(&place);
            }
            self.next_offsets.insert(place, next);
            let headers = message.headers().into_iter().flat_map(Headers::iter);
            records.push(Record {
                topic: message.topic().to_owned(),
                partition: message.partition(),
                offset: message.offset(),
                key: message.key().map(<[u8]>::to_vec),
                headers: headers
                    .map(|header| (header.key.to_owned(), header.value.map(<[u8]>::to_vec)))
                    .collect(),
                value: message.payload().map(<[u8]>::to_vec),
            });
        }
        self.consumer.unassign()?;
        records.sort_by(|a, b| (&a.topic, a.partition, a.offset).cmp(&(&b.topic, b.partition, b.offset)));
        Ok(records)
    }
}
