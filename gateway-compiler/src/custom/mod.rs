//! Reads `converters.rs`, so that a custom converter is typed without running rustc.
//!
//! Nothing from `syn` leaves this module: what a function says is kept as plain data.

mod rust_type;
mod signature;

use std::ops::Range;

use heck::ToLowerCamelCase;
use syn::spanned::Spanned;

pub use rust_type::{Parameter, ValueKind};
pub use signature::{Argument, Passing, Signature, Wrapper};

use crate::diagnostics::Diagnostic;
use crate::files::{FileId, Span};
use crate::types::Type;

pub const FILE_NAME: &str = "converters.rs";

#[derive(Debug)]
pub struct ConvertersFile {
    pub functions: Vec<Function>,
    /// The file without its inner attributes and `//!` comments, which `include!` refuses. Lines keep their numbers.
    pub includable_text: String,
    /// Those attributes, for the module that includes the file.
    pub inner_attributes: String,
    pub uses_schemas: bool,
}

#[derive(Debug)]
pub struct Function {
    /// As in Rust, with any `r#`.
    pub name: String,
    /// Of its signature.
    pub span: Span,
    /// A function that no pipeline names may be anything.
    pub signature: Result<Signature, Diagnostic>,
}

/// One use of a function in a chain.
#[derive(Debug)]
pub struct Call {
    pub function: String,
    pub span: Span,
    pub signature: Signature,
    pub input: Type,
    pub output: Type,
    /// One for each `Argument::Parameter`, in order.
    pub parameters: Vec<Literal>,
}

/// The value of a parameter, checked against its Rust type.
#[derive(Debug, Clone)]
pub enum Literal {
    Text(String),
    /// An index into the service's settings, which are read at start-up.
    Setting(usize),
    Character(char),
    Boolean(bool),
    Whole(i128),
    Float(f64),
    Absent,
    List(Vec<Literal>),
    Map(Vec<(String, Literal)>),
}

impl ConvertersFile {
    pub fn parse(file: FileId, text: &str) -> Result<Self, Diagnostic> {
        // Inside a macro, tokens would otherwise be rustc's, which know no place in this file.
        proc_macro2::fallback::force();
        let parsed = parse(file, text);
        proc_macro2::fallback::unforce();
        parsed
    }

    /// `redactEmail` is `redact_email`, and so is a Java class's `RedactEmail`.
    pub fn function(&self, name: &str) -> Option<&Function> {
        let exactly = self.functions.iter().find(|function| function.name == name);
        let simple = |name: &str| name.trim_start_matches("r#").replace('_', "").to_lowercase();
        exactly.or_else(|| self.functions.iter().find(|function| simple(&function.name) == simple(name)))
    }
}

/// What YAML calls a function or an argument.
pub fn yaml_name(rust_name: &str) -> String {
    rust_name.trim_start_matches("r#").to_lower_camel_case()
}

fn parse(id: FileId, text: &str) -> Result<ConvertersFile, Diagnostic> {
    let file: syn::File = syn::parse_str(text).map_err(|error| {
        let place = Span::at_byte(
            id,
            text,
            Some(error.span().byte_range()).filter(|it| it.end > 0).map_or(text.len(), |it| it.start),
        );
        Diagnostic::error(format!("this is not valid Rust: {error}")).label(place, "")
    })?;
    let scope = rust_type::Scope::new(id, &file);
    let functions = file.items.iter().filter_map(|item| match item {
        syn::Item::Fn(function) if !function.attrs.iter().any(is_for_tests) => Some(Function {
            name: function.sig.ident.to_string(),
            span: scope.span(&function.sig),
            signature: Signature::read(function, &scope),
        }),
        _ => None,
    });
    let inner: Vec<Range<usize>> = file.attrs.iter().map(|attribute| attribute.span().byte_range()).collect();
    let mut includable_text = text.to_owned();
    for range in inner.iter().rev() {
        includable_text.replace_range(range.clone(), &text[range.clone()].replace(|c| c != '\n', " "));
    }
    Ok(ConvertersFile {
        functions: functions.collect(),
        includable_text,
        inner_attributes: inner.into_iter().map(|range| format!("{}\n", &text[range])).collect(),
        uses_schemas: text.contains("schemas"),
    })
}

fn is_for_tests(attribute: &syn::Attribute) -> bool {
    let path = attribute.path();
    path.is_ident("test")
        || path.is_ident("cfg") && attribute.parse_args::<syn::Ident>().is_ok_and(|it| it == "test")
}
