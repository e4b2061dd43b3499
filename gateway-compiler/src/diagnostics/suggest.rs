//! Finds what a misspelt name was meant to be, and words lists of names.

use std::fmt::Display;

/// The closest of `known`, if it is close enough to be a slip.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_COMPARED: usize = 200;
    if name.len() > LONGEST_COMPARED {
        return None;
    }
    let name = simplify(name);
    known
        .into_iter()
        .filter_map(|candidate| {
            let simple = simplify(candidate);
            let distance = strsim::osa_distance(&name, &simple);
            (distance <= name.len().max(simple.len()).max(3) / 3).then_some((distance, candidate))
        })
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// Case and punctuation are the commonest slips, so they count for nothing.
fn simplify(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Such as `` `a`, `b` or `c` ``.
pub fn list(names: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} {conjunction} {last}", others.join(", ")),
        _ => names.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_mended_and_strangers_are_not() {
        let known = ["selector", "valueType", "url"];
        assert_eq!(nearest("selecter", known), Some("selector"));
        assert_eq!(nearest("VALUE_TYPE", known), Some("valueType"));
        assert_eq!(nearest("uri", known), Some("url"));
        assert_eq!(nearest("colour", known), None);
    }
}
