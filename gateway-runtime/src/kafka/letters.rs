//! A `deadLetterTopic`: writing letters to it, and reading them back for a replay.

use std::collections::HashSet;
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context as _, anyhow};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use gateway_manifest::DeadLetterTopic;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer, ConsumerContext};
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::message::{Header, OwnedHeaders};
use rdkafka::producer::{FutureProducer, FutureRecord};
use rdkafka::util::Timeout;
use rdkafka::{ClientConfig, ClientContext, Message, Offset, TopicPartitionList};
use tokio::time::timeout;

use super::config::{consumer_config, producer_config, without_secrets};
use super::producer::Blame;
use super::{log, source};
use crate::dead_letter::{Blob, Letter};
use crate::spine::{Outage, Part, Phase, Service};

const PATIENCE: Duration = Duration::from_secs(5);
const GLANCE: Duration = Duration::from_millis(200);

/// Holds the service's name.
struct Logger(String);

impl ClientContext for Logger {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, line: &str) {
        // The connection may have the properties of the other kind of client.
        log::line(
            &self.0,
            if facility == "CONFWARN" { RDKafkaLogLevel::Debug } else { level },
            facility,
            line,
        );
    }

    fn error(&self, error: KafkaError, reason: &str) {
        if error.rdkafka_error_code() != Some(Code::PartitionEOF) {
            log::error(&self.0, &error, reason);
        }
    }
}

impl ConsumerContext for Logger {}

pub struct LetterTopic {
    name: String,
    config: ClientConfig,
    /// Made for the first letter, and again after a failure.
    producer: Mutex<Option<FutureProducer<Logger>>>,
}

impl LetterTopic {
    pub fn new(settings: &DeadLetterTopic) -> anyhow::Result<Self> {
        let (name, mut config) = (settings.name.text(), producer_config(&settings.connection)?);
        gateway_codec::template::check_kafka_topic(name.as_bytes()).context("`deadLetterTopic`")?;
        // Letters need no order, and one that is refused must not fail the others.
        config
            .remove("enable.gapless.guarantee")
            .set("acks", "all")
            .create_native_config()
            .map_err(without_secrets)?;
        Ok(Self { name, config, producer: Mutex::default() })
    }

    /// Gives back the letters that Kafka will never take, or has not confirmed by the service's deadline.
    pub async fn send(&self, service: &Arc<Service>, letters: Vec<Letter>) -> Vec<Letter> {
        let (mut is_sent, mut is_refused) = (vec![false; letters.len()], vec![false; letters.len()]);
        let ride_out = async {
            let mut outage = Outage::new(service, Part::Storage);
            while let Err(error) =
                self.attempt(service, &letters, (&mut is_sent, &mut is_refused), &outage).await
            {
                self.producer.lock().unwrap_or_else(PoisonError::into_inner).take();
                outage
                    .retry(error.context(format!("cannot write dead letters to the topic {}", self.name)))
                    .await;
            }
        };
        tokio::select! {
            biased;
            () = service.reached(Phase::Saving) => {}
            () = ride_out => {}
        }
        if is_refused.contains(&true) {
            tracing::warn!(
                service = service.name(),
                "Kafka has refused a dead letter, which goes to the file instead"
            );
        }
        letters
            .into_iter()
            .zip(is_sent)
            .filter_map(|(letter, is_sent)| (!is_sent).then_some(letter))
            .collect()
    }

    async fn attempt(
        &self,
        service: &Service,
        letters: &[Letter],
        (is_sent, is_refused): (&mut [bool], &mut [bool]),
        outage: &Outage,
    ) -> anyhow::Result<()> {
        let producer = &self.producer(service)?;
        let send =
            async |index: usize| (index, producer.send(self.record(&letters[index]), Timeout::Never).await);
        let mut sends: FuturesUnordered<_> =
            (0..letters.len()).filter(|at| !is_sent[*at] && !is_refused[*at]).map(send).collect();
        loop {
            match timeout(PATIENCE, sends.next()).await {
                Ok(None) => return Ok(()),
                Ok(Some((index, Ok(_)))) => is_sent[index] = true,
                Ok(Some((index, Err((error, _))))) => match error.rdkafka_error_code().map(Blame::of) {
                    Some(Blame::Data | Blame::TopicName) => is_refused[index] = true,
                    _ => return Err(error.into()),
                },
                Err(_) => outage
                    .note(format_args!("Kafka has not confirmed dead letters in the topic {}", self.name)),
            }
        }
    }

    fn producer(&self, service: &Service) -> anyhow::Result<FutureProducer<Logger>> {
        let mut slot = self.producer.lock().unwrap_or_else(PoisonError::into_inner);
        let make = || self.config.create_with_context(Logger(service.name().into())).map_err(without_secrets);
        let producer = slot.take().map_or_else(make, Ok)?;
        Ok(slot.insert(producer).clone())
    }

    fn record<'a>(&'a self, letter: &'a Letter) -> FutureRecord<'a, [u8], [u8]> {
        let add = |headers: OwnedHeaders, (key, value): &(String, String)| {
            headers.insert(Header { key, value: Some(value) })
        };
        let mut record =
            FutureRecord::to(&self.name).headers(letter.to_headers().iter().fold(OwnedHeaders::new(), add));
        (record.key, record.payload) =
            (letter.key.as_ref().map(Blob::bytes), letter.value.as_ref().map(Blob::bytes));
        record
    }
}

/// The letters of a topic that have been read, and are not yet marked as replayed.
pub struct Collected {
    consumer: BaseConsumer<Logger>,
    ends: TopicPartitionList,
}

/// Blocks until `out` has, as lines, each of the service's letters that no replay has dealt with.
pub fn collect(
    service: &Service,
    settings: &DeadLetterTopic,
    out: &mut impl Write,
) -> anyhow::Result<Collected> {
    let (topic, mut config) = (settings.name.text(), consumer_config(&settings.connection)?);
    config.set("group.id", &settings.replay_group).set("enable.auto.commit", "false");
    config.set("auto.offset.reset", "earliest").set("enable.partition.eof", "true");
    let consumer: BaseConsumer<_> =
        config.create_with_context(Logger(service.name().into())).map_err(without_secrets)?;
    let metadata = consumer.fetch_metadata(Some(&topic), 2 * PATIENCE)?;
    let found = metadata.topics().first().context("Kafka does not know it")?;
    found.error().map_or(Ok(()), |error| Err(anyhow!("{}", Code::from(error))))?;
    let mut unread: HashSet<i32> = found.partitions().iter().map(|partition| partition.id()).collect();
    let mut partitions = TopicPartitionList::new();
    unread
        .iter()
        .try_for_each(|partition| partitions.add_partition_offset(&topic, *partition, Offset::Stored))?;
    consumer.assign(&partitions)?;

    let (mut headers, mut ends) = (Vec::new(), std::collections::HashMap::new());
    while !unread.is_empty() {
        anyhow::ensure!(service.phase() == Phase::Running, "interrupted");
        match consumer.poll(GLANCE) {
            Some(Ok(record)) => {
                let headers = source::read_headers(&record, &mut headers);
                let line = Letter::line_of_record(service.name(), record.key(), record.payload(), headers);
                out.write_all(line.unwrap_or_default().as_bytes())?;
                ends.insert(record.partition(), record.offset() + 1);
            }
            Some(Err(KafkaError::PartitionEOF(partition))) => drop(unread.remove(&partition)),
            // An error has been logged, and passes by itself.
            Some(Err(_)) | None => {}
        }
    }
    consumer.unassign()?;
    let ends = ends.into_iter().map(|(partition, end)| ((topic.clone(), partition), Offset::Offset(end)));
    Ok(Collected { consumer, ends: TopicPartitionList::from_topic_map(&ends.collect())? })
}

impl Collected {
    pub fn commit(self) -> anyhow::Result<()> {
        if self.ends.count() > 0 {
            self.consumer
                .commit(&self.ends, CommitMode::Sync)
                .context("cannot mark the letters as replayed")?;
        }
        Ok(())
    }
}
