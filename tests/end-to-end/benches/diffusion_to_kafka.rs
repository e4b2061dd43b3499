//! Times JSON from the embedded Diffusion server into the mock Kafka cluster, as Avro.
//!
//! The servers share the machine with the gateway, so its own CPU time is the figure to read.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use gateway_dev::kafka::Kafka;
use gateway_dev::registry::Registry;
use gateway_dev::{diffusion, registry};
use gateway_diffusion::DataType;
use gateway_runtime::codec::{Limits, json};
use rdkafka::ClientConfig;
use rdkafka::consumer::{BaseConsumer, Consumer};

const MESSAGES: usize = 5_000_000;
const PATHS: usize = 1000;
const PARTITIONS: i32 = 4;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let kafka = Kafka::start()?;
    kafka.control(|cluster| cluster.create_topic("orders", PARTITIONS, 1))?;
    let registry = Registry::start(registry::Options::default()).await?;
    let server = diffusion::Server::start(diffusion::Options::default()).await?;
    let data = tempfile::tempdir()?;
    let mut gateway = Command::new(env!("CARGO_BIN_EXE_end-to-end-gateway"))
        .args(["--service", "orders", "--log", "warn"])
        .envs([("DIFFUSION_URL", server.url()), ("DIFFUSION_PASSWORD", "any")])
        .envs([("KAFKA", kafka.address()), ("REGISTRY", registry.url())])
        .env("GATEWAY_DATA_DIR", data.path())
        .spawn()?;
    let outcome = measure(&server, &kafka, gateway.id()).await;
    gateway.kill()?;
    gateway.wait()?;
    outcome
}

async fn measure(server: &diffusion::Server, kafka: &Kafka, process: u32) -> anyhow::Result<()> {
    let paths: Vec<_> = (0..PATHS).map(|number| format!("orders/{number}")).collect();
    // One more value than paths, so that each update of a path differs from the one before.
    let values = (0..=PATHS).map(order).collect::<Result<Vec<_>, _>>()?;
    let consumer: BaseConsumer = ClientConfig::new().set("bootstrap.servers", kafka.address()).create()?;
    let written = |partition| Ok(consumer.fetch_watermarks("orders", partition, Duration::from_secs(10))?.1);
    tokio::time::timeout(Duration::from_secs(10), server.subscribed(&paths[0])).await?;

    let start = Instant::now();
    for (path, value) in paths.iter().cycle().zip(values.iter().cycle()).take(MESSAGES) {
        server.set(path, DataType::Json, value).await?;
    }
    while (0..PARTITIONS).map(written).sum::<anyhow::Result<i64>>()? < MESSAGES as i64 {
        anyhow::ensure!(start.elapsed() < Duration::from_secs(120), "not every message arrived");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let rate = MESSAGES as f64 / start.elapsed().as_secs_f64();

    let mut nanoseconds = 0;
    for thread in fs::read_dir(format!("/proc/{process}/task"))? {
        let times = fs::read_to_string(thread?.path().join("schedstat"))?;
        nanoseconds += times.split(' ').next().unwrap_or_default().parse::<usize>()?;
    }
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or_default().trim();
    let (bytes, cost) = (values[0].len(), nanoseconds / MESSAGES);
    println!(
        "{bytes} B a message: {rate:.0} messages/s, {cost} ns of the gateway's CPU each, {peak} at most"
    );
    Ok(())
}

fn order(number: usize) -> gateway_runtime::codec::Result<Vec<u8>> {
    let items: Vec<_> = (1..=10).map(|item| serde_json::json!({ "quantity": item * number })).collect();
    let text = serde_json::json!({ "id": number, "items": items }).to_string();
    let mut cbor = Vec::new();
    json::transcode::<json::Text, json::Cbor>(
        text.as_bytes(),
        &mut cbor,
        &mut json::Scratch::new(Limits::default()),
    )?;
    Ok(cbor)
}
