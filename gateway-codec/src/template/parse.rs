//! Reads templates and settings.

use super::{Lookup, Part, Template};

/// Every `${…}` token, as a pipeline's author would write it.
pub const TOKEN_NAMES: [&str; 9] = [
    "topic",
    "key",
    "partition",
    "offset",
    "timestamp",
    "header.NAME",
    "value.FIELD",
    "env:NAME",
    "file:PATH",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SyntaxError {
    /// What stood between `${` and `}`.
    UnknownToken(String),
    Malformed(&'static str),
}

impl Template {
    /// Reads a template. `$${` stands for a literal `${`.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        parse(text, true)
    }

    /// Reads a setting, in which all but the look-ups is literal, as a password or a regex needs.
    pub fn parse_setting(text: &str) -> Result<Self, SyntaxError> {
        parse(text, false)
    }

    fn push_text(&mut self, text: &str) {
        match self.parts.last_mut() {
            Some(Part::Text(last)) => last.push_str(text),
            _ => self.parts.push(Part::Text(text.to_owned())),
        }
    }
}

fn parse(text: &str, takes_tokens: bool) -> Result<Template, SyntaxError> {
    if let Some(name) = text.strip_prefix('$').filter(|name| is_variable_name(name)) {
        return Ok(Template::of(Part::Lookup(Lookup::Env(name.to_owned()))));
    }
    let mut template = Template::default();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let opens_lookup = rest.starts_with("${env:") || rest.starts_with("${file:");
        if let Some(after) = rest.strip_prefix("$${") {
            template.push_text("${");
            rest = after;
        } else if opens_lookup || (takes_tokens && rest.starts_with("${")) {
            let (inside, after) =
                rest[2..].split_once('}').ok_or(SyntaxError::Malformed("`${` has no closing `}`"))?;
            template.parts.push(token(inside.trim())?);
            rest = after;
        } else if let Some((name, after)) = directive(rest).filter(|_| takes_tokens) {
            let (part, after) = path_directive(name, after)?;
            template.parts.push(part);
            rest = after;
        } else {
            let (character, after) = rest.split_at(first.len_utf8());
            template.push_text(character);
            rest = after;
        }
    }
    Ok(template)
}

fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn token(inside: &str) -> Result<Part, SyntaxError> {
    let named = |name: &str| match name {
        "" => Err(SyntaxError::Malformed("a name in `${…}` is empty")),
        _ if name.contains('\0') => Err(SyntaxError::Malformed("a name in `${…}` holds a NUL character")),
        _ => Ok(name.to_owned()),
    };
    if let Some(name) = inside.strip_prefix("env:") {
        if !name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c)) {
            return Err(SyntaxError::Malformed(
                "a variable's name takes letters, digits, `_`, `.` and `-`, and no default value",
            ));
        }
        return Ok(Part::Lookup(Lookup::Env(named(name)?)));
    }
    if let Some(path) = inside.strip_prefix("file:") {
        return Ok(Part::Lookup(Lookup::File(named(path)?)));
    }
    if let Some(name) = inside.strip_prefix("header.") {
        return Ok(Part::Header(named(name)?));
    }
    if let Some(path) = inside.strip_prefix("value.") {
        return Ok(Part::Field { path: path.split('.').map(named).collect::<Result<_, _>>()?, slot: 0 });
    }
    match inside {
        "topic" => Ok(Part::Topic),
        "key" => Ok(Part::Key),
        "partition" => Ok(Part::Partition),
        "offset" => Ok(Part::Offset),
        "timestamp" => Ok(Part::Timestamp),
        "value" => Ok(Part::Field { path: Vec::new(), slot: 0 }),
        _ => Err(SyntaxError::UnknownToken(inside.to_owned())),
    }
}

/// Splits `<name(…` into the name and what follows the parenthesis.
fn directive(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('<')?.trim_start();
    let after_name = inside.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let name = &inside[..inside.len() - after_name.len()];
    Some((name, after_name.trim_start().strip_prefix('(')?)).filter(|_| !name.is_empty())
}

fn path_directive<'a>(name: &str, text: &'a str) -> Result<(Part, &'a str), SyntaxError> {
    if name != "path" {
        return Err(SyntaxError::Malformed(
            "the only directive is `<path(start)>` or `<path(start,length)>`",
        ));
    }
    let (arguments, after) = text
        .split_once(')')
        .and_then(|(arguments, after)| Some((arguments, after.trim_start().strip_prefix('>')?)))
        .ok_or(SyntaxError::Malformed("`<path(` has no closing `)>`"))?;
    let (start, length) = arguments.split_once(',').unwrap_or((arguments, "0"));
    match (start.trim().parse(), length.trim().parse()) {
        (Ok(start), Ok(length)) => Ok((Part::Path { start, length }, after)),
        _ => Err(SyntaxError::Malformed("`<path(start,length)>` takes whole numbers, counted from 0")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_token_prints_as_it_was_written() {
        let text = "é.${topic}${key}${partition}${offset}${timestamp}${header.a.b}${value.a.b}<path(1)><path(0,2)>${env:A}${file:/b}";
        let template = Template::parse(text).unwrap();
        assert_eq!(template.parts.len(), 12);
        assert_eq!(template.to_string(), text);
    }

    #[test]
    fn only_look_ups_count_in_a_setting() {
        for literal in ["a$1", "${topic}", "^a{2}$", "<path(0)>", "$1", "$A b", "${X"] {
            assert_eq!(Template::parse_setting(literal).unwrap().as_literal().as_deref(), Some(literal));
        }
        let lookup = Template::of(Part::Lookup(Lookup::Env("PW".into())));
        assert_eq!(Template::parse_setting("$PW").unwrap(), lookup);
        assert_eq!(Template::parse_setting("${env:PW}").unwrap(), lookup);
        assert_eq!(Template::parse_setting("$${env:PW}").unwrap(), Template::text("${env:PW}"));
    }

    #[test]
    fn a_directive_may_hold_spaces() {
        assert_eq!(
            Template::parse("< path ( 1 , 2 ) >").unwrap(),
            Template::of(Part::Path { start: 1, length: 2 })
        );
        assert_eq!(Template::parse("a<b>").unwrap(), Template::text("a<b>"));
    }

    #[test]
    fn malformed_templates_are_refused() {
        for text in [
            "${topic",
            "${env:}",
            "${env:A:-b}",
            "${value.}",
            "<path(-1)>",
            "<path(0",
            "<scalar(/a)>",
            "<path(1,2,3)>",
        ] {
            assert!(matches!(Template::parse(text), Err(SyntaxError::Malformed(_))), "{text}");
        }
        assert_eq!(Template::parse("${topik}"), Err(SyntaxError::UnknownToken("topik".into())));
    }
}
