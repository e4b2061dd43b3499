//! Topic selectors: which paths a subscription covers.

#[cfg(test)]
mod tests;

use std::fmt;

use gateway_codec::java_regex::{self, Regex};

const MAX_LENGTH: usize = 64 * 1024;
const SET_SEPARATOR: &str = "////";

/// A parsed topic selector. It displays as the text that a server is sent.
#[derive(Debug, Clone)]
pub struct Selector {
    text: String,
    members: Vec<Member>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SelectorError {
    #[error("a topic selector needs a path or a pattern; `?.*//` selects every topic")]
    Empty,
    #[error("a topic selector cannot start with `{0}`; write `>` before a path that does")]
    Reserved(char),
    #[error("the path `{0}` has an empty part")]
    EmptyPart(String),
    #[error("`{pattern}` is not a usable regular expression: {reason}")]
    Regex { pattern: String, reason: String },
    #[error("a topic selector may be at most {MAX_LENGTH} bytes long")]
    TooLong,
}

/// A pattern backtracked too much to tell whether it matches a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TooCostly;

#[derive(Debug, Clone)]
enum Member {
    Path(String),
    /// One expression per part of the path.
    Split(Vec<Regex>, Reach),
    /// One expression for the whole path.
    Full(Regex, Reach),
}

/// What a pattern's trailing slashes ask for.
#[derive(Debug, Clone, Copy)]
struct Reach {
    matches: bool,
    descendants: bool,
}

impl Selector {
    pub fn parse(text: &str) -> Result<Self, SelectorError> {
        if text.len() > MAX_LENGTH {
            return Err(SelectorError::TooLong);
        }
        let Some(set) = text.strip_prefix('#') else {
            let text = with_prefix(text)?;
            return Ok(Self { members: vec![Member::parse(&text)?], text });
        };
        // From the right, so that a member keeps its trailing slashes. A set within a set adds nothing.
        let members = set.rsplit(SET_SEPARATOR).map(|member| with_prefix(member.trim_start_matches('#')));
        let mut texts = members.collect::<Result<Vec<_>, _>>()?;
        texts.reverse();
        let members = texts.iter().map(|text| Member::parse(text)).collect::<Result<_, _>>()?;
        Ok(Self { text: format!("#{}", texts.join(SET_SEPARATOR)), members })
    }

    /// Selects exactly this path, whatever characters it holds.
    pub fn path(path: &str) -> Self {
        // A server ignores one slash at each end, so a path that has its own needs spare ones.
        let spare = if trim_slashes(path) == path { "" } else { "/" };
        Self { text: format!(">{spare}{path}{spare}"), members: vec![Member::Path(path.to_owned())] }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The path, if the selector names just one.
    pub fn as_path(&self) -> Option<&str> {
        match self.members.as_slice() {
            [Member::Path(path)] => Some(path),
            _ => None,
        }
    }

    /// The leading parts, as far as they are plain text. A pattern such as `*a/b|c` also matches outside them.
    pub fn fixed_path(&self) -> &str {
        if let Some(path) = self.as_path() {
            return path;
        }
        let Some(pattern) = self.text.strip_prefix(['?', '*']) else { return "" };
        let fixed = match pattern.find(|character| r"\.[]{}()*+?^$|".contains(character)) {
            Some(special) => &pattern[..pattern[..special].rfind('/').unwrap_or(0)],
            None => pattern,
        };
        fixed.trim_matches('/')
    }

    /// Like [`try_matches`](Self::try_matches), with "too costly" read as no.
    pub fn matches(&self, path: &str) -> bool {
        self.try_matches(path) == Ok(true)
    }

    pub fn try_matches(&self, path: &str) -> Result<bool, TooCostly> {
        any_match(self.members.iter().map(|member| member.matches(path)))
    }
}

/// Whether `path` is `branch` or lies below it. Neither has a slash at an end.
pub fn is_in_branch(path: &str, branch: &str) -> bool {
    path.strip_prefix(branch)
        .is_some_and(|rest| branch.is_empty() || rest.is_empty() || rest.starts_with('/'))
}

impl fmt::Display for Selector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Member {
    /// `text` starts with `>`, `?` or `*`.
    fn parse(text: &str) -> Result<Self, SelectorError> {
        let (prefix, body) = text.split_at(1);
        if prefix == ">" {
            return match trim_slashes(body) {
                "" => Err(SelectorError::Empty),
                path if path.contains("//") => Err(SelectorError::EmptyPart(body.to_owned())),
                path => Ok(Self::Path(path.to_owned())),
            };
        }
        let (pattern, reach) = match (body.strip_suffix("//"), body.strip_suffix('/')) {
            (Some(pattern), _) => (pattern, Reach { matches: true, descendants: true }),
            (_, Some(pattern)) => (pattern, Reach { matches: false, descendants: true }),
            _ => (body, Reach { matches: true, descendants: false }),
        };
        match pattern.strip_prefix('/').unwrap_or(pattern) {
            "" => Err(SelectorError::Empty),
            pattern if prefix == "*" => Ok(Self::Full(compile(pattern)?, reach)),
            pattern => Ok(Self::Split(pattern.split('/').map(compile).collect::<Result<_, _>>()?, reach)),
        }
    }

    fn matches(&self, path: &str) -> Result<bool, TooCostly> {
        match self {
            Self::Path(own) => Ok(own == path),
            Self::Split(expressions, reach) => {
                let mut parts = path.split('/');
                for expression in expressions {
                    if !parts.next().map_or(Ok(false), |part| is_match(expression, part))? {
                        return Ok(false);
                    }
                }
                Ok(if parts.next().is_some() { reach.descendants } else { reach.matches })
            }
            Self::Full(expression, reach) => {
                let ancestors =
                    reach.descendants.then(|| path.match_indices('/').map(|(end, _)| &path[..end]));
                let candidates =
                    reach.matches.then_some(path).into_iter().chain(ancestors.into_iter().flatten());
                any_match(candidates.map(|candidate| is_match(expression, candidate)))
            }
        }
    }
}

/// A path without the one leading and one trailing slash that Diffusion ignores.
pub fn trim_slashes(path: &str) -> &str {
    let path = path.strip_prefix('/').unwrap_or(path);
    path.strip_suffix('/').unwrap_or(path)
}

fn with_prefix(text: &str) -> Result<String, SelectorError> {
    match text.chars().next() {
        None => Err(SelectorError::Empty),
        Some('>' | '?' | '*') => Ok(text.to_owned()),
        Some(reserved @ ('$' | '%' | '&' | '<')) => Err(SelectorError::Reserved(reserved)),
        Some(_) => Ok(format!(">{text}")),
    }
}

fn compile(pattern: &str) -> Result<Regex, SelectorError> {
    java_regex::compile(pattern)
        .map_err(|reason| SelectorError::Regex { pattern: pattern.to_owned(), reason })
}

fn is_match(expression: &Regex, text: &str) -> Result<bool, TooCostly> {
    expression.is_match(text).map_err(|_| TooCostly)
}

/// The first answer other than no.
pub(crate) fn any_match(
    mut answers: impl Iterator<Item = Result<bool, TooCostly>>,
) -> Result<bool, TooCostly> {
    answers.find(|answer| *answer != Ok(false)).unwrap_or(Ok(false))
}
