//! Turns a plan into Rust: a chain for each service, and the `Deployment` that holds them.

pub mod avro;
mod chain;
mod passes;

use std::path::Path;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use sha2::{Digest, Sha256};

use crate::plan::{CustomCode, Plan};

impl Plan {
    /// The path of `converters.rs`, and its text in a form that `include!` takes.
    pub fn converters(&self) -> Option<(&Path, &str)> {
        self.custom.as_ref().map(|custom| (custom.path.as_path(), custom.file.includable_text.as_str()))
    }

    /// Items among which is `DEPLOYMENT`, a `gateway_runtime::Deployment`.
    ///
    /// `converters` is where [`Plan::converters`] has been saved, as `include!` takes it. Code that
    /// `names_samples` depends on where the deployment lies.
    pub fn generate(&self, converters: &str, names_samples: bool) -> TokenStream {
        let samples = names_samples.then(|| self.folder.join("samples").display().to_string());
        let feature_checks = self.features().into_iter().map(|feature| {
            let flag = format_ident!("{}", feature.to_uppercase());
            let message = format!("this deployment needs the `{feature}` feature of gateway-runtime");
            quote! { const _: () = assert!(::gateway_runtime::features::#flag, #message); }
        });
        self.items(converters, samples, avro::Collector::default(), feature_checks.collect())
    }

    /// A whole program that runs test cases through the same chains, and needs no connector.
    pub fn generate_rehearsal(&self, converters: &str) -> TokenStream {
        let mut avro = avro::Collector::default();
        let encoders =
            self.chains.iter().map(|chain| match chain.arms.iter().find_map(|arm| arm.input.schema()) {
                Some(file) => {
                    let encode = avro.encoder(&file.schema, Default::default());
                    quote!(Some(|json, out, scratch| #encode::<Text>(json, out, scratch)))
                }
                None => quote!(None),
            });
        let encoders =
            quote! { pub static ENCODERS: &[Option<::gateway_runtime::Encoder>] = &[#(#encoders),*]; };
        let items = self.items(converters, None, avro, encoders);
        quote! {
            fn main() -> Result<(), Box<dyn ::std::error::Error>> {
                Ok(::gateway_runtime::rehearse(DEPLOYMENT, generated::ENCODERS)?)
            }
            #items
        }
    }

    /// Tells one build from another: the same files and the same compiler give the same text.
    fn version(&self, parts: [&str; 2]) -> String {
        let digest =
            Sha256::digest([parts[0], parts[1], self.converters().map_or("", |(_, text)| text)].concat());
        let digest: String = digest.iter().take(6).map(|byte| format!("{byte:02x}")).collect();
        format!("{} {digest} (gatewayc {})", self.manifest.id, env!("CARGO_PKG_VERSION"))
    }

    fn items(
        &self,
        converters: &str,
        samples: Option<String>,
        mut avro: avro::Collector,
        extra: TokenStream,
    ) -> TokenStream {
        let custom = self.custom.as_ref().map(|custom| custom_modules(custom, converters));
        let names: Vec<_> = (0..self.chains.len()).map(|index| format_ident!("Chain{index}")).collect();
        let mut code = TokenStream::new();
        for ((chain, name), service) in self.chains.iter().zip(&names).zip(&self.manifest.services) {
            let about = format!(" {}: {}", service.name, service.route()).replace(char::is_control, " ");
            let chain = chain::generate(name, chain, &mut avro);
            code.extend(quote! { #[doc = #about] #chain });
        }
        code.extend(avro.into_items());
        let manifest = serde_json::to_string(&self.manifest).expect("a manifest is plain data");
        let version = self.version([&manifest, &code.to_string().replace(char::is_whitespace, "")]);
        let samples = samples.map_or(
            quote!(None),
            |path| quote!(if ::gateway_runtime::features::DEV { Some(#path) } else { None }),
        );
        quote! {
            pub static DEPLOYMENT: ::gateway_runtime::Deployment = ::gateway_runtime::Deployment {
                version: #version,
                manifest: #manifest,
                chains: &[#(|limits, settings| Box::new(generated::#names::new(limits, settings))),*],
                samples: #samples,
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

                #extra
                #code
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
