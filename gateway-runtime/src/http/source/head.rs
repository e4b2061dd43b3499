//! What a request's head decides: whether it is let in, and its messages' topic and headers.

use gateway_codec::message::Headers;
use hyper::header::{AUTHORIZATION, CONNECTION, CONTENT_ENCODING, HeaderMap, ORIGIN};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use percent_encoding::percent_decode_str;
use subtle::ConstantTimeEq;

use super::answer::Refusal;

/// They are about the connection or the body's transfer, and not about the message.
const TRANSPORT: [&str; 13] = [
    "accept",
    "accept-encoding",
    "connection",
    "content-encoding",
    "content-length",
    "expect",
    "host",
    "keep-alive",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "user-agent",
];
/// A header with one of these in its name is taken to hold a credential.
const CREDENTIALS: [&str; 11] = [
    "authoriz",
    "authentic",
    "cookie",
    "token",
    "secret",
    "password",
    "api-key",
    "apikey",
    "credential",
    "jwt",
    "proxy-",
];

pub fn admit(head: &Parts, token: Option<&str>) -> Result<(), Refusal> {
    if token.is_some_and(|token| !bears(&head.headers, token)) {
        return Err(Refusal::new(StatusCode::UNAUTHORIZED, "the bearer token is missing or wrong"));
    }
    if head.method != Method::POST && head.method != Method::PUT {
        return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "only POST and PUT are taken"));
    }
    // Any web page can make a browser post to loopback.
    if token.is_none() && head.headers.contains_key(ORIGIN) {
        return Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "a web page may post only to a source that has a `token`",
        ));
    }
    if head
        .headers
        .get_all(CONTENT_ENCODING)
        .iter()
        .any(|name| !name.as_bytes().eq_ignore_ascii_case(b"identity"))
    {
        return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "a compressed body is not taken"));
    }
    Ok(())
}

fn bears(headers: &HeaderMap, token: &str) -> bool {
    let parts =
        headers.get(AUTHORIZATION).and_then(|value| value.as_bytes().split_at_checked("Bearer ".len()));
    parts.is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case(b"Bearer ") && given.trim_ascii().ct_eq(token.as_bytes()).into()
    })
}

pub fn topic(head: &Parts) -> Result<String, Refusal> {
    let path = head.uri.path();
    let topic = percent_decode_str(path.strip_prefix('/').unwrap_or(path)).decode_utf8();
    topic.map(Into::into).map_err(|_| Refusal::new(StatusCode::BAD_REQUEST, "the path is not UTF-8"))
}

pub fn packed_headers(headers: &HeaderMap) -> Vec<u8> {
    let hop_by_hop =
        || headers.get_all(CONNECTION).iter().flat_map(|names| names.as_bytes().split(|it| *it == b','));
    let mut packed = Vec::new();
    for (name, value) in headers {
        let name = name.as_str();
        let is_left_out = TRANSPORT.contains(&name)
            || CREDENTIALS.iter().any(|word| name.contains(word))
            || hop_by_hop().any(|listed| listed.trim_ascii().eq_ignore_ascii_case(name.as_bytes()));
        if !is_left_out {
            Headers::pack(&mut packed, name.as_bytes(), Some(value.as_bytes()));
        }
    }
    packed
}
