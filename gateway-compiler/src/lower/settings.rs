//! Settings that are read at start-up, and secrets, which never reach the binary.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use gateway_codec::template::{Lookup, Part, SyntaxError, TOKEN_NAMES, Template};
use gateway_manifest::Setting;
use heck::ToShoutySnakeCase;

use super::{Context, Outcome};
use crate::diagnostics::{Diagnostic, looks_secret, nearest};
use crate::files::{Span, Spanned};

/// The environment variables that stand in for literal secrets.
#[derive(Debug, Default)]
pub struct SecretVariables(HashSet<String>);

impl SecretVariables {
    fn add(&mut self, scope: &str, key: &str) -> String {
        let words = format!("gateway {scope} {key}").replace(|c: char| !c.is_ascii(), " ");
        let base = words.to_shouty_snake_case();
        let mut name = base.clone();
        for number in 2.. {
            if self.0.insert(name.clone()) {
                break;
            }
            name = format!("{base}_{number}");
        }
        name
    }
}

impl Context {
    /// Text and look-ups.
    pub(super) fn setting(&mut self, text: &Spanned<String>) -> Option<Setting> {
        let parsed = match stray_variable(text) {
            Some(name) => Err(Diagnostic::error(format!("`${{{name}}}` is not a look-up"))
                .label(text.span, "")
                .help(format!(
                    "write `${{env:{name}}}` to read the variable at start-up, or `$${{` for a literal `${{`"
                ))),
            None => Template::parse_setting(text).map_err(|error| syntax_error(&error, text.span)),
        };
        self.diagnostics.keep(parsed).map(Setting)
    }

    /// A setting that is left out of the binary if it is a literal secret, by its key or its content.
    /// `scope` and `key` then name the variable that stands in for it.
    pub(super) fn guarded_setting(
        &mut self,
        scope: &str,
        key: &str,
        text: &Spanned<String>,
    ) -> Option<Setting> {
        let may_be_looked_up = text.starts_with('$') || has_lookup(text);
        let template = match looks_secret(key) && !may_be_looked_up && !text.is_empty() {
            true => Template::text(&text.value),
            false => self.setting(text)?.0,
        };
        Some(Setting(self.without_secret(scope, key, text.span.wrap(template))))
    }

    pub(super) fn without_secret(&mut self, scope: &str, key: &str, template: Spanned<Template>) -> Template {
        // `Bearer ${env:TOKEN}` keeps its secret out, and `${env:USER}:password` does not.
        let ends_literally = matches!(template.parts.last(), Some(Part::Text(_)));
        if !(looks_secret(key) && ends_literally || key.ends_with("url") && has_literal_login(&template)) {
            return template.value;
        }
        let variable = self.secret_variables.add(scope, key);
        let title = format!("the secret in `{key}` is left out of the binary, which will read `{variable}`");
        let help =
            format!("set that variable at start-up, or write `${{env:{variable}}}` or `${{file:PATH}}` here");
        self.diagnostics.push(Diagnostic::warning(title).secret_label(template.span).help(help));
        Template::of(Part::Lookup(Lookup::Env(variable)))
    }

    /// A setting that is a whole number. A look-up is checked at start-up.
    pub(super) fn number_setting(
        &mut self,
        text: &Spanned<String>,
        range: RangeInclusive<i64>,
    ) -> Option<Setting> {
        let setting = self.setting(text)?;
        match setting.0.as_literal() {
            Some(literal) if !literal.parse().is_ok_and(|number| range.contains(&number)) => {
                let title = format!("expected a whole number from {} to {}", range.start(), range.end());
                self.refuse(Diagnostic::error(title).label(text.span, ""))
            }
            _ => Some(setting),
        }
    }
}

pub fn has_lookup(text: &str) -> bool {
    text.contains("${env:") || text.contains("${file:")
}

/// The name in a shell-style `${NAME}`, which would otherwise be sent as it stands.
fn stray_variable(text: &str) -> Option<&str> {
    text.match_indices("${").filter(|(at, _)| !text[..*at].ends_with('$')).find_map(|(at, _)| {
        let (name, _) = text[at + 2..].split_once('}')?;
        (!name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')).then_some(name)
    })
}

fn has_literal_login(url: &Template) -> bool {
    url.parts.iter().any(|part| match part {
        Part::Text(text) => {
            let has_secret_query = text.split(['?', '&']).skip(1).any(|pair| {
                pair.split_once('=').is_some_and(|(name, value)| looks_secret(name) && !value.is_empty())
            });
            has_secret_query || text.rfind('@').is_some_and(|at| at > 0)
        }
        _ => false,
    })
}

pub fn syntax_error(error: &SyntaxError, span: Span) -> Diagnostic {
    match error {
        SyntaxError::Malformed(reason) => Diagnostic::error(*reason).label(span, ""),
        SyntaxError::UnknownToken(token) => {
            let diagnostic = Diagnostic::error(format!("unknown token `${{{token}}}`")).label(span, "");
            match nearest(token, TOKEN_NAMES) {
                Some(near) => diagnostic.help(format!("did you mean `${{{near}}}`?")),
                None => {
                    let tokens = TOKEN_NAMES.map(|name| format!("${{{name}}}"));
                    diagnostic.help(format!("expected {}", crate::diagnostics::list(tokens, "or")))
                }
            }
        }
    }
}

/// Checks as much of a URL as is known before start-up.
pub fn check_url(url: &Setting, span: Span, [plain, secure]: [&str; 2]) -> Outcome<()> {
    let Some(Part::Text(start)) = url.0.parts.first() else { return Ok(()) };
    let is_whole = url.0.parts.len() == 1;
    let is_fine = match start.split_once("://") {
        Some((scheme, rest)) => {
            let has_host = !is_whole || !(rest.is_empty() || rest.starts_with([':', '/']));
            has_host && (scheme.eq_ignore_ascii_case(plain) || scheme.eq_ignore_ascii_case(secure))
        }
        None => !is_whole,
    };
    match is_fine {
        true => Ok(()),
        false => Err(Diagnostic::error(format!("expected `{plain}://host:port` or `{secure}://host:port`"))
            .label(span, "")),
    }
}
