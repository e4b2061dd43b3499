//! Kafka's client properties, as a table: the compiler never links librdkafka.

pub mod refusals;
pub mod x4;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use gateway_manifest::java_properties::{JAAS, PASSWORD, USERNAME};

pub const BOOTSTRAP_SERVERS: &str = "bootstrap.servers";
pub const PROTOCOL: &str = "security.protocol";
pub const REGISTRY_URL: &str = "schema.registry.url";
const REGISTRY_LOGIN_SOURCE: &str = "basic.auth.credentials.source";
pub const REGISTRY_USER_INFO: &str = "basic.auth.user.info";
pub const REGISTRY_CA: &str = "schema.registry.ssl.ca.location";

/// Other spellings of one property. Only one may reach the client, or either could win.
const ALIASES: &[(&str, &str)] = &[
    ("bootstrapServers", BOOTSTRAP_SERVERS),
    ("compression.codec", "compression.type"),
    ("fetch.max.wait.ms", "fetch.wait.max.ms"),
    ("fetch.message.max.bytes", "max.partition.fetch.bytes"),
    ("max.in.flight", "max.in.flight.requests.per.connection"),
    ("max.request.size", "message.max.bytes"),
    ("message.send.max.retries", "retries"),
    ("metadata.broker.list", BOOTSTRAP_SERVERS),
    ("partitioner.class", "partitioner"),
    ("queue.buffering.max.ms", "linger.ms"),
    ("receive.buffer.bytes", "socket.receive.buffer.bytes"),
    ("request.required.acks", "acks"),
    ("sasl.mechanisms", "sasl.mechanism"),
    ("schema.registry.basic.auth.credentials.source", REGISTRY_LOGIN_SOURCE),
    ("schema.registry.basic.auth.user.info", REGISTRY_USER_INFO),
    ("send.buffer.bytes", "socket.send.buffer.bytes"),
    ("servers", BOOTSTRAP_SERVERS),
];

/// Ways to give one thing. One place may set only one of a group, and it replaces the others.
const RIVALS: &[&[&str]] = &[
    &[JAAS, USERNAME],
    &[JAAS, PASSWORD],
    &["buffer.memory", "queue.buffering.max.kbytes"],
    &["ssl.truststore.location", "ssl.truststore.certificates", "ssl.ca.location", "ssl.ca.pem"],
    &["ssl.keystore.location", "ssl.keystore.key", "ssl.key.location", "ssl.key.pem"],
    &[
        "ssl.keystore.location",
        "ssl.keystore.certificate.chain",
        "ssl.certificate.location",
        "ssl.certificate.pem",
    ],
    &["schema.registry.ssl.truststore.location", "schema.registry.ssl.truststore.certificates", REGISTRY_CA],
    &["schema.registry.ssl.keystore.location", "schema.registry.ssl.keystore.key"],
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Both,
    Consumer,
    Producer,
    Registry,
    /// Java's alone, and harmless to leave out.
    Ignored,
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

const TABLES: [&str; 2] = [include_str!("librdkafka.txt"), include_str!("java.txt")];

static PROPERTIES: LazyLock<Vec<Property>> =
    LazyLock::new(|| TABLES.into_iter().flat_map(str::lines).filter_map(parse_row).collect());

/// A row is `name scope`, then `min..max` or `a|b` where the values are limited.
fn parse_row(row: &'static str) -> Option<Property> {
    let mut columns = row.split(' ');
    let name = columns.next()?;
    let scope = match columns.next()? {
        "consumer" => Scope::Consumer,
        "producer" => Scope::Producer,
        "registry" => Scope::Registry,
        "ignored" => Scope::Ignored,
        "both" => Scope::Both,
        _ => return None,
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
    PROPERTIES.iter().map(|property| property.name).chain(ALIASES.iter().map(|(alias, _)| *alias)).collect()
}

pub fn are_rivals(one: &str, other: &str) -> bool {
    RIVALS.iter().any(|group| group.contains(&one) && group.contains(&other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_and_alias_is_read() {
        assert!(TABLES.into_iter().flat_map(str::lines).all(|row| parse_row(row).is_some()));
        assert!(ALIASES.iter().all(|(alias, proper)| property(alias).unwrap().name == *proper));
        assert!(RIVALS.concat().into_iter().all(|name| property(name).is_some()));
    }
}
