//! The Kafka sink's run loop: sends rows in order, and sends again what was not confirmed.
//!
//! The library itself rides out lost connections. Any failure that it does report ends the
//! producer: the sink gathers the remaining reports, makes a new one, and goes back to the first
//! unconfirmed row. So no record overtakes another, and no cached topic error lingers.

use std::mem;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use gateway_codec::avro::Schema;
use gateway_codec::{Error, ValueType};
use gateway_manifest::{KafkaSink, Source};
use rdkafka::ClientConfig;
use rdkafka::error::RDKafkaErrorCode as Code;
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use super::config::{producer_config, without_secrets};
use super::flight::{Flight, Window};
use super::framing::Wanted;
use super::producer::{Blame, Failed, Producer, Reports};
use super::record::{Built, RecordBuilder};
use super::round::Rounds;
use super::subjects::Subjects;
use crate::spine::{Outage, Part, Service, Shipments, Sink, Task};

/// How long a failed producer gets to report on the requests that it has in flight.
const LAST_REPORTS: Duration = Duration::from_secs(5);
/// How long records may go unconfirmed before the log says so.
const PATIENCE: Duration = Duration::from_secs(10);
const QUEUE_FULL_PAUSE: Duration = Duration::from_millis(5);

/// One sink for each lane, each with a producer of its own.
pub fn sinks(
    service: &Arc<Service>,
    settings: &KafkaSink,
    lanes: usize,
) -> anyhow::Result<Vec<Box<dyn Sink>>> {
    let config = producer_config(&settings.connection)?;
    let queue_size =
        config.create_native_config().and_then(|native| native.get("queue.buffering.max.kbytes"));
    let queue_bytes = queue_size.map_err(without_secrets)?.parse::<usize>()?.saturating_mul(1024);
    let rounds = Rounds::new(&config).map_err(without_secrets)?;
    let writes_avro = service.plan.arms.iter().any(|arm| arm.output == ValueType::Avro)
        || matches!(&service.plan.source, Source::Kafka(source) if source.key_type == ValueType::Avro);
    let registry = settings.connection.registry.as_ref().filter(|_| writes_avro);
    let subjects = registry.map(Subjects::new).transpose()?.map(Arc::new);
    let sink = |_| -> anyhow::Result<Box<dyn Sink>> {
        Ok(Box::new(Publisher {
            service: service.clone(),
            producer: Producer::new(&config, service)?,
            config: config.clone(),
            subjects: subjects.clone(),
            records: RecordBuilder::new(settings.clone(), &service.plan, queue_bytes),
            flight: Flight::default(),
            window: Window::UNLIMITED,
            rounds: rounds.clone(),
            reports: Reports::default(),
            failed: Vec::new(),
            outage: Outage::new(service, Part::Sink),
            last_news: Instant::now(),
        }))
    };
    (0..lanes).map(sink).collect()
}

struct Publisher {
    service: Arc<Service>,
    config: ClientConfig,
    producer: Producer,
    subjects: Option<Arc<Subjects>>,
    records: RecordBuilder,
    flight: Flight,
    window: Window,
    rounds: Rounds,
    reports: Reports,
    /// What the present producer has failed to deliver.
    failed: Vec<Failed>,
    outage: Outage,
    last_news: Instant,
}

/// Why no more rows can be sent now.
enum Pause {
    /// All are sent, or the window is full.
    Waiting,
    RoundClosed,
    QueueFull,
    NeedsSchemaId(Wanted),
    Failed,
}

impl Sink for Publisher {
    fn run(self: Box<Self>, shipments: Shipments) -> Task {
        Box::pin(self.publish(shipments))
    }
}

impl Publisher {
    async fn publish(mut self: Box<Self>, mut shipments: Shipments) -> anyhow::Result<()> {
        let mut is_open = true;
        loop {
            self.read_reports();
            let pause = self.send_rows();
            self.records.shrink();
            self.flight.release();
            if self.flight.is_empty() {
                self.outage.end();
            }
            match pause {
                Pause::Failed => self.recover().await,
                Pause::NeedsSchemaId(wanted) => self.register(wanted).await?,
                Pause::QueueFull => sleep(QUEUE_FULL_PAUSE).await,
                Pause::Waiting if !is_open && self.flight.is_empty() => return Ok(()),
                Pause::RoundClosed => drop(timeout_at(self.rounds.overdue(), self.producer.reported()).await),
                Pause::Waiting => tokio::select! {
                    biased;
                    shipment = shipments.recv(), if is_open => match shipment {
                        Some(shipment) => self.flight.push(shipment),
                        None => is_open = false,
                    },
                    () = self.producer.reported() => {}
                    () = sleep_until(self.last_news + PATIENCE), if self.flight.unreported() > 0 => {}
                },
            }
            self.report_a_stall();
        }
    }

    fn send_rows(&mut self) -> Pause {
        if !self.failed.is_empty() {
            return Pause::Failed;
        }
        if self.flight.unreported() == 0 {
            self.last_news = Instant::now();
        }
        if self.flight.unreported() == 0 || self.rounds.overdue() <= Instant::now() {
            self.rounds.begin();
        }
        let mut is_open = self.rounds.is_open();
        // The library would read the clock for each record.
        let now = jiff::Timestamp::now().as_millisecond();
        while self.flight.unreported() < self.window.records()
            && let Some((number, shipment, index)) = self.flight.next_wanted()
        {
            if !is_open {
                return Pause::RoundClosed;
            }
            let row = shipment.row(index);
            match self.records.build(&shipment.message(&row), &row, number) {
                Ok(Built::Record(record)) => {
                    let (topic, bytes) = (
                        record.topic,
                        record.key.map_or(0, <[u8]>::len) + record.payload.map_or(0, <[u8]>::len),
                    );
                    match self.producer.send(record.timestamp(now)) {
                        Ok(()) => {
                            self.flight.sent();
                            is_open = self.rounds.add(bytes);
                        }
                        Err(Code::QueueFull) => return Pause::QueueFull,
                        Err(Code::MessageSizeTooLarge) => {
                            shipment.reject(index, Error::new("larger than Kafka's `message.max.bytes`"));
                        }
                        Err(code) => {
                            self.failed.push(Failed { number, topic: topic.to_owned(), code });
                            return Pause::Failed;
                        }
                    }
                }
                Ok(Built::NeedsSchemaId(wanted)) => return Pause::NeedsSchemaId(wanted),
                Ok(Built::Skipped) => shipment.filter(index),
                Err(error) => shipment.reject(index, error),
            }
        }
        Pause::Waiting
    }

    fn read_reports(&mut self) {
        self.producer.take_reports(&mut self.reports);
        let Reports { delivered, failed, partitions } = &mut self.reports;
        self.rounds.reached(mem::take(partitions));
        if !delivered.is_empty() {
            self.window.widen(delivered.len());
            self.outage.reset();
            self.last_news = Instant::now();
        }
        delivered.drain(..).for_each(|number| self.flight.delivered(number));
        for failure in failed.drain(..) {
            self.flight.failed();
            self.failed.push(failure);
        }
    }

    /// Awaits `other`, while confirmed rows go on to the ledger.
    async fn meanwhile<T>(&mut self, other: impl Future<Output = T>) -> T {
        let mut other = pin!(other);
        loop {
            tokio::select! {
                outcome = &mut other => return outcome,
                () = self.producer.reported() => {
                    self.read_reports();
                    self.flight.release();
                }
            }
        }
    }

    /// Holds the lane until the registry gives an id. A refused schema is no message's fault.
    async fn register(&mut self, wanted: Wanted) -> anyhow::Result<()> {
        let service = self.service.clone();
        let subjects = self.subjects.clone().context("AVRO values need `schema.registry.url`")?;
        let schema = match wanted.writer {
            Some(id) => service.writer_schemas.get(id)?,
            None => {
                let schema = service.plan.output_schema.as_deref().and_then(Schema::of_text);
                Arc::new(schema.context("the manifest is damaged")?)
            }
        };
        let mut outage = Outage::new(&service, Part::Sink);
        loop {
            match self.meanwhile(subjects.id(&wanted.topic, wanted.part, &schema)).await {
                Ok(id) => {
                    self.records.learn_schema_id(wanted, id);
                    return Ok(());
                }
                Err(error) => self.meanwhile(outage.retry(error)).await,
            }
        }
    }

    async fn recover(&mut self) {
        self.producer.purge();
        let last_reports = async {
            while self.flight.unreported() > 0 {
                self.producer.reported().await;
                self.read_reports();
            }
        };
        // Rows with no report are sent again, and may then arrive twice.
        let _ = timeout(LAST_REPORTS, last_reports).await;

        let failed = mem::take(&mut self.failed);
        let blamed = |blame| failed.iter().filter(move |failure| Blame::of(failure.code) == blame);
        let suspects = blamed(Blame::Data).count();
        if suspects > 1 {
            // A broker refuses a whole request. Smaller ones pass, or single out the culprit.
            self.window = Window::of(suspects / 2);
        }
        for culprit in blamed(Blame::Data).filter(|_| suspects == 1).chain(blamed(Blame::TopicName)) {
            self.flight
                .reject(culprit.number, Error::new(format!("Kafka refused the record: {}", culprit.code)));
        }
        let outage = blamed(Blame::Outage).next();
        let is_outage = outage.is_some() || blamed(Blame::Bystander).count() == failed.len();
        let pause = is_outage.then(|| {
            let cause = match outage {
                Some(Failed { topic, code, .. }) => format!("topic {topic}: {code}"),
                None => self.producer.fatal_error().unwrap_or_else(|| failed[0].code.to_string()),
            };
            self.outage.retry(format!("Kafka failed: {cause}"))
        });
        self.flight.rewind();
        self.replace_producer().await;
        if let Some(pause) = pause {
            pause.await;
        }
    }

    async fn replace_producer(&mut self) {
        loop {
            match Producer::new(&self.config, &self.service) {
                Ok(producer) => return self.producer = producer,
                Err(error) => self.outage.retry(error).await,
            }
        }
    }

    fn report_a_stall(&mut self) {
        let records = self.flight.unreported();
        if records == 0 || self.last_news.elapsed() < PATIENCE {
            return;
        }
        self.last_news = Instant::now();
        tracing::warn!(
            service = self.service.name(),
            records,
            "Kafka has confirmed nothing for {PATIENCE:?}"
        );
        self.outage.note(format_args!("Kafka has confirmed nothing for {PATIENCE:?}"));
        if self.producer.fatal_error().is_some() {
            self.failed.push(Failed { number: 0, topic: String::new(), code: Code::Fatal });
        }
    }
}

impl Drop for Publisher {
    /// What a broker has confirmed must not be saved as undelivered.
    fn drop(&mut self) {
        if !std::thread::panicking() && self.flight.unreported() > 0 {
            self.read_reports();
        }
    }
}
