//! Turns a plan into Rust: a chain for each service, and the `Deployment` that holds them.

pub mod avro;
mod chain;
mod passes;

use std::path::Path;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::plan::{CustomCode, Plan};

impl Plan {
    /// The path of `converters.rs`, and its text in a form that `include!` takes.
    pub fn converters(&self) -> Option<(&Path, &str)> {
        self.custom.as_ref().map(|custom| (custom.path.as_path(), custom.file.includable_text.as_str()))
    }

    /// Items among which is `DEPLOYMENT`, a `gateway_runtime::Deployment`.
    ///
    /// `converters` is where [`Plan::converters`] has been saved, as `include!` takes it.
    pub fn generate(&self, converters: &str) -> TokenStream {
        let custom = self.custom.as_ref().map(|custom| custom_modules(custom, converters));
        let mut avro = avro::Collector::default();
        let names: Vec<_> = (0..self.chains.len()).map(|index| format_ident!("Chain{index}")).collect();
        let chains: TokenStream = self
            .chains
            .iter()
            .zip(&names)
            .map(|(chain, name)| chain::generate(name, chain, &mut avro))
            .collect();
        let avro = avro.into_items();
        let manifest = serde_json::to_string(&self.manifest).expect("a manifest is plain data");
        let samples =
            std::path::absolute(self.folder.join("samples")).unwrap_or_default().display().to_string();
        let feature_checks = self.features().into_iter().map(|feature| {
            let flag = format_ident!("{}", feature.to_uppercase());
            let message = format!("this deployment needs the `{feature}` feature of gateway-runtime");
            quote! { const _: () = assert!(::gateway_runtime::features::#flag, #message); }
        });
        quote! {
            pub static DEPLOYMENT: ::gateway_runtime::Deployment = ::gateway_runtime::Deployment {
                manifest: #manifest,
                chains: &[#(|limits, settings| Box::new(generated::#names::new(limits, settings))),*],
                samples: if ::gateway_runtime::features::DEV { Some(#samples) } else { None },
            };

            #custom

            // One shape of code serves every chain, so each leaves some of it unused.
            #[allow(unused, clippy::all)]
            mod generated {
                use ::gateway_runtime::codec;
                use codec::avro::native::Native;
                use codec::chain::{AtStage, Chain, Fault, Input, Stage};
                use codec::json::{Cbor, Discard, Scratch, Text};
                use codec::rows::Rows;
                use codec::scalar::Number;
                use codec::wire::{self, Form};
                use codec::{Limits, ValueType, csv, json, object, registry, scalar, split, xml};

                #(#feature_checks)*
                #chains
                #avro
            }
        }
    }
}

/// `converters.rs`, with the names that it may use without importing them.
fn custom_modules(custom: &CustomCode, path: &str) -> TokenStream {
    let attributes: TokenStream = custom.file.inner_attributes.parse().unwrap_or_default();
    let records = custom.records.as_ref().map(avro::Records::items);
    quote! {
        #[cfg(panic = "abort")]
        compile_error!("a panic in `converters.rs` must fail only its message, so `panic = \"abort\"` is refused");

        #[allow(unused, clippy::all)]
        pub mod schemas {
            use ::gateway_runtime::codec;
            #records
        }

        #[allow(unused_imports)]
        mod prelude {
            pub use ::gateway_runtime::codec::custom::{Metadata, Uuid, Xml};
            pub use super::schemas;
        }

        #[allow(dead_code)]
        pub mod converters {
            #attributes
            #[allow(unused_imports)]
            use super::prelude::*;
            include!(#path);
        }
    }
}

/// The `main` that runs `DEPLOYMENT`.
pub fn main_function() -> TokenStream {
    quote! {
        fn main() -> ::std::process::ExitCode {
            ::gateway_runtime::main(DEPLOYMENT)
        }
    }
}

/// `Type::Variant`, for a unit variant of an enum that generated code has in scope.
fn variant<T: std::fmt::Debug>(enum_name: &str, value: T) -> TokenStream {
    let (name, variant) = (format_ident!("{enum_name}"), format_ident!("{}", format!("{value:?}")));
    quote!(#name::#variant)
}
