//! Writes the Cargo project of a plan, with just the features that the plan needs.

use std::path::Path;

use anyhow::Result;
use gateway_compiler::{Dependency, Plan};
use quote::quote;
use toml::{Table, Value};

use crate::lock;
use crate::sources::{self, write_if_changed};

pub const PACKAGE: &str = "compiled-gateway";
const CONVERTERS: &str = "converters.rs";

/// Crates that are large, and do little for each message, by the features that bring them.
const OPTIMISED_FOR_SIZE: [(&[&str], &[&str]); 5] = [
    (&[], &["anyhow", "clap_builder", "gateway-manifest", "jiff", "num-bigint", "tracing-subscriber"]),
    (&["diffusion"], &["libsqlite3-sys", "rusqlite"]),
    (&["diffusion", "kafka"], &["fancy-regex", "regex-automata", "regex-syntax"]),
    (&["http", "kafka"], &["hyper-util", "idna", "url"]),
    (&["diffusion", "http", "kafka"], &["ring", "rustls", "rustls-webpki"]),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Production,
    Dev,
    Test,
}

impl Purpose {
    pub fn features(self, plan: &Plan) -> Vec<&'static str> {
        match self {
            Self::Production => plan.features(),
            Self::Dev => [plan.features(), vec!["dev"]].concat(),
            Self::Test => Vec::new(),
        }
    }
}

pub fn write(plan: &Plan, purpose: Purpose, project: &Path) -> Result<()> {
    // Cargo names what lies inside the project by relative paths, which are the same on every machine.
    sources::unpack(&project.join("runtime"))?;
    write_if_changed(&project.join("Cargo.toml"), manifest(plan, purpose)?.as_bytes())?;
    lock::seed(plan, project)?;
    write_if_changed(&project.join("src/main.rs"), main_file(plan, purpose)?.as_bytes())?;
    if let Some((_, text)) = plan.converters() {
        write_if_changed(&project.join("src").join(CONVERTERS), text.as_bytes())?;
    }
    Ok(())
}

fn manifest(plan: &Plan, purpose: Purpose) -> Result<String> {
    let ours = sources::workspace_manifest()?;
    let package = &ours["workspace"]["package"];
    let (edition, rust_version) = (package["edition"].clone(), package["rust-version"].clone());
    let allocator = ours["workspace"]["dependencies"]["mimalloc"].clone();
    let features = purpose.features(plan);
    let profiles = profiles(ours["profile"].clone(), &features, plan.converters().is_some());
    let mut manifest = toml::toml! {
        profile = profiles

        [package]
        name = PACKAGE
        edition = edition
        rust-version = rust_version

        [dependencies]
        gateway-runtime = { path = "runtime/gateway-runtime", features = features }
        mimalloc = allocator

        [workspace]
        exclude = ["runtime"]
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

fn profiles(mut profiles: Value, features: &[&str], has_converters: bool) -> Value {
    let present = OPTIMISED_FOR_SIZE
        .iter()
        .filter(|(needs, _)| needs.is_empty() || needs.iter().any(|it| features.contains(it)));
    let small = |name: &&str| ((*name).to_owned(), toml::toml! { opt-level = "z" }.into());
    // Only custom converters pass every message through it.
    let json = (!has_converters).then_some(&"serde_json");
    let package: Table = present.flat_map(|(_, names)| names.iter()).chain(json).map(small).collect();
    profiles["release"] = toml::toml! { codegen-units = 1 lto = "fat" strip = true package = package }.into();
    profiles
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

pub fn main_file(plan: &Plan, purpose: Purpose) -> Result<String> {
    let program = match purpose {
        Purpose::Test => plan.generate_rehearsal(CONVERTERS),
        _ => [gateway_compiler::main_function(), plan.generate(CONVERTERS, purpose == Purpose::Dev)]
            .into_iter()
            .collect(),
    };
    let file = syn::parse2(quote! {
        #[global_allocator]
        static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

        #program
    })?;
    Ok(prettyplease::unparse(&file))
}
