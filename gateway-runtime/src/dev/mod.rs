//! The `dev` command: the deployment on embedded servers, fed from its samples.

#[cfg(feature = "kafka")]
mod kafka;
#[cfg(feature = "kafka")]
mod listener;
mod rewire;
mod samples;
mod servers;
mod show;
mod streams;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, mem};

use anyhow::Context;
use gateway_manifest::{Sink, Source};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};

use crate::connectors::{Connectors, Wired};
use crate::dead_letter::Letter;
use crate::settings::{self, Options};
use crate::spine::{Phase, Service};
use crate::supervisor::{Signals, Supervisor};
use crate::{Deployment, NewChain};
use servers::Servers;
use streams::{Printer, SampleFiles};

/// How long a service gets to deal with its samples.
const PATIENCE: Duration = Duration::from_secs(30);
const GLANCE: Duration = Duration::from_millis(10);
const REFRESH: Duration = Duration::from_millis(200);

pub async fn run(
    deployment: Deployment,
    names: &[String],
    mut options: Options,
    keep: bool,
    is_tethered: bool,
) -> anyhow::Result<bool> {
    let (manifest, chains) = settings::select(deployment, names)?;
    let servers = Servers::start().await?;
    let plans = rewire::to_embedded(manifest, &servers)?;
    let data_dir = tempfile::tempdir()?;
    options.data_dir = data_dir.path().into();
    // One lane shows messages in the order of the samples.
    options.lanes = Some(1);
    options.monitor = None;

    let mut signals = Signals::catch()?;
    let mut demo = Demo {
        supervisor: Supervisor::new(&options),
        connectors: Connectors::new(&options, plans.len()),
        samples: deployment.samples.map(PathBuf::from),
        servers,
        services: Vec::new(),
    };
    let play = async {
        for (plan, chain) in plans.into_iter().zip(chains) {
            demo.play(plan, chain).await?;
        }
        if keep {
            show::addresses(&demo.servers.addresses());
            loop {
                sleep(REFRESH).await;
                demo.show_news()?;
            }
        }
        anyhow::Ok(())
    };
    tokio::select! {
        outcome = play => outcome?,
        () = signals.next() => {}
        _ = async { tokio::io::copy(&mut tokio::io::stdin(), &mut tokio::io::sink()).await }, if is_tethered => {}
    }
    demo.services.iter().for_each(|(service, _)| service.advance(Phase::Draining));
    let all_is_well = demo.supervisor.finish(signals).await;
    demo.connectors.close().await;
    Ok(all_is_well)
}

struct Demo {
    supervisor: Supervisor,
    connectors: Connectors,
    samples: Option<PathBuf>,
    servers: Servers,
    /// Each with the number of its dead letters that have been shown.
    services: Vec<(Arc<Service>, usize)>,
}

impl Demo {
    /// Starts one service, feeds it, and shows what came of that.
    async fn play(&mut self, mut plan: gateway_manifest::Service, chain: NewChain) -> anyhow::Result<()> {
        let folder = Path::new("samples").join(&plan.name);
        let mut files = match &self.samples {
            Some(root) => {
                samples::files_of(root, &plan.name).with_context(|| format!("cannot read {folder:?}"))?
            }
            None => Vec::new(),
        };
        #[cfg(feature = "kafka")]
        if let Source::Kafka(source) = &mut plan.source {
            listener::name_topics(source, &files);
        }
        show::heading(&plan);
        if files.is_empty() {
            show::note(format_args!("no samples in {folder:?}"));
        }

        for (name, _) in files.iter_mut().filter(|_| matches!(plan.source, Source::Http(_))) {
            *name = Path::new(name).with_extension("").display().to_string();
        }
        let is_stream = matches!(plan.source, Source::File(_) | Source::Http(_) | Source::Stdin);
        if is_stream {
            // Its own path or port is never opened.
            plan.source = Source::Stdin;
        }
        // A file or a topic is never written, nor a URL called.
        let is_printed = !matches!(plan.sink, Sink::Kafka(_));
        let shown_sink =
            if is_printed { mem::replace(&mut plan.sink, Sink::Stdout) } else { plan.sink.clone() };
        let Wired { service, source, sinks, queue_bytes } = self.connectors.wire(plan, chain)?;
        let sinks = sinks.into_iter().map(|sink| match &shown_sink {
            Sink::Diffusion(_) | Sink::File(_) | Sink::Http(_) | Sink::Stdout => {
                Box::new(Printer::new(&service, shown_sink.clone()))
            }
            #[cfg(feature = "kafka")]
            Sink::Kafka(settings) => self.servers.kafka.tap(sink, settings),
            #[cfg(not(feature = "kafka"))]
            Sink::Kafka(_) => sink,
        });
        let wired = Wired { service: service.clone(), source, sinks: sinks.collect(), queue_bytes };
        self.services.push((service.clone(), 0));
        let expected = if is_stream {
            files.iter().for_each(|(name, contents)| show::file(name, contents));
            let (done, all_read) = oneshot::channel();
            self.supervisor.start(Wired {
                source: Box::new(SampleFiles { service: service.clone(), files, done }),
                ..wired
            });
            let _ = all_read.await;
            0
        } else if matches!(service.plan.source, Source::Kafka(_)) {
            let published = self.servers.produce(&service.plan, &files)?;
            self.supervisor.start(wired);
            published
        } else {
            self.supervisor.start(wired);
            self.servers.publish(&service, samples::updates(&files, &service.plan)).await?
        };

        let deadline = Instant::now() + PATIENCE;
        let counters = &service.counters;
        while counters.finished.get() < expected.max(counters.received.get()) && service.failure().is_none() {
            anyhow::ensure!(Instant::now() < deadline, "{:?} did not finish its samples", service.name());
            sleep(GLANCE).await;
        }
        self.show_news()
    }

    fn show_news(&mut self) -> anyhow::Result<()> {
        #[cfg(feature = "kafka")]
        self.servers.kafka.show_new_records()?;
        for (service, shown) in &mut self.services {
            // Counted letters are whole, while one after them may be half written.
            let written = service.counters.dead_letters.get() as usize;
            if written > *shown {
                let file = fs::read(service.dead_letters.file.path())?;
                for line in String::from_utf8_lossy(&file).lines().take(written).skip(*shown) {
                    show::dead_letter(&Letter::parse(line)?);
                }
                *shown = written;
            }
        }
        Ok(())
    }
}
