//! `gatewayc build`: writes the plan's project into the cache, and has Cargo build it there.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{check, project};

#[derive(clap::Args)]
pub struct Arguments {
    /// A pipeline file, or a folder of them.
    path: PathBuf,
    /// Where to put the binary.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Skips optimisation, for a quicker build.
    #[arg(long)]
    debug: bool,
    /// Keeps what is compiled for the next build [default: gatewayc in the user's cache folder].
    #[arg(long, value_name = "FOLDER", env = "GATEWAY_CACHE_DIR")]
    cache: Option<PathBuf>,
}

pub fn build(arguments: &Arguments) -> Result<()> {
    let plan = check::check(&arguments.path)?;
    let output = &arguments.output;
    let cannot_write = || format!("cannot write {}", output.display());
    ensure!(!output.is_dir(), "{} is a folder; `-o` takes the name of the binary", output.display());
    // Made first, so that a wrong path is known before a long build. Renaming also replaces a running binary.
    let folder = std::path::absolute(output)?.with_file_name("");
    let staged = fs::create_dir_all(&folder)
        .and_then(|()| tempfile::NamedTempFile::new_in(folder))
        .with_context(cannot_write)?;

    let cache = std::path::absolute(arguments.cache.clone().map_or_else(default_cache, Ok)?)?;
    let work = cache.join("gatewayc");
    // Every deployment takes its turn in one project: Cargo could mistake two projects for each other.
    let _turn = take_turn(&work).with_context(|| format!("cannot use the cache in {}", cache.display()))?;
    let binary = cargo_build(&project::write(&plan, &work)?, &cache, arguments.debug)?;
    fs::copy(binary, staged.path()).with_context(cannot_write)?;
    staged.persist(output).with_context(cannot_write)?;
    anstream::eprintln!("built {}", output.display());
    Ok(())
}

fn default_cache() -> Result<PathBuf> {
    let from = |variable| std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
    let user_cache = || from("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    from("CARGO_TARGET_DIR")
        .or_else(|| Some(user_cache()?.join("gatewayc")))
        .context("there is no home folder: set GATEWAY_CACHE_DIR")
}

fn take_turn(work: &Path) -> std::io::Result<File> {
    fs::create_dir_all(work)?;
    let lock = File::create(work.join("lock"))?;
    if lock.try_lock().is_err() {
        anstream::eprintln!("waiting for another build that uses this cache");
        lock.lock()?;
    }
    Ok(lock)
}

/// The path of the binary.
fn cargo_build(project: &Path, target: &Path, debug: bool) -> Result<PathBuf> {
    let done = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
        .args([
            "build",
            "--message-format=json-render-diagnostics",
            "--profile",
            if debug { "dev" } else { "release" },
        ])
        .arg("--target-dir")
        .arg(target)
        .current_dir(project)
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run `cargo`; a build needs the Rust toolchain, from https://rustup.rs")?;
    ensure!(done.status.success(), "Cargo could not build the gateway");
    let messages =
        serde_json::Deserializer::from_slice(&done.stdout).into_iter::<Value>().map_while(Result::ok);
    messages
        .filter_map(|message| message["executable"].as_str().map(PathBuf::from))
        .last()
        .context("Cargo named no binary")
}
