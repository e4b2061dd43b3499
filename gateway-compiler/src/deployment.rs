//! Finds a deployment's pipeline files, and merges them into one tree.

use std::path::{Path, PathBuf};

use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::document::{Content, Entry, Node, parse_json, parse_yaml, repeated_key};
use crate::files::{Files, has_extension, list_folder};

pub const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

/// The folder that holds the deployment's schemas, samples and converters.
pub fn folder_of(path: &Path) -> PathBuf {
    match path.parent() {
        Some(parent) if !path.is_dir() => parent.to_owned(),
        _ => path.to_owned(),
    }
}

/// `None` where a file cannot be read, since what it would have defined is then unknown.
pub fn read(path: &Path, files: &mut Files, diagnostics: &mut Diagnostics) -> Option<Node> {
    let paths = diagnostics.keep(pipeline_files(path, files))?;
    let parsed: Vec<_> = paths.iter().map(|path| diagnostics.keep(parse(path, files))).collect();
    let mut documents = parsed.into_iter().collect::<Option<Vec<_>>>()?.concat();
    let span = documents.first()?.span;
    let mut merged = Vec::new();
    for mut document in documents.drain(..) {
        document.drop_repeated_keys(diagnostics);
        match document.content {
            Content::Null => {}
            Content::Map(entries) => {
                entries.into_iter().for_each(|entry| merge(&mut merged, entry, diagnostics))
            }
            _ => {
                let title = format!("a pipeline file holds a map with `services`, not {}", document.kind());
                diagnostics.push(Diagnostic::error(title).label(document.span, "").note(
                    "every YAML and JSON file directly in a deployment's folder is read as a pipeline file",
                ));
                return None;
            }
        }
    }
    Some(Node::new(span, Content::Map(merged)))
}

fn pipeline_files(path: &Path, files: &Files) -> Result<Vec<PathBuf>, Diagnostic> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let paths = list_folder(path, &EXTENSIONS).map_err(|error| files.unreadable(path, error))?;
    if paths.is_empty() {
        let title = format!("there is no `*.yaml`, `*.yml` or `*.json` file in `{}`", files.name_of(path));
        return Err(Diagnostic::error(title));
    }
    Ok(paths)
}

pub fn parse(path: &Path, files: &mut Files) -> Result<Vec<Node>, Diagnostic> {
    let file = files.load(path)?;
    let text = &files.get(file).text;
    if has_extension(path, &["json"]) {
        parse_json(file, text).map(|node| vec![node])
    } else {
        parse_yaml(file, text)
    }
}

/// Lists and `dependencies` add up. Any other key may stand in several files only with one value.
fn merge(merged: &mut Vec<Entry>, entry: Entry, diagnostics: &mut Diagnostics) {
    let Some(first) = merged.iter_mut().find(|first| *first.key == *entry.key) else {
        return merged.push(entry);
    };
    let is_repeat = first.value.says_the_same(&entry.value);
    match (&mut first.value.content, entry.value.content) {
        (_, Content::Null) => {}
        (Content::List(items), Content::List(more)) => items.extend(more),
        (Content::Map(crates), Content::Map(more)) if *entry.key == "dependencies" => {
            for entry in more {
                merge(crates, entry, diagnostics);
            }
        }
        (first @ Content::Null, content) => *first = content,
        _ if is_repeat || is_for_other_tools(&entry.key) => {}
        _ => diagnostics
            .push(repeated_key(&entry.key, first.key.span).note("a deployment's files are merged into one")),
    }
}

/// `$schema` is for editors, and `x-…` holds YAML anchors.
pub fn is_for_other_tools(top_level_key: &str) -> bool {
    top_level_key == "$schema" || top_level_key.starts_with("x-")
}
