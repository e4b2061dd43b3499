//! The consumer's properties.

use anyhow::ensure;
use gateway_manifest::KafkaSource;
use rdkafka::ClientConfig;

use crate::kafka::config::consumer_config;

const DEFAULTS: &[(&str, &str)] = &[
    ("auto.commit.interval.ms", "1000"),
    // The library's own bounds come to more than 100 MiB.
    ("queued.max.messages.kbytes", "4096"),
    // A record costs it some 400 bytes besides, which neither bound in bytes counts.
    ("queued.min.messages", "5000"),
    ("fetch.max.bytes", "1048576"),
    // A full queue would otherwise stall reading for a second.
    ("fetch.queue.backoff.ms", "5"),
    // A partition that is resumed waits for the fetch that is under way.
    ("fetch.wait.max.ms", "100"),
    ("topic.metadata.refresh.interval.ms", "5000"),
];

/// A crashed replica's partitions move within 15 s. These go together, and only with the classic protocol.
const LIVENESS: &[(&str, &str)] = &[("session.timeout.ms", "10000"), ("heartbeat.interval.ms", "2000")];

pub fn consumer(settings: &KafkaSource) -> anyhow::Result<ClientConfig> {
    let mut config = consumer_config(&settings.connection)?;
    // The library refuses a `fetch.max.bytes` below the largest message.
    let has_own_limit = config.get("message.max.bytes").is_some();
    for &(name, value) in DEFAULTS {
        if config.get(name).is_none() && !(name == "fetch.max.bytes" && has_own_limit) {
            config.set(name, value);
        }
    }
    if config.get("group.protocol") != Some("consumer")
        && LIVENESS.iter().all(|(name, _)| config.get(name).is_none())
    {
        config.extend(LIVENESS.iter().map(|(name, value)| (name.to_string(), value.to_string())));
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
        for (name, value) in [super::DEFAULTS, super::LIVENESS].concat() {
            assert!(manual.contains(&format!("| `{name}` | `{value}` |")), "{name}");
        }
    }
}
