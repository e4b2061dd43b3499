//! Kafka's client properties, as a table: the compiler never links librdkafka.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

pub const BOOTSTRAP_SERVERS: &str = "bootstrap.servers";
pub const REGISTRY_URL: &str = "schema.registry.url";
pub const REGISTRY_LOGIN_SOURCE: &str = "basic.auth.credentials.source";
pub const REGISTRY_USER_INFO: &str = "basic.auth.user.info";
pub const REGISTRY_CA: &str = "schema.registry.ssl.ca.location";

/// Other spellings of one property. Only one may reach the client, or either could win.
const ALIASES: [(&str, &str); 13] = [
    ("bootstrapServers", BOOTSTRAP_SERVERS),
    ("compression.codec", "compression.type"),
    ("delivery.timeout.ms", "message.timeout.ms"),
    ("fetch.message.max.bytes", "max.partition.fetch.bytes"),
    ("max.in.flight", "max.in.flight.requests.per.connection"),
    ("message.send.max.retries", "retries"),
    ("metadata.broker.list", BOOTSTRAP_SERVERS),
    ("queue.buffering.max.ms", "linger.ms"),
    ("request.required.acks", "acks"),
    ("sasl.mechanisms", "sasl.mechanism"),
    ("schema.registry.basic.auth.credentials.source", REGISTRY_LOGIN_SOURCE),
    ("schema.registry.basic.auth.user.info", REGISTRY_USER_INFO),
    ("servers", BOOTSTRAP_SERVERS),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Both,
    Consumer,
    Producer,
    Registry,
}

#[derive(Debug, Clone)]
pub enum Values {
    Any,
    Range(RangeInclusive<i64>),
    OneOf(Vec<&'static str>),
}

#[derive(Debug)]
pub struct Property {
    pub name: &'static str,
    pub scope: Scope,
    pub values: Values,
}

static PROPERTIES: LazyLock<Vec<Property>> = LazyLock::new(|| {
    let registry = |name, values| Property { name, scope: Scope::Registry, values };
    let own = [
        registry(REGISTRY_URL, Values::Any),
        registry(REGISTRY_LOGIN_SOURCE, Values::OneOf(vec!["URL", "USER_INFO"])),
        registry(REGISTRY_USER_INFO, Values::Any),
        registry(REGISTRY_CA, Values::Any),
        registry("auto.register.schemas", Values::OneOf(vec!["true", "false"])),
        registry("use.latest.version", Values::OneOf(vec!["true", "false"])),
        registry("use.schema.id", Values::Range(-1..=i32::MAX.into())),
        registry("key.subject.name.strategy", Values::Any),
        registry("value.subject.name.strategy", Values::Any),
    ];
    include_str!("librdkafka.txt").lines().filter_map(parse_row).chain(own).collect()
});

/// A row is `name scope`, then `min..max` or `a|b` where the values are limited.
fn parse_row(row: &'static str) -> Option<Property> {
    let mut columns = row.split(' ');
    let name = columns.next()?;
    let scope = match columns.next()? {
        "consumer" => Scope::Consumer,
        "producer" => Scope::Producer,
        _ => Scope::Both,
    };
    let values = match columns.next().map(|values| (values, values.split_once(".."))) {
        None => Values::Any,
        Some((_, Some((least, most)))) => Values::Range(least.parse().ok()?..=most.parse().ok()?),
        Some((words, None)) => Values::OneOf(words.split('|').collect()),
    };
    Some(Property { name, scope, values })
}

pub fn property(name: &str) -> Option<&'static Property> {
    let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, proper)| proper);
    PROPERTIES.iter().find(|property| property.name == name)
}

pub fn property_names() -> Vec<&'static str> {
    PROPERTIES.iter().map(|property| property.name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_and_alias_is_read() {
        assert!(include_str!("librdkafka.txt").lines().all(|row| parse_row(row).is_some()));
        assert!(ALIASES.iter().all(|(alias, proper)| property(alias).unwrap().name == *proper));
    }
}
