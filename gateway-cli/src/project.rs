//! Writes the Cargo project of a plan, with just the features that the plan needs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gateway_compiler::{Dependency, Plan};
use quote::quote;
use toml::Table;

use crate::sources::{self, write_if_changed};

const CONVERTERS: &str = "converters.rs";

/// Writes the project to `folder/project`, beside the runtime that it depends on.
pub fn write(plan: &Plan, folder: &Path) -> Result<PathBuf> {
    let project = folder.join("project");
    sources::unpack(&folder.join("runtime"))?;
    write_if_changed(&project.join("Cargo.toml"), manifest(plan)?.as_bytes())?;
    // Cargo keeps these versions, and drops the packages that this project does not use.
    write_if_changed(&project.join("Cargo.lock"), sources::file("Cargo.lock")?)?;
    write_if_changed(&project.join("src/main.rs"), main_file(plan)?.as_bytes())?;
    if let Some((_, text)) = plan.converters() {
        write_if_changed(&project.join("src").join(CONVERTERS), text.as_bytes())?;
    }
    Ok(project)
}

fn manifest(plan: &Plan) -> Result<String> {
    let ours = sources::workspace_manifest()?;
    let package = &ours["workspace"]["package"];
    let (edition, rust_version) = (package["edition"].clone(), package["rust-version"].clone());
    let allocator = ours["workspace"]["dependencies"]["mimalloc"].clone();
    let (features, profiles) = (plan.features(), ours["profile"].clone());
    let mut manifest = toml::toml! {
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
    if let (Some(own), Some(all)) = (plan.dependencies(), manifest["dependencies"].as_table_mut()) {
        all.extend(
            ["serde", "serde_json"]
                .map(|name| (name.to_owned(), ours["workspace"]["dependencies"][name].clone())),
        );
        all.extend(
            own.iter().map(|dependency| (dependency.name.clone(), dependency_table(dependency).into())),
        );
    }
    Ok(manifest.to_string())
}

fn dependency_table(dependency: &Dependency) -> Table {
    let Dependency { name, version, path, git, rev, features, default_features } = dependency.clone();
    let path = path.map(|path| path.display().to_string());
    let origin = [("version", version), ("path", path), ("git", git), ("rev", rev)];
    let mut table: Table =
        origin.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.into()))).collect();
    // It replaces our own entry, which `converters.rs` may count on.
    let derive = (name == "serde").then(|| "derive".to_owned());
    table.insert("features".into(), features.into_iter().chain(derive).collect::<Vec<_>>().into());
    table.insert("default-features".into(), default_features.into());
    table
}

fn main_file(plan: &Plan) -> Result<String> {
    let (deployment, main) = (plan.generate(CONVERTERS), gateway_compiler::main_function());
    let file = syn::parse2(quote! {
        #[global_allocator]
        static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

        #main
        #deployment
    })?;
    Ok(prettyplease::unparse(&file))
}
