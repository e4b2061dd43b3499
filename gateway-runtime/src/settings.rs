//! What a binary learns at start-up: its options, its services, and the look-ups in them.

use std::collections::BTreeMap;
use std::env::{self, VarError};
use std::fs;
use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use gateway_codec::template::Lookup;
use gateway_manifest::Manifest;

use crate::{Deployment, NewChain};

#[derive(Debug, Clone, clap::Args)]
pub struct Options {
    /// The folder for dead letters, disk queues, and how far files have been read
    #[arg(
        long,
        global = true,
        env = "GATEWAY_DATA_DIR",
        default_value = "gateway-data",
        value_name = "PATH"
    )]
    pub data_dir: PathBuf,
    /// How long sinks may take to confirm what is in flight, once a service is ending
    #[arg(long, global = true, env = "GATEWAY_DRAIN_SECONDS", default_value_t = 5, value_name = "SECONDS")]
    pub drain_seconds: u32,
    /// The most that each Diffusion source queues on the disk for a slow or absent sink
    #[arg(
        long,
        global = true,
        env = "GATEWAY_QUEUE_BYTES",
        default_value = "1073741824",
        value_name = "BYTES"
    )]
    pub queue_bytes: NonZeroU64,
    /// The size at which a file of dead letters is full, and holds its service
    #[arg(
        long,
        global = true,
        env = "GATEWAY_DEAD_LETTER_BYTES",
        default_value = "1073741824",
        value_name = "BYTES"
    )]
    pub dead_letter_bytes: NonZeroU64,
    /// Make every replica of a Diffusion source active
    #[arg(long, global = true, env = "GATEWAY_NO_ELECTION", value_parser = clap::builder::BoolishValueParser::new())]
    pub no_election: bool,
    /// Lanes for each service that can use several [default: the cores, shared among the services]
    #[arg(long, global = true, env = "GATEWAY_LANES", value_name = "COUNT", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub lanes: Option<u16>,
    /// Serve /healthz, /readyz and /metrics: a port on loopback, or an IP address and a port
    #[arg(long, global = true, env = "GATEWAY_MONITOR", value_name = "ADDRESS")]
    pub monitor: Option<String>,
}

/// The named services and their chains, or all of them if none is named.
pub fn select(deployment: Deployment, names: &[String]) -> anyhow::Result<(Manifest, Vec<NewChain>)> {
    let Manifest { id, services } =
        Manifest::parse(deployment.manifest).context("the manifest is damaged")?;
    let known: Vec<&String> = services.iter().map(|service| &service.name).collect();
    for name in names {
        ensure!(known.contains(&name), "there is no service {name:?}; this binary has {known:?}");
    }
    let all = services.into_iter().zip(deployment.chains.iter().copied());
    let (services, chains) =
        all.filter(|(service, _)| names.is_empty() || names.contains(&service.name)).unzip();
    Ok((Manifest { id, services }, chains))
}

pub fn select_one(
    deployment: Deployment,
    name: &str,
) -> anyhow::Result<(gateway_manifest::Service, NewChain)> {
    let (mut manifest, chains) = select(deployment, &[name.to_owned()])?;
    Ok((manifest.services.swap_remove(0), chains[0]))
}

/// A look-up's text where nothing is read: what `env` gives, or else its name.
pub fn stand_in(lookup: &Lookup, env: &BTreeMap<String, String>) -> String {
    match lookup {
        Lookup::Env(name) => env.get(name).unwrap_or(name).clone(),
        Lookup::File(_) => "FILE".to_owned(),
    }
}

/// A look-up's text, or why it has none.
pub fn read(lookup: &Lookup) -> Result<String, String> {
    match lookup {
        Lookup::Env(name) => env::var(name).map_err(|error| match error {
            VarError::NotPresent => "not set".to_owned(),
            VarError::NotUnicode(_) => "not UTF-8".to_owned(),
        }),
        Lookup::File(path) => {
            let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
            let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
            Ok(text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text).to_owned())
        }
    }
}
