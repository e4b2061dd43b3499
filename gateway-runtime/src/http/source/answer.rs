//! What a sender is told.

use bytes::Bytes;
use gateway_manifest::Service;
use http_body_util::Full;
use hyper::StatusCode;
use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue, RETRY_AFTER, WWW_AUTHENTICATE};
use serde_json::{Value, json};

use crate::dead_letter::describe_stage;
use crate::spine::{Outcome, Refused};
use crate::stream;

pub type Response = hyper::Response<Full<Bytes>>;

pub struct Refusal {
    status: StatusCode,
    reason: String,
}

impl Refusal {
    pub fn new(status: StatusCode, reason: impl Into<String>) -> Self {
        Self { status, reason: reason.into() }
    }

    pub fn into_response(self) -> Response {
        let mut response = of_json(self.status, &json!({ "error": self.reason }));
        let advice = match self.status {
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
            StatusCode::METHOD_NOT_ALLOWED => Some((ALLOW, "POST, PUT")),
            StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, "1")),
            _ => None,
        };
        response.headers_mut().extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}

fn unconfirmed() -> Refusal {
    let reason = "the sink has not confirmed every message in time; some may still arrive";
    Refusal::new(StatusCode::SERVICE_UNAVAILABLE, reason)
}

pub fn of_messages(plan: &Service, outcome: &Outcome) -> Result<Response, Refusal> {
    let messages = outcome.settled().ok_or_else(unconfirmed)?;
    if outcome.failure_count == 0 {
        return Ok(of_json(StatusCode::OK, &json!({ "messages": messages })));
    }
    let describe = |Refused { number, position, element, fault }: &Refused| {
        let mut failure = json!({
            "message": number,
            "offset": position.offset,
            "row": position.row,
            "element": element,
            "step": describe_stage(plan, fault.stage),
            "reason": fault.error.to_string(),
        });
        failure.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
        failure
    };
    let answer = json!({
        "error": "bad data; whatever has not failed was delivered",
        "messages": messages,
        "failed": outcome.failure_count,
        "failures": outcome.failures.iter().map(describe).collect::<Vec<_>>(),
    });
    Ok(of_json(StatusCode::BAD_REQUEST, &answer))
}

/// For a `<Messages>` document, whose echo is `input`.
pub fn of_document(outcome: &Outcome, input: Bytes) -> Result<Response, Refusal> {
    match stream::cause_of_failure(outcome) {
        Some(cause) => Err(Refusal::new(StatusCode::BAD_REQUEST, cause)),
        None => {
            outcome.settled().map(|_| new(StatusCode::OK, "application/xml", input)).ok_or_else(unconfirmed)
        }
    }
}

/// The publisher's status.
pub fn add_status(response: &mut Response) {
    let status = if response.status().is_success() { "1" } else { "-1" };
    response.headers_mut().insert("gateway-status", HeaderValue::from_static(status));
}

fn of_json(status: StatusCode, body: &Value) -> Response {
    new(status, "application/json", format!("{body}\n").into())
}

fn new(status: StatusCode, content_type: &'static str, body: Bytes) -> Response {
    let mut response = Response::new(Full::new(body));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
