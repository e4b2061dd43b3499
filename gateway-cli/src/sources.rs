//! The runtime's sources and the lock file, which `gatewayc` carries inside it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use toml::Table;
use walkdir::WalkDir;

/// Paths within the workspace, and contents.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

pub fn file(name: &str) -> Result<&'static [u8]> {
    FILES
        .iter()
        .find(|(path, _)| *path == name)
        .map(|(_, content)| *content)
        .with_context(|| format!("gatewayc holds no {name}"))
}

pub fn workspace_manifest() -> Result<Table> {
    Ok(toml::from_slice(file("Cargo.toml")?)?)
}

/// Makes `folder` a workspace of exactly these sources.
pub fn unpack(folder: &Path) -> Result<()> {
    for entry in WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        if !FILES.iter().any(|(path, _)| folder.join(path) == entry.path()) {
            fs::remove_file(entry.path())?;
        }
    }
    for (path, content) in FILES.iter().filter(|(path, _)| *path != "Cargo.toml") {
        write_if_changed(&folder.join(path), content)?;
    }
    let mut workspace = workspace_manifest()?["workspace"].clone();
    workspace["members"] = vec!["gateway-*"].into();
    let manifest = toml::toml! { workspace = workspace };
    write_if_changed(&folder.join("Cargo.toml"), manifest.to_string().as_bytes())
}

/// Cargo rebuilds whatever has been written since its last run.
pub fn write_if_changed(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    let write = || fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, content));
    write().with_context(|| format!("cannot write {}", path.display()))
}
