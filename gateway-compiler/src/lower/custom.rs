//! Binds a step to its function in `converters.rs`: types from the signature, arguments from `parameters`.

use std::rc::Rc;

use gateway_manifest::Setting;

use super::Context;
use super::settings::has_lookup;
use crate::converter::{Converter, Operation};
use crate::custom::{Argument, Call, ConvertersFile, FILE_NAME, Function, Literal, Parameter, ValueKind};
use crate::diagnostics::{Diagnostic, looks_secret};
use crate::document::{Content, Node};
use crate::files::{Span, Spanned};
use crate::plan::CustomCode;
use crate::syntax::{self, FromNode, Key, List, Map, entries_of, missing};
use crate::types::Type;

/// Where a step stands, for the settings that its parameters add.
pub struct Site<'a> {
    pub service: &'a str,
    pub settings: &'a mut Vec<Setting>,
}

impl Context {
    pub(super) fn read_converters_file(&mut self) -> Key<Rc<ConvertersFile>> {
        let path = self.folder.join(FILE_NAME);
        if !path.exists() {
            return Key::Absent;
        }
        let read = self.files.load(&path).and_then(|id| {
            let file = ConvertersFile::parse(id, &self.files.get(id).text)?;
            Ok(Span::new(id, 0..0).wrap(Rc::new(file)))
        });
        self.diagnostics.keep(read).map_or(Key::Faulty, Key::Given)
    }

    /// To be called once every converter has been lowered.
    pub(super) fn custom_code(&mut self, dependencies: &Key<Map<syntax::Dependency>>) -> Option<CustomCode> {
        let dependencies = self.dependencies(dependencies);
        let file = self.converters_file.value()?.clone();
        let records = file.uses_schemas.then(|| self.take_records());
        Some(CustomCode { path: self.folder.join(FILE_NAME), file, records, dependencies })
    }

    pub(super) fn custom_converter(
        &mut self,
        name: &Spanned<String>,
        function: &Function,
        parameters: &Key<Node>,
        site: &mut Site<'_>,
    ) -> Option<Converter> {
        let signature = function.signature.clone().map_err(|error| error.label(name.span, "used here"));
        let signature = self.diagnostics.keep(signature)?;
        let Some(input) = &signature.input else {
            let error = Diagnostic::error("a converter takes the value as its first argument");
            return self.refuse(error.label(function.span, "").label(name.span, "used here"));
        };
        let (input, output) = (self.custom_type(input), self.custom_type(&signature.output));
        let parameters = self.arguments(name, &signature.arguments, parameters, site);
        let (input, output, parameters) = (input?, output?, parameters?);
        let takes = vec![input.value_type()];
        let call = Call {
            function: function.name.clone(),
            span: function.span,
            signature,
            input,
            output,
            parameters,
        };
        Some(Converter {
            name: name.value.clone(),
            span: name.span,
            takes,
            operation: Operation::Custom(Rc::new(call)),
        })
    }

    fn custom_type(&mut self, kind: &Spanned<ValueKind>) -> Option<Type> {
        match &kind.value {
            ValueKind::Plain(value_type) => Some(Type::plain(*value_type)),
            ValueKind::Record(name) => self.record(&kind.span.wrap(name.clone())).map(Type::Avro),
        }
    }

    fn arguments(
        &mut self,
        step: &Spanned<String>,
        arguments: &[Argument],
        given: &Key<Node>,
        site: &mut Site<'_>,
    ) -> Option<Vec<Literal>> {
        let entries = match given.optional()? {
            Some(node) => entries_of(node, &mut self.diagnostics)?,
            None => &[],
        };
        let wanted: Vec<_> = arguments
            .iter()
            .filter_map(|argument| {
                if let Argument::Parameter(name, kind, _) = argument { Some((name, kind)) } else { None }
            })
            .collect();
        let names: Vec<&str> = wanted.iter().map(|(name, _)| name.as_str()).collect();
        let is_for = |key: &str, name: &str| key == name || crate::custom::yaml_name(key) == name;
        let unknown: Vec<_> =
            entries.iter().filter(|entry| !names.iter().any(|name| is_for(&entry.key, name))).collect();
        for entry in &unknown {
            self.diagnostics.push(Diagnostic::unknown("parameter", &entry.key, entry.key.span, &names));
        }
        let literals: Vec<_> = wanted
            .iter()
            .map(|(name, kind)| match entries.iter().find(|entry| is_for(&entry.key, name)) {
                Some(entry) => self.argument(name, kind, &entry.value, site),
                None if matches!(kind, Parameter::Optional(_)) => Some(Literal::Absent),
                // It may be the one that is misspelt.
                None if !unknown.is_empty() => None,
                None => {
                    self.refuse(missing(name, step.span).label(name.span, "`parameters` fills this argument"))
                }
            })
            .collect();
        literals.into_iter().collect()
    }

    /// Text may hold look-ups, and a literal secret becomes one.
    fn argument(
        &mut self,
        name: &Spanned<String>,
        kind: &Parameter,
        node: &Node,
        site: &mut Site<'_>,
    ) -> Option<Literal> {
        let inner = if let Parameter::Optional(inner) = kind { inner } else { kind };
        let (Parameter::Str | Parameter::String, Content::Scalar(text)) = (inner, &node.content) else {
            return self.literal(name, kind, node);
        };
        if !looks_secret(name) && !has_lookup(text) {
            return Some(Literal::Text(text.clone()));
        }
        site.settings.push(self.guarded_setting(site.service, name, &node.span.wrap(text.clone()))?);
        Some(Literal::Setting(site.settings.len() - 1))
    }

    fn literal(&mut self, argument: &Spanned<String>, kind: &Parameter, node: &Node) -> Option<Literal> {
        match kind {
            Parameter::Optional(_) if matches!(node.content, Content::Null) => Some(Literal::Absent),
            Parameter::Optional(inner) => self.literal(argument, inner, node),
            Parameter::Boolean => bool::from_node(node, &mut self.diagnostics).map(Literal::Boolean),
            Parameter::List(inner) => {
                let items = List::<Node>::from_node(node, &mut self.diagnostics)?.0;
                let items: Vec<_> =
                    items.iter().map(|item| self.literal(argument, inner, item.get()?)).collect();
                items.into_iter().collect::<Option<_>>().map(Literal::List)
            }
            Parameter::Map(_, _, inner) => {
                let entries = Map::<Node>::from_node(node, &mut self.diagnostics)?.0;
                let entries: Vec<_> = entries
                    .into_iter()
                    .map(|(key, value)| Some((key.value, self.literal(argument, inner, &value)?)))
                    .collect();
                entries.into_iter().collect::<Option<_>>().map(Literal::Map)
            }
            scalar => {
                let text = String::from_node(node, &mut self.diagnostics)?;
                let error = |expected| {
                    Diagnostic::error(format!("expected {expected}"))
                        .label(node.span, "")
                        .label(argument.span, "for this argument")
                };
                self.diagnostics.keep(scalar_literal(scalar, text, looks_secret(argument)).map_err(error))
            }
        }
    }
}

/// The error says what was expected.
fn scalar_literal(kind: &Parameter, text: String, is_secret: bool) -> Result<Literal, String> {
    match kind {
        _ if is_secret || has_lookup(&text) => {
            Err("a `&str` or `String` argument, since only text can be read at start-up".into())
        }
        Parameter::Character => text.parse().map(Literal::Character).map_err(|_| "one character".into()),
        Parameter::Whole(name) => {
            let range = Parameter::range_of(name).unwrap_or(0..=0);
            let number = text.parse().ok().filter(|number| range.contains(number));
            number
                .map(Literal::Whole)
                .ok_or_else(|| format!("a whole number from {} to {}", range.start(), range.end()))
        }
        Parameter::Float(name) => {
            let largest = if name == "f32" { f32::MAX.into() } else { f64::MAX };
            let number = text.parse().ok().filter(|number: &f64| number.abs() <= largest);
            number.map(Literal::Float).ok_or_else(|| format!("a number that `{name}` can hold"))
        }
        _ => Ok(Literal::Text(text)),
    }
}
