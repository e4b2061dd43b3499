//! One librdkafka producer: its delivery reports, its logs, and what its errors mean.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::producer::{
    BaseRecord, DeliveryResult, Producer as _, ProducerContext, PurgeConfig, ThreadedProducer,
};
use rdkafka::{ClientConfig, ClientContext, Message};
use tokio::sync::Notify;

use super::config::without_secrets;
use super::log;
use super::reach::Reach;
use crate::spine::Service;

/// A record whose opaque value is its number in the lane.
pub type Record<'a> = BaseRecord<'a, [u8], [u8], usize>;

#[derive(Default)]
pub struct Reports {
    /// The numbers of the records that a broker has confirmed.
    pub delivered: Vec<usize>,
    pub failed: Vec<Failed>,
    /// A bit for each partition that confirmed a record. Several may share one.
    pub partitions: u64,
}

pub struct Failed {
    pub number: usize,
    pub topic: String,
    pub code: Code,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    /// This record, or another in its request, will never be taken.
    Data,
    /// No record can go to a topic of this name, such as one that Kafka keeps for itself.
    TopicName,
    /// The record only stood in the queue or the request when another failed.
    Bystander,
    /// Anything else: it may pass later, or once an operator has acted.
    Outage,
}

impl Blame {
    pub fn of(code: Code) -> Self {
        match code {
            Code::MessageSizeTooLarge
            | Code::MessageBatchTooLarge
            | Code::InvalidMessageSize
            | Code::InvalidMessage
            | Code::InvalidRecord => Self::Data,
            Code::InvalidTopic => Self::TopicName,
            Code::OutOfOrderSequenceNumber
            | Code::PurgeQueue
            | Code::PurgeInflight
            | Code::InvalidDifferentRecord
            | Code::Fatal => Self::Bystander,
            _ => Self::Outage,
        }
    }
}

pub struct Producer {
    /// `None` only while it is dropped.
    client: Option<ThreadedProducer<Context>>,
}

impl Producer {
    pub fn new(config: &ClientConfig, service: &Arc<Service>) -> anyhow::Result<Self> {
        let (mut config, reach) = (config.clone(), service.is_monitored.then(|| Reach::new(service)));
        if reach.is_some() {
            config.set("statistics.interval.ms", "1000");
        }
        let context = Context {
            service: service.name().to_owned(),
            reach: Mutex::new(reach),
            reports: Mutex::default(),
            reported: Notify::new(),
        };
        Ok(Self { client: Some(config.create_with_context(context).map_err(without_secrets)?) })
    }

    /// Copies the record into the library's queue.
    #[inline]
    pub fn send(&self, record: Record<'_>) -> Result<(), Code> {
        self.client().send(record).map_err(|(error, _)| code_of(&error))
    }

    /// Waits until there may be reports to take.
    pub async fn reported(&self) {
        self.client().context().reported.notified().await;
    }

    /// Exchanges the empty `reports` for those that have come.
    pub fn take_reports(&self, reports: &mut Reports) {
        mem::swap(&mut *self.client().context().reports(), reports);
    }

    /// Fails the records that are not yet on their way to a broker.
    pub fn purge(&self) {
        self.client().purge(PurgeConfig::default().queue().non_blocking());
    }

    /// Why the producer takes no more records, if that is so.
    pub fn fatal_error(&self) -> Option<String> {
        self.client().client().fatal_error().map(|(_, reason)| reason)
    }

    fn client(&self) -> &ThreadedProducer<Context> {
        self.client.as_ref().expect("only `drop` takes the client")
    }
}

impl Drop for Producer {
    fn drop(&mut self) {
        // Nothing more may leave from here once a successor has started.
        self.purge();
        self.client().context().reach().take();
        // Closing joins threads, which can take as long as a name look-up does.
        let client = self.client.take();
        tokio::task::spawn_blocking(move || drop(client));
    }
}

fn code_of(error: &KafkaError) -> Code {
    error.rdkafka_error_code().unwrap_or(Code::Fail)
}

struct Context {
    service: String,
    reach: Mutex<Option<Reach>>,
    reports: Mutex<Reports>,
    reported: Notify,
}

impl Context {
    fn reach(&self) -> MutexGuard<'_, Option<Reach>> {
        self.reach.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn reports(&self) -> MutexGuard<'_, Reports> {
        self.reports.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ProducerContext for Context {
    type DeliveryOpaque = usize;

    // The library reports record by record. The lane is woken only by the first that it has not seen.
    fn delivery(&self, result: &DeliveryResult<'_>, number: usize) {
        let mut reports = self.reports();
        let is_first = reports.delivered.is_empty() && reports.failed.is_empty();
        match result {
            Ok(record) => {
                reports.delivered.push(number);
                reports.partitions |= 1 << (record.partition() & 63);
            }
            Err((error, record)) => {
                reports.failed.push(Failed {
                    number,
                    topic: record.topic().to_owned(),
                    code: code_of(error),
                });
            }
        }
        drop(reports);
        if is_first {
            self.reported.notify_one();
        }
    }
}

impl ClientContext for Context {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, line: &str) {
        log::line(&self.service, level, facility, line);
    }

    fn error(&self, error: KafkaError, reason: &str) {
        log::error(&self.service, &error, reason);
        if let Some(reach) = self.reach().as_mut().filter(|_| code_of(&error) != Code::AllBrokersDown) {
            reason.clone_into(&mut reach.last_error);
        }
    }

    fn stats_raw(&self, statistics: &[u8]) {
        self.reach().iter_mut().for_each(|reach| reach.learn(statistics));
    }
}
