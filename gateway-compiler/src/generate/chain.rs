//! Generates a service's chain: one monomorphic function for each of its arms.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::avro::Collector;
use super::passes::{self, Effect, Pass, Passes};
use super::variant;
use crate::plan::{Arm, Chain};

pub fn generate(name: &Ident, chain: &Chain, avro: &mut Collector) -> TokenStream {
    let mut buffers = 0;
    let mut functions = Vec::new();
    let mut calls = Vec::new();
    for arm in &chain.arms {
        let function = format_ident!("take_{}", arm.input.value_type().name().to_lowercase());
        let (body, buffers_used) = body(arm, passes::lower(chain, arm, avro));
        buffers = buffers.max(buffers_used);
        functions.push(quote! {
            #[inline]
            fn #function(&mut self, input: Input<'_>, rows: &mut Rows) -> Result<(), Fault> {
                #body
            }
        });
        let input = variant("ValueType", arm.input.value_type());
        calls.push(quote!(#input => self.#function(input, rows),));
    }
    let buffers: Vec<_> = (0..buffers).map(buffer).collect();
    quote! {
        pub struct #name {
            limits: Limits,
            scratch: Scratch,
            source_scratch: Scratch,
            field: Vec<u8>,
            #(#buffers: Vec<u8>,)*
        }

        impl #name {
            pub fn boxed(limits: Limits) -> Box<dyn Chain> {
                Box::new(Self {
                    limits,
                    scratch: Scratch::new(limits),
                    source_scratch: Scratch::new(limits),
                    field: Vec::new(),
                    #(#buffers: Vec::new(),)*
                })
            }

            #(#functions)*
        }

        impl Chain for #name {
            #[inline]
            fn convert(&mut self, input: Input<'_>, rows: &mut Rows) -> Result<(), Fault> {
                match input.value_type {
                    #(#calls)*
                    _ => Err(input.not_taken()),
                }
            }
        }
    }
}

fn buffer(index: usize) -> Ident {
    format_ident!("buffer_{index}")
}

/// An arm's statements, and the number of buffers that they use.
fn body(arm: &Arm, Passes { list: passes, fields }: Passes) -> (TokenStream, usize) {
    // The last pass that makes a new value writes it straight into the row.
    let last_change = passes.iter().rposition(|pass| pass.effect != Effect::Check);
    let into_row = last_change.filter(|last| passes[*last].effect == Effect::Write);
    let mut buffers = 0;
    let mut statements = Vec::new();
    for (index, Pass { stage, effect, code }) in passes.iter().enumerate() {
        statements.push(match effect {
            Effect::Check => quote! { #code.at(#stage)?; },
            Effect::Give => quote! { let value = #code.at(#stage)?; },
            Effect::Write if into_row == Some(index) => quote! {
                let out = rows.out();
                #code.at(#stage)?;
                let value = rows.pending();
            },
            Effect::Write => {
                let buffer = buffer(buffers);
                buffers += 1;
                quote! {
                    let out = &mut self.#buffer;
                    out.clear();
                    #code.at(#stage)?;
                    let value = out.as_slice();
                }
            }
        });
    }
    let (passes_before, fields) = fields.unwrap_or_default();
    let is_in_row = into_row.is_some_and(|index| index < passes_before);
    if !is_in_row && !fields.is_empty() {
        statements.insert(passes_before, quote! { let structured = value; });
    }
    let from_row = is_in_row.then(|| quote! { let structured = rows.pending(); });
    let copy = into_row.is_none().then(|| quote! { rows.out().extend_from_slice(value); });
    let fields = fields.iter().map(|code| {
        quote! {
            #from_row
            let out = &mut self.field;
            out.clear();
            #code.at(Stage::Sink)?;
            rows.push_field(out);
        }
    });
    let output = variant("ValueType", arm.output().value_type());
    let body = quote! {
        let Some(value) = input.value else {
            rows.commit_null(#output);
            return Ok(());
        };
        let scratch = &mut self.scratch;
        #(#statements)*
        self.limits.check_size(value.len()).at(Stage::Sink)?;
        #copy
        #(#fields)*
        rows.commit(#output);
        Ok(())
    };
    (body, buffers)
}
