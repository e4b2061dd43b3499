//! What a Rust type in `converters.rs` means to a pipeline.

use std::collections::HashMap;

use gateway_codec::ValueType;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{GenericArgument, Item, PathArguments, UseTree};

use crate::diagnostics::Diagnostic;
use crate::files::{FileId, Span};

/// A type as far as it matters here, with the file's aliases and imports resolved.
#[derive(Debug, Clone)]
pub enum RustType {
    Reference(Box<RustType>),
    Slice(Box<RustType>),
    /// A path's segments, and the type arguments of its last.
    Named(Vec<String>, Vec<RustType>),
    /// A tuple or an array, which serde reads from a JSON array.
    Sequence(Vec<RustType>),
    /// `&mut`, `impl`, `dyn`, a pointer or a macro.
    Unusable,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ValueKind {
    Plain(ValueType),
    /// The name of a struct in `schemas`.
    Record(String),
}

/// The types that `parameters` can fill.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Parameter {
    Str,
    String,
    Character,
    Boolean,
    Whole(String),
    Float(String),
    Optional(Box<Parameter>),
    List(Box<Parameter>),
    /// `HashMap` or `BTreeMap`, and the types of its keys and values.
    Map(String, Box<Parameter>, Box<Parameter>),
}

/// The names that the file brings into scope.
pub struct Scope<'a> {
    id: FileId,
    file: &'a syn::File,
    imports: HashMap<String, Vec<String>>,
    imports_all_schemas: bool,
}

impl<'a> Scope<'a> {
    pub fn new(id: FileId, file: &'a syn::File) -> Self {
        let mut scope = Self { id, file, imports: HashMap::new(), imports_all_schemas: false };
        for item in &file.items {
            if let Item::Use(import) = item {
                scope.import(&import.tree, &[]);
            }
        }
        scope
    }

    fn import(&mut self, tree: &UseTree, prefix: &[String]) {
        let path = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(inner) => self.import(&inner.tree, &path(&inner.ident)),
            UseTree::Name(it) => drop(self.imports.insert(it.ident.to_string(), path(&it.ident))),
            UseTree::Rename(it) => drop(self.imports.insert(it.rename.to_string(), path(&it.ident))),
            UseTree::Glob(_) => {
                self.imports_all_schemas |= prefix.last().is_some_and(|last| last == "schemas")
            }
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.import(tree, prefix)),
        }
    }

    pub fn span(&self, node: &impl Spanned) -> Span {
        Span::new(self.id, node.span().byte_range())
    }

    pub fn resolve(&self, written: &syn::Type) -> RustType {
        self.resolve_within(written, &HashMap::new(), &mut 256)
    }

    /// `fuel` ends aliases that refer to each other.
    fn resolve_within(
        &self,
        written: &syn::Type,
        generics: &HashMap<String, RustType>,
        fuel: &mut u32,
    ) -> RustType {
        let Some(left) = fuel.checked_sub(1) else { return RustType::Unusable };
        *fuel = left;
        let mut inner = |written| self.resolve_within(written, generics, fuel);
        let path = match written {
            syn::Type::Reference(it) if it.mutability.is_none() => {
                return RustType::Reference(Box::new(inner(&it.elem)));
            }
            syn::Type::Slice(it) => return RustType::Slice(Box::new(inner(&it.elem))),
            syn::Type::Array(it) => return RustType::Sequence(vec![inner(&it.elem)]),
            syn::Type::Tuple(it) => return RustType::Sequence(it.elems.iter().map(inner).collect()),
            syn::Type::Paren(it) => return inner(&it.elem),
            syn::Type::Path(it) if it.qself.is_none() => &it.path,
            _ => return RustType::Unusable,
        };
        let mut segments: Vec<String> =
            path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let mut arguments = Vec::new();
        if let Some(PathArguments::AngleBracketed(given)) = path.segments.last().map(|last| &last.arguments) {
            for argument in &given.args {
                if let GenericArgument::Type(argument) = argument {
                    arguments.push(inner(argument));
                }
            }
        }
        if let [name] = segments.as_slice() {
            if let Some(bound) = generics.get(name) {
                return bound.clone();
            }
            if let Some(Item::Type(alias)) = self.local(name) {
                let names = alias.generics.type_params().map(|parameter| parameter.ident.to_string());
                return self.resolve_within(&alias.ty, &names.zip(arguments).collect(), fuel);
            }
        }
        if let Some(imported) = segments.first().and_then(|first| self.imports.get(first)) {
            segments.splice(..1, imported.iter().cloned());
        }
        RustType::Named(segments, arguments)
    }

    fn local(&self, name: &str) -> Option<&'a Item> {
        self.file.items.iter().find(|item| match item {
            Item::Type(it) => it.ident == name,
            Item::Struct(it) => it.ident == name,
            Item::Enum(it) => it.ident == name,
            _ => false,
        })
    }

    /// The struct or enum of this file that a type names: its name, visibility and attributes.
    fn definition(
        &self,
        found: &RustType,
    ) -> Option<(&'a syn::Ident, &'a syn::Visibility, &'a [syn::Attribute])> {
        let RustType::Named(segments, _) = found else { return None };
        match self.local(segments.first().filter(|_| segments.len() == 1)?)? {
            Item::Struct(it) => Some((&it.ident, &it.vis, &it.attrs)),
            Item::Enum(it) => Some((&it.ident, &it.vis, &it.attrs)),
            _ => None,
        }
    }

    /// Anything that is not one of the other types is JSON, through serde.
    pub fn value_kind(&self, found: &RustType) -> ValueKind {
        let is_bytes = |element: &RustType| element.is("u8").is_some();
        ValueKind::Plain(match found {
            RustType::Reference(inner) => return self.value_kind(inner),
            RustType::Slice(element) if is_bytes(element) => ValueType::Bytes,
            RustType::Named(segments, arguments) if self.definition(found).is_none() => {
                let segments: Vec<&str> = segments.iter().map(String::as_str).collect();
                match (segments.as_slice(), arguments.as_slice()) {
                    ([.., "schemas", record], _) => return ValueKind::Record((*record).to_owned()),
                    ([.., "Cow"], [inner]) => return self.value_kind(inner),
                    ([.., "Vec"], [element]) if is_bytes(element) => ValueType::Bytes,
                    ([.., "str" | "String"], _) => ValueType::String,
                    (["i16"], _) => ValueType::Short,
                    (["i32"], _) => ValueType::Integer,
                    (["i64"], _) => ValueType::Long,
                    (["f32"], _) => ValueType::Float,
                    (["f64"], _) => ValueType::Double,
                    ([.., "Uuid"], _) => ValueType::Uuid,
                    ([.., "Xml"], _) => ValueType::Xml,
                    ([record], []) if self.imports_all_schemas && record.starts_with(char::is_uppercase) => {
                        return ValueKind::Record((*record).to_owned());
                    }
                    _ => ValueType::Json,
                }
            }
            _ => ValueType::Json,
        })
    }

    /// Checks that each of the file's own types in `found` is visible to generated code and has
    /// one of these traits, of which the first is named in the error.
    pub fn check_trait(&self, found: &RustType, traits: &[&str], at: Span) -> Result<(), Diagnostic> {
        let inner: &[RustType] = match found {
            RustType::Reference(inner) | RustType::Slice(inner) => std::slice::from_ref(inner),
            RustType::Named(segments, _) if segments.iter().any(|segment| segment == "schemas") => {
                return Err(Diagnostic::error(
                    "a type from `schemas` is AVRO, and cannot stand inside another type",
                )
                .label(at, ""));
            }
            RustType::Named(_, inner) | RustType::Sequence(inner) => inner,
            RustType::Unusable => &[],
        };
        inner.iter().try_for_each(|inner| self.check_trait(inner, traits, at))?;
        let Some((name, visibility, attributes)) = self.definition(found) else { return Ok(()) };
        let problem = if matches!(visibility, syn::Visibility::Inherited) {
            format!("`{name}` must be `pub`")
        } else if !traits.iter().any(|wanted| self.implements(name, attributes, wanted)) {
            format!("`{name}` must implement `{}`", traits[0])
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(problem).label(self.span(name), "").label(at, "a converter uses it here"))
    }

    fn implements(&self, name: &syn::Ident, attributes: &[syn::Attribute], wanted: &str) -> bool {
        let has_word = |tokens: &dyn ToTokens, word: &str| {
            tokens
                .to_token_stream()
                .to_string()
                .split(|c: char| !c.is_alphanumeric())
                .any(|found| found == word)
        };
        let is_derived = attributes.iter().any(|it| !it.path().is_ident("doc") && has_word(it, wanted));
        is_derived
            || self.file.items.iter().any(|item| match item {
                Item::Impl(it) => {
                    has_word(&it.self_ty, &name.to_string())
                        && it.trait_.as_ref().is_some_and(|(path, _)| has_word(path, wanted))
                }
                _ => false,
            })
    }
}

impl RustType {
    /// The type arguments, if the type has this name.
    pub fn is(&self, name: &str) -> Option<&[RustType]> {
        match self {
            Self::Named(segments, arguments) if segments.last().is_some_and(|last| last == name) => {
                Some(arguments)
            }
            _ => None,
        }
    }

    pub fn has_unusable_part(&self) -> bool {
        match self {
            Self::Reference(inner) | Self::Slice(inner) => inner.has_unusable_part(),
            Self::Named(_, inner) | Self::Sequence(inner) => inner.iter().any(Self::has_unusable_part),
            Self::Unusable => true,
        }
    }

    /// As an owned value, or `&str`.
    pub fn parameter(&self) -> Option<Parameter> {
        let boxed = |inner: &Self| inner.parameter().map(Box::new);
        let (name, arguments) = match self {
            Self::Reference(inner) => return inner.is("str").map(|_| Parameter::Str),
            Self::Named(segments, arguments) => (segments.last()?.as_str(), arguments.as_slice()),
            _ => return None,
        };
        Some(match (name, arguments) {
            ("String", []) => Parameter::String,
            ("char", []) => Parameter::Character,
            ("bool", []) => Parameter::Boolean,
            ("f32" | "f64", []) => Parameter::Float(name.to_owned()),
            (_, []) if Parameter::range_of(name).is_some() => Parameter::Whole(name.to_owned()),
            ("Option", [inner]) => Parameter::Optional(boxed(inner)?),
            ("Vec", [inner]) => Parameter::List(boxed(inner)?),
            ("HashMap" | "BTreeMap", [key, value]) => {
                let key = boxed(key).filter(|key| matches!(**key, Parameter::Str | Parameter::String))?;
                Parameter::Map(name.to_owned(), key, boxed(value)?)
            }
            _ => return None,
        })
    }
}

impl Parameter {
    /// Of one of Rust's integer types.
    pub fn range_of(name: &str) -> Option<std::ops::RangeInclusive<i128>> {
        let bits = match name.get(1..)? {
            "size" => usize::BITS,
            bits @ ("8" | "16" | "32" | "64") => bits.parse().ok()?,
            _ => return None,
        };
        match name.get(..1)? {
            "i" => Some(-(1 << (bits - 1))..=(1 << (bits - 1)) - 1),
            "u" => Some(0..=(1 << bits) - 1),
            _ => None,
        }
    }
}
