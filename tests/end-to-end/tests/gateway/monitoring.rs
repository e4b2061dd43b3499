//! What an operator sees and does: health, metrics, logs, pausing and `describe`.

use gateway_dev::kafka::Record;
use prometheus_parse::Value::{Counter, Histogram};
use serde_json::{Value, json};

use crate::http_support::{Recorder, post, send, url_of};
use crate::world::{Launch, World, longs};

pub fn write(world: &World, values: &[&str]) {
    let record = |value: &&str| Record {
        topic: "in".into(),
        value: Some(value.as_bytes().into()),
        ..Record::default()
    };
    ["in", "out"].into_iter().for_each(|topic| world.kafka.ensure_topic(topic));
    world.kafka.write(&values.iter().map(record).collect::<Vec<_>>()).unwrap();
}

/// The next numbers in the topic `out`.
pub async fn copies(world: &mut World, count: usize) -> Vec<i64> {
    let of_out =
        |records: &[Record]| records.iter().filter(|it| it.topic == "out").cloned().collect::<Vec<_>>();
    longs(&of_out(&world.records_until(|records| of_out(records).len() >= count).await))
}

#[tokio::test(flavor = "multi_thread")]
async fn metrics_account_for_every_message_and_a_pause_shows_as_lag() {
    let mut world = World::new().await;
    write(&world, &["1", "skip", "bad", "22"]);
    let gateway = world.launch(&["copy"]).monitored().spawn();
    gateway.answers("/readyz", 200, r#"{"copy":{"state":"running"}}"#).await;
    gateway.counts("copy", "latency_seconds_count", 4).await;
    for (name, count) in [
        ("received_messages", 4),
        ("received_bytes", 10),
        ("delivered_messages", 2),
        ("delivered_bytes", 16),
        ("filtered_messages", 1),
        ("dead_letters", 1),
    ] {
        assert_eq!(gateway.metric(&format!("gateway_{name}_total")).await, Counter(count.into()), "{name}");
    }
    let Histogram(buckets) = gateway.metric("gateway_latency_seconds").await else { panic!("no histogram") };
    assert_eq!(buckets.last().map(|last| (last.less_than, last.count)), Some((f64::INFINITY, 4.0)));

    assert_eq!(gateway.command(&["pause", "copy"]).0, 0);
    gateway.answers("/readyz", 200, "paused").await;
    write(&world, &["3", "4", "5"]);
    gateway.counts("copy", "lag_messages", 3).await;
    assert_eq!(copies(&mut world, 2).await, [1, 22]);
    assert_eq!(gateway.command(&["resume", "copy"]).0, 0);
    assert_eq!(copies(&mut world, 3).await, [3, 4, 5]);
    gateway.counts("copy", "lag_messages", 0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn readiness_names_the_service_that_is_stuck_even_while_it_is_idle() {
    let world = World::new().await;
    let gateway = world.launch(&["dynamic", "watch"]).monitored().subscribed().await;
    gateway.answers("/readyz", 200, "").await;
    world.broker_down();
    gateway.answers("/readyz", 503, r#""dynamic":{"state":"holding","sink":"Kafka is unreachable"#).await;
    gateway.answers("/metrics", 200, "gateway_up{service=\"dynamic\",part=\"sink\"} 0").await;
    for (path, status) in
        [("/healthz", 200), ("/readyz/watch", 200), ("/readyz/dynamic", 503), ("/readyz/x", 404)]
    {
        assert_eq!(gateway.get(path).await.status, status, "{path}");
    }
    world.broker_up();
    gateway.answers("/readyz", 200, "").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stopped_service_is_unready_but_no_reason_to_restart() {
    let world = World::new().await;
    let gateway = world.launch(&["stopping", "watch"]).monitored().subscribed().await;
    world.set_string("numbers/a", "private words").await;
    gateway.answers("/readyz", 503, r#""state":"stopped","cause":"a message failed"#).await;
    gateway.answers("/healthz", 200, r#""watch":{"state":"running"}"#).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_service_that_starts_paused_waits_and_the_choice_outlasts_a_restart() {
    let mut gateway = Launch::new(&["dormant"]).monitored().spawn();
    gateway.write(b"12\n");
    gateway.answers("/readyz", 200, "paused").await;
    assert_eq!(gateway.command(&["resume", "dormant", "--data-dir", "elsewhere"]).0, 2);
    assert_eq!(gateway.output(), "");
    assert_eq!(gateway.command(&["resume", "dormant"]).0, 0);
    gateway.prints("12\n").await;
    gateway.restart();
    gateway.answers("/readyz", 200, "running").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_paused_http_source_asks_for_another_try() {
    let server = Recorder::start(&[], None).await;
    let gateway = Launch::new(&["httpRelay"]).env("URL", &server.url).spawn();
    let url = url_of(&gateway).await + "/a";
    for (command, logged, status) in [("pause", "paused", 503), ("resume", "resumed", 200)] {
        gateway.command(&[command, "httpRelay"]);
        gateway.logs(logged).await;
        assert_eq!(send(post(&url, "1")).await.status, status);
    }
    assert_eq!(server.seen().len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn json_logs_are_one_object_a_line_and_quote_no_value() {
    let mut gateway = Launch::new(&["lines"]).env("GATEWAY_LOG_FORMAT", "json").spawn();
    gateway.write(b"[private]\n[]\n");
    assert_eq!(gateway.finish().await, 0);
    let lines: Vec<Value> = gateway.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let ended = lines.iter().find(|line| line["message"] == "ended").unwrap();
    assert_eq!(
        [&ended["service"], &ended["level"], &ended["dead_letters"]],
        [&json!("lines"), &json!("INFO"), &json!(1)]
    );
    assert!(!gateway.log().contains("private"));
}

#[tokio::test(flavor = "multi_thread")]
async fn describe_needs_no_setting_and_lists_them() {
    let mut gateway = Launch::new(&["copy"]).args(&["describe", "--format", "json"]).spawn();
    assert_eq!(gateway.finish().await, 0);
    let described: Value = serde_json::from_str(&gateway.output()).unwrap();
    assert_eq!(described["services"][0]["needs"], json!(["${env:KAFKA}"]));
    let route = "copy: Kafka in → withoutSkips → $Object_to_Long → Kafka out\n  needs ${env:KAFKA}";
    assert!(gateway.command(&["describe"]).1.contains(route));
    assert_eq!(
        gateway.command(&["--version"]).1,
        format!("gateway {}\n", described["version"].as_str().unwrap())
    );
}
