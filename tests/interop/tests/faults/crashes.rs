//! `kill -9`.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tokio::time::sleep;

use crate::by_form;
use crate::ends::{From, To};
use crate::rig::Rig;
use crate::tally::Row;

pub async fn at_random(from: From) -> Row {
    let (rig, mut random) = (Rig::new(from, To::Kafka).await, fastrand::Rng::with_seed(7));
    // Each restart of a consumer waits until the broker has given the last one up.
    let kills = by_form(if from == From::Kafka { 2 } else { 5 }, 20);
    let crash = async {
        for _ in 0..kills {
            let (_gateway, before) = (rig.start(0).await, rig.delivered());
            assert!(rig.arrival_of(before + 1).await);
            sleep(Duration::from_millis(random.u64(0..1500))).await;
        }
        rig.start(0).await
    };
    let gateway = rig.sending(crash).await;
    rig.finish([gateway], format!("{kills} kills")).await
}

pub async fn with_a_backlog() -> Row {
    let rig = Rig::new(From::Diffusion, To::Kafka).await;
    rig.switch.is_on.send_replace(false);
    let kills = by_form(3, 20);
    for _ in 0..kills {
        let _gateway = rig.start(0).await;
        rig.send(by_form(2_000, 50_000)).await;
        sleep(Duration::from_millis(1500)).await;
    }
    rig.switch.is_on.send_replace(true);
    rig.finish([rig.start(0).await], format!("{kills} kills, each 1.5 s after the last update")).await
}

/// The first is killed, which for Diffusion is the active one, and later a fourth is added.
pub async fn of_a_replica(from: From) -> Row {
    let rig = Rig::new(from, To::Kafka).await;
    let mut gateways = vec![rig.start(0).await, rig.start(1).await, rig.start(2).await];
    for gateway in &gateways {
        gateway.reports("/readyz", "200 OK").await;
    }
    let crash = async {
        sleep(Duration::from_secs(by_form(3, 30))).await;
        drop(gateways.remove(0));
        let killed = Instant::now();
        sleep(Duration::from_millis(100)).await;
        // Only a successor can deliver all that was sent by then.
        rig.all_below(rig.sent.load(Relaxed)).await;
        let take_over = killed.elapsed();
        gateways.push(rig.start(3).await);
        gateways[2].reports("/readyz", "200 OK").await;
        sleep(Duration::from_secs(2)).await;
        take_over
    };
    let take_over = rig.sending(crash).await;
    assert!(by_form(true, take_over.as_secs() < 15), "{take_over:?}");
    gateways.reverse();
    rig.finish(gateways, format!("Taken over in {take_over:.1?}")).await
}
