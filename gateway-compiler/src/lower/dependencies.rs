//! The crates that `converters.rs` uses.

use super::{Context, optional};
use crate::diagnostics::Diagnostic;
use crate::files::Spanned;
use crate::plan::Dependency;
use crate::syntax::{self, Key, Map};

/// The names that a generated project gives to its own dependencies.
const RESERVED: [&str; 2] = ["gateway-runtime", "mimalloc"];

impl Context {
    pub(super) fn dependencies(&mut self, given: &Key<Map<syntax::Dependency>>) -> Vec<Dependency> {
        given.entries().filter_map(|(name, written)| self.dependency(name, written)).collect()
    }

    fn dependency(
        &mut self,
        name: &Spanned<String>,
        written: &Spanned<syntax::Dependency>,
    ) -> Option<Dependency> {
        let given = &written.0;
        let is_crate_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        if !is_crate_name || RESERVED.contains(&name.replace('_', "-").as_str()) {
            return self.refuse(
                Diagnostic::error(format!("a dependency cannot be named `{}`", name.value))
                    .label(name.span, ""),
            );
        }
        if given.version.is_absent() && given.path.is_absent() && given.git.is_absent() {
            return self.refuse(
                Diagnostic::error("a dependency needs `version`, `path` or `git`").label(name.span, ""),
            );
        }
        let version = optional(&given.version, |version| match semver::VersionReq::parse(version) {
            Ok(_) => Some(version.value.clone()),
            Err(error) => {
                self.refuse(Diagnostic::error(format!("invalid version: {error}")).label(version.span, ""))
            }
        });
        let path = optional(&given.path, |path| {
            let folder = self.files.folder_of(path.span.file).join(&path.value);
            match folder.join("Cargo.toml").is_file() {
                true => Some(folder),
                false => self.refuse(
                    Diagnostic::error("there is no `Cargo.toml` in this folder").label(path.span, ""),
                ),
            }
        });
        Some(Dependency {
            name: name.value.clone(),
            version: version?,
            path: path?,
            git: given.git.value().cloned(),
            rev: given.rev.value().cloned(),
            features: given.features.items().map(|feature| feature.value.clone()).collect(),
            default_features: given.default_features.value() != Some(&false),
        })
    }
}
