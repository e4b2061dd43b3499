//! Compares what a case expects with what came of it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use clap::builder::styling::{AnsiColor, Style};
use gateway_compiler::{Case, Expected};
use gateway_manifest::rehearsal::{Outcome, Output, Payload};
use serde_json::{Value, json};
use similar::TextDiff;

/// `None` if the case has passed.
pub fn diff(case: &Case, outcome: &Outcome) -> Option<String> {
    let mut expected: Vec<Value> = Vec::new();
    let mut actual: Vec<Value> = Vec::new();
    for index in 0..case.expected.len().max(outcome.outputs.len()) {
        let (wanted, given) = (case.expected.get(index), outcome.outputs.get(index));
        let values =
            [wanted.and_then(|it| it.value.as_ref()?.as_ref()), given.and_then(|it| it.value.as_ref())];
        let is_json = values.iter().any(|value| matches!(value, Some(Payload::Json(_))));
        expected.extend(wanted.map(|wanted| of_expected(wanted, is_json)));
        let mut given = given.map(|given| of_output(given, is_json));
        if let Some((Value::Object(given), wanted)) = given.as_mut().zip(expected.get(index)) {
            given.retain(|key, _| wanted.get(key).is_some());
        }
        actual.extend(given);
    }
    let whole_reason = |(index, part): (usize, &String)| {
        outcome.failures.get(index).filter(|reason| reason.contains(part)).unwrap_or(part).clone()
    };
    let failures: Vec<String> = case.failures.iter().enumerate().map(whole_reason).collect();
    let [expected, actual] =
        [(expected, &failures), (actual, &outcome.failures)].map(|(messages, failures)| {
            format!("{:#}\n", tidy(json!({ "expect": messages, "fails": failures })))
        });
    (expected != actual).then(|| {
        coloured(
            &TextDiff::from_lines(&expected, &actual).unified_diff().header("expected", "actual").to_string(),
        )
    })
}

fn of_expected(wanted: &Expected, is_json: bool) -> Value {
    let members = [
        ("topic", wanted.topic.as_deref().map(Value::from)),
        ("key", wanted.key.as_deref().map(Value::from)),
        ("headers", wanted.headers.as_ref().map(|headers| headers.iter().cloned().collect())),
        ("value", wanted.value.as_ref().map(|value| of_payload(value.as_ref(), is_json))),
    ];
    members.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn of_output(given: &Output, is_json: bool) -> Value {
    let headers: Value = given.headers.iter().cloned().collect();
    json!({ "topic": given.topic, "key": given.key, "headers": headers, "value": of_payload(given.value.as_ref(), is_json) })
}

fn of_payload(payload: Option<&Payload>, is_json: bool) -> Value {
    let bytes = match payload {
        None => return Value::Null,
        Some(Payload::Json(text) | Payload::Text(text)) => text.as_bytes(),
        Some(Payload::Bytes(bytes)) => bytes,
    };
    match str::from_utf8(bytes) {
        Ok(text) => serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .ok()
            .filter(|_| is_json)
            .unwrap_or(text.into()),
        Err(_) => json!({ "base64": BASE64_STANDARD.encode(bytes) }),
    }
}

/// Neither the order of keys nor the spelling of a number counts.
fn tidy(value: Value) -> Value {
    const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;
    match value {
        Value::Array(items) => items.into_iter().map(tidy).collect(),
        Value::Object(mut members) => {
            members.sort_keys();
            members.into_iter().map(|(key, value)| (key, tidy(value))).collect()
        }
        _ => match value.as_f64() {
            Some(number) if number.fract() == 0.0 && number.abs() < LARGEST_EXACT => (number as i64).into(),
            _ => value,
        },
    }
}

fn coloured(diff: &str) -> String {
    let paint = |line: &str| {
        let style = match line.chars().next() {
            Some('-') => AnsiColor::Red.on_default(),
            Some('+') => AnsiColor::Green.on_default(),
            _ => Style::new(),
        };
        format!("  {style}{line}{style:#}\n")
    };
    diff.lines().map(paint).collect()
}
