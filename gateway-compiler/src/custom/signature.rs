//! What a function's signature says: its value, its parameters, and how it can filter or fail.

use gateway_codec::ValueType;
use syn::{FnArg, ItemFn, ReturnType};

use super::rust_type::{Parameter, RustType, Scope, ValueKind};
use super::yaml_name;
use crate::diagnostics::Diagnostic;
use crate::files::{Span, Spanned};

#[derive(Debug, Clone)]
pub struct Signature {
    pub arguments: Vec<Argument>,
    /// A `contentType` function has none.
    pub input: Option<Spanned<ValueKind>>,
    pub output: Spanned<ValueKind>,
    /// Around the output, from the outside in.
    pub wrappers: Vec<Wrapper>,
}

#[derive(Debug, Clone)]
pub enum Argument {
    Value(Passing),
    Metadata,
    /// Its name in YAML, and the type in which it is kept.
    Parameter(Spanned<String>, Parameter, Passing),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Owned,
    Reference,
    /// `&str` or `&[T]`.
    Slice,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wrapper {
    Option,
    Result,
}

type Outcome<T> = Result<T, Diagnostic>;

impl Signature {
    pub(super) fn read(function: &ItemFn, scope: &Scope<'_>) -> Outcome<Self> {
        let whole = scope.span(&function.sig);
        if let Some(problem) = problem_with(function) {
            return Err(Diagnostic::error(format!("`{}` {problem}", function.sig.ident)).label(whole, ""));
        }
        let mut input = None;
        let mut arguments = Vec::new();
        for argument in &function.sig.inputs {
            let span = scope.span(argument);
            let FnArg::Typed(argument) = argument else { return Err(unusable(span)) };
            let found = scope.resolve(&argument.ty);
            let (passing, inner) = unwrap_reference(&found);
            if inner.is("Metadata").is_some() {
                if passing == Passing::Owned {
                    return Err(
                        Diagnostic::error("a converter takes `&Metadata`, by reference").label(span, "")
                    );
                }
                arguments.push(Argument::Metadata);
            } else if input.is_none() {
                input = Some(value_kind(&found, "Deserialize", scope.span(&argument.ty), scope)?);
                arguments.push(Argument::Value(passing));
            } else {
                let syn::Pat::Ident(name) = &*argument.pat else {
                    return Err(Diagnostic::error("an argument that `parameters` fills needs a plain name")
                        .label(span, ""));
                };
                arguments.push(parameter(span.wrap(yaml_name(&name.ident.to_string())), &found)?);
            }
        }
        let (wrappers, output) = match &function.sig.output {
            ReturnType::Type(_, written) => result(scope.resolve(written), scope.span(written), scope)?,
            ReturnType::Default => return Err(gives_nothing(whole)),
        };
        Ok(Self { arguments, input, output, wrappers })
    }
}

fn problem_with(function: &ItemFn) -> Option<&'static str> {
    let signature = &function.sig;
    if matches!(function.vis, syn::Visibility::Inherited) {
        Some("must be `pub` to be a converter")
    } else if signature.asyncness.is_some() {
        Some("cannot be `async`: a converter does no I/O")
    } else if matches!(signature.safety, syn::Safety::Unsafe(_)) {
        Some("cannot be `unsafe`")
    } else if signature.generics.lifetimes().count() < signature.generics.params.len() {
        Some("cannot be generic: its types are what the chain is checked against")
    } else {
        None
    }
}

fn unwrap_reference(found: &RustType) -> (Passing, &RustType) {
    match found {
        RustType::Reference(inner) if matches!(**inner, RustType::Slice(_)) || inner.is("str").is_some() => {
            (Passing::Slice, inner)
        }
        RustType::Reference(inner) => (Passing::Reference, inner),
        owned => (Passing::Owned, owned),
    }
}

fn value_kind(
    found: &RustType,
    serde_trait: &str,
    span: Span,
    scope: &Scope<'_>,
) -> Outcome<Spanned<ValueKind>> {
    if found.has_unusable_part() {
        return Err(unusable(span));
    }
    let kind = scope.value_kind(found);
    if kind == ValueKind::Plain(ValueType::Json) {
        scope.check_trait(found, &[serde_trait], span)?;
    }
    Ok(span.wrap(kind))
}

fn parameter(name: Spanned<String>, found: &RustType) -> Outcome<Argument> {
    let (passing, inner) = unwrap_reference(found);
    let kept = match inner {
        RustType::Slice(element) => element.parameter().map(|element| Parameter::List(Box::new(element))),
        text if text.is("str").is_some() => Some(Parameter::String),
        owned => owned.parameter(),
    };
    let Some(kept) = kept else {
        return Err(Diagnostic::error("`parameters` cannot fill this type").label(name.span, "").help(
            "it fills text, numbers and booleans, and an `Option`, slice, `Vec`, `HashMap` or `BTreeMap` of those",
        ));
    };
    Ok(Argument::Parameter(name, kept, passing))
}

fn result(mut found: RustType, span: Span, scope: &Scope<'_>) -> Outcome<(Vec<Wrapper>, Spanned<ValueKind>)> {
    let is_unit = |found: &RustType| matches!(found, RustType::Sequence(parts) if parts.is_empty());
    let mut wrappers = Vec::new();
    loop {
        found = if let Some([inner]) = found.is("Option") {
            wrappers.push(Wrapper::Option);
            inner.clone()
        } else if let Some([inner, errors @ ..]) = found.is("Result") {
            if errors.iter().any(is_unit) {
                let error =
                    Diagnostic::error("a converter's error must say why, and `()` cannot").label(span, "");
                return Err(error.help("any type that implements `Display` will do, such as `String`"));
            }
            errors.iter().try_for_each(|error| scope.check_trait(error, &["Display", "Error"], span))?;
            wrappers.push(Wrapper::Result);
            inner.clone()
        } else if is_unit(&found) {
            return Err(gives_nothing(span));
        } else {
            return Ok((wrappers, value_kind(&found, "Serialize", span, scope)?));
        };
    }
}

fn unusable(span: Span) -> Diagnostic {
    Diagnostic::error("a converter cannot take or give this type")
        .label(span, "")
        .help("name a concrete type, and take it by value or by `&`")
}

fn gives_nothing(span: Span) -> Diagnostic {
    Diagnostic::error("a converter returns the next value")
        .label(span, "")
        .help("to filter, return an `Option` of the value")
}
