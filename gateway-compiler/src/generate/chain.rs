//! Generates a service's chain: one monomorphic function for each arm, and one more after each split.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::avro::Collector;
use super::passes::{self, Effect, Member, Pass, Segment};
use super::variant;
use crate::custom::Wrapper;
use crate::plan::{Chain, Classifier};

pub fn generate(name: &Ident, chain: &Chain, avro: &mut Collector) -> TokenStream {
    let mut items = TokenStream::new();
    let (mut members, mut calls, mut resumptions) = (Vec::new(), Vec::new(), BTreeMap::new());
    for arm in &chain.arms {
        let (input, output) = (arm.input.value_type(), variant("ValueType", arm.output().value_type()));
        let segments = passes::lower(chain, arm, avro);
        let segment_name = |index: usize| format_ident!("{name}{}{index}", format!("{input:?}"));
        let (count, member) = (segments.len(), format_ident!("{}", input.name().to_lowercase()));
        let mut owner = quote!(self.#member);
        for (next_converter, encoding) in segments.iter().filter_map(|segment| segment.split.clone()) {
            owner.extend(quote!(.next));
            resumptions.entry(next_converter).or_insert(quote! {{
                let value = split::restore::<#encoding>(element, &mut #owner.scratch)?;
                #owner.take(input, &value, rows)
            }});
        }
        for (index, segment) in segments.into_iter().enumerate() {
            let next = (index + 1 < count).then(|| segment_name(index + 1));
            items.extend(segment_items(&segment_name(index), segment, next, &output));
        }
        let input = variant("ValueType", input);
        calls.push(quote! {
            (#input, Some(value)) => self.#member.take(input, value, rows),
            (#input, None) => Ok(rows.commit_null(#output)),
        });
        members.push(part(member, &segment_name(0)));
    }
    let definition = definition(name, &members);
    let classify = chain.classifier.as_ref().map(|classifier| classify(classifier, chain));
    let resume = resume(resumptions);
    quote! {
        #definition

        impl Chain for #name {
            #[inline]
            fn convert(&mut self, input: Input<'_>, rows: &mut Rows) -> Result<(), Fault> {
                #classify
                match (input.value_type, input.value) {
                    #(#calls)*
                    _ => Err(input.not_taken()),
                }
            }

            #resume
        }

        #items
    }
}

/// A chain's only split takes every element, even if converters were added before it since.
fn resume(resumptions: BTreeMap<u32, TokenStream>) -> Option<TokenStream> {
    let (numbers, calls): (Vec<_>, Vec<_>) = resumptions.into_iter().unzip();
    let body = match &calls[..] {
        [] => return None,
        [only] => only.clone(),
        _ => quote! {{
            match element.next_converter {
                #(#numbers => #calls)*
                _ => Err(split::no_such_split()),
            }
        }},
    };
    Some(quote! {
        fn resume(&mut self, input: Input<'_>, element: codec::rows::Element<'_>, rows: &mut Rows) -> Result<(), Fault> #body
    })
}

/// Gives `input` the type that its message says it has. A null value needs only some arm.
fn classify(classifier: &Classifier, chain: &Chain) -> TokenStream {
    let content_type = match classifier {
        Classifier::Header(name) => quote! { let content_type = input.message().headers.get(#name); },
        Classifier::Function(name, wrappers) => {
            let function = passes::function_path(name);
            let unwrap = wrappers.iter().map(|wrapper| match wrapper {
                Wrapper::Option => quote!(.flatten()),
                Wrapper::Result => quote!(.transpose().map_err(codec::custom::refusal).at(Stage::Source)?),
            });
            quote! {
                let metadata = codec::custom::Metadata::new(input.message());
                let text = Some(codec::custom::guard(|| #function(&metadata)).at(Stage::Source)?)#(#unwrap)*;
                let content_type = text.as_ref().map(|text| AsRef::<str>::as_ref(text).as_bytes());
            }
        }
    };
    let first = chain.arms.first().map(|arm| variant("ValueType", arm.input.value_type()));
    quote! {
        let mut input = input;
        if input.value.is_none() {
            input.value_type = #first;
        } else if input.value_type == ValueType::Bytes {
            #content_type
            input.value_type = codec::content_type::value_type(content_type);
        }
    }
}

fn part(name: Ident, kind: &Ident) -> Member {
    Member { name, kind: quote!(#kind), initial: quote!(#kind::new(limits, settings)) }
}

fn definition(name: &Ident, members: &[Member]) -> TokenStream {
    let fields = members.iter().map(|Member { name, kind, .. }| quote!(#name: #kind));
    let initials = members.iter().map(|Member { name, initial, .. }| quote!(#name: #initial));
    quote! {
        pub struct #name {
            #(#fields,)*
        }

        impl #name {
            pub fn new(limits: Limits, settings: &[String]) -> Self {
                Self { #(#initials,)* }
            }
        }
    }
}

fn segment_items(name: &Ident, segment: Segment, next: Option<Ident>, output: &TokenStream) -> TokenStream {
    let Segment { passes, mut members, fields, .. } = segment;
    // The last pass that makes a new value writes it straight into the row.
    let last_change = passes.iter().rposition(|pass| pass.effect != Effect::Check);
    let into_row = last_change.filter(|last| next.is_none() && passes[*last].effect == Effect::Write);
    let mut statements: Vec<_> = passes
        .iter()
        .enumerate()
        .map(|(index, pass)| statement(pass, into_row == Some(index), &mut members))
        .collect();
    let end = match next {
        Some(next) => {
            members.push(part(format_ident!("next"), &next));
            TokenStream::new()
        }
        None => {
            let (passes_before, fields) = fields.unwrap_or_default();
            let is_in_row = into_row.is_some_and(|index| index < passes_before);
            if !is_in_row && !fields.is_empty() {
                statements.insert(passes_before, quote! { let structured = value; });
            }
            let copy = into_row.is_none().then(|| quote! { rows.out().extend_from_slice(value); });
            let fields = field_statements(&fields, is_in_row, &mut members);
            quote! {
                scratch.limits().check_size(value.len()).at(Stage::Sink)?;
                #copy
                #fields
                rows.commit(#output);
            }
        }
    };
    members.push(Member {
        name: format_ident!("scratch"),
        kind: quote!(Scratch),
        initial: quote!(Scratch::new(limits)),
    });
    let definition = definition(name, &members);
    quote! {
        #definition

        impl #name {
            #[inline]
            fn take(&mut self, input: Input<'_>, value: &[u8], rows: &mut Rows) -> Result<(), Fault> {
                let scratch = &mut self.scratch;
                #(#statements)*
                #end
                Ok(())
            }
        }
    }
}

fn add_buffer(members: &mut Vec<Member>) -> Ident {
    Member::add(members, "buffer", quote!(Vec<u8>), quote!(Vec::new()))
}

fn statement(
    Pass { stage, effect, code }: &Pass,
    writes_row: bool,
    members: &mut Vec<Member>,
) -> TokenStream {
    match effect {
        Effect::Check => quote! { #code.at(#stage)?; },
        Effect::Give => quote! { let value = #code.at(#stage)?; },
        Effect::Bind => code.clone(),
        Effect::Write if writes_row => quote! {
            let out = rows.out();
            #code.at(#stage)?;
            let value = rows.pending();
        },
        Effect::Write => {
            let buffer = add_buffer(members);
            quote! {
                let out = &mut self.#buffer;
                out.clear();
                #code.at(#stage)?;
                let value = out.as_slice();
            }
        }
    }
}

fn field_statements(fields: &[TokenStream], is_in_row: bool, members: &mut Vec<Member>) -> TokenStream {
    if fields.is_empty() {
        return TokenStream::new();
    }
    let buffer = add_buffer(members);
    let from_row = is_in_row.then(|| quote! { let structured = rows.pending(); });
    quote! {#(
        #from_row
        let out = &mut self.#buffer;
        out.clear();
        #fields.at(Stage::Sink)?;
        rows.push_field(out);
    )*}
}
