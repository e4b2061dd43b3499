//! Looks converters up by name, and reads the parameters of the built-in ones.

use std::rc::Rc;

use gateway_codec::avro::Options;
use gateway_codec::{ValueType, csv, xml};

use super::Context;
use super::custom::Site;
use crate::converter::{BUILT_INS, Converter, Operation, Recipe};
use crate::custom::{FILE_NAME, yaml_name};
use crate::diagnostics::{Diagnostic, nearest};
use crate::document::{Node, repeated_key};
use crate::files::{Span, Spanned};
use crate::syntax::parameters::{
    AvroBytesToJson, Bytes, CsvToJson, JsonOfAvro, JsonToAvro, JsonToCsv, LogicalTypes, NoParameters, Unions,
    XmlToJson,
};
use crate::syntax::{self, Key, List};
use crate::types::SchemaFile;

impl Context {
    pub(super) fn converters(
        &mut self,
        given: &Key<List<syntax::Converter>>,
        site: &mut Site<'_>,
    ) -> Vec<Option<Converter>> {
        match given {
            Key::Absent => Vec::new(),
            Key::Faulty => vec![None],
            Key::Given(list) => {
                list.0.iter().map(|converter| self.converter(converter.get()?, site)).collect()
            }
        }
    }

    fn converter(&mut self, given: &Spanned<syntax::Converter>, site: &mut Site<'_>) -> Option<Converter> {
        let name = given.0.name.required("name", given.span, &mut self.diagnostics)?;
        let parameters = &given.0.parameters;
        if let Some(built_in) = BUILT_INS.iter().find(|built_in| built_in.name == name.value) {
            let operation = self.operation(built_in.recipe, name.span, parameters)?;
            return Some(Converter {
                name: name.value.clone(),
                span: name.span,
                takes: built_in.takes.to_vec(),
                operation,
            });
        }
        let custom = match self.converters_file.optional() {
            None if !name.starts_with('$') => return None,
            file => file.flatten().map(|file| file.value.clone()),
        };
        if let Some(function) = custom.as_ref().and_then(|file| file.function(name)) {
            return self.custom_converter(name, function, parameters, site);
        }
        let usable =
            custom.iter().flat_map(|file| &file.functions).filter(|function| function.signature.is_ok());
        let own: Vec<String> = usable.map(|function| yaml_name(&function.name)).collect();
        let known: Vec<&str> =
            own.iter().map(String::as_str).chain(BUILT_INS.iter().map(|built_in| built_in.name)).collect();
        if name.starts_with('$') || nearest(name, known.iter().copied()).is_some() {
            return self.refuse(Diagnostic::unknown("converter", name, name.span, &known));
        }
        let function = heck::AsSnakeCase(&name.value);
        let help = format!(
            "a converter of your own, or one that was a Java class, is a `pub fn {function}` in `{FILE_NAME}`"
        );
        self.refuse(Diagnostic::unknown("converter", name, name.span, &[]).help(help))
    }

    fn operation(&mut self, recipe: Recipe, span: Span, parameters: &Key<Node>) -> Option<Operation> {
        match recipe {
            Recipe::To(_) | Recipe::Split => {
                parameters.read::<NoParameters>(&mut self.diagnostics);
                recipe.without_parameters()
            }
            Recipe::JsonToAvro => {
                let given: JsonToAvro = parameters.read(&mut self.diagnostics)?;
                let ignore_unknown_fields =
                    given.ignore_unknown_fields.optional()?.is_some_and(|it| it.value);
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
            Recipe::CsvToJson => {
                let given: CsvToJson = parameters.read(&mut self.diagnostics)?;
                Some(Operation::CsvToJson(csv::ReadOptions {
                    headers: self.columns(&given.headers)?,
                    delimiter: given.delimiter.value().map(|delimiter| delimiter.0),
                    skip_rows: given.skip_rows.value().copied().unwrap_or_default(),
                    expected_names: Vec::new(),
                }))
            }
            Recipe::JsonToCsv => {
                let given: JsonToCsv = parameters.read(&mut self.diagnostics)?;
                Some(Operation::JsonToCsv(csv::WriteOptions {
                    headers: self.columns(&given.headers)?.filter(|headers| !headers.is_empty()),
                    ignore_unknown_fields: given.ignore_unknown_fields.optional()?.is_some_and(|it| it.value),
                    delimiter: given.delimiter.value().map(|delimiter| delimiter.0),
                    escape_formulas: given.escape_formulas.value().copied(),
                }))
            }
            Recipe::XmlToJson => {
                let given: XmlToJson = parameters.read(&mut self.diagnostics)?;
                Some(Operation::XmlToJson(xml::Options {
                    arrays: given.arrays.items().map(|path| path.value.clone()).collect(),
                    attribute_prefix: given.attribute_prefix.value().cloned(),
                    text_key: given.text_key.value().cloned(),
                    schema: None,
                }))
            }
        }
    }

    fn columns(&mut self, headers: &Key<List<String>>) -> Option<Option<Vec<String>>> {
        let names: Vec<_> = headers.items().collect();
        for (index, name) in names.iter().enumerate() {
            if let Some(first) = names[..index].iter().find(|first| first.value == name.value) {
                return self.refuse(repeated_key(name, first.span));
            }
        }
        headers
            .is_whole()
            .then(|| headers.get().map(|_| names.iter().map(|name| name.value.clone()).collect()))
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
