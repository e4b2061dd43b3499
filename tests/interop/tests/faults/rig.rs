//! One fault's servers, its numbered messages, and the gateways between.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use gateway_dev::diffusion::Server;
use gateway_dev::registry::Registry;
use gateway_diffusion::{Client, DataType, Options, Selector, Subscription};
use gateway_interop_tests::broker::broker;
use gateway_interop_tests::gateway::{Gateway, request};
use gateway_interop_tests::java::Java;
use gateway_interop_tests::process::until;
use gateway_runtime::codec::json::{self, Cbor, Scratch, Text};
use rdkafka::producer::{BaseRecord, DefaultProducerContext, Producer, ThreadedProducer};
use serde_json::Value;
use tokio::time::sleep;

use crate::ends::{self, From, PARTITIONS, To};
use crate::switch::Switch;
use crate::tally::{KEYS, Row, Tally};

const GLANCE: Duration = Duration::from_millis(10);
/// For the next message to arrive.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Rig {
    from: From,
    service: String,
    topic: String,
    pub settings: Vec<(&'static str, String)>,
    pub padding: usize,
    /// One message in so many does not fit the schema.
    pub bad_every: u64,
    pub sent: AtomicU64,
    pub bad: AtomicU64,
    /// In front of the sink's server, or for Kafka its registry.
    pub switch: Switch,
    pub diffusion: Server,
    pub folder: tempfile::TempDir,
    tally: Arc<Mutex<Tally>>,
    producer: ThreadedProducer<DefaultProducerContext>,
    _sinks: (Registry, Server, Subscription),
}

impl Rig {
    pub async fn new(from: From, to: To) -> Self {
        let (broker, topic) = (broker().await.address("OPEN"), format!("in-{}", fastrand::u32(..)));
        let (out, tally, folder) = (format!("{topic}-out"), Arc::default(), tempfile::tempdir().unwrap());
        let mut java = Java::start().await;
        java.create(&topic, PARTITIONS as usize).await;
        java.create(&out, PARTITIONS as usize).await;
        let registry = Registry::start(Default::default()).await.unwrap();
        let (diffusion, target) = (
            Server::start(Default::default()).await.unwrap(),
            Server::start(Default::default()).await.unwrap(),
        );
        let client = Client::start(Options::new(target.url())).unwrap();
        let watching = client.subscribe(Selector::parse("?out/").unwrap(), ends::Watcher(Arc::clone(&tally)));
        target.subscribed("out/0").await;
        let switch = Switch::before(&match to {
            To::Kafka => {
                ends::read_topic(broker, &out, Arc::downgrade(&tally));
                registry.url().to_owned()
            }
            To::Http => ends::take_requests(tally.clone()).await,
            To::Diffusion => target.url().to_owned(),
        })
        .await;
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let settings = vec![
            ("FROM", topic.clone()),
            ("TO", out),
            ("REGISTRY", format!("http://{}", switch.address)),
            ("TARGET", switch.address.clone()),
            ("DIFFUSION", diffusion.url().to_owned()),
            ("INBOX", format!("{}/inbox/", folder.path().display())),
            ("LISTEN", port.to_string()),
            ("MESSAGE_TIMEOUT", "0".into()),
            ("GATEWAY_MONITOR", "0".into()),
        ];
        let producer = ends::client(broker).set("enable.idempotence", "true").create().unwrap();
        let (service, (sent, bad)) = (format!("{from:?}-{to:?}"), Default::default());
        let _sinks = (registry, target, watching);
        Self {
            from,
            service,
            topic,
            settings,
            padding: 50,
            bad_every: u64::MAX,
            sent,
            bad,
            switch,
            diffusion,
            folder,
            tally,
            producer,
            _sinks,
        }
    }

    pub fn binary() -> String {
        crate::binary().unwrap_or(env!("CARGO_BIN_EXE_fault-gateway").into())
    }

    pub fn data_dir(&self, replica: usize) -> PathBuf {
        self.folder.path().join(format!("data-{replica}"))
    }

    pub async fn start(&self, replica: usize) -> Gateway {
        self.start_with(Command::new(Self::binary()), replica).await
    }

    pub async fn start_with(&self, command: Command, replica: usize) -> Gateway {
        let data = self.data_dir(replica).display().to_string();
        let settings = self.settings.iter().map(|(name, value)| (*name, value.as_str()));
        let settings: Vec<_> = settings.chain([("GATEWAY_DATA_DIR", &*data)]).collect();
        let gateway = Gateway::start_with(command, &self.service, &settings).await;
        gateway.logs(if self.from == From::Diffusion { "subscribed to" } else { "started" }).await;
        gateway
    }

    /// Returns once the source has the next `count` messages.
    pub async fn send(&self, count: u64) {
        let (first, padding) = (self.sent.load(Relaxed), "p".repeat(self.padding));
        let (mut lines, mut scratch) = (String::new(), Scratch::new(Default::default()));
        for number in first..first + count {
            let (key, is_bad) = (number % KEYS, (number + 1) % self.bad_every == 0);
            let name = if is_bad { "stray" } else { "padding" };
            self.bad.fetch_add(is_bad.into(), Relaxed);
            let text = format!(r#"{{"n":{number},"key":"{key}","{name}":"{padding}"}}"#);
            match self.from {
                From::Kafka => {
                    let name = key.to_string();
                    let mut record = BaseRecord::to(&self.topic)
                        .partition(key as i32 % PARTITIONS)
                        .key(&name)
                        .payload(&text);
                    while let Err((_, unsent)) = self.producer.send(record) {
                        record = unsent;
                        sleep(GLANCE).await;
                    }
                }
                From::Diffusion => {
                    let mut cbor = Vec::new();
                    json::transcode::<Text, Cbor>(text.as_bytes(), &mut cbor, &mut scratch).unwrap();
                    self.diffusion.set(&format!("in/{key}"), DataType::Json, &cbor).await.unwrap();
                }
                From::File | From::Http => lines += &(text + "\n"),
            }
        }
        self.sent.store(first + count, Relaxed);
        match self.from {
            From::Kafka => tokio::task::block_in_place(|| self.producer.flush(PATIENCE)).unwrap(),
            From::Diffusion => {}
            From::File => {
                let staged = self.folder.path().join("staged");
                fs::write(&staged, lines).unwrap();
                fs::create_dir_all(staged.with_file_name("inbox")).unwrap();
                fs::rename(&staged, staged.with_file_name(format!("inbox/{first:012}.jsonl"))).unwrap();
            }
            From::Http => {
                let (_, address) = self.settings.iter().find(|(name, _)| *name == "LISTEN").unwrap();
                while !request(address, "POST /", &lines)
                    .await
                    .is_ok_and(|answer| answer.starts_with("HTTP/1.1 200"))
                {
                    sleep(GLANCE).await;
                }
            }
        }
    }

    /// Sends a steady stream until `fault` has been played.
    pub async fn sending<T>(&self, fault: impl Future<Output = T>) -> T {
        let is_over = std::cell::Cell::new(false);
        let stream = async {
            while !is_over.get() {
                self.send(crate::by_form(50, 500)).await;
                sleep(2 * GLANCE).await;
            }
        };
        tokio::join!(async { (fault.await, is_over.set(true)).0 }, stream).0
    }

    pub fn delivered(&self) -> u64 {
        self.tally.lock().unwrap().delivered
    }

    /// Waits until so many different messages have arrived, or no more come.
    pub async fn arrival_of(&self, count: u64) -> bool {
        let mut last = (self.delivered(), Instant::now());
        while self.delivered() < count && last.1.elapsed() < PATIENCE {
            sleep(GLANCE).await;
            if self.delivered() > last.0 {
                last = (self.delivered(), Instant::now());
            }
        }
        self.delivered() >= count
    }

    pub async fn all_below(&self, count: u64) {
        until(|| self.tally.lock().unwrap().has_all_below(count)).await;
    }

    pub async fn all_arrived(&self) -> bool {
        self.arrival_of(self.sent.load(Relaxed) - self.bad.load(Relaxed)).await
    }

    pub async fn finish(&self, gateways: impl IntoIterator<Item = Gateway>, remark: String) -> Row {
        self.finish_in(&self.data_dir(0), gateways, remark).await
    }

    pub async fn finish_in(
        &self,
        data: &Path,
        gateways: impl IntoIterator<Item = Gateway>,
        remark: String,
    ) -> Row {
        let is_whole = self.all_arrived().await;
        for mut gateway in gateways {
            let code = gateway.stop().await;
            if !is_whole || code != Some(0) {
                eprintln!("exit code {code:?}:\n{}", gateway.log());
            }
        }
        let letters = fs::read_to_string(data.join(format!("dead-letters/{}.jsonl", self.service))).unwrap();
        let letters = letters.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let dead = letters.map(|letter| letter["value"].to_string()).collect::<HashSet<_>>().len() as u64;
        let Tally { delivered, repeated, out_of_order, .. } = *self.tally.lock().unwrap();
        Row {
            sent: self.sent.load(Relaxed),
            bad: self.bad.load(Relaxed),
            delivered,
            repeated,
            dead,
            out_of_order,
            remark,
        }
    }
}
