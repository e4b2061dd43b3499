//! A Diffusion sink under errors and outages.

use std::time::Duration;

use gateway_dev::diffusion::{Options, Server};
use gateway_diffusion::{Selector, ServiceError};

use crate::replication_support::{Watcher, start};
use crate::world::until;

const REPLICA: &str = "fromLocal/replicated/trade";

fn longs(path: &str, numbers: impl IntoIterator<Item = i64>) -> Vec<String> {
    numbers.into_iter().map(|number| format!("{path} int64 {number}")).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn passing_errors_are_retried_in_order_until_the_retries_run_out() {
    let (world, remote) = start().await;
    let watcher = Watcher::start(&remote, REPLICA).await;
    let gateway = world.launch_with(&remote, &["toRemote"]).subscribed().await;
    remote.refuse_updates([ServiceError::REPARTITIONING; 5]);
    for number in 0..50 {
        world.set_long("trade", number).await;
    }
    assert_eq!(watcher.next(49).await, longs(REPLICA, 1..50));
    let letter = &gateway.dead_letters("toRemote", 1).await[0];
    assert!(
        letter["preview"] == 0 && letter["reason"].as_str().unwrap().contains("after 2 retries"),
        "{letter}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_denied_permission_uses_no_retries() {
    let (world, remote) = start().await;
    let watcher = Watcher::start(&remote, REPLICA).await;
    let _gateway = world.launch_with(&remote, &["toRemote"]).subscribed().await;
    remote.refuse_updates([ServiceError::ACCESS_DENIED; 3]);
    world.set_long("trade", 1).await;
    assert_eq!(watcher.next(1).await, longs(REPLICA, [1]));
}

#[tokio::test(flavor = "multi_thread")]
async fn every_line_is_an_event_once_and_in_order_despite_errors() {
    let (world, remote) = start().await;
    remote.refuse_updates([ServiceError::ROUTING_FAILED, ServiceError::NO_SUCH_TOPIC]);
    let mut gateway = world.launch_with(&remote, &["linesToSeries"]).spawn();
    gateway.write(String::from_iter((0..300).map(|number| format!("{number}\n"))).as_bytes());
    assert_eq!(gateway.finish().await, 0);
    assert_eq!(Watcher::start(&remote, "series").await.next(300).await, longs("series", 0..300));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_target_that_comes_back_empty_gets_what_was_held_and_every_current_value() {
    let (world, remote) = start().await;
    let gateway = world.launch_with(&remote, &["toRemote"]).subscribed().await;
    world.set_long("trade/quiet", 1).await;
    Watcher::start(&remote, "?fromLocal//").await.next(1).await;
    let port = remote.url().rsplit(':').next().unwrap().parse().unwrap();
    drop(remote);
    gateway.logs("cannot publish to Diffusion").await;
    for number in 0..100 {
        world.set_long("trade", number).await;
    }
    let remote = Server::start(Options { port, ..Options::default() }).await.unwrap();
    let holds = |path: &str, value: &[u8]| {
        remote.topic(path).is_some_and(|(_, found)| found.as_deref() == Some(value))
    };
    let restored =
        until(|| (holds(REPLICA, &[0x18, 99]) && holds(&format!("{REPLICA}/quiet"), &[1])).then_some(()));
    assert!(restored.await.is_some());
    assert!(!gateway.log().contains("trying again"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dropped_source_removes_only_what_went_meanwhile() {
    let (world, remote) = start().await;
    let watcher = Watcher::start(&remote, "?fromLocal//").await;
    let _gateway = world.launch_with(&remote, &["toRemote"]).subscribed().await;
    world.set_long("trade", 1).await;
    world.set_long("trade/gone", 2).await;
    watcher.next(2).await;
    world.diffusion.drop_connections();
    world.diffusion.remove(&Selector::path("trade/gone"));
    let lines = watcher.next(2).await;
    assert_eq!(lines, [format!("{REPLICA} int64 1"), format!("{REPLICA}/gone removed")]);
    assert!(remote.topic(REPLICA).is_some());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replica_ends_equal_to_its_source_whatever_befalls_the_connection() {
    let (world, remote) = start().await;
    let mut gateway = world.launch_with(&remote, &["toRemote"]).subscribed().await;
    let mut random = fastrand::Rng::with_seed(5);
    let paths = Vec::from_iter((0..20).map(|number| format!("trade/{number}")));
    for step in 0..6000 {
        let path = &paths[random.usize(..paths.len())];
        match random.u16(..1000) {
            0 => remote.drop_connections(),
            1..30 => _ = world.diffusion.remove(&Selector::path(path)),
            30..80 => tokio::time::sleep(Duration::from_millis(2)).await,
            _ => {
                world
                    .set_string(path, &format!("{}{step}{}", "a".repeat(random.usize(..90)), "z".repeat(50)))
                    .await
            }
        }
    }
    let is_copied =
        |path: &String| world.diffusion.topic(path) == remote.topic(&format!("fromLocal/replicated/{path}"));
    assert!(until(|| paths.iter().all(is_copied).then_some(())).await.is_some());
    assert_eq!(gateway.terminate().await, 0);
    assert!(paths.iter().all(is_copied) && !gateway.log().contains("dead_letters"));
}
