//! The consumer's properties.

use anyhow::ensure;
use gateway_manifest::{KafkaSource, Sink};
use rdkafka::ClientConfig;

use crate::kafka::config::{consumer_config, set_defaults};

const DEFAULTS: &[(&str, &str)] = &[
    ("auto.commit.interval.ms", "1000"),
    // The library's own bounds come to more than 100 MiB.
    ("queued.max.messages.kbytes", "4096"),
    // A record costs it some 400 bytes besides, which neither bound in bytes counts.
    ("queued.min.messages", "5000"),
    // A full queue would otherwise stall reading for a second.
    ("fetch.queue.backoff.ms", "5"),
    // A partition that is resumed waits for the fetch that is under way.
    ("fetch.wait.max.ms", "100"),
    ("topic.metadata.refresh.interval.ms", "5000"),
];

/// A crashed replica's partitions move within 15 s. These go together, and only with the classic protocol.
const LIVENESS: &[(&str, &str)] = &[("session.timeout.ms", "10000"), ("heartbeat.interval.ms", "2000")];

/// Under back-pressure the library starts every fetch with the same partition. So only as many
/// partitions move at once as have room in one fetch, and each lane needs one.
const FETCH_BYTES_A_LANE: usize = 1 << 20;
const MOST_FETCH_BYTES: usize = 8 << 20;
/// An HTTP sink has one request in flight for each partition, so it needs a little of many.
const FOR_HTTP: &[(&str, &str)] = &[("max.partition.fetch.bytes", "65536")];

pub fn consumer(settings: &KafkaSource, sink: &Sink, lanes: usize) -> anyhow::Result<ClientConfig> {
    let mut config = consumer_config(&settings.connection)?;
    set_defaults(&mut config, DEFAULTS);
    // The library refuses a `fetch.max.bytes` below the largest message.
    if config.get("message.max.bytes").is_none() {
        // It also refuses one above the largest answer.
        let lanes = if config.get("receive.message.max.bytes").is_some() { 1 } else { lanes };
        let bytes = (lanes * FETCH_BYTES_A_LANE).min(MOST_FETCH_BYTES);
        set_defaults(&mut config, &[("fetch.max.bytes", &bytes.to_string())]);
    }
    if matches!(sink, Sink::Http(_)) {
        set_defaults(&mut config, FOR_HTTP);
    }
    if config.get("group.protocol") != Some("consumer")
        && LIVENESS.iter().all(|(name, _)| config.get(name).is_none())
    {
        set_defaults(&mut config, LIVENESS);
    }
    let group = settings.consumer_group.text();
    ensure!(!group.is_empty(), "`consumerGroup` is empty");
    config
        .set("group.id", group)
        // Also for an offset that is out of range, where `latest` would skip records.
        .set("auto.offset.reset", "earliest")
        .set("enable.auto.commit", "true")
        .set("enable.auto.offset.store", "false")
        .set("enable.partition.eof", "false");
    Ok(config)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_default() {
        let manual = include_str!("../../../../docs/kafka.md");
        for (name, value) in [super::DEFAULTS, super::FOR_HTTP, super::LIVENESS].concat() {
            assert!(manual.contains(&format!("| `{name}` | `{value}` |")), "{name}");
        }
    }
}
