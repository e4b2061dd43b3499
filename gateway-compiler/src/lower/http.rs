//! Lowers the HTTP source and sink.

use gateway_codec::template::{Part, Template};
use gateway_codec::wire::Form;
use gateway_manifest::{HttpSink, HttpSource, Setting, Sink, Source, Tls};

use super::settings::check_url;
use super::templates::{Supplies, Templates};
use super::{Context, Outcome, optional};
use crate::diagnostics::Diagnostic;
use crate::files::{Span, Spanned};
use crate::plan::{SinkEnd, SourceEnd};
use crate::syntax::{Key, ends, missing};

impl Context {
    pub(super) fn http_source(&mut self, scope: &str, span: Span, given: &ends::HttpSource) -> SourceEnd {
        let listen = given.listen.required("listen", span, &mut self.diagnostics);
        let address = listen.and_then(|listen| self.setting(listen));
        let token = optional(&given.token, |token| self.guarded_setting(scope, "token", token));
        let tls = optional(&given.tls, |tls| match self.tls(tls)? {
            Tls { cert: None, .. } => self.refuse(missing("cert", tls.span)),
            lowered => Some(lowered),
        });
        let source = (|| Some(HttpSource { listen: address?, token: token?, tls: tls? }))();
        let source = source
            .zip(listen)
            .and_then(|(source, listen)| self.diagnostics.keep(check_listener(source, listen.span)));
        let supplies =
            Supplies { connector: "http", tokens: &[Part::Topic, Part::Offset], has_headers: true };
        self.stream_source(span, &given.stream, supplies, source.map(Source::Http))
    }

    pub(super) fn http_sink(
        &mut self,
        scope: &str,
        span: Span,
        given: &ends::HttpSink,
        templates: &mut Templates,
    ) -> SinkEnd {
        let url = given
            .url
            .required("url", span, &mut self.diagnostics)
            .and_then(|text| self.url(scope, text, templates));
        for (name, value) in given.headers.entries() {
            if name.is_empty()
                || !name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
            {
                self.diagnostics.push(
                    Diagnostic::error("this cannot be the name of an HTTP header").label(name.span, ""),
                );
            } else if value.chars().any(|character| character.is_ascii_control() && character != '\t') {
                self.diagnostics.push(
                    Diagnostic::error("an HTTP header cannot hold a line break or other control character")
                        .label(name.span, ""),
                );
            }
        }
        let headers = optional(&given.headers, |headers| self.headers(scope, headers, templates));
        let tls = optional(&given.tls, |tls| self.tls(tls));
        let manifest = || {
            Some(Sink::Http(HttpSink {
                url: url?,
                headers: headers?.unwrap_or_default(),
                tls: tls?.unwrap_or_default(),
            }))
        };
        SinkEnd {
            envelope: given.envelope.value() == Some(&true),
            ..SinkEnd::new(span, Form::Text, Key::Absent, manifest())
        }
    }

    fn url(&mut self, scope: &str, text: &Spanned<String>, templates: &mut Templates) -> Option<Template> {
        let url = self.template(text, templates)?;
        let fixed: Vec<Part> = url
            .parts
            .iter()
            .take_while(|part| matches!(part, Part::Text(_) | Part::Lookup(_)))
            .cloned()
            .collect();
        let has_tokens = fixed.len() < url.parts.len();
        let fixed = Setting(Template { parts: fixed });
        self.diagnostics.keep(check_url(&fixed, text.span, ["http", "https"]))?;
        let start = fixed.text();
        if has_tokens
            && !start.split_once("://").map_or(start.as_str(), |(_, rest)| rest).contains(['/', '?'])
        {
            return self.refuse(
                Diagnostic::error("a message cannot choose the host: put `/` before the first token")
                    .label(text.span, ""),
            );
        }
        match self.without_secret(scope, "url", text.span.wrap(url.clone())) {
            changed if has_tokens && changed != url => self.refuse(
                Diagnostic::error("write this URL's secret as `${env:NAME}`, or put it in a header")
                    .secret_label(text.span),
            ),
            url => Some(url),
        }
    }

    fn tls(&mut self, given: &Spanned<ends::Tls>) -> Option<Tls> {
        let [cert, key, ca] = [&given.cert, &given.key, &given.ca].map(|path| {
            optional(path, |path| match path.contains("-----BEGIN") {
                true => self.refuse(
                    Diagnostic::error("expected the path of a PEM file, not its text").label(given.span, ""),
                ),
                false => self.setting(path),
            })
        });
        match (cert?, key?) {
            (Some(_), None) => self.refuse(missing("key", given.span)),
            (None, Some(_)) => self.refuse(missing("cert", given.span)),
            (cert, key) => Some(Tls { cert, key, ca: ca? }),
        }
    }
}

/// An address that is looked up is checked at start-up.
fn check_listener(source: HttpSource, span: Span) -> Outcome<HttpSource> {
    match source.listen.0.as_literal().map(|listen| HttpSource::address(&listen)) {
        Some(None) => {
            Err(Diagnostic::error("expected a port, or an IP address and a port such as `0.0.0.0:8080`")
                .label(span, ""))
        }
        Some(Some(address)) if !address.ip().is_loopback() && !source.is_guarded() => {
            let error = Diagnostic::error("anyone who can reach this address could publish")
                .label(span, "not a loopback address");
            Err(error.help("set `token`, or `tls.ca` to ask for client certificates"))
        }
        _ => Ok(source),
    }
}
