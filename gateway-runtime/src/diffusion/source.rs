//! The Diffusion source: it subscribes at once or on demand, and resumes after a gap.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, anyhow};
use gateway_diffusion::{Client, Demand, Selector, Subscription, trim_slashes};
use gateway_manifest::DiffusionSource;
use tokio::sync::mpsc;

use super::receiver::Receiver;
use crate::disk_queue::{DiskQueue, Role};
use crate::settings::Options;
use crate::spine::{Inlet, Service, Source, Task};

/// Other people's clients choose the selectors, and every new topic is tried against each.
const MOST_DEMANDS: usize = 10_000;
const LONGEST_DEMAND: usize = 1024;

pub struct Feed {
    service: Arc<Service>,
    client: Client,
    selectors: mpsc::UnboundedReceiver<Selector>,
    branch: String,
    queue: Arc<DiskQueue>,
    lock: Option<String>,
}

impl Feed {
    /// `target` is the session of a Diffusion sink.
    pub fn new(
        service: &Arc<Service>,
        settings: &DiffusionSource,
        (client, target): (Client, Option<Client>),
        options: &Options,
        lanes: usize,
    ) -> anyhow::Result<Self> {
        let fixed = settings.selector.as_ref().map(|selector| Selector::parse(&selector.text()));
        let fixed = fixed.transpose().map_err(|error| anyhow!("`selector`: {error}"))?;
        let (sender, selectors) = mpsc::unbounded_channel();
        let mut branch = String::new();
        match (settings.trigger.as_ref().map(|trigger| trigger.text()), fixed) {
            (None, fixed) => sender.send(fixed.context("there is no `selector`")?)?,
            (Some(trigger), fixed) => {
                if fixed.is_none() {
                    branch = trim_slashes(&trigger).to_owned();
                }
                let mut demands = Demands { service: service.clone(), fixed, seen: HashSet::new(), sender };
                let target = target.context("publication on demand needs a Diffusion sink")?;
                target.listen_for_missing_topics(&trigger, move |demand| demands.hear(demand));
            }
        }
        // A server tells each demand to only one replica, so there every replica serves its own.
        let elects = !options.no_election && settings.trigger.is_none();
        let lock = elects.then(|| super::election::lock_name(&service.plan, settings));
        let queue =
            DiskQueue::open(service, options, if elects { Role::Passive } else { Role::Active }, lanes)?;
        Ok(Self { service: service.clone(), client, selectors, branch, queue, lock })
    }
}

impl Source for Feed {
    fn run(self: Box<Self>, inlets: Vec<Inlet>) -> Task {
        let Self { service, client, mut selectors, branch, queue, lock } = *self;
        let is_in_gap = Arc::new(AtomicBool::new(false));
        let receiver = Receiver::new(service.clone(), queue.clone(), is_in_gap.clone(), branch, lock);
        Box::pin(async move {
            let subscribe = async {
                if service.plan.starts_paused {
                    service.unpaused().await;
                }
                let Some(first) = selectors.recv().await else { return std::future::pending().await };
                let subscription = client.subscribe(first, receiver);
                let extend = async {
                    while let Some(selector) = selectors.recv().await {
                        subscription.extend(selector);
                    }
                };
                tokio::join!(extend, resume_after_gaps(&service, &subscription, &is_in_gap, &queue)).1
            };
            // The subscription, and so the lock, lasts until the queue has drained.
            tokio::select! {
                outcome = queue.run(inlets) => outcome,
                never = subscribe => never,
            }
        })
    }
}

async fn resume_after_gaps<T>(
    service: &Service,
    subscription: &Subscription,
    is_in_gap: &AtomicBool,
    queue: &DiskQueue,
) -> T {
    loop {
        tokio::select! {
            () = queue.needs_resuming.notified() => {}
            () = queue.found_damage.notified() => subscription.refresh(),
        }
        queue.half_free().await;
        if is_in_gap.swap(false, Ordering::Relaxed) {
            tracing::info!(service = service.name(), "the queue has room: resuming from current values");
        }
        subscription.resume();
    }
}

/// Turns the target's missing-topic notifications into selectors for the source, each once.
struct Demands {
    service: Arc<Service>,
    /// Taken in place of whatever is asked for.
    fixed: Option<Selector>,
    seen: HashSet<String>,
    sender: mpsc::UnboundedSender<Selector>,
}

impl Demands {
    fn hear(&mut self, demand: Demand<'_>) {
        match demand {
            Demand::Listening => {
                tracing::info!(service = self.service.name(), "waiting for demand");
                if self.seen.is_empty() {
                    self.service.set_connected();
                }
            }
            Demand::Refused(error) => {
                tracing::error!(
                    service = self.service.name(),
                    "Diffusion refused the missing-topic handler: {error}"
                );
            }
            Demand::Selector(asked) => {
                if let Err(error) = self.follow(asked) {
                    tracing::warn!(service = self.service.name(), "ignoring a demand: {error}");
                }
            }
        }
    }

    fn follow(&mut self, asked: &str) -> anyhow::Result<()> {
        let text = self.fixed.as_ref().map_or(asked, Selector::as_str);
        if self.seen.contains(text) {
            return Ok(());
        }
        anyhow::ensure!(self.seen.len() < MOST_DEMANDS, "{MOST_DEMANDS} selectors are followed already");
        anyhow::ensure!(
            self.fixed.is_some() || text.len() <= LONGEST_DEMAND,
            "it is over {LONGEST_DEMAND} bytes long"
        );
        let selector = Selector::parse(text).ok().context("it is not a usable selector")?;
        self.seen.insert(text.to_owned());
        // Only a service that has ended does not listen.
        self.sender.send(selector).ok();
        Ok(())
    }
}
