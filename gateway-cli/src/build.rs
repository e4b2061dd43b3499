//! `gatewayc build`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::cargo::{Cache, Profile};
use crate::project::Purpose;
use crate::{Deployment, check};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    deployment: Deployment,
    /// Where to put the binary.
    #[arg(short, long, value_name = "FILE", default_value = "gateway")]
    output: PathBuf,
    /// Skips optimisation, for a quicker build.
    #[arg(long)]
    debug: bool,
    #[command(flatten)]
    cache: Cache,
}

pub fn build(arguments: &Arguments) -> Result<()> {
    let plan = check::plan(&arguments.deployment.path)?;
    let output = &arguments.output;
    let cannot_write = || format!("cannot write {}", output.display());
    ensure!(!output.is_dir(), "{} is a folder; `-o` takes the name of the binary", output.display());
    // Made first, so that a wrong path is known before a long build. Renaming also replaces a running binary.
    let folder = std::path::absolute(output)?.with_file_name("");
    let stage = || fs::create_dir_all(&folder).and_then(|()| tempfile::NamedTempFile::new_in(&folder));
    stage().with_context(cannot_write)?;
    let profile = if arguments.debug { Profile::Debug } else { Profile::Release };
    let built = arguments.cache.build(&plan, Purpose::Production, profile)?;
    let staged = stage().with_context(cannot_write)?;
    let bytes = fs::copy(&built.binary, staged.path()).with_context(cannot_write)?;
    staged.persist(output).with_context(cannot_write)?;
    anstream::eprintln!("built {} ({:.1} MiB)", output.display(), bytes as f64 / f64::from(1 << 20));
    Ok(())
}
