//! librdkafka's properties: the user's, over defaults that behave as Java's producer does.

use anyhow::anyhow;
use gateway_manifest::KafkaConnection;
use gateway_manifest::java_properties::{JAAS, Login, PASSWORD, USERNAME, translate};
use rdkafka::ClientConfig;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::KafkaError;

use super::stores::{self, Identity, Stores};

const SHARED_DEFAULTS: &[(&str, &str)] = &[
    ("client.id", "gatewayc"),
    // Until this has passed, the library is silent about a missing topic.
    ("topic.metadata.propagation.max.ms", "3000"),
    ("socket.keepalive.enable", "true"),
    // The built-in OpenSSL knows no system's folder of certificates.
    ("ssl.ca.location", "probe"),
];

const PRODUCER_DEFAULTS: &[(&str, &str)] = &[
    ("partitioner", "murmur2_random"),
    // A record never expires: an outage must not become a failure.
    ("message.timeout.ms", "0"),
    // Under load, a request fills while the one before it is on its way.
    ("linger.ms", "2"),
    ("message.max.bytes", KafkaConnection::LARGEST_MESSAGE),
];

/// Without the second, records behind a refused request would overtake it.
const IDEMPOTENT: &[(&str, &str)] = &[("enable.idempotence", "true"), ("enable.gapless.guarantee", "true")];

/// Without idempotence, only this keeps retries in order.
const NOT_IDEMPOTENT: &[(&str, &str)] = &[("max.in.flight.requests.per.connection", "1")];

/// The user's properties over the defaults that consumers share with producers.
pub fn consumer_config(connection: &KafkaConnection) -> anyhow::Result<ClientConfig> {
    let mut config = ClientConfig::new();
    for (name, value) in &connection.properties {
        let (name, value) = translate(name, &value.text()).map_err(|reason| bad_value(name, reason))?;
        config.set(name, value);
    }
    replace_jaas(&mut config)?;
    replace_stores(&mut config)?;
    refresh_as_java_does(&mut config);
    set_defaults(&mut config, SHARED_DEFAULTS);
    config.set_log_level(if config.get("debug").is_some() {
        RDKafkaLogLevel::Debug
    } else {
        RDKafkaLogLevel::Info
    });
    Ok(config)
}

pub fn producer_config(connection: &KafkaConnection) -> anyhow::Result<ClientConfig> {
    let mut config = consumer_config(connection)?;
    let ordering = if allows_idempotence(&config) { IDEMPOTENT } else { NOT_IDEMPOTENT };
    set_defaults(&mut config, PRODUCER_DEFAULTS);
    set_defaults(&mut config, ordering);
    // The sink waits for a report on every record.
    config.set("delivery.report.only.error", "false");
    Ok(config)
}

fn bad_value(name: &str, reason: &str) -> anyhow::Error {
    anyhow!("the Kafka property `{name}` cannot take its value: {reason}")
}

fn replace_jaas(config: &mut ClientConfig) -> anyhow::Result<()> {
    if let Some(text) = config.get(JAAS) {
        let login = Login::from_jaas(text).map_err(|reason| bad_value(JAAS, reason))?;
        set_defaults(config.remove(JAAS), &[(USERNAME, &login.username), (PASSWORD, &login.password)]);
    }
    Ok(())
}

fn replace_stores(config: &mut ClientConfig) -> anyhow::Result<()> {
    let stores = Stores::read("", |name| config.get(name).map(str::to_owned))?;
    for name in stores::PROPERTIES {
        config.remove(name);
    }
    if let Some(pem) = stores.authorities {
        config.set("ssl.ca.pem", pem);
    }
    if let Some(Identity { key, chain }) = stores.identity {
        config.remove("ssl.key.password").set("ssl.key.pem", key).set("ssl.certificate.pem", chain);
    }
    Ok(())
}

/// Java asks for new metadata at this age, while librdkafka only forgets the old.
fn refresh_as_java_does(config: &mut ClientConfig) {
    const LONGEST_INTERVAL: u32 = 3_600_000;
    if let Some(age) = config.get("metadata.max.age.ms").and_then(|age| age.parse::<u32>().ok())
        && config.get("topic.metadata.refresh.interval.ms").is_none()
    {
        config.remove("metadata.max.age.ms");
        config.set("topic.metadata.refresh.interval.ms", age.min(LONGEST_INTERVAL).to_string());
    }
}

pub fn set_defaults(config: &mut ClientConfig, defaults: &[(&str, &str)]) {
    for &(name, value) in defaults {
        // Authorities that the user gives as text replace the system's.
        let is_replaced = name == "ssl.ca.location" && config.get("ssl.ca.pem").is_some();
        if config.get(name).is_none() && !is_replaced {
            config.set(name, value);
        }
    }
}

/// As in Java, settings that rule idempotence out turn it off, unless it is asked for.
fn allows_idempotence(config: &ClientConfig) -> bool {
    if let Some(asked) = config.get("enable.idempotence") {
        return ["true", "t", "1"].iter().any(|yes| asked.eq_ignore_ascii_case(yes));
    }
    let number = |name| config.get(name)?.trim().parse::<i64>().ok();
    number("acks").is_none_or(|acks| acks == -1)
        && number("retries") != Some(0)
        && number("max.in.flight.requests.per.connection").is_none_or(|most| most <= 5)
}

/// The library's own text for a bad property quotes the value, which may be a secret.
pub fn without_secrets(error: KafkaError) -> anyhow::Error {
    match error {
        KafkaError::ClientConfig(_, _, name, _) => {
            anyhow!("the Kafka property `{name}` cannot take its value")
        }
        KafkaError::ClientCreation(reason) => anyhow!("cannot make a Kafka client: {reason}"),
        other => anyhow!("cannot make a Kafka client: {other}"),
    }
}

#[cfg(test)]
mod tests {
    use gateway_manifest::Setting;
    use rdkafka::producer::BaseProducer;
    use rdkafka::types::RDKafkaConfRes;

    use super::*;

    fn config(properties: &[(&str, &str)]) -> ClientConfig {
        let properties = properties.iter().map(|(name, value)| (name.to_string(), Setting::literal(*value)));
        producer_config(&KafkaConnection { properties: properties.collect(), ..KafkaConnection::default() })
            .unwrap()
    }

    #[test]
    fn a_default_gives_way_to_the_users_property() {
        let config = config(&[("ssl.ca.pem", "text"), ("partitioner", "random")]);
        assert_eq!(config.get("ssl.ca.location"), None);
        assert_eq!(config.get("partitioner"), Some("random"));
        assert_eq!(config.get("enable.idempotence"), Some("true"));
    }

    #[test]
    fn settings_that_rule_out_idempotence_still_make_a_producer() {
        for property in [("acks", "1"), ("retries", "0"), ("enable.idempotence", "false"), ("acks", "all")] {
            config(&[property]).create::<BaseProducer>().unwrap();
        }
    }

    #[test]
    fn what_a_look_up_gave_is_translated() {
        let config = config(&[
            (JAAS, "ScramLoginModule required username=me password='p w';"),
            ("buffer.memory", "33554432"),
            ("ssl.endpoint.identification.algorithm", ""),
            ("metadata.max.age.ms", "5000"),
        ]);
        assert_eq!((config.get(USERNAME), config.get(PASSWORD)), (Some("me"), Some("p w")));
        assert_eq!(config.get("queue.buffering.max.kbytes"), Some("32768"));
        assert_eq!(config.get("topic.metadata.refresh.interval.ms"), Some("5000"));
        config.create::<BaseProducer>().unwrap();
    }

    #[test]
    fn a_bad_value_is_not_quoted() {
        let error = config(&[("security.protocol", "hunter2")]).create::<BaseProducer>().err().unwrap();
        assert_eq!(
            without_secrets(error).to_string(),
            "the Kafka property `security.protocol` cannot take its value"
        );
    }

    #[test]
    fn the_manual_lists_every_default() {
        let manual = include_str!("../../../docs/kafka.md");
        for (name, value) in [SHARED_DEFAULTS, PRODUCER_DEFAULTS, IDEMPOTENT, NOT_IDEMPOTENT].concat() {
            assert!(manual.contains(&format!("| `{name}` | `{value}` |")), "{name}");
        }
    }

    #[test]
    fn the_library_knows_every_property_in_the_compilers_table() {
        let table = include_str!("../../../gateway-compiler/src/kafka/librdkafka.txt");
        let lines = table.lines().filter(|line| !line.starts_with('#'));
        let names: Vec<_> = lines.filter_map(|line| line.split_whitespace().next()).collect();
        assert!(names.len() > 90);
        let is_unknown = |name: &&str| {
            let set = ClientConfig::new().set(*name, "1").create_native_config();
            matches!(set, Err(KafkaError::ClientConfig(RDKafkaConfRes::RD_KAFKA_CONF_UNKNOWN, ..)))
        };
        assert!(is_unknown(&"linger.mss"));
        assert_eq!(names.into_iter().filter(is_unknown).collect::<Vec<_>>(), [""; 0]);
    }
}
