//! Writes the Cargo project of a plan, with just the features that the plan needs.

use std::path::Path;

use anyhow::Result;
use gateway_compiler::Plan;
use quote::quote;

use crate::sources::{self, write_if_changed};

/// Writes the project to `folder/project`, beside the runtime that it depends on.
pub fn write(plan: &Plan, folder: &Path) -> Result<std::path::PathBuf> {
    let project = folder.join("project");
    sources::unpack(&folder.join("runtime"))?;
    write_if_changed(&project.join("Cargo.toml"), manifest(plan)?.as_bytes())?;
    // Cargo keeps these versions, and drops the packages that this project does not use.
    write_if_changed(&project.join("Cargo.lock"), sources::file("Cargo.lock")?)?;
    write_if_changed(&project.join("src/main.rs"), main_file(plan)?.as_bytes())?;
    Ok(project)
}

fn manifest(plan: &Plan) -> Result<String> {
    let ours = sources::workspace_manifest()?;
    let package = &ours["workspace"]["package"];
    let (edition, rust_version) = (package["edition"].clone(), package["rust-version"].clone());
    let allocator = ours["workspace"]["dependencies"]["mimalloc"].clone();
    let (features, profiles) = (plan.features(), ours["profile"].clone());
    let manifest = toml::toml! {
        profile = profiles

        [package]
        name = "compiled-gateway"
        edition = edition
        rust-version = rust_version

        [dependencies]
        gateway-runtime = { path = "../runtime/gateway-runtime", features = features }
        mimalloc = allocator

        [profile.release.package.compiled-gateway]
        strip = true

        [workspace]
    };
    Ok(manifest.to_string())
}

fn main_file(plan: &Plan) -> Result<String> {
    let (deployment, main) = (plan.generate(), gateway_compiler::main_function());
    let file = syn::parse2(quote! {
        #[global_allocator]
        static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

        #main
        #deployment
    })?;
    Ok(prettyplease::unparse(&file))
}
