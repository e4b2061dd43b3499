//! Picks the deployment, and rebuilds when a file in it comes, goes or changes.

use std::path::Path;

fn main() {
    let deployment = std::env::var("GATEWAY_PIPELINES").unwrap_or_else(|_| "pipelines/demo".into());
    println!("cargo::rerun-if-env-changed=GATEWAY_PIPELINES");
    println!("cargo::rustc-env=GATEWAY_PIPELINES={deployment}");
    println!("cargo::rerun-if-changed={deployment}");
    // A lone file's schemas may be sought beside it; the macro tracks each file that it reads.
    let schemas = Path::new(&deployment).with_file_name("schemas");
    if Path::new(&deployment).is_file() && schemas.is_dir() {
        println!("cargo::rerun-if-changed={}", schemas.display());
    }
}
