//! Pausing and resuming, through one small file for each service in the private data folder.
//!
//! A file is there only while the operator's choice differs from the pipeline's `state`.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;

use crate::data_folder::{create_private_folder, file_stem};
use crate::spine::{Phase, Service};

const BETWEEN_LOOKS: Duration = Duration::from_millis(500);

/// The file that gives the service the opposite of its pipeline's `state`.
fn marker(data_dir: &Path, plan: &gateway_manifest::Service) -> PathBuf {
    let opposite = if plan.starts_paused { ".resumed" } else { ".paused" };
    data_dir.join("state").join(file_stem(&plan.name) + opposite)
}

/// The `pause` and `resume` commands.
pub fn ask(data_dir: &Path, plan: &gateway_manifest::Service, is_paused: bool) -> anyhow::Result<()> {
    let marker = marker(data_dir, plan);
    fs::read_dir(marker.with_file_name("")).with_context(|| {
        format!(
            "{data_dir:?} is not a gateway's data folder, or not yours: give the gateway's own --data-dir"
        )
    })?;
    let done = if is_paused == plan.starts_paused { remove(&marker) } else { fs::write(&marker, "") };
    done.with_context(|| format!("cannot change {marker:?}"))
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Gives the service the state that was last asked for, now and until it ends.
pub fn follow(data_dir: &Path, service: &Arc<Service>) -> anyhow::Result<()> {
    let (marker, service) = (marker(data_dir, &service.plan), service.clone());
    let outdated = marker.with_extension(if service.plan.starts_paused { "paused" } else { "resumed" });
    let folder = create_private_folder(&marker.with_file_name(""));
    folder.and_then(|()| remove(&outdated)).context("cannot write under GATEWAY_DATA_DIR")?;
    let look = move |service: &Service| {
        if let Ok(is_marked) = marker.try_exists() {
            service.set_paused(is_marked != service.plan.starts_paused);
        }
    };
    look(&service);
    tokio::spawn(async move {
        while tokio::time::timeout(BETWEEN_LOOKS, service.reached(Phase::Draining)).await.is_err() {
            look(&service);
        }
    });
    Ok(())
}
