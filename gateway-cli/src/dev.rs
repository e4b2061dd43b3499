//! `gatewayc dev`: builds with the embedded servers, runs, and does so again on each change.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::cargo::{Cache, Profile};
use crate::project::Purpose;
use crate::{Deployment, check, complain};

const BETWEEN_LOOKS: Duration = Duration::from_millis(300);
const WATCHED: [&str; 6] = ["yaml", "yml", "json", "avsc", "rs", "xml"];

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    deployment: Deployment,
    /// Runs only this service; may be repeated.
    #[arg(long = "service", value_name = "NAME")]
    services: Vec<String>,
    /// Ends after the samples.
    #[arg(long)]
    once: bool,
    #[command(flatten)]
    cache: Cache,
}

pub fn dev(arguments: &Arguments) -> Result<()> {
    if arguments.once {
        ensure!(start(arguments)?.wait()?.success(), "the gateway did not end well");
        return Ok(());
    }
    let path = std::fs::canonicalize(&arguments.deployment.path);
    let path = path.with_context(|| format!("cannot read `{}`", arguments.deployment.path.display()))?;
    let folder = if path.is_dir() { path } else { path.with_file_name("") };
    loop {
        let before = files(&folder);
        let running = start(arguments)
            .inspect_err(complain)
            .inspect_err(|_| anstream::eprintln!("waiting for a change"));
        while files(&folder) == before {
            sleep(BETWEEN_LOOKS);
        }
        anstream::eprintln!("\na file has changed");
        // This closes its input, which ends it.
        running.map_or(Ok(()), |mut gateway| gateway.wait().map(drop))?;
    }
}

fn start(arguments: &Arguments) -> Result<Child> {
    let plan = check::plan(&arguments.deployment.path)?;
    let built = arguments.cache.build(&plan, Purpose::Dev, Profile::Debug)?;
    let mut gateway = Command::new(&built.binary);
    gateway.arg("dev").args(arguments.services.iter().map(|name| format!("--service={name}")));
    if !arguments.once {
        gateway.args(["--keep", "--tethered"]);
    }
    gateway.stdin(Stdio::piped()).spawn().context("cannot start the gateway")
}

/// The deployment's files and samples, each with its size and time.
fn files(folder: &Path) -> Vec<(PathBuf, u64, Option<SystemTime>)> {
    let is_in_sight = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "target" && name != "node_modules"
    };
    let matters = |entry: &DirEntry| {
        let extension = entry.path().extension().unwrap_or_default();
        entry.path().starts_with(folder.join("samples"))
            || WATCHED.iter().any(|it| extension.eq_ignore_ascii_case(it))
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_in_sight).flatten();
    let state = |entry: DirEntry| {
        let file = entry.path().metadata().ok().filter(|it| it.is_file())?;
        Some((entry.into_path(), file.len(), file.modified().ok()))
    };
    entries.filter(matters).filter_map(state).collect()
}
