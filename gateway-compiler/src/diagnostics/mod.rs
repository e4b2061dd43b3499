//! Errors and warnings as data. They are collected, so that one run reports them all.

mod mask;
mod render;
mod suggest;

use crate::files::Span;

pub use mask::looks_secret;
pub use render::{Place, Report, Style};
pub use suggest::{list, nearest};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub title: String,
    /// The first is the place at fault; the others are the other parties.
    labels: Vec<(Span, String)>,
    advice: Vec<Advice>,
    secret: Option<Span>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Advice {
    Note(String),
    Help(String),
    /// A help text, and what to write in place of a span.
    Replace(String, Span, String),
}

impl Diagnostic {
    pub(crate) fn error(title: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            title: title.into(),
            labels: Vec::new(),
            advice: Vec::new(),
            secret: None,
        }
    }

    pub(crate) fn warning(title: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(title) }
    }

    /// A name that is not among `known`, with the nearest that is, or else the choices.
    pub(crate) fn unknown(what: &str, name: &str, span: Span, known: &[&str]) -> Self {
        Self::error(format!("unknown {what} `{name}`")).label(span, "").suggest(name, span, known)
    }

    pub(crate) fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    /// Points at a secret, which is starred out even where its key does not give it away.
    pub(crate) fn secret_label(mut self, span: Span) -> Self {
        self.secret = Some(span);
        self.label(span, "")
    }

    pub(crate) fn note(mut self, text: impl Into<String>) -> Self {
        self.advice.push(Advice::Note(text.into()));
        self
    }

    pub(crate) fn help(mut self, text: impl Into<String>) -> Self {
        self.advice.push(Advice::Help(text.into()));
        self
    }

    pub(crate) fn replace(mut self, help: impl Into<String>, span: Span, with: impl Into<String>) -> Self {
        self.advice.push(Advice::Replace(help.into(), span, with.into()));
        self
    }

    /// Advises the nearest of `known` in place of `name`, which is written within `span`.
    pub(crate) fn suggest(self, name: &str, span: Span, known: &[&str]) -> Self {
        const MOST_LISTED: usize = 24;
        match nearest(name, known.iter().copied()) {
            Some(near) if span.range().len() == name.len() => {
                self.replace(format!("did you mean `{near}`?"), span, near)
            }
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None if known.is_empty() || known.len() > MOST_LISTED => self,
            None => self.help(format!("expected {}", list(known, "or"))),
        }
    }

    fn place(&self) -> Option<Span> {
        self.labels.first().map(|(span, _)| *span)
    }
}

#[derive(Debug, Default)]
pub struct Diagnostics {
    reported: Vec<Diagnostic>,
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.reported.push(diagnostic);
    }

    /// Reports the error, if there is one.
    pub fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    pub fn has_errors(&self) -> bool {
        self.reported.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// In the order of the files, and each once: services may share a schema or a YAML anchor.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.reported.sort_by(|a, b| (a.place(), &a.title).cmp(&(b.place(), &b.title)));
        self.reported.dedup_by(|a, b| a.place() == b.place() && a.title == b.title);
        self.reported
    }
}
