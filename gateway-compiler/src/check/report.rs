//! Words a mismatch, with both of its ends labelled.

use super::describe_types;
use super::mend::{self, Mend};
use super::typing::{Cause, Mismatch, Route};
use crate::converter::{BUILT_INS, Converter, convertible_to};
use crate::diagnostics::{Diagnostic, list};
use crate::files::{Span, Spanned};
use crate::generate::avro::PathError;
use crate::plan::DraftService;
use crate::syntax::Key;
use crate::types::Type;

pub fn mismatch(
    service: &DraftService,
    route: &Route<'_>,
    input: Option<&Type>,
    mismatch: &Mismatch,
) -> Diagnostic {
    let Mismatch { at, found, cause } = mismatch;
    let previous = route.converters[..route.converters.len().min(*at)].last().copied().flatten();
    let giver = previous.map_or("the source".to_owned(), |converter| format!("`{}`", converter.name));
    let label_giver = |error: Diagnostic| match (previous, &service.source) {
        (Some(converter), _) => error.label(converter.span, format!("gives {found}")),
        (None, Some(source)) => {
            let types: Vec<_> = source.types.iter().map(Type::value_type).collect();
            error.label(
                source.span,
                format!("gives {}", if types.len() > 1 { describe_types(&types) } else { found.to_string() }),
            )
        }
        (None, None) => error,
    };
    match (cause, route.converters.get(*at).copied().flatten(), route.wanted.and_then(Key::get)) {
        (Cause::Converter, Some(converter), _) => {
            let error = Diagnostic::error(format!("`{}` cannot take the output of {giver}", converter.name))
                .label(converter.span, format!("takes {}, found {found}", describe_types(converter.takes)));
            let mend = mend::find(route, input, mismatch, converter.span);
            advise(label_giver(error), mend, Some(converter), found, converter.takes)
        }
        (Cause::Sink, _, Some(wanted)) => {
            let takes = if previous.is_some() { &[wanted.value] } else { convertible_to(wanted.value) };
            let error = Diagnostic::error(format!("the sink cannot take the output of {giver}"))
                .label(wanted.span, format!("takes {}, found {found}", describe_types(takes)));
            let error = advise(
                label_giver(error),
                mend::find(route, input, mismatch, wanted.span),
                None,
                found,
                takes,
            );
            error.help(format!("to send the value as it is, the sink's type must be {}", found.value_type()))
        }
        (Cause::Field(slot, error), ..) => missing_field(&route.fields[*slot], found, error),
        (Cause::NoFields(slot), ..) => label_giver(
            Diagnostic::error("`${value…}` reads JSON or AVRO, and no value in this chain is either")
                .label(route.fields[*slot].span, ""),
        ),
        (Cause::Converter | Cause::Sink, ..) => Diagnostic::error(format!("this chain cannot take {found}")),
    }
}

fn advise(
    error: Diagnostic,
    mend: Option<Mend>,
    at_fault: Option<&Converter>,
    found: &Type,
    takes: &[gateway_codec::ValueType],
) -> Diagnostic {
    let place =
        at_fault.map_or("at the end of `payloadConverters`".to_owned(), |it| format!("before `{}`", it.name));
    match (mend, at_fault) {
        (Some(Mend::Insert(names)), _) => error.help(format!("add {} {place}", list(names, "and then"))),
        (Some(Mend::Replace(name)), Some(at_fault)) => {
            error.replace(format!("`{name}` takes {found}"), at_fault.span, name)
        }
        (Some(Mend::Remove), Some(at_fault)) => {
            error.help(format!("the value is {found} already: remove `{}`", at_fault.name))
        }
        _ => {
            let bridges = |it: &&crate::converter::BuiltIn| {
                it.recipe.without_parameters().is_none()
                    && it.takes.contains(&found.value_type())
                    && takes.contains(&it.recipe.gives())
            };
            match BUILT_INS.iter().find(bridges) {
                Some(bridge) => {
                    error.help(format!("add `{}`, with its `schemaFilePath`, {place}", bridge.name))
                }
                None => error,
            }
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
