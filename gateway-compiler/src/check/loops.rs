//! A service must not feed its own source.

use std::path::Path;

use gateway_codec::template::{Part, Template};
use gateway_manifest::{FileSource, Sink, Source};

use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::lower::stream::is_same_path;
use crate::plan::DraftService;

pub fn check(service: &DraftService, diagnostics: &mut Diagnostics) {
    let (Some(source), Some(sink)) = (&service.source, &service.sink) else { return };
    let is_loop = match (&source.manifest, &sink.manifest) {
        (Some(Source::File(from)), Some(Sink::File(to))) => reads_file(from, &to.path),
        _ => false,
    };
    if is_loop {
        let error = Diagnostic::error("this service feeds its own source: that is a loop");
        diagnostics.push(
            error.label(sink.span, "what is written here").label(source.span, "is read again by this source"),
        );
    }
}

fn reads_file(source: &FileSource, written: &Template) -> bool {
    let (read, path) = (source.path.text(), written.to_string());
    let (folder, name) = path.rsplit_once('/').unwrap_or((".", &path));
    let matches_name = |pattern: String| {
        // `${topic}` is the name of a file that the pattern has matched.
        let name = name.replace(&Part::Topic.to_string(), &pattern.replace(['*', '?'], "x"));
        glob::Pattern::new(&pattern).is_ok_and(|pattern| pattern.matches(&name))
    };
    let is_named_file = Path::new(&read).file_name().is_some_and(|_| is_same_path(&read, &path));
    is_named_file
        || is_same_path(&read, folder)
            && source.pattern.as_ref().is_none_or(|pattern| matches_name(pattern.text()))
}
