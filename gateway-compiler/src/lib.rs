//! The gatewayc compiler: read files, lower them to one plan, check it, and generate its code.
//!
//! The `gateway!` macro and `gatewayc` are both thin shells around [`compile`].

mod cases;
mod check;
mod converter;
mod custom;
mod deployment;
mod diagnostics;
mod document;
mod explain;
mod files;
mod generate;
mod kafka;
mod lower;
mod outline;
mod plan;
mod shape;
mod syntax;
mod types;

use std::path::Path;

pub use cases::{Case, Expected};
pub use diagnostics::{Place, Report, Severity, Style};
pub use generate::main_function;
pub use outline::json_schema;
pub use plan::{Dependency, Plan};

use diagnostics::Diagnostic;
use files::Files;
use lower::Context;

/// The outcome of compiling a deployment.
#[derive(Debug)]
pub struct Compilation {
    /// Present exactly when there are no errors.
    pub plan: Option<Plan>,
    diagnostics: Vec<Diagnostic>,
    files: Files,
}

/// Compiles a pipeline file, or a folder of them. Messages show paths relative to `base`.
pub fn compile(path: &Path, base: &Path) -> Compilation {
    let path = std::path::absolute(base.join(path)).unwrap_or_else(|_| path.to_owned());
    let folder = deployment::folder_of(&path);
    let mut context = Context::new(Files::new(base), folder.clone());
    let root = deployment::read(&path, &mut context.files, &mut context.diagnostics);
    let draft = root.and_then(|root| context.lower(root));
    let plan = draft.and_then(|draft| check::check(draft, folder, &mut context.diagnostics));
    Compilation { plan, diagnostics: context.diagnostics.into_sorted(), files: context.files }
}

impl Compilation {
    /// Each error and warning, drawn as rustc would.
    pub fn reports(&self, style: Style) -> Vec<Report> {
        Diagnostic::render_all(&self.diagnostics, &self.files, style)
    }

    /// Every file that was read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.paths()
    }
}
