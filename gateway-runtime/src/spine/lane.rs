//! A lane runs the chain and feeds one sink. Order holds within a lane.

use std::sync::Arc;

use gateway_codec::Limits;
use gateway_manifest::OnError;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use super::budget::Budget;
use super::ledger::Ledger;
use super::queue::Queue;
use super::shipment::{Parcel, Stop};
use super::{Inlet, LARGEST_KEPT_BUFFER, Phase, Service, Shipment, Sink, Source};

/// The stack of a thread that runs chains, which recurse once for each level of a value.
/// It is only address space until it is used.
pub const STACK_BYTES: usize = Limits::DEEPEST * if cfg!(debug_assertions) { 64 << 10 } else { 16 << 10 };

/// The most that a lane has between its chain and the end of its ledger.
const WINDOW_BYTES: usize = 8 << 20;

/// The running tasks of one service.
pub struct Lanes {
    service: Arc<Service>,
    tasks: JoinSet<anyhow::Result<()>>,
}

impl Lanes {
    /// Starts the source, and a lane for each sink. They hold up to `queue_bytes` of messages.
    pub fn start(
        service: &Arc<Service>,
        source: Box<dyn Source>,
        sinks: Vec<Box<dyn Sink>>,
        queue_bytes: usize,
    ) -> Self {
        let budget = Budget::new(queue_bytes);
        let mut tasks = JoinSet::new();
        let mut inlets = Vec::new();
        for sink in sinks {
            let queue = Arc::new(Queue::default());
            let (entries, in_order) = mpsc::unbounded_channel();
            tasks.spawn(run(service.clone(), queue.clone(), sink, entries));
            // A task of its own, so that it outlives a panic in the chain or the sink.
            tasks.spawn(Ledger::new(service.clone(), queue.clone()).run(in_order));
            inlets.push(Inlet::new(service.clone(), queue, budget.clone()));
        }
        tasks.spawn(source.run(inlets));
        Self { service: service.clone(), tasks }
    }

    /// Waits until the source has ended and the ledgers are done.
    pub async fn finished(mut self) {
        while let Some(outcome) = self.tasks.join_next().await {
            match outcome {
                Ok(Ok(())) => {}
                Ok(Err(error)) => self.service.fail(error),
                Err(_) => self.service.fail("one of its tasks panicked"),
            }
        }
    }
}

type Entries = mpsc::UnboundedSender<oneshot::Receiver<Parcel>>;

async fn run(
    service: Arc<Service>,
    queue: Arc<Queue>,
    sink: Box<dyn Sink>,
    entries: Entries,
) -> anyhow::Result<()> {
    let (to_sink, shipments) = mpsc::unbounded_channel();
    let work = async { tokio::try_join!(convert(&service, &queue, &entries, to_sink), sink.run(shipments)) };
    tokio::select! {
        biased;
        () = service.reached(Phase::Saving) => Ok(()),
        outcome = work => outcome.map(drop),
    }
}

async fn convert(
    service: &Service,
    queue: &Queue,
    entries: &Entries,
    to_sink: mpsc::UnboundedSender<Shipment>,
) -> anyhow::Result<()> {
    let mut chain = service.new_chain();
    let window = Budget::new(WINDOW_BYTES);
    let stop = (service.plan.on_error == OnError::Stop).then(Stop::new);
    for number in 0.. {
        window.room().await;
        let Some(parcel) = queue.next().await else { break };
        let (mut shipment, entry) = Shipment::new(parcel, number, stop.clone());
        anyhow::ensure!(entries.send(entry).is_ok(), "its ledger has ended");
        if shipment.follows_a_stop() {
            break;
        }
        if shipment.convert(&mut *chain, &window) > LARGEST_KEPT_BUFFER {
            // Its scratch space has grown to fit that message.
            chain = service.new_chain();
        }
        anyhow::ensure!(to_sink.send(shipment).is_ok(), "its sink has ended");
        if !queue.is_empty() {
            // The sink shares this task, and should send the rows while they are in the cache.
            tokio::task::yield_now().await;
        }
    }
    Ok(())
}
