//! Picks each service's source and sinks. The one place that lists the connectors.

use std::sync::Arc;
use std::thread;

use anyhow::Context;
use gateway_manifest as manifest;

use crate::NewChain;
use crate::dead_letter::{DeadLetterFile, DeadLetters};
use crate::file::{FileSink, FileSource};
use crate::settings::Options;
use crate::spine::{Mode, Service, Sink, Source};
use crate::stream::{Stdin, Stdout};

/// A source that can wait needs only enough to keep its lanes busy.
const PATIENT_QUEUE_BYTES: usize = 3 << 20;
/// Enough to cover the round trips of a source and a sink that are both across a network.
const BROKER_QUEUE_BYTES: usize = 16 << 20;
/// For each lane between two Kafkas. A fetch may hold this much of one partition, and with less the lanes take turns.
const KAFKA_LANE_BYTES: usize = 4 << 20;
/// Each lane has its own connections, and one reader cannot keep more than this busy.
const MOST_DEFAULT_LANES: usize = 16;

/// A service that is ready to start. It has read nothing yet.
pub struct Wired {
    pub service: Arc<Service>,
    pub source: Box<dyn Source>,
    /// One for each lane.
    pub sinks: Vec<Box<dyn Sink>>,
    pub queue_bytes: usize,
}

/// Holds the connections that services share.
pub struct Connectors {
    options: Options,
    lanes: usize,
    #[cfg(feature = "diffusion")]
    sessions: crate::diffusion::Sessions,
}

impl Connectors {
    pub fn new(options: &Options, services: usize) -> Self {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let share = cores.div_ceil(services.max(1)).min(MOST_DEFAULT_LANES);
        Self {
            options: options.clone(),
            lanes: options.lanes.map_or(share, usize::from),
            #[cfg(feature = "diffusion")]
            sessions: crate::diffusion::Sessions::default(),
        }
    }

    pub fn wire(&mut self, plan: manifest::Service, new_chain: NewChain) -> anyhow::Result<Wired> {
        // Under STOP one lane makes "after the failed message" mean something.
        let is_parallel = has_broker(&plan)
            && matches!(plan.sink, manifest::Sink::Kafka(_) | manifest::Sink::Http(_))
            && plan.on_error != manifest::OnError::Stop;
        let (service, lanes) =
            (self.service(plan, new_chain, Mode::Live)?, if is_parallel { self.lanes } else { 1 });
        let named = || format!("service {:?}", service.name());
        let sinks = self.sinks(&service, lanes).with_context(named)?;
        let source = self.source(&service, lanes).with_context(named)?;
        let queue_bytes = match (&service.plan.source, &service.plan.sink) {
            (manifest::Source::Kafka(_), manifest::Sink::Kafka(_)) => {
                (lanes * KAFKA_LANE_BYTES).min(BROKER_QUEUE_BYTES)
            }
            (manifest::Source::File(_) | manifest::Source::Stdin, _) => PATIENT_QUEUE_BYTES,
            _ => BROKER_QUEUE_BYTES,
        };
        Ok(Wired { service, source, sinks, queue_bytes })
    }

    /// With one lane, and another source in place of its own.
    pub fn wire_to(
        &mut self,
        plan: manifest::Service,
        new_chain: NewChain,
        mode: Mode,
        source: impl FnOnce(&Arc<Service>) -> anyhow::Result<Box<dyn Source>>,
    ) -> anyhow::Result<Wired> {
        let service = self.service(plan, new_chain, mode)?;
        let sinks = self.sinks(&service, 1)?;
        Ok(Wired { source: source(&service)?, service, sinks, queue_bytes: PATIENT_QUEUE_BYTES })
    }

    fn service(
        &self,
        plan: manifest::Service,
        new_chain: NewChain,
        mode: Mode,
    ) -> anyhow::Result<Arc<Service>> {
        // A replay puts back no more than it took.
        let most_bytes = if mode == Mode::Live { self.options.dead_letter_bytes.get() } else { u64::MAX };
        let letters =
            DeadLetters::in_file(DeadLetterFile::create(&self.options.data_dir, &plan.name)?, most_bytes);
        #[cfg(feature = "kafka")]
        let letters = DeadLetters {
            topic: plan.dead_letter_topic.as_ref().map(crate::kafka::LetterTopic::new).transpose()?,
            ..letters
        };
        let mut service = Service::new(plan, new_chain, letters);
        (service.mode, service.is_monitored) = (mode, self.options.monitor.is_some());
        Ok(Arc::new(service))
    }

    pub async fn close(self) {
        #[cfg(feature = "diffusion")]
        let _ = tokio::time::timeout(crate::cli::FAREWELL, self.sessions.close()).await;
    }

    #[cfg_attr(
        not(any(feature = "diffusion", feature = "kafka")),
        expect(unused_variables, reason = "only they have lanes")
    )]
    fn source(&mut self, service: &Arc<Service>, lanes: usize) -> anyhow::Result<Box<dyn Source>> {
        match &service.plan.source {
            #[cfg(feature = "diffusion")]
            manifest::Source::Diffusion(settings) => {
                self.sessions.source(service, settings, &self.options, lanes)
            }
            #[cfg(feature = "http")]
            manifest::Source::Http(settings) => crate::http::source(service, settings),
            #[cfg(feature = "kafka")]
            manifest::Source::Kafka(settings) => crate::kafka::source(service, settings, lanes),
            manifest::Source::File(settings) => {
                Ok(Box::new(FileSource::new(service, settings, &self.options.data_dir)?))
            }
            manifest::Source::Stdin => Ok(Box::new(Stdin(service.clone()))),
            #[cfg(not(all(feature = "diffusion", feature = "http", feature = "kafka")))]
            _ => anyhow::bail!("this binary lacks its source's feature"),
        }
    }

    fn sinks(&mut self, service: &Arc<Service>, lanes: usize) -> anyhow::Result<Vec<Box<dyn Sink>>> {
        match &service.plan.sink {
            #[cfg(feature = "diffusion")]
            manifest::Sink::Diffusion(settings) => Ok(vec![self.sessions.sink(service, settings)?]),
            #[cfg(feature = "kafka")]
            manifest::Sink::Kafka(settings) => crate::kafka::sinks(service, settings, lanes),
            #[cfg(feature = "http")]
            manifest::Sink::Http(settings) => crate::http::sinks(service, settings, lanes),
            manifest::Sink::File(settings) => {
                Ok((0..lanes).map(|_| Box::new(FileSink::new(service, settings)) as _).collect())
            }
            manifest::Sink::Stdout => {
                Ok((0..lanes).map(|_| Box::new(Stdout(service.clone())) as _).collect())
            }
            #[cfg(not(all(feature = "diffusion", feature = "http", feature = "kafka")))]
            _ => anyhow::bail!("this binary lacks its sink's feature"),
        }
    }
}

/// Whether the source has paths or partitions, each with an order of its own.
fn has_broker(plan: &manifest::Service) -> bool {
    matches!(plan.source, manifest::Source::Diffusion(_) | manifest::Source::Kafka(_))
}
