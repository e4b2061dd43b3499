//! Times replication between two embedded servers, beside a relay on the vendor's JavaScript client.

use std::fs;
use std::process::Command;
use std::time::Instant;

use gateway_dev::diffusion::Server;
use gateway_diffusion::DataType;
use gateway_interop_tests::process::{Process, here, within_time};
use serde_json::{Map, json};

/// Updates are made this far ahead of the target, so that no relay's queue overflows.
const AHEAD: usize = 500;

struct Case {
    topics: usize,
    fields: usize,
    updates: usize,
}

#[tokio::main]
async fn main() {
    println!("| Topics | Bytes | Updates | Relay | Seconds | CPU µs each | Bytes sent each | Peak MB |");
    println!("|--:|--:|--:|---|--:|--:|--:|--:|");
    for (topics, fields, updates) in [(1000, 6, 200_000), (100, 360, 20_000)] {
        for relay in ["STREAMING", "SIMPLE", "JavaScript"] {
            Case { topics, fields, updates }.run(relay).await;
        }
    }
    for topics in [25_000, 50_000, 100_000] {
        Case { topics, fields: 6, updates: topics }.run("STREAMING").await;
    }
    Case { topics: 100_000, fields: 6, updates: 100_000 }.run("JavaScript").await;
}

impl Case {
    async fn run(&self, relay: &str) {
        let source = Server::start(Default::default()).await.unwrap();
        let target = Server::start(Default::default()).await.unwrap();
        let data = tempfile::tempdir().unwrap();
        let process = Process::start(&mut match relay {
            "JavaScript" => {
                let mut node = Command::new("node");
                node.arg(here("peers/relay.js")).args([source.url(), target.url()]);
                node
            }
            service => {
                let mut gateway =
                    Command::new(std::env::var("BINARY").expect("run tests/interop/time-relay"));
                gateway.args(["--service", service, "--log", "warn"]).env("GATEWAY_DATA_DIR", data.path());
                gateway.envs([("SOURCE_URL", source.url()), ("TARGET_URL", target.url())]);
                gateway
            }
        });
        within_time(source.subscribed("data")).await;
        let versions: Vec<_> =
            (0..self.updates.div_ceil(self.topics)).map(|version| self.document(version)).collect();
        let update =
            |number: usize| (format!("data/{}", number % self.topics), &versions[number / self.topics]);

        let (start, cpu_before) = (Instant::now(), cpu_seconds(process.id()));
        for number in 0..self.updates {
            let (path, value) = update(number);
            source.set(&path, DataType::Json, value).await.unwrap();
            if (number + 1) % AHEAD == 0 {
                let copy = format!("copy/{path}");
                within_time(
                    target.until(|| {
                        target.topic(&copy).is_some_and(|(_, found)| found.as_ref() == Some(value))
                    }),
                )
                .await;
            }
        }
        let (seconds, cpu) = (start.elapsed().as_secs_f64(), cpu_seconds(process.id()) - cpu_before);
        let Self { topics, updates, .. } = *self;
        let (bytes, cost, sent) =
            (versions[0].len(), cpu * 1e6 / updates as f64, target.update_bytes() / updates as u64);
        let peak = peak_kilobytes(process.id()) / 1000;
        println!("| {topics} | {bytes} | {updates} | {relay} | {seconds:.2} | {cost:.1} | {sent} | {peak} |");
    }

    /// Versions differ in one field, in the middle.
    fn document(&self, version: usize) -> Vec<u8> {
        let field = |index: usize| {
            let value = if index == self.fields / 2 {
                json!(version)
            } else {
                json!(format!("the value of {index:05}"))
            };
            (format!("field{index:03}"), value)
        };
        let mut cbor = Vec::new();
        ciborium::into_writer(&Map::from_iter((0..self.fields).map(field)), &mut cbor).unwrap();
        cbor
    }
}

fn cpu_seconds(process: u32) -> f64 {
    let nanoseconds = |thread: fs::DirEntry| {
        fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<f64>().ok()
    };
    fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten().filter_map(nanoseconds).sum::<f64>()
        / 1e9
}

fn peak_kilobytes(process: u32) -> usize {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap().parse().unwrap()
}
