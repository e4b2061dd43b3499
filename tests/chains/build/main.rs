//! Writes the two generated deployments, and a Rust file that names each.

mod matrix;
mod schemas;

use std::fs;
use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed=build");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    for (name, write) in [("matrix", matrix::write as fn(&std::path::Path)), ("schemas", schemas::write)] {
        let folder = out.join(name);
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).unwrap();
        write(&folder);
        fs::write(folder.with_extension("rs"), format!("gateway_macros::deployment!({folder:?});")).unwrap();
    }
}
