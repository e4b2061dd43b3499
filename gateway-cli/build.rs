//! Packs the runtime's sources into `gatewayc`, so that it builds gateways without this repository.

use std::error::Error;
use std::path::{Path, PathBuf};

use quote::quote;
use walkdir::WalkDir;

const CRATES: [&str; 5] =
    ["gateway-codec", "gateway-dev", "gateway-diffusion", "gateway-manifest", "gateway-runtime"];

fn main() -> Result<(), Box<dyn Error>> {
    let workspace =
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().ok_or("gateway-cli is not in its workspace")?;
    let crates = CRATES.iter().flat_map(|name| [format!("{name}/Cargo.toml"), format!("{name}/src")]);
    let mut files = Vec::new();
    for root in ["Cargo.toml".to_owned(), "Cargo.lock".to_owned()].into_iter().chain(crates) {
        let root = workspace.join(root);
        println!("cargo::rerun-if-changed={}", root.display());
        for entry in WalkDir::new(root).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(workspace)?.display().to_string();
                let path = entry.path().display().to_string();
                files.push(quote!((#name, include_bytes!(#path))));
            }
        }
    }
    let out = PathBuf::from(std::env::var("OUT_DIR")?).join("sources.rs");
    Ok(std::fs::write(out, quote!(&[#(#files),*]).to_string())?)
}
