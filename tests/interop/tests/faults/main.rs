//! Numbered messages through faults, on a real broker. `tests/interop/run` runs the short form, and
//! `tests/interop/faults` the full one.

mod crashes;
mod disks;
mod ends;
mod loads;
mod outages;
mod rig;
mod switch;
mod tally;

use ends::{From, To};

/// A release binary, for the full form.
fn binary() -> Option<String> {
    std::env::var("BINARY").ok()
}

fn by_form<T>(short: T, full: T) -> T {
    if binary().is_some() { full } else { short }
}

async fn run(name: &str, fault: impl Future<Output = tally::Row>) {
    let picked: Vec<String> = std::env::args().skip(1).collect();
    if picked.is_empty() || picked.iter().any(|part| name.contains(part)) {
        let row = fault.await;
        println!("| {name} {row}");
        assert!(row.holds(), "{name}");
    }
}

#[tokio::main]
async fn main() {
    println!(
        "| Fault | Sent | Delivered | Repeated | Dead | Lost | Out of order | |\n|---|--:|--:|--:|--:|--:|--:|---|"
    );
    run("`kill -9`, Kafka source", crashes::at_random(From::Kafka)).await;
    run("`kill -9`, file source", crashes::at_random(From::File)).await;
    run("`kill -9`, HTTP source", crashes::at_random(From::Http)).await;
    run("`kill -9`, Diffusion source with a backlog", crashes::with_a_backlog()).await;
    run("Three replicas, Kafka source", crashes::of_a_replica(From::Kafka)).await;
    run("Three replicas, Diffusion source", crashes::of_a_replica(From::Diffusion)).await;
    run("Broker down, Kafka source", outages::of_the_broker(From::Kafka)).await;
    run("Broker down, Diffusion source", outages::of_the_broker(From::Diffusion)).await;
    run("SIGTERM with the broker down", outages::at_shutdown()).await;
    run("Registry down", outages::behind_the_switch(To::Kafka)).await;
    run("HTTP sink down", outages::behind_the_switch(To::Http)).await;
    run("Diffusion target down", outages::behind_the_switch(To::Diffusion)).await;
    run("Backlog, Kafka source", loads::backlog(From::Kafka)).await;
    run("Backlog, Diffusion source", loads::backlog(From::Diffusion)).await;
    run("Full disk, dead letters", disks::under_dead_letters(disks::Fault::Full)).await;
    run("Read-only disk, dead letters", disks::under_dead_letters(disks::Fault::ReadOnly)).await;
    run("Full disk, queue", disks::under_the_queue()).await;
    run("Torn last records", disks::torn_records()).await;
    run("1% bad messages", loads::bad_messages()).await;
    run("Oversized and deeply nested", loads::monsters()).await;
}
