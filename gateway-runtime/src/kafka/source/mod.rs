//! The Kafka source: one consumer, polled on a thread of its own.

mod context;
mod feed;
mod headers;
mod lag;
mod offsets;
mod poll;
mod schemas;
mod settings;
mod start;
mod topics;

use std::sync::Arc;
use std::time::Duration;

use gateway_manifest::{KafkaSource, StartFrom};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::config::without_secrets;
use crate::spine::{Inlet, Service, Source, Task};
use context::{Consumer, Context};
use feed::Feed;
pub use headers::read as read_headers;
use poll::Poller;
pub use schemas::Schemas;
pub use topics::Topics;

/// How long the last commit and leaving the group may take.
const LEAVING: Duration = Duration::from_secs(3);

pub fn source(
    service: &Arc<Service>,
    settings: &KafkaSource,
    lanes: usize,
) -> anyhow::Result<Box<dyn Source>> {
    let config = settings::consumer(settings, &service.plan.sink, lanes)?;
    Ok(Box::new(Listener {
        topics: Topics::new(settings)?,
        schemas: Schemas::new(service, settings)?,
        consumer: config.create_with_context(Context::new(service.clone())).map_err(without_secrets)?,
        service: service.clone(),
        settings: settings.clone(),
    }))
}

struct Listener {
    service: Arc<Service>,
    settings: KafkaSource,
    topics: Topics,
    schemas: Option<Schemas>,
    consumer: Consumer,
}

impl Source for Listener {
    fn run(self: Box<Self>, inlets: Vec<Inlet>) -> Task {
        Box::pin(self.listen(inlets))
    }
}

impl Listener {
    async fn listen(self, inlets: Vec<Inlet>) -> anyhow::Result<()> {
        let Self { service, settings, topics, schemas, consumer } = self;
        let consumer = Arc::new(consumer);
        let watched = Arc::downgrade(&consumer);
        let feed = Feed::new(&settings, inlets, schemas);
        let poller = Poller::new(service.clone(), consumer, feed, settings.start_from == StartFrom::Latest);
        let (leaving, is_leaving) = oneshot::channel();
        let polling = tokio::task::spawn_blocking(move || poller.run(leaving));
        tokio::select! {
            _ = is_leaving => {}
            () = topics.follow(&service, watched) => {}
        }
        Ok(timeout(LEAVING, polling).await.unwrap_or_else(|_| {
            tracing::warn!(
                service = service.name(),
                "left Kafka without its answer: messages since the last commit will come again"
            );
            Ok(())
        })?)
    }
}
