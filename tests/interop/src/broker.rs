//! A real Apache Kafka on loopback, with one listener for each way to connect.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::net::TcpListener;
use std::path::PathBuf;

use tokio::sync::{Mutex, OnceCell};

use crate::java::java;
use crate::process::{Process, here};

const LISTENERS: [&str; 6] = ["CONTROLLER", "OPEN", "TLS", "MUTUAL", "PLAIN", "SCRAM"];

pub struct Broker {
    addresses: BTreeMap<&'static str, String>,
    folder: PathBuf,
    /// It ends by itself when this process does, which closes its input.
    process: Mutex<Option<Process>>,
}

/// The one broker that all tests share.
pub async fn broker() -> &'static Broker {
    static BROKER: OnceCell<Broker> = OnceCell::const_new();
    BROKER.get_or_init(Broker::start).await
}

pub fn certificates() -> PathBuf {
    here(".java/certificates")
}

impl Broker {
    async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap().keep();
        let sockets = LISTENERS.map(|name| (name, TcpListener::bind("127.0.0.1:0").unwrap()));
        let addresses =
            BTreeMap::from(sockets.map(|(name, socket)| (name, socket.local_addr().unwrap().to_string())));
        let mut properties = include_str!("../peers/server.properties")
            .replace("@FOLDER@", folder.to_str().unwrap())
            .replace("@CERTIFICATES@", certificates().to_str().unwrap());
        for (name, address) in &addresses {
            properties = properties.replace(&format!("@{name}@"), address);
        }
        fs::write(folder.join("server.properties"), properties).unwrap();
        let broker = Self { addresses, folder, process: Mutex::default() };
        broker.restart().await;
        broker
    }

    pub async fn kill(&self) {
        self.process.lock().await.take();
    }

    pub async fn restart(&self) {
        let log = File::create(here(".java/broker.log")).unwrap();
        let mut process = Process::start(java("KafkaBroker").arg(&self.folder).stderr(log));
        assert_eq!(process.receive().await, true);
        *self.process.lock().await = Some(process);
    }

    pub fn address(&self, listener: &str) -> &str {
        &self.addresses[listener]
    }

    /// Kafka's numbers for the codecs of the batches that it stored in a topic's first partition.
    pub fn stored_codecs(&self, topic: &str) -> Vec<u8> {
        let segment = fs::read(self.folder.join(format!("log/{topic}-0/{:020}.log", 0))).unwrap();
        let (mut rest, mut codecs) = (&segment[..], Vec::new());
        while !rest.is_empty() {
            codecs.push(rest[22] & 7);
            rest = &rest[12 + u32::from_be_bytes(rest[8..12].try_into().unwrap()) as usize..];
        }
        codecs
    }
}
