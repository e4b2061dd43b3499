//! Keeps the subscription in step with the cluster's topics, and says whether they can be read.
//!
//! Patterns are matched here: librdkafka's have another syntax, and match prefixes.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context as _, anyhow, ensure};
use gateway_codec::java_regex::{self, Regex};
use gateway_codec::template::check_kafka_topic;
use gateway_manifest::{KafkaSource, Setting};
use rdkafka::consumer::Consumer as _;
use rdkafka::error::RDKafkaErrorCode as Code;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::context::Consumer;
use crate::spine::Service;

const INTERVAL: Duration = Duration::from_secs(2);
const TIMEOUT: Duration = Duration::from_secs(5);
/// As in Java, no pattern matches these.
const INTERNAL: [&str; 3] = ["__consumer_offsets", "__transaction_state", "__share_group_state"];

pub enum Topics {
    Names(BTreeSet<String>),
    Patterns(Vec<Regex>),
}

impl Topics {
    pub fn new(settings: &KafkaSource) -> anyhow::Result<Self> {
        let texts: Vec<String> = settings.topics.iter().map(Setting::text).collect();
        let parts: Vec<&str> = texts.iter().flat_map(|text| KafkaSource::split_topics(text)).collect();
        ensure!(!parts.is_empty(), "`topics` is empty");
        if settings.topic_is_pattern {
            let compile =
                |part| java_regex::compile(part).map_err(|why| anyhow!("the pattern {part:?}: {why}"));
            return Ok(Self::Patterns(parts.into_iter().map(compile).collect::<anyhow::Result<_>>()?));
        }
        for name in &parts {
            ensure!(
                check_kafka_topic(name.as_bytes()).is_ok(),
                "{name:?} is no Kafka topic's name; a pattern needs `topicIsPattern`"
            );
        }
        Ok(Self::Names(parts.into_iter().map(str::to_owned).collect()))
    }

    pub fn includes(&self, name: &str) -> bool {
        match self {
            Self::Names(names) => names.contains(name),
            Self::Patterns(patterns) => {
                !INTERNAL.contains(&name)
                    && patterns.iter().any(|pattern| pattern.is_match(name).unwrap_or(false))
            }
        }
    }

    /// Runs for as long as the consumer lives.
    pub async fn follow(self, service: &Arc<Service>, consumer: Weak<Consumer>) {
        let (topics, mut subscribed) = (Arc::new(self), BTreeSet::new());
        while let Some(consumer) = consumer.upgrade() {
            let (topics, service) = (topics.clone(), service.clone());
            let look = move || {
                if let Err(error) = topics.look(&service, &consumer, &mut subscribed) {
                    service.set_disconnected(&error);
                    tracing::warn!(service = service.name(), "waiting for Kafka: {error:#}");
                }
                subscribed
            };
            subscribed = spawn_blocking(look).await.unwrap_or_default();
            sleep(INTERVAL).await;
        }
    }

    fn look(
        &self,
        service: &Service,
        consumer: &Consumer,
        subscribed: &mut BTreeSet<String>,
    ) -> anyhow::Result<()> {
        match self {
            Self::Names(names) => {
                subscribe(consumer, names, subscribed)?;
                for name in names.iter().filter(|_| !service.is_connected()) {
                    let metadata = consumer.fetch_metadata(Some(name), TIMEOUT)?;
                    if let Some(error) = metadata.topics().iter().find_map(|topic| topic.error()) {
                        return Err(anyhow!("topic {name}: {}", Code::from(error)));
                    }
                }
            }
            Self::Patterns(_) => {
                let metadata = consumer.fetch_metadata(None, TIMEOUT)?;
                let names = metadata.topics().iter().map(|topic| topic.name());
                let matching: BTreeSet<_> =
                    names.filter(|name| self.includes(name)).map(str::to_owned).collect();
                subscribe(consumer, &matching, subscribed)?;
                ensure!(!matching.is_empty(), "no topic matches yet");
            }
        }
        match consumer.context().is_member() {
            true => service.set_connected(),
            false => service.set_disconnected("not yet a member of the consumer group"),
        }
        if service.is_monitored
            && let Ok(lag) = super::lag::measure(consumer)
        {
            service.counters.backlog.set(lag);
        }
        Ok(())
    }
}

fn subscribe(
    consumer: &Consumer,
    names: &BTreeSet<String>,
    subscribed: &mut BTreeSet<String>,
) -> anyhow::Result<()> {
    if names == subscribed {
        return Ok(());
    }
    if names.is_empty() {
        consumer.unsubscribe();
    } else {
        consumer
            .subscribe(&names.iter().map(String::as_str).collect::<Vec<_>>())
            .context("cannot subscribe")?;
    }
    subscribed.clone_from(names);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_names_and_no_internal_topic() {
        let patterns = [r"orders-\d+", "_.*"].map(|pattern| java_regex::compile(pattern).unwrap());
        let topics = Topics::Patterns(patterns.into());
        let names = ["orders-12", "orders-12-dlq", "old-orders-1", "orders-d", "__consumer_offsets"];
        assert_eq!(names.map(|name| topics.includes(name)), [true, false, false, false, false]);
    }
}
