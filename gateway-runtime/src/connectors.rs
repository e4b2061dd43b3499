//! Picks each service's source and sinks. The one place that lists the connectors.

use std::sync::Arc;
use std::thread;

use anyhow::Context;
use gateway_manifest as manifest;

use crate::NewChain;
use crate::dead_letter::DeadLetterFile;
use crate::file::{FileSink, FileSource};
use crate::settings::Options;
use crate::spine::{Service, Sink, Source};
use crate::stream::{Stdin, Stdout};

/// A source that can wait needs only enough to keep its lanes busy.
const PATIENT_QUEUE_BYTES: usize = 3 << 20;
/// Enough to cover the round trips of a source and a sink that are both across a network.
const BROKER_QUEUE_BYTES: usize = 16 << 20;
/// One session's reader cannot keep more lanes busy than this.
const MOST_DEFAULT_LANES: usize = 4;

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
        let dead_letters = DeadLetterFile::create(&self.options.data_dir, &plan.name)?;
        let mut service = Service::new(plan, new_chain, dead_letters);
        service.is_monitored = self.options.monitor.is_some();
        let service = Arc::new(service);
        let named = || format!("service {:?}", service.name());
        let plan = &service.plan;
        let (has_paths, queue_bytes) = match plan.source {
            manifest::Source::Diffusion(_) => (true, self.options.queue_bytes.get()),
            manifest::Source::Kafka(_) => (true, BROKER_QUEUE_BYTES),
            manifest::Source::Http(_) => (false, BROKER_QUEUE_BYTES),
            manifest::Source::File(_) | manifest::Source::Stdin => (false, PATIENT_QUEUE_BYTES),
        };
        // Under STOP one lane makes "after the failed message" mean something.
        let is_parallel = has_paths
            && matches!(plan.sink, manifest::Sink::Kafka(_) | manifest::Sink::Http(_))
            && plan.on_error != manifest::OnError::Stop;
        let sinks = self.sinks(&service, if is_parallel { self.lanes } else { 1 }).with_context(named)?;
        let source = self.source(&service).with_context(named)?;
        Ok(Wired { service, source, sinks, queue_bytes })
    }

    pub async fn close(self) {
        #[cfg(feature = "diffusion")]
        self.sessions.close().await;
    }

    fn source(&mut self, service: &Arc<Service>) -> anyhow::Result<Box<dyn Source>> {
        match &service.plan.source {
            #[cfg(feature = "diffusion")]
            manifest::Source::Diffusion(settings) => self.sessions.source(service, settings),
            #[cfg(feature = "http")]
            manifest::Source::Http(settings) => crate::http::source(service, settings),
            #[cfg(feature = "kafka")]
            manifest::Source::Kafka(settings) => crate::kafka::source(service, settings),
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
