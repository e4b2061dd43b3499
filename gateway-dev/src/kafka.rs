//! Kafka, as librdkafka's mock cluster plays it.
//!
//! It makes a topic of 4 partitions on first use, and keeps only the last 5 MiB of each.

use std::collections::HashMap;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use futures_util::FutureExt;
use rdkafka::bindings::{rd_kafka_handle_mock_cluster, rd_kafka_mock_group_initial_rebalance_delay_ms};
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::KafkaResult;
use rdkafka::message::{Header, Headers, OwnedHeaders};
use rdkafka::mocking::MockCluster;
use rdkafka::producer::{BaseProducer, DefaultProducerContext, FutureProducer, FutureRecord, Producer};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};

const TIMEOUT: Duration = Duration::from_secs(20);

pub type Cluster<'a> = MockCluster<'a, DefaultProducerContext>;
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
        let thread = thread::spawn(move || match host() {
            Ok(host) => {
                let cluster = host.client().mock_cluster().expect("the host was made with a cluster");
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

    /// Makes a topic of one partition, unless it exists.
    pub fn ensure_topic(&self, name: &str) {
        let name = name.to_owned();
        let _ = self.control(move |cluster| cluster.create_topic(&name, 1, 1));
    }

    /// Blocks until `records` are stored, in order, each in its partition. Their offsets are not used.
    pub fn write(&self, records: &[Record]) -> anyhow::Result<()> {
        let producer: FutureProducer = ClientConfig::new()
            .set("bootstrap.servers", &self.address)
            .set("compression.type", "zstd")
            .set("enable.idempotence", "true")
            .create()?;
        let mut deliveries = Vec::new();
        for record in records {
            let headers = record.headers.iter().fold(OwnedHeaders::new(), |headers, (key, value)| {
                headers.insert(Header { key, value: value.as_ref() })
            });
            let mut outgoing = FutureRecord::to(&record.topic).partition(record.partition).headers(headers);
            (outgoing.key, outgoing.payload) = (record.key.as_ref(), record.value.as_ref());
            deliveries.push(producer.send_result(outgoing).map_err(|(error, _)| error)?);
        }
        producer.flush(TIMEOUT)?;
        for delivery in deliveries {
            delivery.now_or_never().context("a record was not confirmed")??.map_err(|(error, _)| error)?;
        }
        Ok(())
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

/// A client that owns a cluster, whose groups start without the usual wait of 3 seconds.
#[expect(unsafe_code, reason = "the `rdkafka` crate does not wrap this setting")]
fn host() -> KafkaResult<BaseProducer> {
    let host: BaseProducer = ClientConfig::new().set("test.mock.num.brokers", "1").create()?;
    // SAFETY: with that property the client has a cluster, which lives as long as it does.
    unsafe {
        let cluster = rd_kafka_handle_mock_cluster(host.client().native_ptr());
        rd_kafka_mock_group_initial_rebalance_delay_ms(cluster, 10);
    }
    Ok(host)
}

impl Drop for Kafka {
    fn drop(&mut self) {
        self.commands = mpsc::channel().0;
        let _ = self.thread.take().map(thread::JoinHandle::join);
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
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
