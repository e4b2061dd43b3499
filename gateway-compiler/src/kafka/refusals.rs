//! Java's properties and values that cannot be honoured, each with the way on.

use gateway_manifest::java_properties::simple_name;

const LOGINS: &str = "log in with PLAIN, SCRAM or mutual TLS";
const NO_JAVA: &str = "no Java class can run here: remove the property";

/// By the start of the name.
const PROPERTIES: &[(&str, &str)] = &[
    ("auto.offset.reset", "write `startFrom: EARLIEST` or `startFrom: LATEST` in the source"),
    ("bearer.auth.", "log in to the registry with `basic.auth.user.info` or a key store"),
    ("config.providers", "write `${env:NAME}` or `${file:PATH}` in the values"),
    ("delivery.timeout.ms", "remove it: a record is held until Kafka confirms it, so that none is dropped"),
    ("group.id", "write `consumerGroup` in the source"),
    ("interceptor.classes", "no Java class can run here: use a function in `converters.rs`"),
    ("sasl.client.callback.", LOGINS),
    ("sasl.kerberos.", LOGINS),
    ("sasl.login.", LOGINS),
    ("sasl.oauthbearer.", LOGINS),
    ("security.providers", NO_JAVA),
    ("ssl.engine.factory.class", NO_JAVA),
    ("ssl.provider", NO_JAVA),
    ("transaction", "remove it: there are no transactions, and each record is delivered at least once"),
];

const STRATEGIES: [&str; 3] = ["TopicNameStrategy", "RecordNameStrategy", "TopicRecordNameStrategy"];
const NUMBERS: [&str; 5] = ["Short", "Integer", "Long", "Float", "Double"];
const OTHER_TYPES: [&str; 9] =
    ["String", "ByteArray", "ByteBuffer", "Bytes", "UUID", "Void", "Json", "KafkaJson", "KafkaAvro"];

/// The way on from a property that is in no table, if Java knows it.
pub fn of_property(name: &str) -> Option<&'static str> {
    PROPERTIES.iter().find(|(start, _)| name.starts_with(start)).map(|(_, way_on)| *way_on)
}

pub fn of_value(name: &str, value: &str) -> Option<&'static str> {
    let (is_fine, way_on) = match name.trim_start_matches("schema.registry.") {
        "enable.auto.commit" => (
            value.eq_ignore_ascii_case("false"),
            "remove it: the source commits by itself, and `synchronous: false` lets it commit without waiting",
        ),
        "ssl.enabled.protocols" => {
            (value.contains("TLSv1.2"), "TLS 1.2 and 1.3 are both offered: limit the versions on the server")
        }
        "key.subject.name.strategy" | "value.subject.name.strategy" => (
            STRATEGIES.contains(&simple_name(value)),
            "expected `TopicNameStrategy`, `RecordNameStrategy` or `TopicRecordNameStrategy`",
        ),
        _ if name.ends_with("serializer") => (
            serialized_type(value)
                .is_some_and(|found| NUMBERS.contains(&found) || OTHER_TYPES.contains(&found)),
            "no Java class can run here: use `keyType`, `valueType` or a function in `converters.rs`",
        ),
        _ => return None,
    };
    (!is_fine).then_some(way_on)
}

/// The key to write for a serializer of numbers, whose bytes no default gives.
pub fn instead_of_serializer(name: &str, class: &str) -> Option<String> {
    let (part, _) = name.split_once('.').filter(|_| name.ends_with("serializer"))?;
    let number = serialized_type(class).filter(|found| NUMBERS.contains(found))?;
    Some(format!("{part}Type: {}", number.to_uppercase()))
}

fn serialized_type(class: &str) -> Option<&str> {
    let class = simple_name(class);
    class.strip_suffix("Serializer").or(class.strip_suffix("Deserializer"))
}
