//! Backlogs, and bad input.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use gateway_diffusion::DataType;

use crate::by_form;
use crate::ends::{From, To};
use crate::rig::Rig;
use crate::tally::Row;

const MOST_MIB: u64 = 128;

/// The sink is down while the backlog builds, and then takes one request for each message.
pub async fn backlog(from: From) -> Row {
    let mut rig = Rig::new(from, To::Http).await;
    rig.padding = 20_000;
    rig.settings.push(("GATEWAY_QUEUE_BYTES", (4_u64 << 30).to_string()));
    rig.switch.is_on.send_replace(false);
    let (gateway, count) = (rig.start(0).await, by_form(8_000, 150_000));
    rig.send(count).await;
    rig.switch.is_on.send_replace(true);
    rig.all_arrived().await;
    let peak = gateway.process.peak_mib();
    assert!(by_form(true, peak < MOST_MIB), "{peak} MiB");
    rig.finish([gateway], format!("{:.1} GB, in {peak} MiB", count as f64 * 2e-5)).await
}

/// Clean and mixed input take turns, and the best rate of each counts.
pub async fn bad_messages() -> Row {
    let count = by_form(20_000, 3_000_000);
    let (mut rates, mut last) = ([0.0_f64; 2], None);
    for (kind, bad_every) in [(0, u64::MAX), (1, 100)].repeat(by_form(1, 3)) {
        let mut rig = Rig::new(From::Kafka, To::Kafka).await;
        rig.bad_every = bad_every;
        rig.send(count).await;
        let gateway = rig.start(0).await;
        gateway.logs("assigned").await;
        let start = Instant::now();
        gateway
            .reports("/metrics", &format!("latency_seconds_count{{service=\"Kafka-Kafka\"}} {count}\n"))
            .await;
        rates[kind] = rates[kind].max(count as f64 / start.elapsed().as_secs_f64());
        last = Some(rig.finish([gateway], String::new()).await);
    }
    let share = 100.0 * rates[1] / rates[0];
    assert!(by_form(true, share >= 80.0), "{rates:?}");
    Row { remark: format!("{share:.0}% of {:.0} a second", rates[0]), ..last.unwrap() }
}

pub async fn monsters() -> Row {
    let rig = Rig::new(From::Diffusion, To::Kafka).await;
    let gateway = rig.start(0).await;
    let in_record = |value: &[u8]| [b"\xa1\x61n", value].concat();
    let (nested, claims_exabytes) =
        (in_record(&vec![0x81; 1 << 20]), in_record(b"\x7b\x7f\xff\xff\xff\xff\xff\xff\xff"));
    let oversized = in_record(&[&b"\x7a\x03\0\0\0"[..], &vec![b'a'; 48 << 20]].concat());
    let start = Instant::now();
    for (path, value) in [("in/nested", nested), ("in/claim", claims_exabytes), ("in/oversized", oversized)] {
        rig.diffusion.set(path, DataType::Json, &value).await.unwrap();
    }
    rig.send(1000).await;
    assert!(rig.all_arrived().await);
    let (took, peak) = (start.elapsed(), gateway.process.peak_mib());
    gateway.reports("/metrics", "lost_messages_total{service=\"Diffusion-Kafka\"} 1\n").await;
    gateway.reports("/metrics", "dead_letters_total{service=\"Diffusion-Kafka\"} 2\n").await;
    assert!(by_form(true, peak < MOST_MIB), "{peak} MiB");
    rig.sent.fetch_add(2, Relaxed);
    rig.bad.fetch_add(2, Relaxed);
    rig.finish(
        [],
        format!("A 48 MiB frame was also refused, and counted as lost. All in {took:.1?} and {peak} MiB"),
    )
    .await
}
