use gateway_manifest::{DiffusionSink, Sink, Source, StartFrom};

use crate::support::{CONNECTIONS, Compiled, TO_ORDER, service, yaml};

const FROM: &str = "diffusion: {selector: '?a//'}";

fn sink(compiled: &Compiled) -> &DiffusionSink {
    let Sink::Diffusion(sink) = &compiled.services()[0].sink else { panic!("another sink") };
    sink
}

fn vendor(service_type: &str, config: &str) -> Compiled {
    let connections = CONNECTIONS.replace("{url:", "{principal: local, url:");
    yaml(&format!(
        "{connections}services: [{{serviceName: s, serviceType: {service_type}, config: {{{config}}}}}]"
    ))
}

#[test]
fn the_topic_type_is_given_or_follows_the_chain() {
    let all = "JSON>JSON STRING>STRING LONG>LONG DOUBLE>DOUBLE BYTES>BYTES";
    assert_eq!(service(FROM, "", "diffusion: {topic: b}").arms(), all);
    assert_eq!(service(FROM, TO_ORDER, "diffusion: {topic: b}").arms(), "JSON>JSON");
    assert_eq!(service("kafka: {topics: a, valueType: SHORT}", "", "diffusion: {}").arms(), "SHORT>LONG");
    service(
        "stdin: {valueType: JSON}",
        "$Object_to_Long",
        "diffusion: {topic: b, topicProperties: {topicType: BINARY}}",
    )
    .fails_with(&["the sink cannot take"]);
}

#[test]
fn mistakes_in_a_sink_are_named() {
    for (keys, cause) in [
        ("topic: 'b//c'", "would be empty"),
        ("topic: 'b/<scalar(0)>'", "directive"),
        ("topic: b, updateMode: FAST", "STREAMING"),
        ("topic: b, topicProperties: {timeSeriesRetainedRange: last 5}", "expected a range"),
        ("topic: 'a/<path(1)>/x'", "loop"),
        ("", "loop"),
    ] {
        service(FROM, "", &format!("diffusion: {{{keys}}}")).fails_with(&[cause]);
    }
    service("stdin: {valueType: JSON}", "", "diffusion: {topic: b, removeStaleTopic: true}")
        .fails_with(&["onNull: REMOVE"]);
    service(FROM, "", "kafka: {onNull: REMOVE}").fails_with(&["SKIP"]);
    service("diffusion: {onDemandPublication: {triggerTopicBranch: a}}", "", "stdout: {}")
        .fails_with(&["needs a `diffusion` sink"]);
}

#[test]
fn a_remote_server_must_be_named_and_never_gets_the_local_login() {
    let selector = "framework: {diffusionTopicSelector: a}";
    let compiled =
        vendor("STREAM_TO_REMOTE", &format!("{selector}, application: {{diffusion: {{url: 'ws://b'}}}}"));
    assert!(
        compiled.source(0).connection.principal.is_some() && sink(&compiled).connection.principal.is_none()
    );
    vendor("STREAM_TO_REMOTE", selector).fails_with(&["names no remote server"]);
}

#[test]
fn a_subscription_keeps_the_vendors_defaults() {
    let compiled = vendor("SUBSCRIPTION_SERVICE", "application: {kafkaTopics: 'a,b', consumerCount: 2}");
    let Source::Kafka(source) = &compiled.services()[0].source else { panic!("another source") };
    assert_eq!(source.consumer_group.text(), "Diffusion_Kafka_Adapter_ConsumerGroup");
    assert_eq!((source.start_from, compiled.arms().as_str()), (StartFrom::Latest, "JSON>JSON"));
    assert_eq!(sink(&compiled).topic.to_string(), "${topic}");
}
