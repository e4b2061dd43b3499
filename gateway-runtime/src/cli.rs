//! A gateway binary's command line.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use clap::Parser;
use gateway_codec::ValueType;
use gateway_manifest::Source;
use tracing::level_filters::LevelFilter;

use crate::connectors::Connectors;
use crate::settings::{self, Options};
use crate::spine::STACK_BYTES;
use crate::supervisor::{Signals, Supervisor};
use crate::{Deployment, logging};

/// The same as for a mistake on the command line: starting again will not help.
const COULD_NOT_START: u8 = 2;
/// How long connections get to close, once nothing depends on them.
const FAREWELL: Duration = Duration::from_secs(1);

/// Runs the services that were compiled into this gateway.
#[derive(Parser)]
struct Arguments {
    /// Run only this service; may be repeated
    #[arg(long = "service", value_name = "NAME", global = true)]
    services: Vec<String>,
    /// off, error, warn, info or debug [default: info]
    #[arg(long, env = "GATEWAY_LOG", value_name = "LEVEL", global = true)]
    log: Option<LevelFilter>,
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Put one payload from standard input through a service's chain, to standard output
    Convert {
        service: String,
        /// The payload's type, where the service takes several [default: the likeliest]
        #[arg(long = "type", value_name = "TYPE", value_parser = |name: &str| ValueType::from_name(name).ok_or("not a type"))]
        value_type: Option<ValueType>,
    },
    /// Run on embedded servers, fed from samples/, and show what arrives at each sink
    #[cfg(feature = "dev")]
    Dev {
        /// Keep running after the samples, and print the servers' addresses
        #[arg(long)]
        keep: bool,
    },
}

pub fn main(deployment: Deployment) -> ExitCode {
    match execute(deployment, Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::from(COULD_NOT_START)
        }
    }
}

/// Whether all went well, or why nothing could start.
fn execute(deployment: Deployment, arguments: Arguments) -> anyhow::Result<bool> {
    let Arguments { services, log, options, command } = arguments;
    logging::init(log.unwrap_or(match command {
        None => LevelFilter::INFO,
        Some(Command::Convert { .. }) => LevelFilter::OFF,
        #[cfg(feature = "dev")]
        Some(Command::Dev { .. }) => LevelFilter::ERROR,
    }));
    let runtime =
        tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build()?;
    // A task has a worker's deep stack, which the main thread lacks.
    let task = runtime.spawn(async move {
        match command {
            Some(Command::Convert { service, value_type }) => {
                crate::convert::run(deployment, service, value_type)
            }
            None => run(deployment, &services, &options).await,
            #[cfg(feature = "dev")]
            Some(Command::Dev { keep }) => crate::dev::run(deployment, &services, options, keep).await,
        }
    });
    let outcome = runtime.block_on(task);
    runtime.shutdown_timeout(FAREWELL);
    outcome.unwrap_or(Ok(false))
}

async fn run(deployment: Deployment, names: &[String], options: &Options) -> anyhow::Result<bool> {
    let (manifest, chains) = settings::select(deployment, names)?;
    let readers = manifest.services.iter().filter(|service| matches!(service.source, Source::Stdin));
    let readers: Vec<_> = readers.map(|service| &service.name).collect();
    ensure!(readers.len() <= 1, "the services {readers:?} all read standard input: pick one with --service");
    let plans = manifest.resolve(settings::read)?.services;

    let signals = Signals::catch()?;
    let mut supervisor = Supervisor::new(options);
    let mut connectors = Connectors::new(options, plans.len());
    // No service reads a message until all are known to be able to start.
    let wired = plans.into_iter().zip(chains).map(|(plan, chain)| connectors.wire(plan, chain));
    for service in wired.collect::<anyhow::Result<Vec<_>>>()? {
        supervisor.start(service);
    }
    let all_is_well = supervisor.finish(signals).await;
    let _ = tokio::time::timeout(FAREWELL, connectors.close()).await;
    Ok(all_is_well)
}
