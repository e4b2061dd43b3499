//! Servers that go away, or refuse.

use rdkafka::types::RDKafkaApiKey::Produce;
use rdkafka::types::RDKafkaRespErr as Error;

use crate::world::{World, longs, texts};

async fn count_up(world: &World, numbers: std::ops::Range<i64>) {
    for number in numbers {
        world.set_long("data/a", number).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_broker_outage_loses_and_reorders_nothing() {
    let mut world = World::new().await;
    let gateway = world.run(&["dynamic"]).await;
    count_up(&world, 0..10).await;
    world.records(10).await;
    world.broker_down();
    count_up(&world, 10..1000).await;
    gateway.logs("Kafka is unreachable").await;
    world.broker_up();
    assert_eq!(longs(&world.records(990).await), Vec::from_iter(10..1000));
    gateway.dead_letters("dynamic", 0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_denied_permission_or_a_fatal_error_is_retried_in_order() {
    for (error, cause) in [
        (Error::RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED, "Topic authorization failed"),
        (Error::RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER, "holding messages: Kafka failed"),
    ] {
        let mut world = World::new().await;
        let gateway = world.run(&["dynamic"]).await;
        world.kafka.control(move |cluster| cluster.request_errors(Produce, &[error; 3]));
        count_up(&world, 0..1000).await;
        assert_eq!(longs(&world.records(1000).await), Vec::from_iter(0..1000));
        gateway.logs(cause).await;
        gateway.dead_letters("dynamic", 0).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_topic_is_waited_for() {
    let mut world = World::new().await;
    let set_error =
        |world: &World, error| world.kafka.control(move |cluster| cluster.topic_error("data", error));
    set_error(&world, Error::RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART).unwrap();
    let gateway = world.run(&["dynamic"]).await;
    count_up(&world, 0..10).await;
    gateway.logs("topic data: UnknownTopic").await;
    set_error(&world, Error::RD_KAFKA_RESP_ERR_NO_ERROR).unwrap();
    assert_eq!(longs(&world.records(10).await), Vec::from_iter(0..10));
}

/// The broker refuses every request that holds the first record, until that is alone.
#[tokio::test(flavor = "multi_thread")]
async fn a_refused_request_costs_only_the_record_at_fault() {
    let mut world = World::new().await;
    world.broker_down();
    let gateway = world.run(&["lingering", "watch"]).await;
    let refusals = [Error::RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE; 3];
    world.kafka.control(move |cluster| cluster.request_errors(Produce, &refusals));
    count_up(&world, 0..4).await;
    gateway.prints("3\n").await;
    world.broker_up();
    assert_eq!(longs(&world.records(3).await), [1, 2, 3]);
    assert_eq!(gateway.dead_letters("lingering", 1).await[0]["preview"], 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn services_share_one_session_and_it_reconnects() {
    let mut world = World::new().await;
    let gateway = world.run(&["asString", "asJson"]).await;
    assert_eq!(world.diffusion.sessions(), 1);
    world.diffusion.drop_connections();
    gateway.logs("no session with Diffusion").await;
    world.set_string("STRING", "after").await;
    world.set_json("JSON", "[]").await;
    assert_eq!(texts(&world.records(2).await), ["JSON JSON []", "STRING STRING after"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_full_queue_is_a_gap_that_ends_with_the_current_value() {
    let mut world = World::new().await;
    world.broker_down();
    let mut gateway =
        world.launch(&["dynamic", "watch"]).env("GATEWAY_QUEUE_BYTES", "10000").subscribed().await;
    count_up(&world, 0..5000).await;
    gateway.logs("are missed service=\"dynamic\"").await;
    // The stalled service does not hold up the other on its session.
    gateway.prints("4999\n").await;
    world.broker_up();
    let numbers = longs(&world.records_until(|records| longs(records).contains(&4999)).await);
    assert!(numbers[0] == 0 && numbers.len() < 5000 && numbers.is_sorted());
    assert_eq!(gateway.terminate().await, 1);
    assert!(gateway.log().contains("gaps=1"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_topic_name_that_the_broker_refuses_is_bad_data() {
    let mut world = World::new().await;
    world
        .kafka
        .control(|cluster| cluster.topic_error("TT1", Error::RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION))
        .unwrap();
    let gateway = world.run(&["tickers"]).await;
    for (path, value) in [("TT1", "a"), ("TT2", "b"), ("TT1", "c"), ("TT2", "d")] {
        world.set_string(path, value).await;
    }
    assert_eq!(gateway.dead_letters("tickers", 2).await[0]["stage"], "sink");
    assert_eq!(texts(&world.records(2).await), ["TT2 TT2 b", "TT2 TT2 d"]);
}
