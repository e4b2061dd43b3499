//! The macros that compile a deployment as part of `cargo build`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{fs, io};

use gateway_compiler::{Plan, Report, Severity, Style};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::LitStr;

/// Expands to the `main` of a gateway binary, and to what [`deployment!`] gives.
///
/// It takes a pipeline file or a folder of them, relative to the crate's folder. Without an
/// argument it takes the path in `GATEWAY_PIPELINES`.
#[proc_macro]
pub fn gateway(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let (deployment, main) = (expand(input.into()), gateway_compiler::main_function());
    quote!(#deployment #main).into()
}

/// Expands to `DEPLOYMENT`, a `gateway_runtime::Deployment`, for a program with a `main` of its own.
#[proc_macro]
pub fn deployment(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(input.into()).into()
}

fn expand(input: TokenStream) -> TokenStream {
    let (path, span) = match deployment_path(input) {
        Ok(found) => found,
        Err(error) => return beside_stub(error.to_compile_error()),
    };
    let base = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let compilation = gateway_compiler::compile(&path, &base);
    let mut errors = TokenStream::new();
    for Report { severity, rendered: text, .. } in compilation.reports(Style::Plain) {
        match severity {
            // rustc adds the first word itself.
            Severity::Error => {
                let text = text.trim_start_matches("error: ");
                errors.extend(quote_spanned!(span=> ::core::compile_error!(#text);));
            }
            // A macro cannot raise a warning on stable Rust, but Cargo shows what it prints.
            Severity::Warning => eprintln!("{text}\n"),
        }
    }
    let Some(plan) = &compilation.plan else { return beside_stub(errors) };
    // Cargo does not see what a macro reads. An unnamed constant never reaches the binary.
    let files = compilation.files().map(|file| file.display().to_string());
    let code = match includable_converters(plan) {
        Ok(converters) => plan.generate(&converters.display().to_string(), true),
        Err(error) => {
            return beside_stub(
                syn::Error::new(span, format!("cannot copy `converters.rs`: {error}")).to_compile_error(),
            );
        }
    };
    quote! {
        #(const _: &[u8] = ::core::include_bytes!(#files);)*
        #code
    }
}

/// The file itself where `include!` takes it, so that rustc's errors point there.
fn includable_converters(plan: &Plan) -> io::Result<PathBuf> {
    let Some((path, text)) = plan.converters() else { return Ok(PathBuf::new()) };
    if fs::read_to_string(path).is_ok_and(|original| original.trim_start_matches('\u{feff}') == text) {
        return Ok(path.to_owned());
    }
    let no_folder =
        || io::Error::other("it has `//!` or `#![…]`, which needs this crate to have a `build.rs`");
    let mut hasher = DefaultHasher::new();
    path.hash(&mut hasher);
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").ok_or_else(no_folder)?)
        .join(format!("{:x}", hasher.finish()));
    let copy = folder.join("converters.rs");
    // Writing during a build makes Cargo build again.
    if !fs::read_to_string(&copy).is_ok_and(|old| old == text) {
        fs::create_dir_all(folder)?;
        fs::write(&copy, text)?;
    }
    Ok(copy)
}

fn deployment_path(input: TokenStream) -> syn::Result<(PathBuf, Span)> {
    if let Some(literal) = syn::parse2::<Option<LitStr>>(input)? {
        return Ok((literal.value().into(), literal.span()));
    }
    match std::env::var_os("GATEWAY_PIPELINES") {
        Some(path) => Ok((path.into(), Span::call_site())),
        None => {
            Err(syn::Error::new(Span::call_site(), "give the deployment's path, or set `GATEWAY_PIPELINES`"))
        }
    }
}

/// Spares the errors that would follow from a missing `DEPLOYMENT`.
fn beside_stub(errors: TokenStream) -> TokenStream {
    quote! {
        #errors
        pub static DEPLOYMENT: ::gateway_runtime::Deployment =
            ::gateway_runtime::Deployment { version: "", manifest: "", chains: &[], samples: None };
    }
}
