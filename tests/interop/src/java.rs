//! Java's own Kafka clients, on the shared broker.

use std::process::Command;

use serde_json::{Value, json};

use crate::broker::broker;
use crate::process::{Process, here};

pub fn java(class: &str) -> Command {
    let mut command = Command::new("java");
    command.current_dir(here(".java"));
    command.args(["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", "classes:lib/*"]);
    command.args(["-Dorg.slf4j.simpleLogger.defaultLogLevel=error", class]);
    command
}

pub struct Java(Process);

impl Java {
    pub async fn start() -> Self {
        Self(Process::start(java("KafkaPeer").arg(broker().await.address("OPEN"))))
    }

    pub async fn run(&mut self, command: Value) -> Value {
        self.0.send(&command);
        self.0.receive().await
    }

    pub async fn create(&mut self, topic: &str, partitions: usize) {
        self.run(json!({"do": "create", "name": topic, "partitions": partitions})).await;
    }

    /// Gives each record's partition.
    pub async fn write(&mut self, topic: &str, of_type: &str, records: &[Value]) -> Value {
        self.run(json!({"do": "write", "name": topic, "type": of_type, "records": records})).await
    }

    /// Waits for `count` records, and gives all that the topic has by then.
    pub async fn read(&mut self, topic: &str, of_type: &str, count: usize) -> Vec<Value> {
        let records = self.run(json!({"do": "read", "name": topic, "type": of_type, "count": count})).await;
        serde_json::from_value(records).unwrap()
    }
}
