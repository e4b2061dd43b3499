//! What a user waits for, and what an idle gateway costs. The service is JSON to Avro, from Kafka to Kafka.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rdkafka::Message;
use rdkafka::mocking::MockCluster;
use rdkafka::producer::BaseRecord;

use super::world::{PARTITIONS, World, client, cost, length};
use crate::Arguments;
use crate::messages::SHAPES;
use crate::report::Report;

const SERVICE: &str = "flat-json-to-avro";
const LENGTH: Duration = Duration::from_secs(6);
const TICK: Duration = Duration::from_millis(1);
const ROUND_TRIP: Duration = Duration::from_millis(20);
const IDLE_RATE: f64 = 100.0;
const TRICKLE_RATE: f64 = 2000.0;

pub async fn run(arguments: &Arguments, report: &mut Report) -> Result<()> {
    let (texts, count) = (SHAPES[0].texts(arguments.seed), 3_000_000);
    let mut world = World::new(SHAPES[0].schema).await?;
    let (from, to) = (world.filled_topic(&texts, count).await?, world.new_topic().await);
    let (reader, start) = (world.reader(&to, PARTITIONS)?, Instant::now());
    let mut gateway = world.gateway(SERVICE, &[("FROM", &from), ("TO", &to)]).await?;
    reader.poll(LENGTH).context("no first record")??;
    report.measure("From the start to the first record", format!("{:.0?}", start.elapsed()));
    drop(reader);
    let full_rate = cost(&gateway.process, count, || world.length(&to)).await?.per_second;
    gateway.stop().await;

    for rate in [IDLE_RATE, full_rate / 10.0, full_rate / 4.0, full_rate / 2.0] {
        let (direct, from, to) = (world.new_topic().await, world.new_topic().await, world.new_topic().await);
        let mut gateway = world.gateway(SERVICE, &[("FROM", &from), ("TO", &to)]).await?;
        gateway.logs("assigned").await;
        if rate == IDLE_RATE {
            let before = gateway.process.cpu();
            tokio::time::sleep(2 * LENGTH).await;
            let share = 100.0 * (gateway.process.cpu() - before).div_duration_f64(2 * LENGTH);
            report.measure("Idle", format!("{} MiB, and {share:.2}% of a core", gateway.process.peak_mib()));
        }
        let (alone, through) =
            (delays(&world, &texts, rate, &direct, &direct)?, delays(&world, &texts, rate, &from, &to)?);
        let [median, worst] =
            [0, 1].map(|which| format!("{:.1?} ({:.1?} with no gateway)", through[which], alone[which]));
        report.measure(
            format!("Latency at {rate:.0} a second"),
            format!("Median {median}, 99th percentile {worst}"),
        );
        gateway.stop().await;
    }
    Ok(())
}

/// A backlog, and then a trickle, for a sink whose broker is far away.
pub async fn to_a_far_broker(arguments: &Arguments, report: &mut Report) -> Result<()> {
    let (mut world, texts) = (World::new(SHAPES[0].schema).await?, SHAPES[0].texts(arguments.seed));
    let (far, count) = (MockCluster::new(1)?, 2_000_000);
    far.create_topic("far", PARTITIONS, 1)?;
    far.broker_round_trip_time(1, ROUND_TRIP)?;
    let (from, address) = (world.filled_topic(&texts, count).await?, far.bootstrap_servers());
    let mut gateway = world.gateway("to-a-far-broker", &[("FROM", &from), ("FAR", &address)]).await?;
    let watcher = client(&address).create()?;
    let backlog = cost(&gateway.process, count, || length(&watcher, "far")).await?;
    let before = gateway.process.cpu();
    send_steadily(&world, &texts, TRICKLE_RATE, &from, Instant::now());
    let share = 100.0 * (gateway.process.cpu() - before).div_duration_f64(LENGTH);
    report.measure(
        format!("To a mock broker {ROUND_TRIP:?} away"),
        format!(
            "{:.0} a second at most; {share:.0}% of a core at {TRICKLE_RATE} a second",
            backlog.per_second
        ),
    );
    gateway.stop().await;
    Ok(())
}

/// Each key starts with the nanoseconds since `start`. The clock is read once for all that are due.
fn send_steadily(world: &World, texts: &[Vec<u8>], rate: f64, topic: &str, start: Instant) {
    let mut sent = 0;
    while let now = start.elapsed()
        && now < LENGTH
    {
        while (sent as f64) < rate * now.as_secs_f64() {
            let key = (now.as_nanos() | (sent as u128) << 64).to_le_bytes();
            while world
                .producer
                .send(BaseRecord::to(topic).key(&key).payload(&texts[sent % texts.len()]))
                .is_err()
            {
                thread::sleep(TICK);
            }
            sent += 1;
        }
        thread::sleep(TICK);
    }
}

/// The median and the 99th percentile, from sending to one topic until reading from another.
/// Under load only one partition is read, which leaves the cores to the gateway and the broker.
fn delays(world: &World, texts: &[Vec<u8>], rate: f64, from: &str, to: &str) -> Result<[Duration; 2]> {
    let (reader, start) = (world.reader(to, if rate == IDLE_RATE { PARTITIONS } else { 1 })?, Instant::now());
    let mut delays = Vec::new();
    thread::scope(|scope| {
        scope.spawn(|| send_steadily(world, texts, rate, from, start));
        while let Some(record) = reader.poll(LENGTH / 2) {
            let sent = *record?.key().and_then(<[u8]>::first_chunk).context("a key is missing")?;
            let sent = Duration::from_nanos(u64::from_le_bytes(sent));
            // The start has the connections being made.
            delays.extend((sent > LENGTH / 3).then(|| start.elapsed() - sent));
        }
        anyhow::Ok(())
    })?;
    ensure!(!delays.is_empty(), "no record has arrived");
    delays.sort();
    Ok([50, 99].map(|percent| delays[delays.len() * percent / 100]))
}
