//! Writes a plan's project into the cache, and has Cargo build it there.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use gateway_compiler::Plan;
use serde_json::Value;

use crate::lock;
use crate::project::{self, Purpose};

/// The disk queue is one plain table.
const LEAN_SQLITE: &str = "-USQLITE_ENABLE_FTS3 -USQLITE_ENABLE_FTS5 -USQLITE_ENABLE_RTREE -USQLITE_ENABLE_DBSTAT_VTAB \
    -USQLITE_ENABLE_STAT4 -DSQLITE_OMIT_JSON -DSQLITE_OMIT_LOAD_EXTENSION";

#[derive(clap::Args)]
pub struct Cache {
    /// Keeps what is compiled for the next build [default: gatewayc in the user's cache folder].
    #[arg(long, value_name = "FOLDER", env = "GATEWAY_CACHE_DIR")]
    cache: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    Debug,
    Release,
}

/// No other build replaces the binary while this is held.
pub struct Built {
    pub binary: PathBuf,
    _turn: File,
}

impl Cache {
    pub fn build(&self, plan: &Plan, purpose: Purpose, profile: Profile) -> Result<Built> {
        let cache = std::path::absolute(self.cache.clone().map_or_else(default_cache, Ok)?)?;
        let work = cache.join("gatewayc");
        // Every deployment takes its turn in one project: Cargo could mistake two projects for each other.
        let _turn =
            take_turn(&work).with_context(|| format!("cannot use the cache in {}", cache.display()))?;
        let project = work.join("project");
        project::write(plan, purpose, &project)?;
        let has_kafka = purpose.features(plan).contains(&"kafka");
        if has_kafka
            && !has_built_kafka(&cache.join(if profile == Profile::Debug { "debug" } else { "release" }))
        {
            anstream::eprintln!(
                "the first build with Kafka compiles librdkafka and OpenSSL, which takes minutes"
            );
        }
        let binary = cargo_build(&project, &cache, profile).with_context(|| match has_kafka {
            true => "cannot build the gateway, which needs a C and a C++ compiler, `make` and `perl`",
            false => "cannot build the gateway, which needs a C compiler",
        })?;
        lock::save(plan, &project)?;
        Ok(Built { binary, _turn })
    }
}

fn default_cache() -> Result<PathBuf> {
    let user_cache = || folder_in("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    folder_in("CARGO_TARGET_DIR")
        .or_else(|| Some(user_cache()?.join("gatewayc")))
        .context("there is no home folder: set GATEWAY_CACHE_DIR")
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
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

fn has_built_kafka(profile: &Path) -> bool {
    let mut libraries = fs::read_dir(profile.join("deps")).into_iter().flatten().flatten();
    libraries.any(|library| library.file_name().to_string_lossy().starts_with("librdkafka_sys"))
}

/// The path of the binary.
fn cargo_build(project: &Path, target: &Path, profile: Profile) -> Result<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--message-format=json-render-diagnostics", "--target-dir"]).arg(target);
    if profile == Profile::Release {
        make_reproducible(cargo.arg("--release").env("LIBSQLITE3_FLAGS", LEAN_SQLITE), target);
    }
    let done = cargo.current_dir(project).stderr(Stdio::inherit()).output();
    let done =
        done.context("cannot run `cargo`; a build needs the Rust toolchain, from https://rustup.rs")?;
    ensure!(done.status.success(), "Cargo has said why");
    let messages =
        serde_json::Deserializer::from_slice(&done.stdout).into_iter::<Value>().map_while(Result::ok);
    messages
        .filter_map(|message| message["executable"].as_str().map(PathBuf::from))
        .last()
        .context("Cargo named no binary")
}

/// Keeps the time, and this machine's folders, out of the binary.
fn make_reproducible(cargo: &mut Command, target: &Path) {
    let home = folder_in("CARGO_HOME").or_else(|| Some(env::home_dir()?.join(".cargo"))).unwrap_or_default();
    let flags = [(target, "/cache"), (&home, "/cargo")]
        .map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display()));
    // The variable replaces Cargo's configuration, while `--config` adds to it.
    match env::var("RUSTFLAGS") {
        Ok(own) => {
            let all: Vec<&str> = own.split_whitespace().chain(flags.iter().map(String::as_str)).collect();
            cargo.env("CARGO_ENCODED_RUSTFLAGS", all.join("\x1f"))
        }
        Err(_) => cargo.arg("--config").arg(format!("build.rustflags={}", toml::Value::from(flags.to_vec()))),
    };
    // OpenSSL takes 0 for unset.
    cargo.env("SOURCE_DATE_EPOCH", "1");
}
