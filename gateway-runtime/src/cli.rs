//! A gateway binary's command line.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use clap::{CommandFactory, FromArgMatches, Parser};
use gateway_codec::ValueType;
use gateway_manifest::Source;
use tracing::level_filters::LevelFilter;

use crate::connectors::Connectors;
use crate::settings::{self, Options};
use crate::spine::STACK_BYTES;
use crate::supervisor::{Signals, Supervisor};
use crate::{Deployment, describe, logging, monitor, offline, pause, replay, stream};

/// The same as for a mistake on the command line: starting again will not help.
const COULD_NOT_START: u8 = 2;
/// How long connections get to close, once nothing depends on them.
pub const FAREWELL: Duration = Duration::from_secs(1);

/// Runs the services that were compiled into this gateway.
#[derive(Parser)]
struct Arguments {
    /// Run only this service; may be repeated
    #[arg(long = "service", value_name = "NAME", global = true)]
    services: Vec<String>,
    /// off, error, warn, info or debug [default: info]
    #[arg(long, env = "GATEWAY_LOG", value_name = "LEVEL", global = true)]
    log: Option<LevelFilter>,
    /// How logs are written
    #[arg(long, env = "GATEWAY_LOG_FORMAT", default_value = "text", ignore_case = true, global = true)]
    log_format: Format,
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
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
    /// Show what was compiled in, and which settings it needs
    Describe {
        #[arg(long, default_value = "text")]
        format: Format,
    },
    /// Put a service's dead letters through its current chain, to its sink
    Replay {
        service: String,
        /// Replace the values of Diffusion topics, which may be newer
        #[arg(long)]
        overwrite: bool,
    },
    /// Make a service of the gateway that has this data folder take no more messages
    Pause { service: String },
    /// Let a paused service go on
    Resume { service: String },
    /// Run on embedded servers, fed from samples/, and show what arrives at each sink
    #[cfg(feature = "dev")]
    Dev {
        /// Keep running after the samples, and print the servers' addresses
        #[arg(long)]
        keep: bool,
        /// End when standard input does, so as not to outlive `gatewayc dev`
        #[arg(long, hide = true)]
        tethered: bool,
    },
}

pub fn main(deployment: Deployment) -> ExitCode {
    let matches = Arguments::command().name("gateway").version(deployment.version).get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let is_json = arguments.log_format == Format::Json;
    match execute(deployment, arguments) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            if is_json && tracing::enabled!(tracing::Level::ERROR) {
                tracing::error!("{error:#}");
            } else {
                let _ = writeln!(io::stderr(), "error: {error:#}");
            }
            ExitCode::from(COULD_NOT_START)
        }
    }
}

/// Whether all went well, or why nothing could start.
fn execute(deployment: Deployment, arguments: Arguments) -> anyhow::Result<bool> {
    let Arguments { services, log, log_format, options, command } = arguments;
    let usual_level = match command {
        Some(Command::Convert { .. }) => LevelFilter::OFF,
        #[cfg(feature = "dev")]
        Some(Command::Dev { .. }) => LevelFilter::ERROR,
        _ => LevelFilter::INFO,
    };
    logging::init(log.unwrap_or(usual_level), log_format == Format::Json);
    let runtime =
        tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build()?;
    // A task has a worker's deep stack, which the main thread lacks.
    let task = runtime.spawn(async move {
        match command {
            Some(Command::Convert { service, value_type }) => {
                offline::convert::run(deployment, &service, value_type)
            }
            Some(Command::Describe { format }) => {
                let render = if format == Format::Json { describe::as_json } else { describe::as_text };
                let text = render(&settings::select(deployment, &services)?.0, deployment.version);
                Ok(stream::print(text.as_bytes()).is_ok())
            }
            Some(Command::Replay { service, overwrite }) => {
                replay::run(deployment, &service, &options, overwrite).await
            }
            Some(Command::Pause { service }) => set_paused(deployment, &service, &options, true),
            Some(Command::Resume { service }) => set_paused(deployment, &service, &options, false),
            None => run(deployment, &services, &options).await,
            #[cfg(feature = "dev")]
            Some(Command::Dev { keep, tethered }) => {
                crate::dev::run(deployment, &services, options, keep, tethered).await
            }
        }
    });
    let outcome = runtime.block_on(task);
    runtime.shutdown_timeout(FAREWELL);
    outcome.unwrap_or(Ok(false))
}

fn set_paused(
    deployment: Deployment,
    name: &str,
    options: &Options,
    is_paused: bool,
) -> anyhow::Result<bool> {
    pause::ask(&options.data_dir, &settings::select_one(deployment, name)?.0, is_paused)?;
    let state = if is_paused { "paused" } else { "active" };
    let _ = writeln!(io::stderr(), "{name:?} will be {state} within a second, and after a restart");
    Ok(true)
}

async fn run(deployment: Deployment, names: &[String], options: &Options) -> anyhow::Result<bool> {
    let (manifest, chains) = settings::select(deployment, names)?;
    let readers = manifest.services.iter().filter(|service| matches!(service.source, Source::Stdin));
    let readers: Vec<_> = readers.map(|service| &service.name).collect();
    ensure!(readers.len() <= 1, "the services {readers:?} all read standard input: pick one with --service");
    let plans = manifest.resolve(&settings::read)?.services;

    let signals = Signals::catch()?;
    let mut supervisor = Supervisor::new(options);
    let mut connectors = Connectors::new(options, plans.len());
    // No service reads a message until all are known to be able to start.
    let wired = plans.into_iter().zip(chains).map(|(plan, chain)| connectors.wire(plan, chain));
    let wired = wired.collect::<anyhow::Result<Vec<_>>>()?;
    wired.iter().try_for_each(|wired| pause::follow(&options.data_dir, &wired.service))?;
    if let Some(address) = &options.monitor {
        let services = wired.iter().map(|wired| wired.service.clone()).collect();
        tokio::spawn(monitor::serve(monitor::listen(address).await?, services));
    }
    wired.into_iter().for_each(|wired| supervisor.start(wired));
    let all_is_well = supervisor.finish(signals).await;
    connectors.close().await;
    Ok(all_is_well)
}
