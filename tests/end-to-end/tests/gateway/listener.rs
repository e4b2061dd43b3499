//! A Kafka source's topics, records and content types.

use std::io::{Read, Write};
use std::net::TcpStream;

use gateway_dev::kafka::Record;
use rdkafka::types::{RDKafkaApiKey as Api, RDKafkaRespErr as Refusal};
use serde_json::{Value, json};

use crate::listener_support::{record, with_header};
use crate::world::{Launch, World};

fn in_topic(topic: &str) -> Record {
    Record { topic: topic.into(), ..record(topic) }
}

#[tokio::test(flavor = "multi_thread")]
async fn keys_headers_tombstones_and_empty_values_pass_as_they_are() {
    let mut world = World::new().await;
    let headers: [(&str, Option<&[u8]>); 6] = [
        ("h", Some(b"1")),
        ("h", Some(b"2")),
        ("n", None),
        ("e", Some(b"")),
        ("b", Some(b"\xff")),
        ("Content-Type", Some(b"image/png")),
    ];
    let headers = Vec::from(headers.map(|(name, value)| (name.to_owned(), value.map(<[u8]>::to_vec))));
    let values = [Some(b"\xff".to_vec()), None, Some(Vec::new())];
    let key = Some(b"k".to_vec());
    world.write(values.clone().map(|value| Record {
        key: key.clone(),
        headers: headers.clone(),
        value,
        ..record("")
    }));
    world.write([in_topic("second")]);
    let _gateway = world.launch(&["listenCopy"]).env("TOPICS", "in, second").spawn();

    let (keyed, other): (Vec<_>, Vec<_>) =
        world.arrivals("copied", 4).await.into_iter().partition(|found| found.key == key);
    assert!(keyed.iter().all(|record| record.headers == headers));
    assert_eq!(Vec::from_iter(keyed.into_iter().map(|record| record.value)), values);
    assert_eq!((&other[0].key, &other[0].value), (&None, &Some(b"second".to_vec())));
}

/// A Produce request by hand, since no client library sends such a name.
fn write_with_a_header_named_ff(world: &World) {
    let record = b"\x16\0\0\0\x01\x02v\x02\x02\xff\x02x";
    let after_length =
        [&[0, 0, 0, 0, 2][..], &[0; 4 + 2 + 4 + 8 + 8], &[0xff; 8 + 2 + 4], &[0, 0, 0, 1], record].concat();
    let sized = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes()[..], bytes].concat();
    let batch = [&[0; 8][..], &sized(&after_length)].concat();
    let head = b"\0\0\0\x03\0\0\0\x01\0\0\xff\xff\0\x01\0\0\x10\0\0\0\0\x01\0\x02in\0\0\0\x01\0\0\0\0";
    let mut broker = TcpStream::connect(world.kafka.address()).unwrap();
    broker.set_read_timeout(Some(std::time::Duration::from_secs(10))).unwrap();
    broker.write_all(&sized(&[&head[..], &sized(&batch)].concat())).unwrap();
    broker.read_exact(&mut [0; 4]).unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_header_whose_name_is_not_utf8_is_read() {
    let world = World::new().await;
    world.kafka.ensure_topic("in");
    let gateway = world.listen("listenLatest");
    gateway.logs("assigned by Kafka").await;
    write_with_a_header_named_ff(&world);
    assert_eq!(gateway.printed_lines(1).await, ["v"]);
    let copier = world.launch(&["listenCopy"]).env("TOPICS", "in").spawn();
    assert!(
        copier.dead_letters("listenCopy", 1).await[0].to_string().contains("a header's name is not UTF-8")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pattern_takes_whole_names_and_finds_new_topics() {
    let world = World::new().await;
    let gateway = world.listen("listenPattern");
    gateway.logs("no topic matches yet").await;
    world.write(["orders-12-dlq", "orders-d", "old-orders-1", "orders-12"].map(in_topic));
    assert_eq!(gateway.printed_lines(1).await, ["orders-12"]);
    world.write([in_topic("orders-7")]);
    assert_eq!(gateway.printed_lines(2).await, ["orders-12", "orders-7"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_topic_a_denied_read_and_a_lost_broker_are_outages() {
    let mut world = World::new().await;
    let gateway = world.launch(&["listenCopy"]).env("TOPICS", "in").spawn();
    gateway.logs("Unknown topic").await;
    world.kafka.control(|cluster| {
        cluster.request_errors(Api::Fetch, &[Refusal::RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED; 2]);
    });
    world.write([record("a")]);
    gateway.logs("Topic authorization failed").await;
    world.group("copy").reaches(0, 1).await;
    world.broker_down();
    gateway.logs("Kafka is unreachable").await;
    world.broker_up();
    world.write([record("b")]);
    assert_eq!(world.arrivals("copied", 2).await.len(), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_fixed_content_type_is_checked_and_its_header_does_not_outlive_it() {
    let mut world = World::new().await;
    let described = with_header(record("<r><a>1</a></r>"), "Content-Type", "application/xml");
    world.write([with_header(with_header(described, "__value_schema_id", "x"), "trace", "7"), record("<a>")]);
    let gateway = world.listen("listenFixed");
    let converted = world.arrivals("fixed", 1).await.remove(0);
    assert_eq!(serde_json::from_slice::<Value>(&converted.value.unwrap()).unwrap(), json!({"a": "1"}));
    assert_eq!(converted.headers, [("trace".to_owned(), Some(b"7".to_vec()))]);
    gateway.dead_letters("listenFixed", 1).await;
}

fn messages(envelopes: &[Value]) -> Vec<&Value> {
    envelopes.iter().map(|envelope| &envelope["MSG"]).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_header_gives_the_content_type() {
    let world = World::new().await;
    let typed = |value, content_type| with_header(record(value), "content-type", content_type);
    world.write([
        Record { key: Some(b"k".to_vec()), ..typed("{\"a\": 1}", "application/json; charset=utf-8") },
        typed("{", "application/json"),
        typed("<a/>", "text/xml"),
        typed("<a/>", "application/soap+xml"),
        typed("{}", "image/png"),
        record("{}"),
    ]);
    let gateway = world.listen("listenHeader");
    let envelopes = gateway.printed_json(5).await;
    assert_eq!(
        messages(&envelopes),
        [&json!({"a": 1}), &json!("<a/>"), &json!("<a/>"), &json!("e30="), &json!("e30=")]
    );
    let place = ["KEY", "TOPIC", "PARTITION", "OFFSET"].map(|name| envelopes[0][name].clone());
    assert_eq!(place, [json!("k"), json!("in"), json!(0), json!(0)]);
    assert!(envelopes[0]["TIMESTAMP"].is_i64());
    gateway.dead_letters("listenHeader", 1).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_function_gives_the_content_type() {
    let world = World::new().await;
    let document = Record { key: Some(b"document".to_vec()), ..record("<a/>") };
    world.write([with_header(record("[1]"), "eventtype", "struct"), document, record("[1]")]);
    let envelopes = world.listen("listenFunction").printed_json(3).await;
    assert_eq!(messages(&envelopes), [&json!([1]), &json!("<a/>"), &json!("WzFd")]);
}

#[tokio::test(flavor = "multi_thread")]
async fn dev_feeds_a_kafka_source_from_its_samples() {
    let mut output = String::new();
    for services in [&["listenHeader", "listenPattern", "listenHttp"][..], &["listenEvolve"], &["listenCopy"]]
    {
        let mut gateway = Launch::new(services).args(&["dev"]).spawn();
        assert_eq!(gateway.exit_code().await, 0);
        output += &gateway.output();
    }
    for shown in [
        "in    in\n        JSON {\"a\":1}",
        r#""MSG":{"a":1}"#,
        "out   HTTP URL/in/1\n",
        "left out \"other.xml\"",
        r#"JSON {"id":1,"symbol":"A","side":"BUY","lots":1}"#,
    ] {
        assert!(output.contains(shown), "{shown} in {output}");
    }
    assert!(!output.contains("out   Kafka"), "{output}");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_example_runs_on_its_samples() {
    // Only a test that owns the broker may start a process.
    let _world = World::new().await;
    let run = std::process::Command::new(env!("CARGO_BIN_EXE_listener-example"))
        .arg("dev")
        .env_clear()
        .output()
        .unwrap();
    let output = String::from_utf8_lossy(&run.stdout);
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    for shown in [
        "HTTP https://order-desk.example/events/warehouse.receipts",
        r#""MSG":{"sku":"A-100","onHand":42}"#,
        r#""MSG":"AhD/AH8=""#,
        "dead  warehouse.stock",
        "shipments/S-2\n        JSON {\"id\":\"S-2\",\"parcels\":1,\"carrier\":null}",
    ] {
        assert!(output.contains(shown), "{shown} in {output}");
    }
}
