//! Java's regular expressions, respelled where `fancy-regex` would read them differently.

use std::str::Chars;

pub use fancy_regex::Regex;
use fancy_regex::RegexBuilder;

/// Only look-around, back-references and atomic groups backtrack. This many steps take milliseconds.
const BACKTRACK_LIMIT: usize = 100_000;

/// Compiles an expression that must match a whole text. The error is the reason.
pub fn compile(java: &str) -> Result<Regex, String> {
    RegexBuilder::new(&format!(r"\A(?:{})\z", respell(java)?))
        .backtrack_limit(BACKTRACK_LIMIT)
        .build()
        .map_err(|error| match error {
            // The position would be one in the respelled text.
            fancy_regex::Error::ParseError(_, cause) => cause.to_string(),
            other => other.to_string(),
        })
}

fn respell(java: &str) -> Result<String, String> {
    let mut out = String::new();
    let mut rest = java.chars();
    let (mut groups, mut classes) = (0_usize, 0_usize);
    let mut repeatable = false;
    while let Some(next) = rest.next() {
        match next {
            '\\' => escape(&mut rest, &mut out)?,
            '[' => {
                classes += 1;
                open_class(&mut rest, &mut out);
            }
            ']' if classes > 0 => {
                classes -= 1;
                out.push(next);
            }
            // Set operators here, but not in Java.
            '-' | '~' if classes > 0 && rest.as_str().starts_with(next) => {
                return Err(format!("`{next}{next}` in a character class is not supported"));
            }
            _ if classes > 0 => out.push(next),
            '(' => {
                groups += 1;
                check_flags(rest.as_str())?;
                out.push(next);
            }
            ')' => {
                groups = groups.checked_sub(1).ok_or("`)` closes no group")?;
                out.push(next);
            }
            '*' if !repeatable => return Err("`*` has nothing to repeat; `.*` matches anything".into()),
            '{' if !rest.as_str().starts_with(|first: char| first.is_ascii_digit()) => {
                return Err("`{` starts no repetition; write `\\{` for the character".into());
            }
            _ => out.push(next),
        }
        repeatable = !matches!(next, '(' | '|' | '*');
    }
    match (classes, groups) {
        (0, 0) => Ok(out),
        (0, _) => Err("a `(` is not closed".into()),
        _ => Err("a `[` is not closed".into()),
    }
}

/// A `]` that comes first in a class is an ordinary character.
fn open_class(rest: &mut Chars<'_>, out: &mut String) {
    out.push('[');
    if take(rest, '^') {
        out.push('^');
    }
    if take(rest, ']') {
        literal(']', out);
    }
    // In Java `[:alpha:]` is just those characters. A second colon makes it so here.
    if rest.as_str().starts_with(':') {
        out.push(':');
    }
}

fn take(rest: &mut Chars<'_>, expected: char) -> bool {
    rest.as_str().strip_prefix(expected).map(|after| *rest = after.chars()).is_some()
}

fn check_flags(after_parenthesis: &str) -> Result<(), String> {
    let flags = after_parenthesis.strip_prefix('?').unwrap_or_default().chars();
    match flags.take_while(|&c| c.is_ascii_alphabetic() || c == '-').find(|&c| !"imsu-".contains(c)) {
        Some(flag) => Err(format!("the flag `{flag}` is not supported")),
        None => Ok(()),
    }
}

fn literal(character: char, out: &mut String) {
    out.push_str(&format!(r"\x{{{:x}}}", u32::from(character)));
}

fn class(members: &str, negated: bool, out: &mut String) {
    out.extend(["[", if negated { "^" } else { "" }, members, "]"]);
}

fn escape(rest: &mut Chars<'_>, out: &mut String) -> Result<(), String> {
    let letter = rest.next().ok_or("it ends with a lone `\\`")?;
    let negated = letter.is_ascii_uppercase();
    match letter {
        // Java's shorthands are ASCII only.
        'd' | 'D' => class("0-9", negated, out),
        'w' | 'W' => class("0-9A-Za-z_", negated, out),
        's' | 'S' => class(r"\t-\r\x20", negated, out),
        'h' | 'H' => class(r"\t\x{180e}\p{Zs}", negated, out),
        'v' | 'V' => class(r"\n-\r\x{85}\x{2028}\x{2029}", negated, out),
        'p' | 'P' => class(&named_class(argument(rest)?), negated, out),
        'x' if rest.as_str().starts_with('{') => out.extend([r"\x{", argument(rest)?, "}"]),
        'Q' => {
            let (quoted, after) = rest.as_str().split_once(r"\E").unwrap_or((rest.as_str(), ""));
            quoted.chars().for_each(|character| literal(character, out));
            *rest = after.chars();
        }
        'a' | 'e' | 'f' | 'n' | 'r' | 't' | 'u' | 'x' | 'k' | '1'..='9' | 'b' | 'B' | 'A' | 'z' | 'Z' => {
            out.extend(['\\', letter]);
        }
        _ if letter.is_ascii_alphanumeric() => return Err(format!("`\\{letter}` is not supported")),
        _ => literal(letter, out),
    }
    Ok(())
}

/// What follows an escape: one character, or a text in braces.
fn argument<'a>(rest: &mut Chars<'a>) -> Result<&'a str, String> {
    let text = rest.as_str();
    let split = match text.strip_prefix('{') {
        Some(braced) => braced.split_once('}'),
        None => text.split_at_checked(1),
    };
    let (argument, after) = split.ok_or("an escape is not finished")?;
    *rest = after.chars();
    Ok(argument)
}

fn named_class(name: &str) -> String {
    match name {
        "Lower" | "Upper" | "ASCII" | "Alpha" | "Digit" | "Alnum" | "Punct" | "Graph" | "Print" | "Blank"
        | "Cntrl" | "XDigit" | "Space" => format!("[:{}:]", name.to_ascii_lowercase()),
        _ => format!(r"\p{{{name}}}"),
    }
}
