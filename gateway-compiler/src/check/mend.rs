//! Searches for a small change to a chain that makes it fit. Each candidate is type-checked.

use gateway_codec::ValueType;

use super::typing::{Mismatch, Route};
use crate::converter::{BUILT_INS, BuiltIn, Converter, Operation};
use crate::files::Span;
use crate::types::Type;

#[derive(Debug)]
pub enum Mend {
    /// Before the step at fault, or at the end for the sink.
    Insert(Vec<String>),
    Replace(String),
    Remove,
}

/// Prefers a change after which the whole chain fits, then one that mends at least this step.
pub fn find(route: &Route<'_>, input: Option<&Type>, mismatch: &Mismatch, span: Span) -> Option<Mend> {
    let spares = spares(span);
    let at = mismatch.at;
    let at_fault = route.converters.get(at).copied().flatten();
    let gives = |converter: &Converter| converter.operation.output(None).value_type();
    let mut candidates: Vec<(Vec<&Converter>, bool)> = Vec::new();
    if let Some(at_fault) = at_fault.filter(|at_fault| is_plain(at_fault)) {
        // The author's converter says best what they want to have next.
        let alike = spares.iter().filter(|spare| gives(spare) == gives(at_fault) && is_plain(spare));
        candidates.extend((mismatch.found.value_type() == gives(at_fault)).then_some((Vec::new(), true)));
        candidates.extend(alike.map(|spare| (vec![spare], true)));
    }
    candidates.extend(spares.iter().map(|spare| (vec![spare], false)));
    let pairs = spares.iter().flat_map(|first| spares.iter().map(move |second| vec![first, second]));
    // Printing a value and parsing the text as another format would type-check, but no message would pass.
    let is_detour = |pair: &[&Converter]| {
        gives(pair[0]) == ValueType::String && !is_plain(pair[1])
            || matches!(pair[0].operation, Operation::JsonToCsv(_))
    };
    candidates.extend(pairs.filter(|pair| !is_detour(pair)).map(|pair| (pair, false)));

    let later_mismatches = |(added, replaces): &(Vec<&Converter>, bool)| {
        let mut changed = route.clone();
        changed.converters.splice(at..at + usize::from(*replaces), added.iter().copied().map(Some));
        let mended = at..at + added.len() + usize::from(!*replaces);
        let mismatches = changed.follow(input).mismatches;
        let is_mended = !mismatches.iter().any(|left| mended.contains(&left.at));
        is_mended.then_some(mismatches.len())
    };
    let before = route.follow(input).mismatches.len();
    let counted = candidates.iter().filter_map(|candidate| Some((later_mismatches(candidate)?, candidate)));
    let (_, (added, replaces)) = counted.filter(|(left, _)| *left < before).min_by_key(|(left, _)| *left)?;
    let mut names: Vec<String> = added.iter().map(|converter| converter.name.clone()).collect();
    Some(if *replaces { names.pop().map_or(Mend::Remove, Mend::Replace) } else { Mend::Insert(names) })
}

/// Whether it only gives the same value as another type, so that a like one can stand in for it.
fn is_plain(converter: &Converter) -> bool {
    matches!(converter.operation, Operation::To(_) | Operation::AvroToJson { .. })
}

/// The built-in converters that need no parameters.
fn spares(span: Span) -> Vec<Converter> {
    let spare = |built_in: &'static BuiltIn| {
        let operation = built_in.recipe.without_parameters()?;
        Some(Converter { name: built_in.name.to_owned(), span, takes: built_in.takes.to_vec(), operation })
    };
    BUILT_INS.iter().filter_map(spare).collect()
}
