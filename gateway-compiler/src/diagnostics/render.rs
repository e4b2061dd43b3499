//! Draws diagnostics as rustc does.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Group, Level, Patch, Renderer, Snippet};
use serde::Serialize;

use super::mask::{mask, star};
use super::{Advice, Diagnostic, Severity};
use crate::files::{FileId, Files, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Coloured,
}

/// `gatewayc check --format json` prints these.
#[derive(Debug, Serialize)]
pub struct Report {
    pub severity: Severity,
    pub message: String,
    #[serde(flatten)]
    pub place: Option<Place>,
    pub rendered: String,
}

/// Lines and columns count from 1, and the end lies after the last character.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

impl Place {
    fn of(span: Span, files: &Files) -> Self {
        let file = files.get(span.file);
        let ((line, column), (end_line, end_column)) =
            (file.line_and_column(span.start), file.line_and_column(span.end));
        Self { file: file.name.clone(), line, column, end_line, end_column }
    }
}

/// The files' texts with their secrets masked, each made when it is first shown.
struct Excerpts<'a> {
    files: &'a Files,
    masked: BTreeMap<FileId, String>,
}

impl Excerpts<'_> {
    fn snippet<T: Clone>(&self, file: FileId) -> Snippet<'_, T> {
        Snippet::source(&self.masked[&file]).path(&self.files.get(file).name)
    }

    /// A star may stand for part of a character, never the reverse, so a span stays on boundaries.
    fn prepare(&mut self, span: Span) -> &mut String {
        self.masked.entry(span.file).or_insert_with(|| mask(&self.files.get(span.file).text))
    }
}

impl Diagnostic {
    pub(crate) fn render_all(diagnostics: &[Self], files: &Files, style: Style) -> Vec<Report> {
        let renderer = match style {
            Style::Plain => Renderer::plain(),
            Style::Coloured => Renderer::styled(),
        };
        let mut excerpts = Excerpts { files, masked: BTreeMap::new() };
        for diagnostic in diagnostics {
            for (span, _) in &diagnostic.labels {
                let text = excerpts.prepare(*span);
                if diagnostic.secret == Some(*span) && !text[span.range()].contains('\n') {
                    star(text, span.range());
                }
            }
        }
        let report = |diagnostic: &Self| Report {
            severity: diagnostic.severity,
            message: diagnostic.title.clone(),
            place: diagnostic.place().map(|span| Place::of(span, files)),
            rendered: renderer.render(&diagnostic.groups(&excerpts)),
        };
        diagnostics.iter().map(report).collect()
    }

    fn groups<'a>(&'a self, excerpts: &'a Excerpts<'_>) -> Vec<Group<'a>> {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut main = Group::with_title(level.primary_title(&self.title));
        let mut shown = Vec::new();
        for file in self.labels.iter().map(|(span, _)| span.file) {
            if shown.contains(&file) {
                continue;
            }
            shown.push(file);
            let labels = self.labels.iter().enumerate().filter(|(_, (span, _))| span.file == file);
            main = main.element(excerpts.snippet(file).annotations(labels.map(|(index, (span, text))| {
                let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
                kind.span(span.range()).label(Some(text).filter(|text| !text.is_empty()))
            })));
        }
        let mut patches = Vec::new();
        for advice in &self.advice {
            match advice {
                Advice::Note(text) => main = main.element(Level::NOTE.message(text)),
                Advice::Help(text) => main = main.element(Level::HELP.message(text)),
                Advice::Replace(text, span, with) => {
                    let patch = excerpts.snippet(span.file).patch(Patch::new(span.range(), with));
                    patches.push(Level::HELP.secondary_title(text).element(patch));
                }
            }
        }
        std::iter::once(main).chain(patches).collect()
    }
}
