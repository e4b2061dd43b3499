//! Avro from Kafka in other versions of its schema, and the ids that a sink writes.

use gateway_dev::kafka::Record;
use gateway_dev::registry::{Entry, Registry, datum, framed};
use serde_json::{Value, json};

use crate::listener_support::record;
use crate::world::{Gateway, World};

const TRADE: &str = include_str!("../../deployment/listener-trade.avsc");
const A_TRADE: &str = r#"{"id":1,"symbol":"A","side":"BUY","lots":1}"#;

fn trade_with(fields: Value) -> String {
    json!({"type": "record", "name": "desk.Trade", "fields": fields}).to_string()
}

fn side(symbols: &[&str]) -> Value {
    json!({"name": "side", "type": {"type": "enum", "name": "Side", "symbols": symbols}})
}

fn avro(world: &World, schema: &str, json: &str) -> Vec<u8> {
    framed(world.registry.add("in-value", schema), &datum(schema, json.as_bytes()).unwrap())
}

async fn letters(gateway: &Gateway, service: &str, count: usize) -> Vec<String> {
    gateway.dead_letters(service, count).await.iter().map(Value::to_string).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn other_versions_of_the_schema_are_resolved() {
    let world = World::new().await;
    let older = trade_with(json!([
        side(&["SHORT", "SELL", "BUY"]),
        {"name": "notes", "type": {"type": "array", "items": "string"}},
        {"name": "ticker", "type": "string"},
        {"name": "id", "type": "int"},
    ]));
    let (id, symbol) = (json!({"name": "id", "type": "long"}), json!({"name": "symbol", "type": "string"}));
    let wider = trade_with(json!([id, symbol, side(&["BUY"]), {"name": "lots", "type": "long"}]));
    let lacking = trade_with(json!([symbol, side(&["BUY"])]));
    let written = [
        (TRADE, A_TRADE),
        (&older, r#"{"side":"BUY","notes":["x","y"],"ticker":"B","id":2}"#),
        (&wider, r#"{"id":3,"symbol":"C","side":"BUY","lots":5000000000}"#),
        (&lacking, r#"{"symbol":"D","side":"BUY"}"#),
        (&older, r#"{"side":"SHORT","notes":[],"ticker":"E","id":-5}"#),
    ];
    world.write(written.map(|(schema, json)| record(avro(&world, schema, json))));
    let gateway = world.listen("listenEvolve");
    assert_eq!(
        gateway.printed_lines(3).await,
        [
            A_TRADE,
            r#"{"id":2,"symbol":"B","side":"BUY","lots":1}"#,
            r#"{"id":-5,"symbol":"E","side":"OTHER","lots":1}"#
        ]
    );
    let letters = letters(&gateway, "listenEvolve", 2).await;
    assert!(letters[0].contains("lots") && letters[1].contains("id"), "{letters:?}");
    assert_eq!(world.registry.requests(), 4);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_value_with_no_usable_schema_is_a_dead_letter() {
    let world = World::new().await;
    let protobuf =
        Entry { schema: "message A {}".into(), schema_type: Some("PROTOBUF".into()), ..Entry::default() };
    let protobuf = world.registry.add_entry("other", protobuf);
    let values =
        [b"{\"id\":1}".to_vec(), vec![0, 0], framed(99, b""), framed(99, b""), framed(protobuf, b"")];
    world.write(values.into_iter().chain([avro(&world, TRADE, A_TRADE)]).map(record));
    let gateway = world.listen("listenEvolve");
    assert_eq!(gateway.printed_lines(1).await, [A_TRADE]);
    let reasons = ["7b 22", "prefix", "id 99", "does not have it", "PROTOBUF"];
    for (letter, reason) in letters(&gateway, "listenEvolve", 5).await.iter().zip(reasons) {
        assert!(letter.contains(reason), "{letter}");
    }
    assert_eq!(world.registry.requests(), 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_registry_outage_holds_only_the_partitions_with_new_ids() {
    let world = World::new().await;
    let known = |partition, text: &str| Record {
        partition,
        ..record(avro(&world, "\"string\"", &json!(text).to_string()))
    };
    world.write([known(0, "first")]);
    let gateway = world.listen("listenAnyAvro");
    gateway.printed_lines(1).await;
    world.registry.fail_with(Some(503));
    world.write([record(avro(&world, "\"long\"", "7")), known(0, "behind")]);
    // This 404 is not about the id, but as from a wrong URL.
    for status in [503, 401, 404] {
        world.registry.fail_with(Some(status));
        gateway.logs(&format!("{status} ")).await;
    }
    world.write([known(1, "beside")]);
    assert_eq!(gateway.printed_json(2).await[1], "beside");
    world.registry.fail_with(None);
    assert_eq!(gateway.printed_json(4).await[2..], [json!(7), json!("behind")]);
}

#[tokio::test(flavor = "multi_thread")]
async fn references_are_fetched_once_each() {
    let world = World::new().await;
    let add = |name: &str, fields: Value, references: &[&str]| {
        let schema = json!({"type": "record", "name": name, "fields": fields}).to_string();
        let references =
            references.iter().map(|name| json!({"name": name, "subject": format!("a/{name}"), "version": 1}));
        world.registry.add_entry(
            &format!("a/{name}"),
            Entry { schema, references: references.collect(), ..Entry::default() },
        )
    };
    add("Money", json!([{"name": "cents", "type": "int"}]), &[]);
    add("Leg", json!([{"name": "price", "type": "Money"}]), &["Money"]);
    let id = add(
        "Deal",
        json!([{"name": "leg", "type": "Leg"}, {"name": "fee", "type": "Money"}]),
        &["Leg", "Money"],
    );
    world.write([record(framed(id, &[2, 4]))]);
    let printed = world.listen("listenAnyAvro").printed_json(1).await;
    assert_eq!(printed, [json!({"leg": {"price": {"cents": 1}}, "fee": {"cents": 2}})]);
    assert_eq!(world.registry.requests(), 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mirror_registers_each_key_and_value_in_its_own_registry() {
    let mut world = World::new().await;
    let target = Registry::start(Default::default()).await.unwrap();
    let ids = ["\"null\"", "\"bytes\"", "\"string\""].map(|schema| target.add("other", schema));
    let key = Some(avro(&world, "\"string\"", "\"k\""));
    let values =
        [Some(avro(&world, TRADE, A_TRADE)), Some(framed(world.registry.add("b", "\"bytes\""), b"ab")), None];
    world.write(values.map(|value| Record { key: key.clone(), value, ..record("") }));
    let _gateway = world.launch(&["listenMirror"]).env("SINK_REGISTRY", target.url()).spawn();

    let mirrored = world.arrivals("mirrored", 3).await;
    assert!(mirrored.iter().all(|record| record.key == Some(framed(ids[2], b"\x02k"))));
    let trade = framed(4, &datum(TRADE, A_TRADE.as_bytes()).unwrap());
    assert_eq!(
        Vec::from_iter(mirrored.into_iter().map(|record| record.value)),
        [Some(trade), Some(framed(ids[1], b"ab")), None]
    );
    assert_eq!(target.subjects(), ["mirrored-key", "mirrored-value", "other"]);
    assert!(target.schema(4).unwrap().contains("ticker"));
}

fn publish(world: &World, settings: &[(&str, &str)]) -> Gateway {
    world.write([record(A_TRADE)]);
    let defaults =
        [("STRATEGY", "TopicNameStrategy"), ("REGISTER", "true"), ("LATEST", "false"), ("SCHEMA_ID", "-1")];
    let launch = world.launch(&["listenSubjects"]);
    defaults.iter().chain(settings).fold(launch, |launch, (name, value)| launch.env(name, value)).spawn()
}

async fn written_id(world: &mut World) -> u32 {
    u32::from_be_bytes(world.arrivals("d.in", 1).await[0].value.as_ref().unwrap()[1..5].try_into().unwrap())
}

#[tokio::test(flavor = "multi_thread")]
async fn the_strategy_names_the_subject() {
    for (strategy, subject) in [
        ("io.confluent.kafka.serializers.subject.RecordNameStrategy", "desk.Trade"),
        ("TopicRecordNameStrategy", "d.in-desk.Trade"),
    ] {
        let mut world = World::new().await;
        let _gateway = publish(&world, &[("STRATEGY", strategy)]);
        assert_eq!(written_id(&mut world).await, 1);
        assert_eq!(world.registry.subjects(), [subject]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn without_auto_registration_it_holds_until_the_schema_is_there() {
    let mut world = World::new().await;
    world.registry.add("d.in-value", "\"int\"");
    let gateway = publish(&world, &[("REGISTER", "False")]);
    gateway.logs("`auto.register.schemas` is false").await;
    let id = world.registry.add("d.in-value", TRADE);
    assert_eq!(written_id(&mut world).await, id);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_latest_or_pinned_schema_is_used_only_if_it_encodes_alike() {
    let javas =
        TRADE.replace(r#""type": "string""#, r#""type": {"type": "string", "avro.java.string": "String"}"#);
    for (setting, complaint) in
        [(("LATEST", "true"), "has other fields"), (("SCHEMA_ID", "2"), "does not have it")]
    {
        let mut world = World::new().await;
        world.registry.add("d.in-value", &TRADE.replace("\"int\"", "\"double\""));
        let gateway = publish(&world, &[("REGISTER", "false"), setting]);
        gateway.logs(complaint).await;
        world.registry.add("d.in-value", &javas);
        assert_eq!(written_id(&mut world).await, 2);
    }
}
