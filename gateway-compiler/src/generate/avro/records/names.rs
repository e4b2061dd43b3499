//! Rust names for Avro's names: legal, conventional and distinct.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span};

/// The names that one scope has given out.
#[derive(Debug, Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn of_type(&mut self, avro_name: &str) -> String {
        self.distinct(legal(avro_name.to_upper_camel_case()), "")
    }

    pub fn of_field(&mut self, avro_name: &str) -> String {
        self.distinct(legal(avro_name.to_snake_case()), "_")
    }

    pub fn has_type(&self, avro_name: &str) -> bool {
        self.0.contains(&legal(avro_name.to_upper_camel_case()))
    }

    fn distinct(&mut self, wanted: String, separator: &str) -> String {
        let stem = wanted.trim_end_matches('_');
        let numbered = (2..).map(|number| format!("{stem}{separator}{number}"));
        let name = std::iter::once(wanted.clone())
            .chain(numbered)
            .find(|name| !self.0.contains(name))
            .unwrap_or_default();
        self.0.insert(name.clone());
        name
    }
}

fn legal(name: String) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "");
    match name.as_str() {
        // These cannot even be raw identifiers.
        "" | "self" | "Self" | "super" | "crate" => format!("{}_", if name.is_empty() { "x" } else { &name }),
        _ if name.starts_with(|c: char| c.is_ascii_digit()) => format!("_{name}"),
        _ => name,
    }
}

/// Raw if it is a keyword, so that `type` is `r#type`.
pub fn identifier(name: &str) -> Ident {
    let is_keyword = name == "gen" || name == "try" || syn::parse_str::<Ident>(name).is_err();
    if is_keyword { Ident::new_raw(name, Span::call_site()) } else { Ident::new(name, Span::call_site()) }
}
