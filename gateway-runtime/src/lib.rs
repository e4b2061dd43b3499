//! Moves a compiled gateway's messages: sources, lanes, sinks and the ledger.

mod backoff;
mod cli;
mod connectors;
mod data_folder;
pub mod dead_letter;
mod describe;
#[cfg(feature = "dev")]
mod dev;
#[cfg(feature = "diffusion")]
mod diffusion;
#[cfg(feature = "diffusion")]
mod disk_queue;
mod file;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "kafka")]
mod kafka;
mod kafka_record;
mod logging;
mod monitor;
mod offline;
mod pause;
mod replay;
mod settings;
pub mod spine;
mod stream;
mod supervisor;
#[cfg(test)]
mod testing;

use std::process::ExitCode;

pub use gateway_codec as codec;
#[doc(hidden)]
pub use offline::rehearse::{Encoder, rehearse};

use codec::Limits;
use codec::chain::Chain;

/// What the `gateway!` macro makes of a deployment.
#[derive(Clone, Copy)]
pub struct Deployment {
    /// What `--version` says.
    pub version: &'static str,
    /// A `gateway_manifest::Manifest`, as JSON.
    pub manifest: &'static str,
    /// One constructor for each service, in the manifest's order.
    pub chains: &'static [NewChain],
    /// The deployment's `samples/` folder. Only a development build knows it.
    pub samples: Option<&'static str>,
}

/// Takes the service's limits, and the values of its `settings`.
pub type NewChain = fn(Limits, &[String]) -> Box<dyn Chain>;

/// Which cargo features are on, so that `gateway!` can name one that is missing.
pub mod features {
    pub const DEV: bool = cfg!(feature = "dev");
    pub const DIFFUSION: bool = cfg!(feature = "diffusion");
    pub const HTTP: bool = cfg!(feature = "http");
    pub const KAFKA: bool = cfg!(feature = "kafka");
}

/// The whole of a gateway binary's `main`.
pub fn main(deployment: Deployment) -> ExitCode {
    cli::main(deployment)
}
