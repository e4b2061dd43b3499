//! `gatewayc new`: a repository that works as it is.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::editor_schema;
use crate::sources::write_if_changed;

const FILES: [(&str, &str); 9] = [
    ("README.md", include_str!("../template/README.md")),
    ("gateway.yaml", include_str!("../template/gateway.yaml")),
    ("order.avsc", include_str!("../template/order.avsc")),
    ("samples/orders/eu.jsonl", include_str!("../template/eu.jsonl")),
    ("tests/orders.yaml", include_str!("../template/orders.yaml")),
    ("deploy/Dockerfile", include_str!("../template/Dockerfile")),
    ("deploy/kubernetes.yaml", include_str!("../template/kubernetes.yaml")),
    (".github/workflows/gateway.yaml", include_str!("../template/workflow.yaml")),
    (".vscode/extensions.json", "{\"recommendations\": [\"redhat.vscode-yaml\"]}\n"),
];
const IGNORED: &str = "/gateway\n/deploy/gateway\n/gateway-data/\n/out/\n";

/// Leaves room for what Kubernetes appends to a StatefulSet's name.
const LONGEST_NAME: usize = 40;

pub fn new(folder: &Path) -> Result<()> {
    let name = name_of(&folder.canonicalize().unwrap_or(folder.to_owned()));
    let fill = |text: &str| text.replace("@NAME@", &name).replace("@RUST@", env!("CARGO_PKG_RUST_VERSION"));
    let mut files = Vec::from(FILES.map(|(path, text)| (folder.join(path), fill(text))));
    files.push((folder.join(".vscode/gateway.schema.json"), editor_schema()));
    // A repository that was made on a web site often starts with a README and a list of what to ignore.
    files.retain(|(path, _)| !(path.exists() && path.ends_with("README.md")));
    for (path, _) in &files {
        ensure!(!path.exists(), "{} is there already, so nothing was written", path.display());
    }
    let ignore = folder.join(".gitignore");
    let earlier = if ignore.exists() { fs::read_to_string(&ignore)? + "\n" } else { String::new() };
    files.push((ignore, earlier + IGNORED));
    files.iter().try_for_each(|(path, text)| write_if_changed(path, text.as_bytes()))?;
    let git = |arguments: &[&str]| Command::new("git").args(arguments).current_dir(folder).output();
    if git(&["rev-parse", "--git-dir"]).is_ok_and(|inside| !inside.status.success()) {
        git(&["init", "--initial-branch=main"])?;
    }
    anstream::eprintln!(
        "made {}. In it, try:\n  gatewayc test\n  gatewayc dev\n  gatewayc build",
        folder.display()
    );
    Ok(())
}

/// The folder's name, as Kubernetes and image registries take it.
fn name_of(folder: &Path) -> String {
    let given = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<&str> =
        given.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let name: String =
        words.join("-").chars().skip_while(|it| !it.is_alphabetic()).take(LONGEST_NAME).collect();
    if name.is_empty() { "gateway".into() } else { name.trim_end_matches('-').into() }
}
