//! What librdkafka tells the consumer besides records.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{BaseConsumer, ConsumerContext};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode as Code};
use rdkafka::types::RDKafkaRespErr;
use rdkafka::{ClientContext, TopicPartitionList};

use crate::kafka::log;
use crate::spine::Service;

pub type Consumer = BaseConsumer<Context>;

pub enum Rebalance {
    Assign(TopicPartitionList),
    Revoke(TopicPartitionList),
}

pub struct Context {
    service: Arc<Service>,
    /// The library waits until it is answered, so there is at most one.
    rebalance: Mutex<Option<Rebalance>>,
    is_member: AtomicBool,
}

impl Context {
    pub fn new(service: Arc<Service>) -> Self {
        Self { service, rebalance: Mutex::default(), is_member: AtomicBool::new(false) }
    }

    pub fn take_rebalance(&self) -> Option<Rebalance> {
        self.rebalance.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Whether the group has let this consumer in, if only with no partition.
    pub fn is_member(&self) -> bool {
        self.is_member.load(Ordering::Relaxed)
    }
}

impl ConsumerContext for Context {
    /// Leaves the answer to the poll loop, which has the lanes at hand.
    fn rebalance(&self, _: &Consumer, kind: RDKafkaRespErr, partitions: &mut TopicPartitionList) {
        let rebalance = if kind == RDKafkaRespErr::RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS {
            self.is_member.store(true, Ordering::Relaxed);
            Rebalance::Assign(partitions.clone())
        } else {
            Rebalance::Revoke(partitions.clone())
        };
        *self.rebalance.lock().unwrap_or_else(PoisonError::into_inner) = Some(rebalance);
    }

    fn commit_callback(&self, result: KafkaResult<()>, _: &TopicPartitionList) {
        if let Some(code) = result.err().and_then(|error| error.rdkafka_error_code())
            && code != Code::NoOffset
        {
            tracing::warn!(service = self.service.name(), "Kafka did not take a commit: {code}");
        }
    }
}

impl ClientContext for Context {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, line: &str) {
        let service = self.service.name();
        if facility == "OFFSET" && matches!(level, RDKafkaLogLevel::Warning) && line.contains("offset reset")
        {
            self.service.counters.gaps.add(1);
            tracing::error!(
                service,
                "Kafka no longer has the next record, so reading goes on from its oldest: {line}"
            );
        } else {
            log::line(service, level, facility, line);
        }
    }

    fn error(&self, error: KafkaError, reason: &str) {
        match error.rdkafka_error_code() {
            Some(Code::GroupAuthorizationFailed) => {
                self.is_member.store(false, Ordering::Relaxed);
                self.service.set_disconnected(reason);
            }
            Some(
                Code::AllBrokersDown
                | Code::Authentication
                | Code::TopicAuthorizationFailed
                | Code::UnknownTopicOrPartition,
            ) => self.service.set_disconnected(reason),
            _ => {}
        }
        log::error(self.service.name(), &error, reason);
    }
}
