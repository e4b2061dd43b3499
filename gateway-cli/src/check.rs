//! Compiles a deployment as far as its plan, and shows what the compiler says.

use std::path::Path;

use anyhow::{Context, Result};
use gateway_compiler::{Plan, Severity, Style};

pub fn check(path: &Path) -> Result<Plan> {
    let compilation = gateway_compiler::compile(path, &std::env::current_dir()?);
    let messages = compilation.messages(Style::Coloured);
    for (_, text) in &messages {
        // Drops the colours unless standard error is a terminal.
        anstream::eprintln!("{text}\n");
    }
    let errors = messages.iter().filter(|(severity, _)| *severity == Severity::Error).count();
    let plural = if errors == 1 { "" } else { "s" };
    compilation.plan.with_context(|| format!("`{}` has {errors} error{plural}", path.display()))
}
