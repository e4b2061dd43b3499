use gateway_manifest::{Framing, KafkaSource, Source, XmlKey};

use crate::support::{CONNECTIONS, Compiled, TO_ORDER, files, service, yaml};

const OUT: &str = "stdout: {}";

fn kafka(compiled: &Compiled) -> &KafkaSource {
    let Source::Kafka(source) = &compiled.services()[0].source else { panic!("another source") };
    source
}

#[test]
fn topics_are_a_list_or_have_commas_and_the_group_has_a_default() {
    let topics = |keys: &str| {
        kafka(&service(&format!("kafka: {{{keys}}}"), "", OUT))
            .topics
            .iter()
            .map(|it| it.text())
            .collect::<Vec<_>>()
    };
    assert_eq!(topics("topics: 'a, b'"), topics("topics: [a, b]"));
    assert_eq!(topics("topics: 'a\\d{1,2},b', topicIsPattern: true"), ["a\\d{1,2}", "b"]);
    assert_eq!(
        kafka(&service("kafka: {topics: a}", "", OUT)).consumer_group.text(),
        "gateway-application-1.one"
    );
    service("kafka: {topics: 'a.*'}", "", OUT).fails_with(&["topicIsPattern"]);
    service("kafka: {topics: 'a(', topicIsPattern: true}", "", OUT).fails_with(&["invalid pattern"]);
}

#[test]
fn a_varying_content_type_takes_the_types_that_fit() {
    let by_header = "kafka: {topics: a, contentType: {header: Content-Type}}";
    assert_eq!(service(by_header, "", OUT).arms(), "JSON>JSON XML>XML BYTES>BYTES");
    assert_eq!(service(by_header, TO_ORDER, OUT).arms(), "JSON>AVRO");
    service("kafka: {topics: a, valueType: JSON, contentType: XML}", "", OUT).fails_with(&["keep one"]);
    let pipeline = format!(
        "{CONNECTIONS}services: [{{serviceName: a, from: {{kafka: {{topics: a, contentType: {{function: kind}}}}}}, to: {{{OUT}}}}}]"
    );
    let with = |rust: &str| files(&[("a.yaml", pipeline.as_str()), ("converters.rs", rust)]);
    with("pub fn kind(m: &Metadata) -> Option<&'static str> {}").services();
    with("pub fn kind(v: &str) -> String {}").fails_with(&["`&Metadata` alone"]);
}

#[test]
fn avro_without_a_schema_cannot_go_where_one_is_needed() {
    let any = "kafka: {topics: a, valueType: AVRO}";
    assert_eq!(service(any, "$Avro_to_JSON", OUT).arms(), "AVRO>JSON");
    service(any, "", "file: {path: a.avro}").fails_with(&["schemaFilePath"]);
    yaml("services: [{serviceName: a, from: {kafka: {servers: a, topics: a, valueType: AVRO}}, to: {stdout: }}]").fails_with(&["schema.registry.url"]);
}

#[test]
fn a_topic_that_is_read_again_is_a_loop() {
    let between =
        |from: &str, to: &str| service(&format!("kafka: {{{from}}}"), "", &format!("kafka: {{{to}}}"));
    let pattern = |pattern| format!("topics: '{pattern}', topicIsPattern: true");
    between("topics: [a, b]", "topic: b").fails_with(&["loop"]);
    between("topics: '${env:T}'", "").fails_with(&["loop"]);
    between(&pattern("orders.*"), "topic: '${topic}.avro'").fails_with(&["loop"]);
    between(&pattern("orders-\\d+"), "topic: orders-7").fails_with(&["loop"]);
    between(&pattern("orders-\\d+"), "topic: '${topic}-dlq'").services();
    between("topics: a", "topic: a, servers: elsewhere").services();
    service("http: {listen: 8080, valueType: JSON}", "", "http: {url: 'http://localhost:8080/a'}")
        .fails_with(&["loop"]);
}

#[test]
fn two_services_cannot_share_a_group_and_a_topic() {
    let both = |second: &str| {
        let service = |name, topics| {
            format!(
                "- {{serviceName: {name}, from: {{kafka: {{consumerGroup: g, {topics}}}}}, to: {{{OUT}}}}}\n"
            )
        };
        yaml(&format!("{CONNECTIONS}services:\n{}{}", service("a", "topics: [x, y]"), service("b", second)))
    };
    both("topics: '[xz]', topicIsPattern: true").fails_with(&["only part"]);
    both("topics: z").services();
}

#[test]
fn http_is_closed_unless_it_is_guarded() {
    let listener = |keys: &str| service(&format!("http: {{valueType: JSON, {keys}}}"), "", OUT);
    listener("listen: 8080").services();
    listener("listen: '0.0.0.0:8080'").fails_with(&["`token`"]);
    listener("listen: '0.0.0.0:8080', tls: {cert: a, key: b, ca: c}").services();
    assert!(listener("listen: '[::]:8080', token: hunter2").warnings[0].contains("GATEWAY_ONE_SOURCE_TOKEN"));
    listener("listen: 8080, tls: {cert: a}").fails_with(&["`key` is missing"]);
    let sender = |keys: &str| service("kafka: {topics: a}", "", &format!("http: {{{keys}}}"));
    sender("url: '${env:BASE}/${key}'").services();
    sender("url: 'https://host${key}'").fails_with(&["choose the host"]);
    sender("url: 'https://host', headers: {'a b': c}").fails_with(&["HTTP header"]);
}

#[test]
fn a_messages_document_has_its_own_types() {
    let compiled = service(
        "stdin: {format: XML_MESSAGES, messageDataType: BYTEARRAY, keyDataType: NONE}",
        "",
        "kafka: {topic: a}",
    );
    assert_eq!(
        (compiled.arms().as_str(), &compiled.services()[0].framing),
        ("BYTES>BYTES", &Framing::XmlMessages(XmlKey::Ignored))
    );
    service("stdin: {format: XML_MESSAGES, messageDataType: JSON}", "", OUT).fails_with(&["has no JSON"]);
    service("stdin: {valueType: JSON, keyDataType: LONG}", "", OUT).fails_with(&["XML_MESSAGES"]);
}
