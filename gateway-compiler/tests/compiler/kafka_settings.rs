//! Java's client properties, and X4's connection parameters.

use crate::support::{Compiled, files};

const PLAIN: &str = "org.apache.kafka.common.security.plain.PlainLoginModule";

const X4_FILE: &str = "\u{feff}<?xml version=\"1.0\"?>\r
<ApacheKafkaConfiguration>\r
  <Cluster id=\"open\" server=\"a:1,b:2\"><Client id=\"one\" groupId=\"g\"/></Cluster>\r
  <Cluster id=\"safe\" server=\"c:3\">\r
    <Client id=\"two\" publisherProperties=\"x\"/>\r
    <SslConfiguration privateKeyPassword='hunter2'>\r
      <KeyStore password=\"$hunter2\" path=\"k&amp;.jks\"/>\r
      <TrustStore path=\"t.jks\" password=\"hunter2\"/>\r
    </SslConfiguration>\r
  </Cluster>\r
</ApacheKafkaConfiguration>\r
";

fn with_file(connection: &str, own: &str, file: &str) -> Compiled {
    let yaml = format!(
        "kafka:\n  {}\nservices:\n- serviceName: one\n  from: {{stdin: {{valueType: STRING}}}}\n  to: {{kafka: {{topic: t, {own}}}}}\n",
        connection.replace('\n', "\n  ")
    );
    let compiled = files(&[("gateway.yaml", &*yaml), ("x4.xml", file)]);
    let manifest = compiled.plan.as_ref().map(|plan| serde_json::to_string(&plan.manifest).unwrap());
    for text in compiled.errors.iter().chain(&compiled.warnings).chain(&manifest) {
        assert!(!text.contains("hunter2"), "{text}");
    }
    compiled
}

fn connect(connection: &str, own: &str) -> Compiled {
    with_file(connection, own, X4_FILE)
}

fn configure(lines: &str) -> Compiled {
    connect(&format!("bootstrapServers: b\nconfiguration:\n  {}", lines.replace('\n', "\n  ")), "")
}

#[track_caller]
fn properties(compiled: &Compiled) -> String {
    let all = compiled.sink(0).connection.properties.iter();
    all.map(|(name, value)| format!("{name}={}", value.text())).collect::<Vec<_>>().join(" ")
}

#[test]
fn javas_names_and_values_are_translated() {
    for (java, translated) in [
        ("max.request.size: 2000000", "message.max.bytes=2000000"),
        ("buffer.memory: 33554432", "queue.buffering.max.kbytes=32768"),
        ("buffer.memory: ${env:M}", "buffer.memory=${env:M}"),
        ("send.buffer.bytes: -1", "socket.send.buffer.bytes=0"),
        ("ssl.endpoint.identification.algorithm:", "ssl.endpoint.identification.algorithm=none"),
        ("partitioner.class: org.apache.kafka.clients.producer.RoundRobinPartitioner", "partitioner=random"),
        ("sasl.mechanism: scram-sha-512", "sasl.mechanism=SCRAM-SHA-512"),
    ] {
        assert!(properties(&configure(java)).contains(translated), "{java}");
    }
}

#[test]
fn what_only_java_needs_is_left_out() {
    let compiled = configure(
        "key.serializer: org.apache.kafka.common.serialization.StringSerializer
value.deserializer: io.confluent.kafka.serializers.KafkaAvroDeserializer
max.poll.records: 10
enable.auto.commit: false
ssl.enabled.protocols: [TLSv1.2, TLSv1.3]
partition.assignment.strategy: org.apache.kafka.clients.consumer.RangeAssignor",
    );
    assert_eq!((&*properties(&compiled), compiled.warnings.len()), ("bootstrap.servers=b", 0));
    assert!(configure("key.serializer: a.LongSerializer").warnings[0].contains("`keyType: LONG`"));
}

#[test]
fn what_cannot_be_honoured_names_the_way_on() {
    for (java, way_on) in [
        ("group.id: g", "`consumerGroup`"),
        ("auto.offset.reset: earliest", "`startFrom: EARLIEST`"),
        ("enable.auto.commit: true", "`synchronous: false`"),
        ("delivery.timeout.ms: 120000", "held until Kafka confirms"),
        ("transactional.id: t", "at least once"),
        ("interceptor.classes: a.B", "`converters.rs`"),
        ("value.serializer: com.acme.OrderSerializer", "`valueType`"),
        ("partitioner.class: com.acme.Mine", "`key`"),
        ("partition.assignment.strategy: a.StickyAssignor", "`CooperativeStickyAssignor`"),
        ("sasl.kerberos.service.name: kafka", "SCRAM"),
        ("sasl.mechanism: OAUTHBEARER", "SCRAM-SHA-256"),
        ("sasl.jaas.config: a.Krb5LoginModule required keyTab=\"hunter2\";", "`ScramLoginModule`"),
        ("sasl.jaas.config: PlainLoginModule required password=\"hunter2;", "username="),
        ("ssl.enabled.protocols: TLSv1.3", "on the server"),
        ("value.subject.name.strategy: a.Mine", "`RecordNameStrategy`"),
        ("security.protocol: SASL_SSL", "needs `sasl.mechanism`"),
        ("ssl.truststore.locaton: a", "did you mean `ssl.truststore.location`"),
        ("max.request.sise: 1", "did you mean `max.request.size`"),
        ("ssl.truststore.location: a\nssl.ca.location: b", "keep one"),
    ] {
        configure(java).fails_with(&[way_on]);
    }
}

#[test]
fn a_jaas_login_keeps_its_password_out() {
    let login = |jaas: &str| {
        configure(&format!("security.protocol: SASL_SSL\nsasl.mechanism: PLAIN\nsasl.jaas.config: {jaas}"))
    };
    for password in ["hunter2", "$hunter2", "a${hunter2}"] {
        let literal = login(&format!(">\n  {PLAIN} required\n  username=\"me\"\n  password=\"{password}\";"));
        assert!(
            properties(&literal)
                .contains("sasl.password=${env:GATEWAY_KAFKA_SASL_PASSWORD} sasl.username=me")
        );
        assert!(literal.warnings[0].contains("GATEWAY_KAFKA_SASL_PASSWORD"));
    }
    let inside = login(&format!("{PLAIN} required username='${{env:U}}' password=\"${{file:/p}}\";"));
    assert!(properties(&inside).contains("sasl.password=${file:/p} sasl.username=${env:U}"));
    assert!(properties(&login("${env:JAAS}")).contains("sasl.jaas.config=${env:JAAS}"));
}

#[test]
fn a_store_without_tls_is_pointed_out() {
    assert!(configure("ssl.truststore.location: t.jks").warnings[0].contains("is PLAINTEXT"));
}

#[test]
fn an_ends_own_authorities_replace_the_shared_ones() {
    let shared = "bootstrapServers: b\nconfiguration: {security.protocol: SSL, ssl.truststore.location: t}";
    let compiled = connect(shared, "configuration: {ssl.ca.location: c}");
    assert_eq!(properties(&compiled), "bootstrap.servers=b security.protocol=SSL ssl.ca.location=c");
}

#[test]
fn the_registry_gets_its_own_properties() {
    let compiled = configure(
        "schema.registry.url: https://r\nschema.registry.ssl.keystore.password: hunter2\nuse.schema.id: 4",
    );
    let registry = compiled.sink(0).connection.registry.as_ref().unwrap();
    assert!(registry.properties.keys().eq(["schema.registry.ssl.keystore.password", "use.schema.id"]));
    assert_eq!(properties(&compiled), "bootstrap.servers=b");
}

#[test]
fn a_user_name_implies_plain_over_tls() {
    assert_eq!(
        properties(&connect("bootstrapServers: b\nusername: me\npassword: $P", "")),
        "bootstrap.servers=b sasl.mechanism=PLAIN sasl.password=${env:P} sasl.username=me security.protocol=SASL_SSL"
    );
    connect("bootstrapServers: b\nusername: me", "").fails_with(&["needs `sasl.password`"]);
}

#[test]
fn the_file_gives_a_cluster_and_its_stores() {
    let open = connect("configFile: x4.xml", "clusterId: open, ClientId: one");
    assert_eq!((&*properties(&open), open.warnings.len()), ("bootstrap.servers=a:1,b:2 client.id=one", 0));
    let safe = connect("configFile: x4.xml\nclusterId: safe\nclientId: two", "");
    assert_eq!(
        properties(&safe),
        "bootstrap.servers=c:3 client.id=two security.protocol=SSL \
         ssl.key.password=${env:GATEWAY_SAFE_SSL_KEY_PASSWORD} ssl.keystore.location=k&.jks \
         ssl.keystore.password=${env:GATEWAY_SAFE_SSL_KEYSTORE_PASSWORD} ssl.truststore.location=t.jks \
         ssl.truststore.password=${env:GATEWAY_SAFE_SSL_TRUSTSTORE_PASSWORD}"
    );
    assert!(safe.warnings[0].contains("x4.xml:5"), "{}", safe.warnings[0]);
}

#[test]
fn store_parameters_replace_the_files_only_all_together() {
    let four = "trustStorePath: T, trustStorePassword: $A, keyStorePath: K, keystorePassword: $B";
    let partial = connect("configFile: x4.xml\nclusterId: safe", four);
    assert!(properties(&partial).contains("ssl.truststore.location=t.jks"));
    assert!(partial.warnings[0].contains("also set `privateKeyPassword`"));
    let whole = connect("configFile: x4.xml\nclusterId: safe\nprivateKeyPassword: $C", four);
    assert!(properties(&whole).contains("ssl.truststore.location=T") && whole.warnings.is_empty());
    let alone = connect("bootstrapServers: b\ntrustStorePath: T", "");
    assert_eq!(properties(&alone), "bootstrap.servers=b security.protocol=SSL ssl.truststore.location=T");
}

#[test]
fn mistakes_about_the_file_are_located() {
    connect("configFile: x4.xml", "").fails_with(&["no `clusterId`", "`open` and `safe`"]);
    connect("configFile: x4.xml\nclusterId: save", "").fails_with(&["did you mean `safe`"]);
    connect("configFile: x4.xml\nclusterId: open\nclientId: two", "")
        .fails_with(&["unknown client", "x4.xml:3"]);
    connect("clusterId: open", "").fails_with(&["no `configFile`"]);
    connect("configFile: none.xml", "").fails_with(&["cannot read `", "gateway.yaml:2"]);
    for (from, to, reason) in [
        (" server=\"c:3\"", "", "`server` is missing"),
        ("\"t.jks\"", "t.jks", "x4.xml:8"),
        ("</ApacheKafkaConfiguration>", "", "not well-formed"),
        ("ApacheKafkaConfiguration", "Other", "expected the element"),
    ] {
        with_file("configFile: x4.xml", "", &X4_FILE.replace(from, to)).fails_with(&[reason]);
    }
}
