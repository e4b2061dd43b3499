//! A Diffusion source's disk queue, and its replicas.

use std::fs;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;

use crate::world::{Gateway, World, until};

async fn count_up(world: &World, numbers: Range<i64>) {
    for number in numbers {
        world.set_long("data/a", number).await;
    }
}

fn printed(gateway: &Gateway) -> Vec<i64> {
    gateway.output().lines().map(|line| line.parse().unwrap()).collect()
}

async fn paused_with(world: &World, numbers: Range<i64>) -> Gateway {
    let gateway = world.launch(&["watch"]).monitored().subscribed().await;
    gateway.command(&["pause", "watch"]);
    gateway.logs("paused").await;
    count_up(world, numbers.clone()).await;
    gateway.counts("watch", "lag_messages", numbers.count()).await;
    gateway
}

#[tokio::test(flavor = "multi_thread")]
async fn a_paused_service_queues_its_updates_across_a_restart() {
    let world = World::new().await;
    let mut gateway = paused_with(&world, 0..5000).await;
    assert!(
        gateway.command(&["--service", "watch"]).1.contains("each replica needs its own GATEWAY_DATA_DIR")
    );
    assert_eq!((gateway.terminate().await, &*gateway.output()), (0, ""));
    let file = gateway.work_folder().join("gateway-data/queues/watch.sqlite");
    assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);

    gateway.command(&["resume", "watch"]);
    gateway.restart();
    gateway.prints("4999\n4999\n").await;
    assert!(printed(&gateway).into_iter().eq((0..5000).chain([4999])));
    assert_eq!(gateway.terminate().await, 0);
    assert!(!gateway.log().contains("gap"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_crash_and_a_damaged_queue_are_counted_as_gaps() {
    let world = World::new().await;
    let mut gateway = world.launch(&["watch"]).subscribed().await;
    gateway.restart();
    gateway.logs("did not end in order").await;
    gateway.logs("subscribed").await;
    gateway.terminate().await;
    fs::write(gateway.work_folder().join("gateway-data/queues/watch.sqlite"), [7; 5000]).unwrap();
    gateway.restart();
    gateway.logs("the disk queue was damaged").await;
    count_up(&world, 0..1).await;
    gateway.prints("0\n").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_damaged_part_of_the_queue_brings_current_values_again() {
    let world = World::new().await;
    let mut gateway = paused_with(&world, 7..8).await;
    gateway.terminate().await;
    let file = gateway.work_folder().join("gateway-data/queues/watch.sqlite");
    let mut bytes = fs::read(&file).unwrap();
    let path = bytes.windows(6).rposition(|it| it == b"data/a").unwrap();
    bytes[path] = b'x';
    fs::write(file, bytes).unwrap();
    gateway.restart();
    gateway.logs("subscribed").await;
    gateway.counts("watch", "lag_messages", 2).await;
    gateway.command(&["resume", "watch"]);
    gateway.logs("a part of the disk queue is damaged").await;
    gateway.prints("7\n7\n").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_passive_replica_takes_over_what_the_active_one_had_not_delivered() {
    let world = World::new().await;
    let active = paused_with(&world, 0..1).await;
    let passive = world.launch(&["watch"]).monitored().subscribed().await;
    passive.answers("/readyz", 200, "passive").await;
    count_up(&world, 1..100).await;
    active.counts("watch", "lag_messages", 100).await;
    assert_eq!(passive.output(), "");
    drop(active);
    count_up(&world, 100..200).await;
    passive.prints("199\n").await;
    assert_eq!(printed(&passive), Vec::from_iter(0..200));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backlog_that_another_replica_has_overtaken_becomes_dead_letters() {
    let world = World::new().await;
    let mut first = paused_with(&world, 0..10).await;
    assert_eq!(first.terminate().await, 0);
    let _second = world.run(&["watch"]).await;
    first.command(&["resume", "watch"]);
    first.restart();
    first.logs("passive").await;
    tokio::time::sleep(std::time::Duration::from_secs(10)).await;
    let letters = first.dead_letters("watch", 10).await;
    assert!(letters[9]["preview"] == 9 && letters[9]["reason"].to_string().contains("another replica"));
    assert_eq!((first.terminate().await, &*first.output()), (0, ""));
}

#[tokio::test(flavor = "multi_thread")]
async fn without_an_election_every_replica_is_active() {
    let world = World::new().await;
    let elected = world.run(&["watch"]).await;
    let told = world.launch(&["watch"]).env("GATEWAY_NO_ELECTION", "1").subscribed().await;
    world.diffusion.deny_locks();
    let refused = world.run(&["watch"]).await;
    count_up(&world, 7..8).await;
    assert!(
        until(|| [&elected, &told, &refused].iter().all(|it| printed(it) == [7]).then_some(()))
            .await
            .is_some()
    );
    assert!(refused.log().contains("active without an election"));
}
