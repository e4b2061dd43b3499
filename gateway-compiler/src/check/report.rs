//! Words a mismatch, with both of its ends labelled.

use gateway_codec::ValueType;

use super::describe_types;
use super::mend::{self, Mend};
use super::typing::{Cause, Mismatch, Route};
use crate::converter::{BUILT_INS, BuiltIn, Converter, Operation, Refusal, convertible_to};
use crate::diagnostics::{Diagnostic, list};
use crate::files::{Span, Spanned};
use crate::generate::avro::PathError;
use crate::plan::DraftService;
use crate::shape::Misfit;
use crate::syntax::Key;
use crate::types::Type;

/// The converter or sink that cannot take a value.
struct Taker<'a> {
    converter: Option<&'a Converter>,
    span: Span,
    takes: Vec<ValueType>,
    /// Present where the type is right, but not the shape.
    misfit: Option<&'a Misfit>,
}

pub fn mismatch(
    service: &DraftService,
    route: &Route<'_>,
    input: Option<&Type>,
    mismatch: &Mismatch,
) -> Option<Diagnostic> {
    let Mismatch { at, found, cause } = mismatch;
    let giver = route.converters[..route.converters.len().min(*at)].last().copied().flatten();
    let taker = match cause {
        Cause::Field(slot, error) => return Some(missing_field(&route.fields[*slot], found, error)),
        Cause::NoFields(slot) => {
            let error =
                Diagnostic::error("`${value…}` reads JSON or AVRO, and no value in this chain is either");
            return Some(label_giver(error.label(route.fields[*slot].span, ""), service, giver, found));
        }
        Cause::Converter(refusal) => {
            let converter = route.converters[*at]?;
            let misfit = if let Refusal::Shape(misfit) = refusal { Some(misfit) } else { None };
            Taker { converter: Some(converter), span: converter.span, takes: converter.takes.clone(), misfit }
        }
        Cause::Sink(misfit) => {
            let wanted = route.wanted.and_then(Key::get)?;
            let takes = if route.sink_converts() {
                convertible_to(wanted.value).to_vec()
            } else {
                vec![wanted.value]
            };
            Taker { converter: None, span: wanted.span, takes, misfit: misfit.as_ref() }
        }
    };
    let name = |converter: Option<&Converter>, end: &str| {
        converter.map_or(end.to_owned(), |it| format!("`{}`", it.name))
    };
    let title = format!(
        "{} cannot take the output of {}",
        name(taker.converter, "the sink"),
        name(giver, "the source")
    );
    let error = label_giver(taker.label(Diagnostic::error(title), found), service, giver, found);
    Some(taker.advise(error, mend::find(route, input, mismatch, taker.span), found))
}

fn label_giver(
    error: Diagnostic,
    service: &DraftService,
    giver: Option<&Converter>,
    found: &Type,
) -> Diagnostic {
    match (giver, &service.source) {
        (Some(Converter { span, operation: Operation::Custom(call), .. }), _) => error
            .label(*span, format!("gives {found}"))
            .label(call.signature.output.span, format!("this is {found}")),
        (Some(converter), _) => error.label(converter.span, format!("gives {found}")),
        (None, Some(source)) if source.types.len() > 1 => {
            let types: Vec<_> = source.types.iter().map(Type::value_type).collect();
            error.label(source.span, format!("gives {}", describe_types(&types)))
        }
        (None, Some(source)) => error.label(source.span, format!("gives {found}")),
        (None, None) => error,
    }
}

impl Taker<'_> {
    fn label(&self, error: Diagnostic, found: &Type) -> Diagnostic {
        match (self.misfit, self.converter.map(|converter| &converter.operation)) {
            (Some(misfit), _) => {
                misfit.place.iter().fold(error.label(self.span, misfit.to_string()), |error, (span, text)| {
                    error.label(*span, *text)
                })
            }
            (None, Some(Operation::Custom(call))) => {
                let is_namesake = call.input.to_string() == found.to_string();
                let found =
                    if is_namesake { "another schema of that name".to_owned() } else { found.to_string() };
                error
                    .label(self.span, format!("takes {}, found {found}", call.input))
                    .label(call.span, format!("takes {}", call.input))
            }
            (None, _) => {
                error.label(self.span, format!("takes {}, found {found}", describe_types(&self.takes)))
            }
        }
    }

    fn advise(&self, error: Diagnostic, mend: Option<Mend>, found: &Type) -> Diagnostic {
        let place = self
            .converter
            .map_or("at the end of `payloadConverters`".to_owned(), |it| format!("before `{}`", it.name));
        let bridges = |it: &&BuiltIn| {
            it.recipe.without_parameters().is_none()
                && it.takes.contains(&found.value_type())
                && self.takes.contains(&it.recipe.gives())
        };
        let own_help = self.misfit.and_then(|misfit| misfit.help.clone());
        let error = match (own_help, mend, BUILT_INS.iter().find(bridges)) {
            (Some(help), ..) => error.help(help),
            (_, Some(Mend::Insert(names)), _) => {
                error.help(format!("add {} {place}", list(names, "and then")))
            }
            (_, Some(Mend::Replace(name)), _) => {
                error.replace(format!("`{name}` takes {found}"), self.span, name)
            }
            (_, Some(Mend::Remove), _) => {
                error.help(format!("the value is {} already: remove this converter", found.value_type()))
            }
            (_, None, Some(bridge)) => {
                error.help(format!("add `{}`, with its `schemaFilePath`, {place}", bridge.name))
            }
            (_, None, None) => error,
        };
        match self.converter {
            Some(_) => error,
            None => error
                .help(format!("to send the value as it is, the sink's type must be {}", found.value_type())),
        }
    }
}

fn missing_field(path: &Spanned<Vec<String>>, found: &Type, error: &PathError) -> Diagnostic {
    let diagnostic = Diagnostic::error(&error.message).label(path.span, format!("read from {found}"));
    let known: Vec<&str> = error.fields.iter().map(String::as_str).collect();
    let Some(name) = path.get(error.segment) else { return diagnostic };
    let before = "${value.".len() + path[..error.segment].iter().map(|name| name.len() + 1).sum::<usize>();
    let whole = "${value}".len() + path.iter().map(|name| name.len() + 1).sum::<usize>();
    let span = match path.span.range().len() == whole {
        true => {
            Span { start: path.span.start + before, end: path.span.start + before + name.len(), ..path.span }
        }
        false => path.span,
    };
    diagnostic.suggest(name, span, &known)
}
