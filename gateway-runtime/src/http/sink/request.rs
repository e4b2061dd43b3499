//! Makes a request of a row: its URL, headers and body.

use anyhow::{Context, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use gateway_codec::envelope::{Envelope, content_type};
use gateway_codec::message::Message;
use gateway_codec::rows::Row;
use gateway_codec::template::{Part, Target, Template};
use gateway_codec::{Error, Result, ValueType, scalar};
use gateway_manifest::{HttpSink, Service};
use http_body_util::Full;
use hyper::header::{
    ACCEPT, AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HOST, HeaderMap, HeaderName, HeaderValue,
    TRANSFER_ENCODING, USER_AGENT,
};
use hyper::{Method, Uri};
use percent_encoding::percent_decode_str;
use url::{Position, Url};

pub type Request = hyper::Request<Full<Bytes>>;

/// The URL as far as it is the same for every message, which must cover the host.
pub fn base_url(url: &Template) -> anyhow::Result<Url> {
    let fixed: Vec<_> = url.parts.iter().take_while(|part| matches!(part, Part::Text(_))).collect();
    let start: String = fixed.iter().map(ToString::to_string).collect();
    let base = Url::parse(&start).context("`url` is invalid")?;
    ensure!(matches!(base.scheme(), "http" | "https"), "`url` must start with http:// or https://");
    let keeps_host =
        Url::parse(&format!("{start}x")).is_ok_and(|longer| longer.authority() == base.authority());
    ensure!(
        fixed.len() == url.parts.len() || keeps_host,
        "a message must not choose the host: in `url`, put a `/` after the host and before any token"
    );
    Ok(base)
}

pub struct RequestBuilder {
    url: Template,
    /// The path and query, if the URL has no tokens.
    fixed_target: Option<Uri>,
    fixed_headers: HeaderMap,
    headers: Vec<(HeaderName, Template)>,
    envelope: Option<Envelope>,
    is_csv: bool,
}

impl RequestBuilder {
    pub fn new(plan: &Service, settings: &HttpSink, base: &Url) -> anyhow::Result<Self> {
        let (mut fixed_headers, mut headers) = (HeaderMap::new(), Vec::new());
        for (name, value) in &settings.headers {
            let invalid = || format!("the header {name:?} is not valid in HTTP");
            let name = HeaderName::try_from(name).with_context(invalid)?;
            let text = HeaderValue::try_from(value.to_string()).with_context(invalid)?;
            let is_fixed = value.as_literal().is_some();
            let is_transport =
                name == CONTENT_LENGTH || name == TRANSFER_ENCODING || name == HOST && !is_fixed;
            ensure!(!is_transport, "the header {name:?} is the client's own to set");
            if is_fixed {
                fixed_headers.append(name, text);
            } else {
                headers.push((name, value.clone()));
            }
        }
        for (name, value) in default_headers(base) {
            if !headers.iter().any(|(own, _)| *own == name) {
                fixed_headers.entry(name).or_insert(value.try_into().context("`url` is invalid")?);
            }
        }
        let fixed_target = settings.url.as_literal().map(|_| target_of(base).context("`url` is too long"));
        Ok(Self {
            url: settings.url.clone(),
            fixed_target: fixed_target.transpose()?,
            fixed_headers,
            headers,
            envelope: crate::stream::envelope_of(plan),
            is_csv: plan.csv_header.is_some(),
        })
    }

    pub fn build(&mut self, message: &Message<'_>, row: &Row<'_>) -> Result<Request> {
        let render = |template: &Template, target| {
            let mut text = Vec::new();
            template.render(message, row.fields, target, &mut text).map(|()| text)
        };
        let target = match &self.fixed_target {
            Some(target) => target.clone(),
            None => Url::parse(scalar::utf8(&render(&self.url, Target::Url)?)?)
                .ok()
                .and_then(|url| target_of(&url))
                .ok_or_else(|| Error::new("its URL would be invalid or too long"))?,
        };
        let mut headers = self.fixed_headers.clone();
        for (name, value) in &self.headers {
            let value = HeaderValue::try_from(render(value, Target::HttpHeader)?);
            headers.append(
                name,
                value.map_err(|_| Error::new(format!("the header {name:?} would be invalid")))?,
            );
        }
        let mut body = Vec::new();
        let content_type = if let Some(envelope) = &mut self.envelope {
            envelope.write(message, row, &mut body)?;
            Some(content_type(ValueType::Json, false))
        } else {
            body.extend_from_slice(row.value.unwrap_or_default());
            row.value.map(|_| content_type(row.value_type, self.is_csv))
        };
        if let Some(content_type) = content_type {
            headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(content_type));
        }
        // The client leaves out a length of 0, which some servers insist on.
        headers.insert(CONTENT_LENGTH, body.len().into());
        let mut request = Request::new(body.into());
        (*request.method_mut(), *request.uri_mut(), *request.headers_mut()) = (Method::POST, target, headers);
        Ok(request)
    }
}

fn target_of(url: &Url) -> Option<Uri> {
    url[Position::BeforePath..Position::AfterQuery].parse().ok()
}

fn default_headers(url: &Url) -> Vec<(HeaderName, String)> {
    let mut headers = vec![
        (HOST, url[Position::BeforeHost..Position::AfterPort].to_owned()),
        (ACCEPT, "*/*".to_owned()),
        (USER_AGENT, concat!("gatewayc/", env!("CARGO_PKG_VERSION")).to_owned()),
    ];
    if !url.username().is_empty() || url.password().is_some() {
        let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let login = BASE64_STANDARD.encode(percent_decode_str(&login).collect::<Vec<_>>());
        headers.push((AUTHORIZATION, format!("Basic {login}")));
    }
    headers
}
