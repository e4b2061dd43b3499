use crate::support::{CONNECTIONS, service, yaml};

const ANY_TOPIC: &str = "diffusion: {selector: a}";

#[test]
fn an_end_overrides_its_shared_config_key_by_key() {
    let compiled = yaml(&format!(
        "{CONNECTIONS}
sharedConfigs:
- sharedConfigName: far
  kafka: {{servers: [a, b], configuration: {{linger.ms: 1, client.id: x, session.timeout.ms: 9}}}}
  diffusion: {{url: 'wss://far', principal: p}}
services:
- serviceName: one
  from: {{diffusion: {{selector: a, sharedConfigName: far, principal: q}}}}
  to: {{kafka: {{sharedConfigName: far, configuration: {{queue.buffering.max.ms: 2}}}}}}"
    ));
    let kafka = &compiled.sink(0).connection;
    let properties: Vec<_> =
        kafka.properties.iter().map(|(name, value)| format!("{name}={}", value.text())).collect();
    assert_eq!(properties, ["bootstrap.servers=a,b", "client.id=x", "linger.ms=2"]);
    assert!(kafka.registry.is_none());
    let diffusion = &compiled.source(0).connection;
    assert_eq!(
        (diffusion.url.text(), diffusion.principal.as_ref().unwrap().text()),
        ("wss://far".into(), "q".into())
    );
}

#[test]
fn kafka_properties_are_checked() {
    let with = |property: &str| service(ANY_TOPIC, "", &format!("kafka: {{configuration: {{{property}}}}}"));
    with("lingr.ms: 5").fails_with(&["did you mean `linger.ms`"]);
    with("linger.ms: soon").fails_with(&["from 0 to 900000"]);
    with("compression.type: zsdt").fails_with(&["did you mean `zstd`"]);
    with("retries: 1, message.send.max.retries: 2").fails_with(&["`retries` is set twice"]);
    with("schema.registry.url: 'localhost:8081'").fails_with(&["http://host:port"]);
    assert!(with("linger.ms: '${env:LINGER}'").errors.is_empty());
}

#[test]
fn a_connection_that_cannot_work_is_an_error() {
    service("diffusion: {selector: a, url: 'http://host'}", "", "stdout: {}").fails_with(&["ws://host:port"]);
    service("diffusion: {selector: '?a/('}", "", "stdout: {}").fails_with(&["selector"]);
    service(ANY_TOPIC, "", "kafka: {sharedConfigName: far}").fails_with(&["unknown shared config `far`"]);
    yaml("services: [{serviceName: a, from: {diffusion: {selector: a}}, to: {stdout: }}]")
        .fails_with(&["has no `url`"]);
}
