//! Lowers standard input and output.

use gateway_codec::ValueType;
use gateway_codec::template::Part;
use gateway_codec::wire::Form;
use gateway_manifest::{Sink, Source, StdinSource, StdoutSink};

use super::Context;
use super::templates::Supplies;
use crate::diagnostics::Diagnostic;
use crate::files::Span;
use crate::plan::{SinkEnd, SourceEnd};
use crate::syntax::Key;
use crate::syntax::ends::{self, JsonEncoding};
use crate::types::Type;

impl Context {
    pub(super) fn stdin_source(&mut self, span: Span, given: &ends::StdinSource) -> SourceEnd {
        let cbor = cbor_key(&given.encoding);
        let value_type = self.stream_type(span, given);
        SourceEnd {
            span: given.value_type.span().unwrap_or(span),
            form: form(cbor),
            manifest: value_type.as_ref().map(|value_type| {
                Source::Stdin(StdinSource { value_type: value_type.value_type(), cbor: cbor.is_some() })
            }),
            types: value_type.into_iter().collect(),
            supplies: Supplies { connector: "stdin", tokens: &[Part::Offset], has_headers: false },
        }
    }

    fn stream_type(&mut self, span: Span, given: &ends::StdinSource) -> Option<Type> {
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
}

pub fn stdout_sink(span: Span, given: &ends::StdoutSink) -> SinkEnd {
    let cbor = cbor_key(&given.encoding);
    SinkEnd {
        span,
        form: form(cbor),
        wanted: cbor.map_or(Key::Absent, |key| key.wrap(ValueType::Json).into()),
        lacks_registry: false,
        manifest: Some(Sink::Stdout(StdoutSink { cbor: cbor.is_some() })),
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
