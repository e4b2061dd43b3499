//! From Diffusion to Kafka: types, keys, partitions, order, nulls and bad data.

use gateway_diffusion::DataType;

use crate::world::{World, longs, texts};

const NULL: u8 = 0xf6;

#[tokio::test(flavor = "multi_thread")]
async fn every_value_type_has_javas_bytes() {
    let mut world = World::new().await;
    let services =
        ["asBytes", "asString", "asShort", "asInteger", "asLong", "asFloat", "asDouble", "asUuid", "asJson"];
    let _gateway = world.run(&services).await;
    let uuid = "123e4567-e89b-12d3-a456-426614174000";
    world.set("BYTES", DataType::Binary, vec![0xff, 0]).await;
    world.set_long("DOUBLE", 1).await;
    world.set_double("FLOAT", 1.5).await;
    world.set_string("INTEGER", "258").await;
    world.set_json("JSON", r#"{"a": [1, "é"]}"#).await;
    world.set_double("LONG", -2.9).await;
    world.set_long("SHORT", -2).await;
    world.set_double("STRING", 1e7).await;
    world.set_string("UUID", uuid).await;
    let values: Vec<_> = world.records(9).await.into_iter().map(|record| record.value.unwrap()).collect();
    let wanted: [&[u8]; 9] = [
        b"\xff\0",
        b"\x3f\xf0\0\0\0\0\0\0",
        b"\x3f\xc0\0\0",
        b"\0\0\x01\x02",
        r#"{"a":[1,"é"]}"#.as_bytes(),
        b"\xff\xff\xff\xff\xff\xff\xff\xfe",
        b"\xff\xfe",
        b"1.0E7",
        uuid.as_bytes(),
    ];
    assert_eq!(values, wanted);
}

#[tokio::test(flavor = "multi_thread")]
async fn without_a_value_type_each_update_keeps_its_own() {
    let mut world = World::new().await;
    let _gateway = world.run(&["dynamic"]).await;
    world.set("data/binary", DataType::Binary, vec![NULL]).await;
    world.set_double("data/double", 2.0).await;
    world.set_json("data/json", r#"{"a": true}"#).await;
    world.set_long("data/long", 1).await;
    world.set_string("data/string", "text").await;
    assert_eq!(
        texts(&world.records(5).await),
        [
            r"data data/binary \xf6",
            r"data data/double @\x00\x00\x00\x00\x00\x00\x00",
            r#"data data/json {"a":true}"#,
            r"data data/long \x00\x00\x00\x00\x00\x00\x00\x01",
            "data data/string text",
        ]
    );
}

/// Java's `Utils.toPositive(Utils.murmur2(key)) % 15` is 10 here, and librdkafka's default gives 9.
#[tokio::test(flavor = "multi_thread")]
async fn a_key_goes_to_the_partition_that_java_picks() {
    let mut world = World::new().await;
    world.kafka.control(|cluster| cluster.create_topic("TT0124", 15, 1)).unwrap();
    let _gateway = world.run(&["tickers"]).await;
    world.set_string("TT0124", "x").await;
    assert_eq!(world.records(1).await[0].partition, 10);
}

#[tokio::test(flavor = "multi_thread")]
async fn each_path_keeps_its_order_over_several_lanes() {
    let mut world = World::new().await;
    let mut gateway = world.launch(&["dynamic"]).env("GATEWAY_LANES", "3").subscribed().await;
    for number in 0..500 {
        for path in 0..8 {
            world.set_long(&format!("data/{path}"), number).await;
        }
    }
    for path in world.records(4000).await.chunks(500) {
        assert_eq!(longs(path), Vec::from_iter(0..500));
    }
    assert_eq!(gateway.terminate().await, 0);
    assert!(gateway.log().contains("received=4000 delivered=4000"));
}

#[tokio::test(flavor = "multi_thread")]
async fn null_is_a_tombstone_unless_it_is_skipped_and_empty_is_not_null() {
    let mut world = World::new().await;
    let _gateway = world.run(&["dynamic", "withoutNulls"]).await;
    world.set("data/a", DataType::String, vec![NULL]).await;
    world.set_string("data/a", "").await;
    assert_eq!(texts(&world.records(3).await), ["data data/a null", "data data/a ", "present data/a "]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_full_producer_queue_waits_and_an_oversized_record_fails_alone() {
    let mut world = World::new().await;
    let gateway = world.run(&["smallQueue"]).await;
    let large = "x".repeat(2000);
    world.set_string("data/large", &large).await;
    for number in 0..50 {
        world.set_long("data/a", number).await;
    }
    assert_eq!(longs(&world.records(50).await), Vec::from_iter(0..50));
    let letter = &gateway.dead_letters("smallQueue", 1).await[0];
    assert_eq!((&letter["stage"], &letter["preview"]), (&"sink".into(), &large.into()));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_path_that_is_no_topic_name_and_a_number_out_of_range_are_dead_letters() {
    let mut world = World::new().await;
    let gateway = world.run(&["vendorDefaults", "asShort"]).await;
    world.set_string("users/a b", "x").await;
    world.set_long("SHORT", 32768).await;
    world.set_long("SHORT", 32767).await;
    let reason = gateway.dead_letters("vendorDefaults", 1).await[0]["reason"].to_string();
    assert!(reason.contains("a Kafka topic's name"), "{reason}");
    assert_eq!(gateway.dead_letters("asShort", 1).await[0]["preview"], 32768);
    assert_eq!(texts(&world.records(1).await), [r"SHORT SHORT \x7f\xff"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_topic_of_a_type_that_does_not_fit_is_logged_once() {
    let mut world = World::new().await;
    let mut gateway = world.run(&["asBytes"]).await;
    world.set_long("BYTES/number", 1).await;
    gateway.logs("ignoring a topic").await;
    world.diffusion.drop_connections();
    gateway.logs_times("subscribed to Diffusion", 2).await;
    world.set("BYTES/fits", DataType::Binary, b"x".to_vec()).await;
    assert_eq!(texts(&world.records(1).await), ["BYTES BYTES/fits x"]);
    assert_eq!(gateway.terminate().await, 0);
    assert_eq!(gateway.log().matches("BYTES/number").count(), 1);
    assert!(gateway.log().contains("declined_topics=1"));
}

#[tokio::test(flavor = "multi_thread")]
async fn stop_ends_one_service_while_skip_goes_on() {
    let mut world = World::new().await;
    let mut gateway = world.run(&["stopping", "skipping"]).await;
    for text in ["1", "two", "3"] {
        world.set_string("numbers/a", text).await;
    }
    gateway.logs("ended service=\"stopping\"").await;
    world.set_string("numbers/a", "4").await;
    let records = world.records(4).await;
    assert_eq!(longs(&records), [1, 3, 4, 1]);
    assert_eq!(records[3].topic, "stopping");
    assert_eq!(gateway.terminate().await, 1);
    gateway.dead_letters("skipping", 0).await;
}
