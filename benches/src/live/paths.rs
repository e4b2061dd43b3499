//! The other ways that users take, which have no peer.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, ensure};
use gateway_interop_tests::gateway::request;
use tokio::net::TcpListener;

use super::world::{Cost, World, cost, producer};
use crate::Arguments;
use crate::messages::SHAPES;
use crate::report::Report;

const SUITE: &str = "paths";
/// The cases from Kafka to Kafka: the service, and how many turns it gets. Metrics cost less than the noise of one.
const TO_KAFKA: [(&str, &str, usize); 6] = [
    ("plain", "flat-json-to-avro", 5),
    (SCRAPED, "flat-json-to-avro", 5),
    ("templates", "templates", 3),
    ("custom converter on Value", "custom-json", 1),
    ("custom converter on a record", "custom-avro", 1),
    (SPOILT, "flat-json-to-avro", 1),
];
const SCRAPED: &str = "with metrics";
const SPOILT: &str = "a dead letter for one in eight";
const TO_HTTP: &str = "Kafka to HTTP";
const FROM_HTTP: &str = "XML over HTTP to Kafka";

pub async fn run(arguments: &Arguments, report: &mut Report) -> Result<()> {
    let picks = |case| arguments.picks(SUITE, case);
    let mut cases: Vec<_> =
        TO_KAFKA.into_iter().filter(|(case, ..)| picks(case)).map(|it| (it, Vec::new())).collect();
    if cases.is_empty() && !picks(TO_HTTP) && !picks(FROM_HTTP) {
        return Ok(());
    }
    let (texts, count) = (SHAPES[0].texts(arguments.seed), 3_000_000 * arguments.scale);
    let mut world = World::new(SHAPES[0].schema).await?;
    for turn in 0..5 {
        for ((case, service, _), costs) in cases.iter_mut().filter(|((.., turns), _)| turn < *turns) {
            costs.push(to_kafka(&mut world, case, service, &texts, count).await?);
        }
    }
    for ((case, ..), costs) in cases {
        add_median(report, case, costs);
    }
    if picks(TO_HTTP) {
        add_median(report, TO_HTTP, vec![to_http(&mut world, &texts, count / 20).await?]);
    }
    if picks(FROM_HTTP) {
        add_median(report, FROM_HTTP, vec![from_documents(&mut world, &texts, 90 * arguments.scale).await?]);
    }
    Ok(())
}

fn add_median(report: &mut Report, case: &str, mut costs: Vec<Cost>) {
    costs.sort_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
    let Cost { nanoseconds, per_second, peak_mib } = costs[costs.len() / 2];
    report.add(SUITE, case, vec![(nanoseconds, "ours")], format!("{per_second:.0} a second, {peak_mib} MiB"));
}

async fn to_kafka(
    world: &mut World,
    case: &str,
    service: &str,
    texts: &[Vec<u8>],
    count: usize,
) -> Result<Cost> {
    let (mut texts, is_scraped, good_in_eight) =
        (texts.to_vec(), case == SCRAPED, 8 - usize::from(case == SPOILT));
    for eight in texts.chunks_mut(8) {
        eight[good_in_eight..].iter_mut().for_each(|text| text.truncate(text.len() / 2));
    }
    let (from, to) = (world.filled_topic(&texts, count).await?, world.new_topic().await);
    let settings = [("FROM", &*from), ("TO", &to), ("GATEWAY_MONITOR", "0")];
    let mut gateway = world.gateway(service, &settings[..if is_scraped { 3 } else { 2 }]).await?;
    let scrape = async {
        loop {
            gateway.reports("/metrics", "gateway_up").await;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    };
    let cost = tokio::select! {
        cost = cost(&gateway.process, count, || world.length(&to) * 8 / good_in_eight) => cost,
        never = scrape, if is_scraped => never,
    };
    gateway.stop().await;
    world.delete(&[&from, &to]).await?;
    cost
}

async fn to_http(world: &mut World, texts: &[Vec<u8>], count: usize) -> Result<Cost> {
    let (listener, requests) = (TcpListener::bind("127.0.0.1:0").await?, Arc::new(AtomicUsize::new(0)));
    let (url, counted) = (format!("http://{}", listener.local_addr()?), requests.clone());
    let take = async move |_body: String| _ = counted.fetch_add(1, Relaxed);
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(take)).into_future());
    // As Java's producer has it. Large batches are fetched for one partition at a time.
    world.producer = producer(world.broker).set("batch.size", "16384").create()?;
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
