//! Looks converters up by name, and reads their parameters.

use std::rc::Rc;

use gateway_codec::ValueType;
use gateway_codec::avro::Options;

use super::Context;
use crate::converter::{BUILT_INS, Converter, Operation, Recipe};
use crate::diagnostics::Diagnostic;
use crate::document::Node;
use crate::files::{Span, Spanned};
use crate::syntax::parameters::{
    AvroBytesToJson, Bytes, JsonOfAvro, JsonToAvro, LogicalTypes, NoParameters, Unions,
};
use crate::syntax::{self, Key, List};
use crate::types::SchemaFile;

impl Context {
    pub(super) fn converters(&mut self, given: &Key<List<syntax::Converter>>) -> Vec<Option<Converter>> {
        match given {
            Key::Absent => Vec::new(),
            Key::Faulty => vec![None],
            Key::Given(list) => list.0.iter().map(|converter| self.converter(converter.get()?)).collect(),
        }
    }

    fn converter(&mut self, given: &Spanned<syntax::Converter>) -> Option<Converter> {
        let name = given.0.name.required("name", given.span, &mut self.diagnostics)?;
        let Some(built_in) = BUILT_INS.iter().find(|built_in| built_in.name == name.value) else {
            let names: Vec<&str> = BUILT_INS.iter().map(|built_in| built_in.name).collect();
            return self.refuse(Diagnostic::unknown("converter", name, name.span, &names));
        };
        let operation = self.operation(built_in.recipe, name.span, &given.0.parameters)?;
        Some(Converter { name: name.value.clone(), span: name.span, takes: built_in.takes, operation })
    }

    fn operation(&mut self, recipe: Recipe, span: Span, parameters: &Key<Node>) -> Option<Operation> {
        match recipe {
            Recipe::To(output) => {
                parameters.read::<NoParameters>(&mut self.diagnostics);
                Some(Operation::To(output))
            }
            Recipe::JsonToAvro => {
                let given: JsonToAvro = parameters.read(&mut self.diagnostics)?;
                let ignore_unknown_fields = given.ignore_unknown_fields.value() == Some(&true);
                let options = Options { ignore_unknown_fields, ..options(&given.json) };
                let schema = self.schema_parameter(&given.schema_file_path, span, options)?;
                Some(Operation::JsonToAvro(schema, options))
            }
            Recipe::AvroTo(output) => {
                let options = options(&parameters.read(&mut self.diagnostics)?);
                Some(Operation::AvroToJson { schema: None, options, output })
            }
            Recipe::AvroBytesToJson => {
                let given: AvroBytesToJson = parameters.read(&mut self.diagnostics)?;
                let options = options(&given.json);
                let schema = self.schema_parameter(&given.schema_file_path, span, options)?;
                Some(Operation::AvroToJson { schema: Some(schema), options, output: ValueType::Json })
            }
        }
    }

    fn schema_parameter(
        &mut self,
        path: &Key<String>,
        converter: Span,
        options: Options,
    ) -> Option<Rc<SchemaFile>> {
        if path.is_absent() {
            let error = syntax::missing("schemaFilePath", converter);
            return self.refuse(
                error.help(
                    "write the converter as `name:`, with `parameters:` and `schemaFilePath:` below it",
                ),
            );
        }
        let file = self.schema(path.get()?)?;
        for problem in file.schema.look_alike_branches().into_iter().filter(|_| !options.wrapped_unions) {
            self.diagnostics
                .push(Diagnostic::warning(problem.message).label(file.locate(&problem.place), ""));
        }
        Some(file)
    }
}

fn options(given: &JsonOfAvro) -> Options {
    Options {
        wrapped_unions: given.unions.value() == Some(&Unions::Wrapped),
        base64_bytes: given.bytes.value() == Some(&Bytes::Base64),
        iso_logical_types: given.logical_types.value() == Some(&LogicalTypes::Iso),
        ..Options::default()
    }
}
