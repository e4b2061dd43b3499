//! Reads a deployment's `tests/`.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use gateway_manifest::rehearsal::{Input, Payload};

use crate::Compilation;
use crate::deployment::{EXTENSIONS, parse};
use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::document::Content;
use crate::files::{Files, Span, Spanned, list_folder};
use crate::plan::Plan;
use crate::syntax::cases::{TestCase, TestMessage};
use crate::syntax::{FromNode, Key, List, Map, missing};

#[derive(Debug)]
pub struct Case {
    pub name: String,
    /// `file:line`.
    pub place: String,
    pub input: Input,
    pub expected: Vec<Expected>,
    pub failures: Vec<String>,
}

/// What is `None` is not checked.
#[derive(Debug)]
pub struct Expected {
    pub topic: Option<String>,
    pub key: Option<String>,
    pub headers: Option<Vec<(String, String)>>,
    pub value: Option<Option<Payload>>,
}

impl Compilation {
    /// The test cases of a deployment that has no errors. A mistake in them takes the plan away.
    pub fn read_cases(&mut self) -> Vec<Case> {
        let Some(plan) = &self.plan else { return Vec::new() };
        let mut reader = Reader { plan, files: &mut self.files, diagnostics: Diagnostics::default() };
        let paths = list_folder(&plan.folder.join("tests"), &EXTENSIONS).unwrap_or_default();
        let cases = paths.iter().flat_map(|path| reader.file(path)).collect();
        let diagnostics = reader.diagnostics;
        self.plan.take_if(|_| diagnostics.has_errors());
        self.diagnostics.extend(diagnostics.into_sorted());
        cases
    }
}

struct Reader<'a> {
    plan: &'a Plan,
    files: &'a mut Files,
    diagnostics: Diagnostics,
}

impl Reader<'_> {
    fn file(&mut self, path: &Path) -> Vec<Case> {
        let mut cases = Vec::new();
        for mut document in self.diagnostics.keep(parse(path, self.files)).into_iter().flatten() {
            document.drop_repeated_keys(&mut self.diagnostics);
            let list =
                (!document.is_empty()).then(|| List::<TestCase>::from_node(&document, &mut self.diagnostics));
            cases.extend(
                list.flatten().iter().flat_map(|list| &list.0).filter_map(|case| self.case(case.get()?)),
            );
        }
        cases
    }

    fn case(&mut self, case: &Spanned<TestCase>) -> Option<Case> {
        if case.expect.is_absent() && case.fails.is_absent() {
            self.diagnostics.push(Diagnostic::error("a case needs `expect` or `fails`").label(case.span, ""));
        }
        let expected = case.expect.value().into_iter().flat_map(|all| &all.0);
        let expected = expected.filter_map(|message| self.message(message)).collect();
        let service = self.diagnostics.keep(self.service(&case.service, case.span));
        let given = case.input.required("input", case.span, &mut self.diagnostics)?;
        let message = self.message(&given.message)?;
        let number = |key: &Key<usize>| key.value().map_or(0, |it| i64::try_from(*it).unwrap_or(i64::MAX));
        let input = Input {
            value: self.diagnostics.keep(message.value.ok_or_else(|| missing("value", given.span)))?,
            service: service?,
            env: pairs(&case.env).into_iter().flatten().collect(),
            topic: message.topic.unwrap_or("test".into()),
            key: message.key,
            headers: message.headers.unwrap_or_default(),
            partition: number(&given.partition).try_into().ok(),
            offset: Some(number(&given.offset)),
            timestamp: Some(number(&given.timestamp)),
            value_type: given.value_type.value().copied(),
        };
        let file = self.files.get(case.span.file);
        Some(Case {
            name: case.name.value().unwrap_or(&self.plan.manifest.services[input.service].name).clone(),
            place: format!("{}:{}", file.name, file.line_and_column(case.span.start).0),
            failures: case
                .fails
                .value()
                .into_iter()
                .flat_map(|all| &all.0)
                .map(|it| it.value.clone())
                .collect(),
            input,
            expected,
        })
    }

    fn service(&self, name: &Key<String>, case: Span) -> Result<usize, Diagnostic> {
        let names: Vec<&str> =
            self.plan.manifest.services.iter().map(|service| service.name.as_str()).collect();
        match name.get() {
            None if names.len() == 1 => Ok(0),
            None => Err(missing("service", case)),
            Some(name) => (names.iter().position(|known| *known == name.value))
                .ok_or_else(|| Diagnostic::unknown("service", name, name.span, &names)),
        }
    }

    fn message(&mut self, given: &TestMessage) -> Option<Expected> {
        Some(Expected {
            value: self.diagnostics.keep(self.payload(given))?,
            topic: given.topic.value().cloned(),
            key: given.key.value().cloned(),
            headers: pairs(&given.headers),
        })
    }

    fn payload(&self, given: &TestMessage) -> Result<Option<Option<Payload>>, Diagnostic> {
        let bytes = match (given.value.get(), given.file.get(), given.base64.get()) {
            (None, None, None) => return Ok(None),
            (Some(node), None, None) => {
                return Ok(Some(match &node.content {
                    Content::Null => None,
                    Content::Scalar(text) => Some(Payload::Text(text.clone())),
                    Content::List(_) | Content::Map(_) => Some(Payload::Json(node.to_json())),
                }));
            }
            (None, Some(name), None) => {
                let path = self.files.folder_of(name.span.file).join(&name.value);
                fs::read(&path).map_err(|error| self.files.unreadable(&path, error).label(name.span, ""))?
            }
            (None, None, Some(text)) => (BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()))
                .map_err(|_| Diagnostic::error("this is not Base64").label(text.span, ""))?,
            (_, _, Some(second)) | (_, Some(second), _) => {
                let error = Diagnostic::error("a message has just one of `value`, `file` and `base64`");
                return Err(error.label(second.span, ""));
            }
        };
        Ok(Some(Some(Payload::Bytes(bytes))))
    }
}

fn pairs(map: &Key<Map<String>>) -> Option<Vec<(String, String)>> {
    map.get().map(|_| map.entries().map(|(name, text)| (name.value.clone(), text.value.clone())).collect())
}
