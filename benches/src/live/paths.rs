//! The other ways that users take, which have no peer.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, ensure};
use gateway_interop_tests::gateway::request;
use tokio::net::TcpListener;

use super::world::{Cost, World, cost};
use crate::Arguments;
use crate::messages::SHAPES;
use crate::report::Report;

const SUITE: &str = "paths";
const CASES: [&str; 5] = ["plain", "with metrics", "templates", "Kafka to HTTP", "XML over HTTP to Kafka"];
/// The cost of metrics is smaller than the noise of one run.
const TURNS: usize = 5;

pub async fn run(arguments: &Arguments, report: &mut Report) -> Result<()> {
    let picked = CASES.map(|case| arguments.picks(SUITE, case));
    if !picked.contains(&true) {
        return Ok(());
    }
    let (texts, count) = (SHAPES[0].texts(arguments.seed), 3_000_000 * arguments.scale);
    let mut world = World::new(SHAPES[0].schema).await?;
    let mut costs: [Vec<Cost>; 5] = Default::default();
    for (index, service) in
        [(0, "flat-json-to-avro"), (1, "flat-json-to-avro"), (2, "templates")].repeat(TURNS)
    {
        if picked[index] && (index < 2 || costs[index].is_empty()) {
            let from = world.filled_topic(&texts, count).await?;
            costs[index].push(to_kafka(&mut world, service, &from, count, index == 1).await?);
        }
    }
    if picked[3] {
        costs[3].push(to_http(&mut world, &texts, count / 20).await?);
    }
    if picked[4] {
        costs[4].push(from_documents(&mut world, &texts, 90 * arguments.scale).await?);
    }
    for (case, mut costs) in CASES.into_iter().zip(costs).filter(|(_, costs)| !costs.is_empty()) {
        costs.sort_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
        let Cost { nanoseconds, per_second, peak_mib } = costs[costs.len() / 2];
        report.add(
            SUITE,
            case,
            vec![(nanoseconds, "ours")],
            format!("{per_second:.0} a second, {peak_mib} MiB"),
        );
    }
    Ok(())
}

async fn to_kafka(
    world: &mut World,
    service: &str,
    from: &str,
    count: usize,
    is_scraped: bool,
) -> Result<Cost> {
    let to = world.new_topic().await;
    let settings = [("FROM", from), ("TO", &to), ("GATEWAY_MONITOR", "0")];
    let mut gateway = world.gateway(service, &settings[..if is_scraped { 3 } else { 2 }]).await?;
    let scrape = async {
        loop {
            gateway.reports("/metrics", "gateway_up").await;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    };
    let cost = tokio::select! {
        cost = cost(&gateway.process, count, || world.length(&to)) => cost,
        never = scrape, if is_scraped => never,
    };
    gateway.stop().await;
    cost
}

async fn to_http(world: &mut World, texts: &[Vec<u8>], count: usize) -> Result<Cost> {
    let (listener, requests) = (TcpListener::bind("127.0.0.1:0").await?, Arc::new(AtomicUsize::new(0)));
    let (url, counted) = (format!("http://{}", listener.local_addr()?), requests.clone());
    let take = async move |_body: String| _ = counted.fetch_add(1, Relaxed);
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(take)).into_future());
    let from = world.filled_topic(texts, count).await?;
    let gateway = world.gateway("kafka-to-http", &[("FROM", &from), ("TO", &url)]).await?;
    cost(&gateway.process, count, || requests.load(Relaxed)).await
}

async fn from_documents(world: &mut World, texts: &[Vec<u8>], documents: usize) -> Result<Cost> {
    let message = |(key, text): (usize, &Vec<u8>)| {
        format!("<Message key=\"{key}\">{}</Message>\n", String::from_utf8_lossy(text))
    };
    let document =
        format!("<Messages>{}</Messages>", texts.iter().enumerate().map(message).collect::<String>());
    let (to, address) =
        (world.new_topic().await, TcpListener::bind("127.0.0.1:0").await?.local_addr()?.to_string());
    let gateway = world.gateway("xml-to-kafka", &[("LISTEN", &address), ("TO", &to)]).await?;
    gateway.logs("listening").await;
    let post = async {
        for _ in 0..documents {
            ensure!(
                request(&address, "POST /", &document).await?.starts_with("HTTP/1.1 200"),
                "a document was refused"
            );
        }
        Ok(())
    };
    Ok(tokio::try_join!(cost(&gateway.process, documents * texts.len(), || world.length(&to)), post)?.0)
}
