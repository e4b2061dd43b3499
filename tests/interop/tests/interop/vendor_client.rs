//! Drives the vendor's JavaScript client. `peers/diffusion.js` has the commands.

use std::collections::VecDeque;
use std::process::Command;

use serde_json::Value;

use crate::process::{Process, here};

pub const PRINCIPAL: &str = "peer";
pub const PASSWORD: &str = "p&ss w+rd/é";

pub struct VendorClient {
    process: Process,
    events: VecDeque<Value>,
}

impl VendorClient {
    pub async fn connect(url: &str) -> Self {
        Self::start(&mut Self::command(url)).await.unwrap()
    }

    pub fn command(url: &str) -> Command {
        let mut node = Command::new("node");
        node.arg(here("peers/diffusion.js")).args([url, PRINCIPAL, PASSWORD]);
        node
    }

    pub async fn start(command: &mut Command) -> Result<Self, String> {
        let mut client = Self { process: Process::start(command), events: VecDeque::new() };
        client.outcome().await.map(|_| client)
    }

    pub async fn run(&mut self, command: Value) -> Value {
        self.try_run(&command).await.unwrap_or_else(|error| panic!("{command}: {error}"))
    }

    pub async fn try_run(&mut self, command: &Value) -> Result<Value, String> {
        self.process.send(command);
        self.outcome().await
    }

    pub async fn event(&mut self) -> Value {
        match self.events.pop_front() {
            Some(event) => event,
            None => self.process.receive().await["event"].take(),
        }
    }

    /// The events that came before the last command's result.
    pub fn events_so_far(&mut self) -> Vec<Value> {
        self.events.drain(..).collect()
    }

    pub async fn close(mut self) {
        self.process.close_input();
        assert_eq!(self.event().await, "closed");
    }

    async fn outcome(&mut self) -> Result<Value, String> {
        loop {
            let mut line = self.process.receive().await;
            if let Some(error) = line.get("error") {
                return Err(error.to_string());
            }
            match line["event"].take() {
                Value::Null => return Ok(line["result"].take()),
                event => self.events.push_back(event),
            }
        }
    }
}
