//! The Diffusion source. Its subscriber runs on the session's task, and never waits.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, anyhow};
use gateway_codec::ValueType;
use gateway_codec::message::{Message, Position};
use gateway_diffusion::{
    Client, DataType, Delivery, Loss, Options, Reason, Selector, Status, Subscriber, Topic, Update,
};
use gateway_manifest::{DiffusionConnection, DiffusionSource, Setting};
use tokio::sync::Notify;

use crate::spine::{Inlet, Phase, Service, Source, Task};

/// Each type of Diffusion value, and what chains call it.
pub const TYPES: [(DataType, ValueType); 5] = [
    (DataType::Json, ValueType::Json),
    (DataType::String, ValueType::String),
    (DataType::Int64, ValueType::Long),
    (DataType::Double, ValueType::Double),
    (DataType::Binary, ValueType::Bytes),
];

/// One session for each distinct connection.
#[derive(Default)]
pub struct Sessions(HashMap<DiffusionConnection, Client>);

impl Sessions {
    pub fn source(
        &mut self,
        service: &Arc<Service>,
        settings: &DiffusionSource,
    ) -> anyhow::Result<Box<dyn Source>> {
        let selector =
            Selector::parse(&settings.selector.text()).map_err(|error| anyhow!("`selector`: {error}"))?;
        let client = match self.0.entry(settings.connection.clone()) {
            Entry::Occupied(session) => session.into_mut(),
            Entry::Vacant(session) => session.insert(Client::start(options(&settings.connection)?)?),
        };
        Ok(Box::new(Feed { service: service.clone(), client: client.clone(), selector }))
    }

    pub async fn close(self) {
        for client in self.0.into_values() {
            client.close().await;
        }
    }
}

fn options(connection: &DiffusionConnection) -> anyhow::Result<Options> {
    let text = |setting: &Option<Setting>| setting.as_ref().map(Setting::text);
    let mut options = Options::new(connection.url.text());
    options.principal = text(&connection.principal);
    options.password = text(&connection.password);
    options.ca = text(&connection.ca).map(Into::into);
    options.session_properties =
        connection.session_properties.iter().map(|(name, value)| (name.clone(), value.text())).collect();
    if let Some(setting) = &connection.reconnect_interval_ms {
        options.reconnect_interval = Duration::from_millis(number(setting, "reconnectIntervalMs")?);
    }
    if let Some(setting) = &connection.maximum_message_size {
        options.max_message_size = number(setting, "maximumMessageSize")?;
    }
    Ok(options)
}

fn number<T: FromStr>(setting: &Setting, name: &str) -> anyhow::Result<T> {
    setting.text().trim().parse().ok().with_context(|| format!("`{name}` must be a whole number"))
}

struct Feed {
    service: Arc<Service>,
    client: Client,
    selector: Selector,
}

/// A time in which the queue is full, and updates are missed.
#[derive(Default)]
struct Gap {
    is_open: AtomicBool,
    needs_resuming: Notify,
}

impl Source for Feed {
    fn run(self: Box<Self>, inlets: Vec<Inlet>) -> Task {
        let Self { service, client, selector } = *self;
        let budget = inlets[0].budget().clone();
        let gap = Arc::new(Gap::default());
        let receiver =
            Receiver { service: service.clone(), inlets, gap: gap.clone(), declined: HashSet::new() };
        let subscription = client.subscribe(selector, receiver);
        Box::pin(async move {
            let resume_after_gaps = async {
                loop {
                    gap.needs_resuming.notified().await;
                    budget.half_free().await;
                    if gap.is_open.swap(false, Ordering::Relaxed) {
                        tracing::info!(
                            service = service.name(),
                            "the queue has room: resuming from current values"
                        );
                    }
                    subscription.resume();
                }
            };
            tokio::select! {
                () = service.reached(Phase::Draining) => Ok(()),
                never = resume_after_gaps => never,
            }
        })
    }
}

struct Receiver {
    service: Arc<Service>,
    inlets: Vec<Inlet>,
    gap: Arc<Gap>,
    declined: HashSet<Arc<str>>,
}

impl Receiver {
    #[cold]
    fn miss(&self, update: &Update<'_>) -> Delivery {
        if !update.catch_up {
            self.service.counters.lost.add(1);
            if !self.gap.is_open.swap(true, Ordering::Relaxed) {
                self.service.counters.gaps.add(1);
                let service = self.service.name();
                tracing::error!(
                    service,
                    "a gap: the queue is full (GATEWAY_QUEUE_BYTES), so updates are missed"
                );
            }
        }
        self.gap.needs_resuming.notify_one();
        Delivery::Full
    }
}

/// A topic's tag is its lane and its place in [`TYPES`].
impl Subscriber for Receiver {
    fn offer(&mut self, topic: &Topic) -> Option<u64> {
        let is_taken = |value_type| self.service.plan.arms.iter().any(|arm| arm.input == value_type);
        let found = TYPES.iter().position(|&(data, value)| topic.data_type == Some(data) && is_taken(value));
        if found.is_none() && self.declined.insert(topic.path.clone()) {
            self.service.counters.declined_topics.add(1);
            let (service, kind) = (self.service.name(), &topic.spec.topic_type);
            tracing::warn!(
                service,
                topic = &*topic.path,
                "ignoring a topic: the service does not take {kind:?}"
            );
        }
        let lane = crc32fast::hash(topic.path.as_bytes()) as usize % self.inlets.len();
        found.map(|place| (lane * TYPES.len() + place) as u64)
    }

    fn value(&mut self, topic: &Topic, tag: u64, update: Update<'_>) -> Delivery {
        let inlet = &mut self.inlets[tag as usize / TYPES.len()];
        if inlet.is_full() {
            return self.miss(&update);
        }
        let event = update.event.as_ref();
        inlet.push(&Message {
            topic: &topic.path,
            key: Some(topic.path.as_bytes()),
            key_type: ValueType::String,
            value: update.value,
            value_type: TYPES[tag as usize % TYPES.len()].1,
            position: Position {
                offset: event.map(|event| event.sequence as i64),
                timestamp: event.map(|event| event.timestamp as i64),
                ..Position::default()
            },
            ..Message::default()
        });
        Delivery::Taken
    }

    fn lost(&mut self, topic: &Topic, loss: Loss) {
        self.service.counters.lost.add(1);
        tracing::error!(service = self.service.name(), topic = &*topic.path, "an update is lost: {loss}");
    }

    fn unsubscribed(&mut self, topic: &Topic, reason: Reason) {
        tracing::debug!(service = self.service.name(), topic = &*topic.path, "unsubscribed: {reason:?}");
    }

    fn status(&mut self, status: Status<'_>) {
        let service = self.service.name();
        self.service.set_connected(matches!(status, Status::Subscribed));
        match status {
            Status::Subscribed => tracing::info!(service, "subscribed to Diffusion"),
            Status::Refused(error) => tracing::error!(service, "Diffusion refused the subscription: {error}"),
            Status::Disconnected(outage) => tracing::warn!(service, "no session with Diffusion: {outage}"),
        }
    }

    fn flush(&mut self) {
        self.inlets.iter_mut().for_each(Inlet::flush);
    }
}
