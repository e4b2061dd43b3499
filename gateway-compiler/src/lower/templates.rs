//! Parses a sink's templates, and checks that the source can fill them.

use gateway_codec::template::{Part, Template};

use super::Context;
use super::settings::syntax_error;
use crate::diagnostics::{Diagnostic, list};
use crate::files::{Span, Spanned};
use crate::plan::SourceEnd;
use crate::syntax::{Map, missing};

/// What a source says about each message, besides its value.
#[derive(Debug, Clone, Copy)]
pub struct Supplies {
    pub connector: &'static str,
    pub tokens: &'static [Part],
    pub has_headers: bool,
}

/// The templates of one service.
#[derive(Debug)]
pub struct Templates {
    /// Unknown after a mistake in the source.
    source: Option<(Supplies, Span)>,
    /// The paths of the `${value…}` tokens, by slot.
    pub fields: Vec<Spanned<Vec<String>>>,
}

impl Templates {
    pub fn new(source: Option<&SourceEnd>) -> Self {
        Self { source: source.map(|source| (source.supplies, source.span)), fields: Vec::new() }
    }

    fn supplies(&self, part: &Part) -> bool {
        let Some((supplies, _)) = self.source else { return true };
        match part {
            Part::Text(_) | Part::Lookup(_) | Part::Field { .. } => true,
            Part::Header(_) => supplies.has_headers,
            Part::Path { .. } => supplies.tokens.contains(&Part::Topic),
            token => supplies.tokens.contains(token),
        }
    }

    /// True too after a mistake in the source.
    pub fn source_is(&self, connector: &str) -> bool {
        self.source.is_none_or(|(supplies, _)| supplies.connector == connector)
    }

    fn slot_of(&mut self, path: &[String], span: Span) -> usize {
        self.fields.iter().position(|known| known.value == path).unwrap_or_else(|| {
            self.fields.push(span.wrap(path.to_vec()));
            self.fields.len() - 1
        })
    }
}

impl Context {
    pub(super) fn template(&mut self, text: &Spanned<String>, templates: &mut Templates) -> Option<Template> {
        let mut template =
            self.diagnostics.keep(Template::parse(text).map_err(|error| syntax_error(&error, text.span)))?;
        let mut is_sound = true;
        for part in &mut template.parts {
            let span = span_of(part, text);
            if let Part::Field { path, slot } = part {
                *slot = templates.slot_of(path, span);
            } else if let Some((supplies, source)) = templates.source.filter(|_| !templates.supplies(part)) {
                let tokens = supplies.tokens.iter().map(Part::to_string).chain(["${value.FIELD}".to_owned()]);
                let error =
                    Diagnostic::error(format!("a `{}` source cannot supply `{part}`", supplies.connector))
                        .label(span, "")
                        .label(source, format!("this source supplies {}", list(tokens, "and")));
                self.diagnostics.push(error);
                is_sound = false;
            }
        }
        is_sound.then_some(template)
    }

    /// A sink without a `topic` takes the source's, if that has one.
    pub(super) fn default_topic(&mut self, sink: Span, templates: &Templates) -> Option<Template> {
        match templates.supplies(&Part::Topic) {
            true => Some(Template::of(Part::Topic)),
            false => self.refuse(missing("topic", sink)),
        }
    }

    pub(super) fn headers(
        &mut self,
        scope: &str,
        headers: &Map<String>,
        templates: &mut Templates,
    ) -> Option<Vec<(String, Template)>> {
        let lowered: Vec<_> = headers
            .0
            .iter()
            .map(|(name, text)| {
                let template = text.span.wrap(self.template(text, templates)?);
                Some((name.value.clone(), self.without_secret(scope, name, template)))
            })
            .collect();
        lowered.into_iter().collect()
    }
}

/// The token's own place, where the text stands in the file as it is.
fn span_of(part: &Part, text: &Spanned<String>) -> Span {
    let token = part.to_string();
    match text.find(&token).filter(|_| text.span.range().len() == text.len()) {
        Some(at) => {
            Span { start: text.span.start + at, end: text.span.start + at + token.len(), ..text.span }
        }
        None => text.span,
    }
}
