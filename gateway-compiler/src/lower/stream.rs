//! Lowers the ends that are streams of bytes: standard input and output, and files.

use std::path::{Component, Path};

use gateway_codec::ValueType;
use gateway_codec::template::Part;
use gateway_codec::wire::Form;
use gateway_manifest::{FileSink, FileSource, Framing, Setting, Sink, Source, XmlKey};

use super::templates::{Supplies, Templates};
use super::{Context, optional};
use crate::diagnostics::Diagnostic;
use crate::files::{Span, Spanned};
use crate::plan::{SinkEnd, SourceEnd};
use crate::syntax::Key;
use crate::syntax::ends::{self, JsonEncoding};
use crate::types::Type;

impl Context {
    pub(super) fn stdin_source(&mut self, span: Span, given: &ends::StreamSource) -> SourceEnd {
        let supplies = Supplies { connector: "stdin", tokens: &[Part::Offset], has_headers: false };
        self.stream_source(span, given, supplies, Some(Source::Stdin))
    }

    pub(super) fn file_source(&mut self, span: Span, given: &ends::FileSource) -> SourceEnd {
        let path =
            given.path.required("path", span, &mut self.diagnostics).and_then(|path| self.file_path(path));
        let pattern = optional(&given.pattern, |pattern| self.file_pattern(pattern));
        let move_to = optional(&given.move_to, |folder| self.file_path(folder));
        if let (Some(path), Some(Some(folder)), Some(key)) = (&path, &move_to, given.move_to.span())
            && is_same_path(&path.text(), &folder.text())
        {
            self.diagnostics.push(
                Diagnostic::error(
                    "finished files would be moved into the folder that is read: that is a loop",
                )
                .label(key, ""),
            );
        }
        let manifest =
            || Some(Source::File(FileSource { path: path?, pattern: pattern?, move_to: move_to? }));
        let supplies =
            Supplies { connector: "file", tokens: &[Part::Topic, Part::Offset], has_headers: false };
        self.stream_source(span, &given.stream, supplies, manifest())
    }

    fn file_path(&mut self, path: &Spanned<String>) -> Option<Setting> {
        match path.is_empty() {
            true => self.refuse(Diagnostic::error("a path cannot be empty").label(path.span, "")),
            false => self.setting(path),
        }
    }

    fn file_pattern(&mut self, text: &Spanned<String>) -> Option<Setting> {
        let pattern = self.setting(text)?;
        let problem = match pattern.0.as_literal() {
            Some(literal) if literal.contains('/') => "it matches a file's name, so it cannot hold `/`",
            Some(literal) if literal.starts_with(".*") || literal.contains("\\.") => {
                "it is a glob, such as `*.csv`, not a regular expression"
            }
            literal => match literal.map(|literal| glob::Pattern::new(&literal)) {
                Some(Err(error)) => error.msg,
                _ => return Some(pattern),
            },
        };
        self.refuse(Diagnostic::error(format!("invalid pattern: {problem}")).label(text.span, ""))
    }

    pub(super) fn stream_source(
        &mut self,
        span: Span,
        given: &ends::StreamSource,
        supplies: Supplies,
        manifest: Option<Source>,
    ) -> SourceEnd {
        let end = |span, form, types: Option<Type>| SourceEnd {
            span,
            form,
            types: types.into_iter().collect(),
            supplies,
            classifier: None,
            framing: None,
            manifest,
        };
        if given.format.is_absent() {
            for key in [given.message_data_type.span(), given.key_data_type.span()].into_iter().flatten() {
                self.diagnostics.push(Diagnostic::error("this needs `format: XML_MESSAGES`").label(key, ""));
            }
            return end(
                given.value_type.span().unwrap_or(span),
                form(cbor_key(&given.encoding)),
                self.stream_type(span, given),
            );
        }
        let key = given.key_data_type.value().copied().unwrap_or(XmlKey::Unset);
        SourceEnd {
            supplies: Supplies { tokens: &[Part::Key, Part::Offset], has_headers: true, ..supplies },
            framing: Some(Framing::XmlMessages(key)),
            ..end(given.message_data_type.span().unwrap_or(span), Form::Kafka, self.xml_message_type(given))
        }
    }

    fn xml_message_type(&mut self, given: &ends::StreamSource) -> Option<Type> {
        if let Some(key) = given.value_type.span().or(given.schema_file_path.span()).or(given.encoding.span())
        {
            return self.refuse(
                Diagnostic::error("with `format: XML_MESSAGES`, the type is `messageDataType`")
                    .label(key, ""),
            );
        }
        let key_type = given
            .key_data_type
            .and_then(|key| if let XmlKey::Required(it) = key.value { Some(it) } else { None });
        for data_type in [&given.message_data_type, &key_type].into_iter().filter_map(Key::get) {
            if matches!(data_type.value, ValueType::Json | ValueType::Xml | ValueType::Avro) {
                let error = Diagnostic::error(format!("a `<Messages>` document has no {}", data_type.value))
                    .label(data_type.span, "");
                return self.refuse(error.help("use STRING or BYTES, and a converter"));
            }
        }
        Some(Type::plain(given.message_data_type.optional()?.map_or(ValueType::String, |it| it.value)))
    }

    fn stream_type(&mut self, span: Span, given: &ends::StreamSource) -> Option<Type> {
        let value_type = given.value_type.required("valueType", span, &mut self.diagnostics)?;
        let needless = |key: Span, name: &str, only: ValueType| {
            Diagnostic::error(format!("`{name}` is only for {only}"))
                .label(key, "")
                .label(value_type.span, "the type")
        };
        match (value_type.value, given.schema_file_path.span(), cbor_key(&given.encoding)) {
            (found, _, Some(key)) if found != ValueType::Json => {
                self.refuse(needless(key, "encoding", ValueType::Json))
            }
            (ValueType::Avro, ..) => {
                let path = given.schema_file_path.required(
                    "schemaFilePath",
                    value_type.span,
                    &mut self.diagnostics,
                )?;
                self.schema(path).map(Type::Avro)
            }
            (_, Some(key), _) => self.refuse(needless(key, "schemaFilePath", ValueType::Avro)),
            (found, ..) => Some(Type::plain(found)),
        }
    }

    pub(super) fn file_sink(
        &mut self,
        span: Span,
        given: &ends::FileSink,
        templates: &mut Templates,
    ) -> SinkEnd {
        let path = given.path.required("path", span, &mut self.diagnostics).and_then(|text| {
            if text.is_empty() || text.ends_with('/') {
                return self
                    .refuse(Diagnostic::error("a `file` sink's path names a file").label(text.span, ""));
            }
            self.template(text, templates)
        });
        stream_sink(
            given.path.span().unwrap_or(span),
            &given.stream,
            path.map(|path| Sink::File(FileSink { path })),
        )
    }
}

pub fn stdout_sink(span: Span, given: &ends::StreamSink) -> SinkEnd {
    stream_sink(span, given, Some(Sink::Stdout))
}

fn stream_sink(span: Span, given: &ends::StreamSink, manifest: Option<Sink>) -> SinkEnd {
    let cbor = cbor_key(&given.encoding);
    let wanted = cbor.map_or(Key::Absent, |key| key.wrap(ValueType::Json).into());
    SinkEnd {
        envelope: given.envelope.value() == Some(&true),
        ..SinkEnd::new(span, form(cbor), wanted, manifest)
    }
}

/// The place of `encoding: CBOR`, if it is set.
fn cbor_key(encoding: &Key<JsonEncoding>) -> Option<Span> {
    encoding.span().filter(|_| encoding.value() == Some(&JsonEncoding::Cbor))
}

/// JSON as CBOR is the form that Diffusion uses.
fn form(cbor: Option<Span>) -> Form {
    if cbor.is_some() { Form::Diffusion } else { Form::Text }
}

pub fn is_same_path(a: &str, b: &str) -> bool {
    let parts = |path| Path::new(path).components().filter(|part| *part != Component::CurDir);
    parts(a).eq(parts(b))
}
