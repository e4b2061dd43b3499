//! Diffusion to Kafka and to Diffusion, beside the vendor's JavaScript client.

use std::cell::Cell;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use gateway_bench_peers::write_cbor;
use gateway_dev::diffusion::Server;
use gateway_diffusion::DataType;
use gateway_interop_tests::process::{Process, here, within_time};
use serde_json::{Value, json};

use super::world::{Cost, World, cost};
use crate::Arguments;
use crate::messages::SHAPES;
use crate::report::Report;

const PEER: &str = "javascript-diffusion";

/// A case of replication: its name, topics, each value's fields, and updates.
const RELAYS: [(&str, usize, usize, usize); 3] = [
    ("to Diffusion, 150 B", 1000, 6, 450_000),
    ("to Diffusion, 10 KB", 100, 360, 60_000),
    ("to Diffusion, 100,000 new topics", 100_000, 6, 100_000),
];

pub async fn run(arguments: &Arguments, report: &mut Report) -> Result<()> {
    let sides = if arguments.alone { &[false][..] } else { &[false, true] };
    let mut add = |case: &str, costs: Vec<Cost>| {
        let memory: Vec<_> = costs
            .iter()
            .zip(["ours", "theirs"])
            .map(|(cost, whose)| format!("{whose} {}", cost.peak_mib))
            .collect();
        let times = costs.iter().map(|cost| cost.nanoseconds).zip(["ours", PEER]).collect();
        report.add("diffusion", case, times, format!("MiB: {}", memory.join(", ")));
    };
    if arguments.picks("diffusion", "to Kafka") {
        let (mut costs, mut samples) = (Vec::new(), Vec::new());
        for is_peer in sides {
            let (cost, sample) = to_kafka(arguments, *is_peer).await?;
            costs.push(cost);
            samples.push(sample);
        }
        ensure!(samples.iter().all(|sample| *sample == samples[0]), "the records differ");
        add("to Kafka", costs);
    }
    for (case, topics, fields, updates) in
        RELAYS.into_iter().filter(|(case, ..)| arguments.picks("diffusion", case))
    {
        let mut costs = Vec::new();
        for is_peer in sides {
            costs.push(relay(topics, fields, updates * arguments.scale, *is_peer).await?);
        }
        add(case, costs);
    }
    Ok(())
}

fn node(script: &str, arguments: &[&str]) -> Process {
    Process::start(Command::new("node").arg(here(script)).args(arguments))
}

fn cbor(value: &Value) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write_cbor(value, &mut bytes).map(|()| bytes)
}

/// Also gives the first values of one key.
async fn to_kafka(arguments: &Arguments, is_peer: bool) -> Result<(Cost, Vec<Vec<u8>>)> {
    /// The source stays this far ahead at most, so that no queue overflows.
    const AHEAD: usize = 50_000;
    let (shape, count) = (&SHAPES[0], if is_peer { 450_000 } else { 3_000_000 } * arguments.scale);
    let (mut world, source) = (World::new(shape.schema).await?, Server::start(Default::default()).await?);
    let topic = world.new_topic().await;
    let (gateway, peer);
    let process = if is_peer {
        peer = node("peers/to-kafka.js", &[source.url(), world.broker, &topic, shape.schema]);
        &peer
    } else {
        gateway = world.gateway("diffusion-to-kafka", &[("SOURCE", source.url()), ("TO", &topic)]).await?;
        &gateway.process
    };
    within_time(source.subscribed("data")).await;
    let values = shape.values(arguments.seed, 1).iter().map(cbor).collect::<Result<Vec<_>>>()?;
    let (paths, arrived) = (Vec::from_iter((0..1000).map(|number| format!("data/{number}"))), Cell::new(0));
    let publish = async {
        for (number, (path, value)) in paths.iter().cycle().zip(values.iter().cycle()).take(count).enumerate()
        {
            while number > arrived.get() + AHEAD {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            source.set(path, DataType::Json, value).await?;
        }
        Ok(())
    };
    let done = || {
        arrived.set(world.length(&topic));
        arrived.get()
    };
    let (cost, ()) = tokio::try_join!(cost(process, count, done), publish)?;
    let mut sample = world.sample(&topic, 20_000)?;
    sample.sort_by(|a, b| a.0.cmp(&b.0));
    Ok((cost, sample.into_iter().take(20).map(|(_, value)| value).collect()))
}

async fn relay(topics: usize, fields: usize, updates: usize, is_peer: bool) -> Result<Cost> {
    const AHEAD: usize = 500;
    let (source, target) =
        (Server::start(Default::default()).await?, Server::start(Default::default()).await?);
    let (gateway, peer);
    let process = if is_peer {
        peer = node("peers/relay.js", &[source.url(), target.url()]);
        &peer
    } else {
        gateway = World::new(SHAPES[0].schema)
            .await?
            .gateway("diffusion-to-diffusion", &[("SOURCE", source.url()), ("TO", target.url())])
            .await?;
        &gateway.process
    };
    within_time(source.subscribed("data")).await;
    // Versions differ in one field, in the middle.
    let field = |index, version| {
        if index == fields / 2 { json!(version) } else { json!(format!("the value of {index:05}")) }
    };
    let document = |version| {
        cbor(&(0..fields).map(|index| (format!("field{index:03}"), field(index, version))).collect())
    };
    let (versions, arrived) =
        ((0..updates / topics).map(document).collect::<Result<Vec<_>>>()?, Cell::new(0));
    let publish = async {
        for number in 0..updates {
            let (path, value) = (format!("data/{}", number % topics), &versions[number / topics]);
            source.set(&path, DataType::Json, value).await?;
            if (number + 1) % AHEAD == 0 {
                let copy = format!("copy/{path}");
                target
                    .until(|| target.topic(&copy).is_some_and(|(_, found)| found.as_ref() == Some(value)))
                    .await;
                arrived.set(number + 1);
            }
        }
        Ok(())
    };
    Ok(tokio::try_join!(cost(process, updates, || arrived.get()), publish)?.0)
}
