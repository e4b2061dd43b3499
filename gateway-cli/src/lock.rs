//! The versions of a project's crates: ours as `gatewayc` was built with them, and those that
//! `dependencies` adds as the deployment's `dependencies.lock` has them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gateway_compiler::Plan;
use toml::{Table, Value};

use crate::project::PACKAGE;
use crate::sources::{self, write_if_changed};

const HEAD: &str =
    "# The versions of `dependencies`. Commit this file, and delete it to take newer ones.\n\n";

/// Cargo keeps these versions, and drops the packages that the project does not use.
pub fn seed(plan: &Plan, project: &Path) -> Result<()> {
    let mut lock = ours()?;
    if let Some(path) = own_file(plan).filter(|path| path.exists()) {
        let added = beyond(&lock, &path)?;
        lock["package"].as_array_mut().context("the lock file is damaged")?.extend(added);
    }
    write_if_changed(&project.join("Cargo.lock"), lock.to_string().as_bytes())
}

pub fn save(plan: &Plan, project: &Path) -> Result<()> {
    let Some(path) = own_file(plan) else { return Ok(()) };
    let added = beyond(&ours()?, &project.join("Cargo.lock"))?;
    let text = HEAD.to_owned() + &toml::toml! { package = added }.to_string();
    if let Err(error) = write_if_changed(&path, text.as_bytes()) {
        anstream::eprintln!("warning: the versions of `dependencies` are not locked: {error:#}");
    }
    Ok(())
}

fn own_file(plan: &Plan) -> Option<PathBuf> {
    plan.dependencies().filter(|all| !all.is_empty()).map(|_| plan.folder.join("dependencies.lock"))
}

fn ours() -> Result<Table> {
    Ok(toml::from_slice(sources::file("Cargo.lock")?)?)
}

/// The packages in a lock file that `known` lacks.
fn beyond(known: &Table, path: &Path) -> Result<Vec<Value>> {
    let read = || anyhow::Ok(toml::from_slice::<Table>(&fs::read(path)?)?);
    let lock = read().with_context(|| format!("cannot read {}", path.display()))?;
    let packages = |lock: &Table| lock.get("package").and_then(Value::as_array).cloned().unwrap_or_default();
    let identity = |package: &Value| ["name", "version", "source"].map(|key| package.get(key).cloned());
    let known: Vec<_> = packages(known).iter().map(identity).collect();
    let is_added = |it: &Value| !known.contains(&identity(it)) && it.get("name") != Some(&PACKAGE.into());
    Ok(packages(&lock).into_iter().filter(is_added).collect())
}
