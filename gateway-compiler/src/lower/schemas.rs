//! Finds and reads schema files, each once.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateway_codec::avro::schema::{Parsed, Problem, Schema, Strictness};
use serde_json::Value;

use super::{Context, Outcome};
use crate::diagnostics::{Diagnostic, nearest};
use crate::document::{Node, json_error, parse_json};
use crate::files::{Span, Spanned, list_folder};
use crate::types::SchemaFile;

#[derive(Debug, Default)]
pub struct Loaded {
    schemas: BTreeMap<PathBuf, Option<Rc<SchemaFile>>>,
    documents: HashMap<PathBuf, Outcome<Document>>,
}

impl Loaded {
    /// Of the schemas that the pipelines have named so far.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.schemas.keys().cloned().collect()
    }
}

#[derive(Debug, Clone)]
struct Document {
    value: Value,
    places: Rc<Node>,
}

impl Context {
    pub(super) fn schema(&mut self, written: &Spanned<String>) -> Option<Rc<SchemaFile>> {
        let found = self.find_schema(written);
        let path = self.diagnostics.keep(found)?;
        self.schema_at(&path, Some(written.span))
    }

    /// `used_at` is where a pipeline names the file.
    pub(super) fn schema_at(&mut self, path: &Path, used_at: Option<Span>) -> Option<Rc<SchemaFile>> {
        if !self.schemas.schemas.contains_key(path) {
            let schema = self.read_schema(path, used_at);
            self.schemas.schemas.insert(path.to_owned(), schema);
        }
        self.schemas.schemas[path].clone()
    }

    fn find_schema(&self, written: &Spanned<String>) -> Outcome<PathBuf> {
        let portable = written.replace('\\', "/");
        let path = self.files.folder_of(written.span.file).join(&portable);
        if path.is_file() {
            return Ok(path);
        }
        let name = portable.rsplit('/').next().unwrap_or_default();
        let in_deployment = schemas_in(&self.folder);
        let namesakes: Vec<&PathBuf> = in_deployment.iter().filter(|found| found.ends_with(name)).collect();
        let is_absolute = portable.starts_with('/') || portable.get(1..3) == Some(":/");
        let relative = |path: &Path| path.strip_prefix(&self.folder).unwrap_or(path).display().to_string();
        let error = Diagnostic::error(format!("cannot find the schema `{}`", written.value));
        match namesakes.as_slice() {
            [only] if is_absolute => Ok((*only).clone()),
            [first, second, ..] if is_absolute => Err(error.label(written.span, "").help(format!(
                "both `{}` and `{}` have that name: write the one that is meant",
                relative(first),
                relative(second)
            ))),
            _ => {
                let sought = match is_absolute {
                    true => format!("no such file, and no `{name}` in the deployment"),
                    false => format!("there is no `{}`", self.files.name_of(&path)),
                };
                let stem = |path: &str| {
                    Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
                };
                let paths: Vec<String> = in_deployment.iter().map(|path| relative(path)).collect();
                let stems: Vec<String> = paths.iter().map(|path| stem(path)).collect();
                let near = nearest(&stem(name), stems.iter().map(String::as_str));
                let error = error.label(written.span, sought);
                Err(match paths.iter().find(|path| Some(stem(path).as_str()) == near) {
                    Some(path) => error.replace(format!("did you mean `{path}`?"), written.span, path),
                    None => error,
                })
            }
        }
    }

    fn read_schema(&mut self, path: &Path, used_at: Option<Span>) -> Option<Rc<SchemaFile>> {
        let with_use =
            |error: Diagnostic| used_at.into_iter().fold(error, |error, span| error.label(span, "used here"));
        let root = self.schema_document(path);
        let mut documents = vec![self.diagnostics.keep(root.map_err(with_use))?];
        let parse = |documents: &[Document]| {
            let values: Vec<Value> = documents.iter().map(|document| document.value.clone()).collect();
            Schema::parse(&values, Strictness::Strict)
        };
        let mut parsed = parse(&documents);
        let mut unreadable = Vec::new();
        // Most schemas stand alone, and then a broken file beside them is not their concern.
        if parsed.schema.is_none() {
            let siblings = list_folder(&path.with_file_name("."), &["avsc"]).unwrap_or_default();
            for name in siblings
                .iter()
                .filter_map(|sibling| sibling.file_name())
                .filter(|name| Some(*name) != path.file_name())
            {
                match self.schema_document(&path.with_file_name(name)) {
                    Ok(document) => documents.push(document),
                    Err(error) => unreadable.push(error),
                }
            }
            parsed = parse(&documents);
        }
        let Parsed { schema, errors, warnings } = parsed;
        let documents: Vec<Rc<Node>> = documents.into_iter().map(|document| document.places).collect();
        let place = |problem: &Problem| documents[problem.place.document].locate(&problem.place.pointer);
        for problem in &errors {
            let error = Diagnostic::error(format!("invalid schema: {}", problem.message));
            self.diagnostics.push(with_use(error.label(place(problem), "")));
        }
        for problem in &warnings {
            self.diagnostics.push(Diagnostic::warning(&problem.message).label(place(problem), ""));
        }
        if schema.is_none() {
            unreadable.into_iter().for_each(|error| self.diagnostics.push(error));
        }
        Some(Rc::new(SchemaFile { schema: schema?, documents }))
    }

    fn schema_document(&mut self, path: &Path) -> Outcome<Document> {
        let Self { schemas, files, diagnostics, .. } = self;
        let read = || {
            let file = files.load(path)?;
            let text = &files.get(file).text;
            let mut places = parse_json(file, text)?;
            places.drop_repeated_keys(diagnostics);
            let value = serde_json::from_str(text).map_err(|error| json_error(file, text, &error))?;
            Ok(Document { value, places: Rc::new(places) })
        };
        schemas.documents.entry(path.to_owned()).or_insert_with(read).clone()
    }
}

/// The schemas beside the pipeline files, and all below `schemas/`.
pub fn schemas_in(deployment: &Path) -> Vec<PathBuf> {
    let below = walkdir::WalkDir::new(deployment.join("schemas")).sort_by_file_name().into_iter().flatten();
    let folders = below.filter(|entry| entry.file_type().is_dir()).map(walkdir::DirEntry::into_path);
    let folders = std::iter::once(deployment.to_owned()).chain(folders);
    folders.flat_map(|folder| list_folder(&folder, &["avsc"]).unwrap_or_default()).collect()
}
