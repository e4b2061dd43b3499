//! What a user waits for, and what an idle gateway costs. The service is JSON to Avro, from Kafka to Kafka.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rdkafka::Message;
use rdkafka::producer::BaseRecord;

use super::world::{World, cost};
use crate::Arguments;
use crate::messages::SHAPES;
use crate::report::Report;

const SERVICE: &str = "flat-json-to-avro";
const LENGTH: Duration = Duration::from_secs(5);
const IDLE_RATE: f64 = 100.0;

pub async fn run(arguments: &Arguments, report: &mut Report) -> Result<()> {
    let (texts, count) = (SHAPES[0].texts(arguments.seed), 3_000_000);
    let mut world = World::new(SHAPES[0].schema).await?;
    let (from, to) = (world.filled_topic(&texts, count).await?, world.new_topic().await);
    let (reader, start) = (world.reader(&to, i32::MAX)?, Instant::now());
    let mut gateway = world.gateway(SERVICE, &[("FROM", &from), ("TO", &to)]).await?;
    reader.poll(LENGTH).context("no first record")??;
    report.measure("From the start to the first record", format!("{:.0?}", start.elapsed()));
    drop(reader);
    let full_rate = cost(&gateway.process, count, || world.length(&to)).await?.per_second;
    gateway.stop().await;

    for rate in [IDLE_RATE, full_rate / 10.0, full_rate / 2.0] {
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

/// The median and the 99th percentile, from sending to one topic until reading from another. Each key is a time.
fn delays(world: &World, texts: &[Vec<u8>], rate: f64, from: &str, to: &str) -> Result<[Duration; 2]> {
    let (reader, start, count) =
        (world.reader(to, i32::MAX)?, Instant::now(), (rate * LENGTH.as_secs_f64()) as usize);
    let producer = &world.producer;
    let mut delays = thread::scope(|scope| {
        scope.spawn(|| {
            for (number, text) in texts.iter().cycle().take(count).enumerate() {
                thread::sleep(Duration::from_secs_f64(number as f64 / rate).saturating_sub(start.elapsed()));
                let key = start.elapsed().as_nanos().to_string();
                while producer.send(BaseRecord::to(from).key(&key).payload(text)).is_err() {
                    thread::sleep(Duration::from_millis(1));
                }
            }
        });
        let next = |_| {
            let record = reader.poll(2 * LENGTH).context("a record is missing")??;
            Ok(start.elapsed()
                - Duration::from_nanos(str::from_utf8(record.key().unwrap_or_default())?.parse()?))
        };
        (0..count).map(next).collect::<Result<Vec<_>>>()
    })?;
    // The first second has the connections being made.
    delays.drain(..count / 5);
    delays.sort();
    Ok([50, 99].map(|percent| delays[delays.len() * percent / 100]))
}
