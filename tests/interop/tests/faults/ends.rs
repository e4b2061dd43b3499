//! The other party of each sink, which notes the numbers that arrive.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use gateway_diffusion::{Delivery, Loss, Reason, Status, Subscriber, Topic, Update};
use gateway_runtime::codec::avro::Datum;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use tokio::net::TcpListener;

use crate::tally::Tally;

pub const PARTITIONS: i32 = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum From {
    Kafka,
    File,
    Http,
    Diffusion,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum To {
    Kafka,
    Http,
    Diffusion,
}

pub fn client(broker: &str) -> ClientConfig {
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", broker).set("reconnect.backoff.max.ms", "500");
    config
}

/// Reads for as long as the tally lives.
pub fn read_topic(broker: &str, topic: &str, tally: Weak<Mutex<Tally>>) {
    let mut config = client(broker);
    config.set("group.id", "tally").set("enable.auto.commit", "false").set("fetch.queue.backoff.ms", "10");
    let (consumer, mut partitions) = (config.create::<BaseConsumer>().unwrap(), TopicPartitionList::new());
    partitions.add_partition_range(topic, 0, PARTITIONS - 1);
    partitions.set_all_offsets(Offset::Offset(0)).unwrap();
    consumer.assign(&partitions).unwrap();
    std::thread::spawn(move || {
        while let Some(tally) = tally.upgrade() {
            if let Some(Ok(record)) = consumer.poll(Duration::from_millis(50)) {
                let number = Datum::new(&record.payload().unwrap()[5..]).long().unwrap();
                tally.lock().unwrap().add(number as u64);
            }
        }
    });
}

/// Gives the server's URL.
pub async fn take_requests(tally: Arc<Mutex<Tally>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let take = move |body: String| {
        let number = body.split([':', ',']).nth(1).unwrap().parse().unwrap();
        tally.lock().unwrap().add(number);
        std::future::ready(())
    };
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(take)).into_future());
    url
}

pub struct Watcher(pub Arc<Mutex<Tally>>);

impl Subscriber for Watcher {
    fn offer(&mut self, _: &Topic) -> Option<u64> {
        Some(0)
    }

    fn value(&mut self, _: &Topic, _: u64, update: Update<'_>) -> Delivery {
        let value: serde_json::Value = ciborium::from_reader(update.value.unwrap()).unwrap();
        self.0.lock().unwrap().add(value["n"].as_u64().unwrap());
        Delivery::Taken
    }

    fn lost(&mut self, _: &Topic, _: Loss) {}

    fn unsubscribed(&mut self, _: &Topic, _: Reason) {}

    fn status(&mut self, _: Status<'_>) {}

    fn flush(&mut self) {}
}
