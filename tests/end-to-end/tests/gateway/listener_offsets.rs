//! What a Kafka source commits, and when.

use std::time::Duration;

use gateway_dev::kafka::Record;
use rdkafka::consumer::Consumer;

use crate::listener_support::record;
use crate::world::{Gateway, World, until};

/// JSON text for `listenRelay`, in the partition's own lane and the same partition of the output.
fn numbered(partition: i32, number: usize, padding: usize) -> Record {
    let key = Some(partition.to_string().into());
    Record { partition, key, ..record(format!("\"{number:03}{}\"", " ".repeat(padding))) }
}

fn numbers(relayed: &[Record], partition: i32) -> Vec<usize> {
    let own = relayed.iter().filter(|record| record.key == Some(partition.to_string().into()));
    own.map(|record| str::from_utf8(&record.value.as_ref().unwrap()[5..8]).unwrap().parse().unwrap())
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn what_the_sink_never_confirmed_comes_again_after_a_crash() {
    let mut world = World::new().await;
    world.write([record("not JSON"), Record { value: None, ..record("") }]);
    world.registry.fail_with(Some(503));
    let gateway = world.listen("listenRelay");
    // A dead letter and a filtered message count as dealt with.
    world.group("relay").reaches(0, 2).await;
    world.write([numbered(0, 2, 0), record("not JSON either"), numbered(0, 4, 0)]);
    gateway.logs_times("holding messages", 5).await;
    drop(gateway);
    assert_eq!(world.group("relay").offset(0), Some(2));

    world.registry.fail_with(None);
    let mut gateway = world.listen("listenRelay");
    assert_eq!(numbers(&world.arrivals("relayed", 2).await, 0), [2, 4]);
    gateway.dead_letters("listenRelay", 1).await;
    assert_eq!(gateway.terminate().await, 0);
    assert_eq!(world.group("relay").offset(0), Some(5));
}

#[tokio::test(flavor = "multi_thread")]
async fn without_synchronous_receipt_commits_and_the_undelivered_is_saved() {
    let world = World::new().await;
    world.write([numbered(0, 0, 0), numbered(0, 1, 0)]);
    world.registry.fail_with(Some(503));
    let mut gateway = world.launch(&["listenHasty"]).env("GATEWAY_DRAIN_SECONDS", "0").spawn();
    world.group("hasty").reaches(0, 2).await;
    assert_eq!(gateway.terminate().await, 1);
    gateway.dead_letters("listenHasty", 2).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_blocked_sink_pauses_reading_and_keeps_the_partitions() {
    const EACH: usize = 100;
    let mut world = World::new().await;
    for number in (0..EACH).step_by(10) {
        world.write((0..40).map(|index| numbered(index as i32 % 4, number + index / 4, 60_000)));
    }
    world.registry.fail_with(Some(503));
    let gateway = world.launch(&["listenRelay"]).env("ASSIGNOR", "range").env("GATEWAY_LANES", "3").spawn();
    gateway.logs("paused reading Kafka").await;
    // Longer than its `max.poll.interval.ms`.
    tokio::time::sleep(Duration::from_secs(5)).await;
    world.registry.fail_with(None);
    let relayed = world.arrivals("relayed", 4 * EACH).await;
    for partition in 0..4 {
        assert_eq!(numbers(&relayed, partition), Vec::from_iter(0..EACH));
    }
    assert!(!gateway.log().contains("revoked"));
}

/// How many partitions it has, by its log.
fn partitions_of(gateway: &Gateway) -> usize {
    let log = gateway.log();
    let total = |event| -> usize {
        let lines = log.lines().filter(|line| line.contains(event));
        lines.map(|line| line.rsplit('=').next().unwrap().parse::<usize>().unwrap()).sum()
    };
    total("assigned by Kafka") - total("revoked by Kafka")
}

#[tokio::test(flavor = "multi_thread")]
async fn late_confirmations_do_not_undo_another_members_commit() {
    lose_and_regain_a_partition("range").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_incremental_rebalance_keeps_the_other_partition() {
    lose_and_regain_a_partition("cooperative-sticky").await;
}

async fn lose_and_regain_a_partition(assignor: &str) {
    let mut world = World::new().await;
    world.kafka.control(|cluster| cluster.create_topic("in", 2, 1)).unwrap();
    let five_from =
        |first: usize| (0..10_usize).map(move |index| numbered(index as i32 % 2, first + index / 2, 0));
    world.write(five_from(0));
    world.registry.fail_with(Some(503));
    let mut gateway = world.launch(&["listenRelay"]).env("ASSIGNOR", assignor).spawn();
    gateway.logs("holding messages").await;

    let other = world.member("relay", assignor);
    other.0.subscribe(&["in"]).unwrap();
    let taken = until(|| {
        drop(other.0.poll(Duration::from_millis(10)));
        other.0.assignment().unwrap().elements().first().map(|element| element.partition())
    });
    let taken = taken.await.unwrap();
    world.write(five_from(5));
    other.commit(taken, 10);
    drop(other);
    until(|| (partitions_of(&gateway) == 2).then_some(())).await.unwrap();

    world.registry.fail_with(None);
    world.group("relay").reaches(1 - taken, 10).await;
    assert_eq!(gateway.terminate().await, 0);
    assert_eq!(world.group("relay").offset(taken), Some(10));
    // Giving up every partition withdraws what was in flight. Giving up some does not.
    let late = if assignor == "cooperative-sticky" { 0..5 } else { 0..0 };
    assert!(numbers(&world.arrivals("relayed", 1).await, taken).into_iter().eq(late));
}

#[tokio::test(flavor = "multi_thread")]
async fn latest_skips_only_what_came_before_the_first_start() {
    let world = World::new().await;
    world.write([record("old")]);
    let mut gateway = world.listen("listenLatest");
    gateway.logs("assigned by Kafka").await;
    assert_eq!(gateway.terminate().await, 0);
    assert_eq!(gateway.output(), "");

    world.write([record("while it was stopped")]);
    assert_eq!(world.listen("listenLatest").printed_lines(1).await, ["while it was stopped"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_offset_out_of_range_is_logged_and_skips_nothing() {
    let world = World::new().await;
    world.write([record("a"), record("b")]);
    world.group("latest").commit(0, 1000);
    let gateway = world.listen("listenLatest");
    assert_eq!(gateway.printed_lines(2).await, ["a", "b"]);
    gateway.logs("Kafka no longer has the next record").await;
    world.group("latest").reaches(0, 2).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn it_exits_with_the_broker_gone() {
    let mut world = World::new().await;
    world.kafka.ensure_topic("in");
    let mut gateway = world.launch(&["listenCopy"]).env("TOPICS", "in").spawn();
    world.write([record("a")]);
    world.group("copy").reaches(0, 1).await;
    world.write([record("b")]);
    world.arrivals("copied", 2).await;
    world.broker_down();
    gateway.logs("Kafka is unreachable").await;
    gateway.signal();
    gateway.exit_code().await;
    assert!(gateway.log().contains("ended service=\"listenCopy\" received=2"));
}
