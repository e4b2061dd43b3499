//! Servers that go away, and come back.

use std::time::{Duration, Instant};

use gateway_interop_tests::broker::broker;
use tokio::time::sleep;

use crate::by_form;
use crate::ends::{From, To};
use crate::rig::Rig;
use crate::tally::Row;

pub async fn of_the_broker(from: From) -> Row {
    let mut rig = Rig::new(from, To::Kafka).await;
    // By default no record expires. The long outage shows that, and the short ones a timeout of the user's.
    let is_long = by_form(false, from == From::Diffusion);
    rig.settings.push(("MESSAGE_TIMEOUT", if is_long { "0" } else { "2000" }.into()));
    let (gateway, length) =
        (rig.start(0).await, Duration::from_secs(if is_long { 360 } else { by_form(4, 20) }));
    rig.send(by_form(20_000, 1_000_000)).await;
    assert!(rig.arrival_of(1).await);
    let outage = async {
        broker().await.kill().await;
        gateway.reports("/readyz", "holding").await;
        sleep(length).await;
        broker().await.restart().await;
    };
    if from == From::Kafka {
        outage.await
    } else {
        rig.sending(outage).await
    }
    rig.send(1000).await;
    let timeout = if is_long { "" } else { ", with a `message.timeout.ms` of 2 s" };
    rig.finish([gateway], format!("Killed for over {length:?}{timeout}")).await
}

pub async fn at_shutdown() -> Row {
    let rig = Rig::new(From::Diffusion, To::Kafka).await;
    let mut gateway = rig.start(0).await;
    rig.send(1000).await;
    assert!(rig.all_arrived().await);
    broker().await.kill().await;
    rig.send(by_form(20_000, 500_000)).await;
    sleep(Duration::from_secs(1)).await;
    let asked = Instant::now();
    assert_eq!(gateway.stop().await, Some(1));
    let took = asked.elapsed();
    broker().await.restart().await;
    rig.finish([rig.start(0).await], format!("Ended in {took:.1?}")).await
}

pub async fn behind_the_switch(to: To) -> Row {
    let (rig, length) = (Rig::new(From::Kafka, to).await, Duration::from_secs(by_form(1, 10)));
    // A registry is asked only at the start.
    rig.switch.is_on.send_replace(to != To::Kafka);
    let gateway = rig.start(0).await;
    rig.send(by_form(2_000, 50_000)).await;
    assert!(to == To::Kafka || rig.arrival_of(100).await);
    rig.switch.is_on.send_replace(false);
    rig.send(by_form(2_000, 50_000)).await;
    gateway.reports("/readyz", "\"sink\":").await;
    sleep(length).await;
    rig.switch.is_on.send_replace(true);
    rig.finish([gateway], format!("For over {length:?}")).await
}
