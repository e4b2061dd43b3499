//! The limit: a copy on `rdkafka` alone. It converts nothing, and stores an offset before its record is confirmed.

use std::time::Duration;

use anyhow::Result;
use rdkafka::Message;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::producer::{BaseRecord, DefaultProducerContext, ThreadedProducer};

use super::world::{client, producer};

pub fn bare_copy(broker: &str, from: &str, to: &str) -> Result<()> {
    let (mut reading, writing) = (client(broker), producer(broker));
    reading.set("group.id", to).set("auto.offset.reset", "earliest").set("fetch.queue.backoff.ms", "5");
    let (consumer, producer): (BaseConsumer, ThreadedProducer<DefaultProducerContext>) =
        (reading.create()?, writing.create()?);
    consumer.subscribe(&[from])?;
    for record in consumer.iter().flatten() {
        let copy = || {
            BaseRecord::to(to)
                .key(record.key().unwrap_or_default())
                .payload(record.payload().unwrap_or_default())
        };
        while producer.send(copy()).is_err() {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    Ok(())
}
