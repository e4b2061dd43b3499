//! A second Diffusion server, and a client that watches one.

use std::sync::{Arc, Mutex};

use gateway_dev::diffusion::{Options, Server};
use gateway_diffusion::{
    Client, DataType, Delivery, Loss, Reason, Scalar, Selector, Status, Subscriber, Subscription, Topic,
    Update,
};
use gateway_runtime::codec::{Limits, json};

use crate::world::{Launch, PASSWORD, World, until};

pub async fn start() -> (World, Server) {
    (World::new().await, Server::start(Options::default()).await.unwrap())
}

impl World {
    pub fn launch_with(&self, remote: &Server, services: &[&str]) -> Launch {
        self.launch(services).env("REMOTE_URL", remote.url())
    }
}

pub async fn set_long(server: &Server, path: &str, number: i64) {
    server.set(path, DataType::Int64, &Scalar::Int64(number).encode()).await.unwrap();
}

/// Notes each update as `path type value`, and each removal as `path removed`.
pub struct Watcher {
    lines: Lines,
    _subscription: Subscription,
}

#[derive(Clone, Default)]
struct Lines(Arc<Mutex<Vec<String>>>);

impl Watcher {
    pub async fn start(server: &Server, selector: &str) -> Self {
        let (principal, password) = (Some("gateway".into()), Some(PASSWORD.into()));
        let options = gateway_diffusion::Options {
            principal,
            password,
            ..gateway_diffusion::Options::new(server.url())
        };
        let lines = Lines::default();
        let _subscription =
            Client::start(options).unwrap().subscribe(Selector::parse(selector).unwrap(), lines.clone());
        let subscribed = until(|| lines.0.lock().unwrap().extract_if(.., |line| line.is_empty()).next());
        assert!(subscribed.await.is_some());
        Self { lines, _subscription }
    }

    /// The next `count` lines.
    pub async fn next(&self, count: usize) -> Vec<String> {
        let lines = &self.lines.0;
        until(|| (lines.lock().unwrap().len() >= count).then_some(())).await;
        let mut lines = lines.lock().unwrap();
        assert!(lines.len() >= count, "only {lines:?}");
        lines.drain(..count).collect()
    }

    pub async fn next_sorted(&self, count: usize) -> Vec<String> {
        let mut lines = self.next(count).await;
        lines.sort();
        lines
    }
}

impl Subscriber for Lines {
    fn offer(&mut self, _: &Topic) -> Option<u64> {
        Some(0)
    }

    fn value(&mut self, topic: &Topic, _: u64, update: Update<'_>) -> Delivery {
        let (data_type, mut text) = (topic.data_type.unwrap(), Vec::new());
        match update.value {
            None => text.extend(b"null"),
            Some(bytes) if data_type == DataType::Binary => text.extend(bytes.escape_ascii()),
            Some(cbor) => {
                json::transcode::<json::Cbor, json::Text>(
                    cbor,
                    &mut text,
                    &mut json::Scratch::new(Limits::default()),
                )
                .unwrap();
            }
        }
        self.0.lock().unwrap().push(format!(
            "{} {} {}",
            topic.path,
            data_type.name(),
            String::from_utf8(text).unwrap()
        ));
        Delivery::Taken
    }

    fn lost(&mut self, topic: &Topic, loss: Loss) {
        self.0.lock().unwrap().push(format!("{} lost: {loss}", topic.path));
    }

    fn unsubscribed(&mut self, topic: &Topic, _: Reason) {
        self.0.lock().unwrap().push(format!("{} removed", topic.path));
    }

    fn status(&mut self, status: Status<'_>) {
        self.0.lock().unwrap().extend((status == Status::Subscribed).then(String::new));
    }

    fn flush(&mut self) {}
}
