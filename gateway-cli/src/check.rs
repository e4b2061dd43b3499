//! Compiles a deployment as far as its plan, and shows what the compiler says.

use std::path::Path;

use anyhow::{Context, Result};
use gateway_compiler::{Case, Compilation, Place, Plan, Report, Severity, Style};

use crate::{count, print};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// With excerpts, on standard error.
    Text,
    /// One array, on standard output.
    Json,
    /// Annotations for a pull request, on standard output.
    Github,
}

pub fn plan(path: &Path) -> Result<Plan> {
    conclude(compile(path)?, path, Format::Text)
}

pub fn with_cases(path: &Path, format: Format) -> Result<(Plan, Vec<Case>)> {
    let mut compilation = compile(path)?;
    let cases = compilation.read_cases();
    Ok((conclude(compilation, path, format)?, cases))
}

fn compile(path: &Path) -> Result<Compilation> {
    Ok(gateway_compiler::compile(path, &std::env::current_dir()?))
}

fn conclude(compilation: Compilation, path: &Path, format: Format) -> Result<Plan> {
    let reports = compilation.reports(if format == Format::Text { Style::Coloured } else { Style::Plain });
    match format {
        Format::Text => reports.iter().for_each(|report| anstream::eprintln!("{}\n", report.rendered)),
        Format::Json => print(serde_json::to_string(&reports)? + "\n")?,
        Format::Github => print(reports.iter().map(annotation).collect())?,
    }
    let errors = reports.iter().filter(|report| report.severity == Severity::Error).count();
    compilation.plan.with_context(|| format!("`{}` has {}", path.display(), count(errors, "error")))
}

/// A workflow command, which the runner also shows in its log.
fn annotation(report: &Report) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place =
        report.place.as_ref().map_or(String::new(), |Place { file, line, column, end_line, end_column }| {
            // The runner counts paths from the repository's root, and takes columns only within one line.
            let file = std::path::absolute(file).unwrap_or_default();
            let root = std::env::var_os("GITHUB_WORKSPACE")
                .map_or_else(std::env::current_dir, |root| Ok(root.into()));
            let file =
                property(&file.strip_prefix(root.unwrap_or_default()).unwrap_or(&file).to_string_lossy());
            match line == end_line {
                true => format!("file={file},line={line},col={column},endColumn={end_column},"),
                false => format!("file={file},line={line},endLine={end_line},"),
            }
        });
    let command = if report.severity == Severity::Error { "error" } else { "warning" };
    format!("::{command} {place}title={}::{}\n", property(&report.message), data(&report.rendered))
}
