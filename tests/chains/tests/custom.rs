//! Custom converters, and `$Split`.

use gateway_runtime::codec::ValueType;
use gateway_runtime::codec::chain::Stage;
use gateway_runtime::codec::message::{Headers, Message};

use crate::{Runner, runners};

gateway_macros::deployment!("custom");

fn service(name: &str) -> Runner {
    runners(&DEPLOYMENT).into_iter().find(|runner| runner.plan.name == name).unwrap()
}

fn text(name: &str, input: &str) -> String {
    String::from_utf8(service(name).result(input.as_bytes())).unwrap()
}

#[test]
fn json_is_any_serde_type_and_a_misfit_has_its_path() {
    assert_eq!(text("total", r#"[{"sku": "a", "quantity": 2}, {"sku": "\n", "quantity": 3}]"#), "5");
    let rows = service("total").convert(ValueType::Json, br#"[{"sku": "a", "quantity": "private"}]"#);
    let error = &rows.failures()[0].fault.error;
    assert_eq!(error.path(), "[0].quantity");
    assert!(!error.to_string().contains("private") && error.full_reason().contains("private"));
}

#[test]
fn a_converter_filters_fails_or_panics_for_one_message_only() {
    let mut judge = service("judge");
    let dropped = judge.convert(ValueType::String, b"drop");
    assert!(dropped.is_empty() && dropped.failures().is_empty());
    for (input, detail) in [("refuse", "refuse is not allowed"), ("panic", "panic was sent")] {
        let fault = judge.convert(ValueType::String, input.as_bytes()).failures()[0].fault.clone();
        assert_eq!(fault.stage, Stage::Converter(0));
        assert!(fault.error.full_reason().contains(detail) && !fault.error.to_string().contains(detail));
    }
    assert_eq!(judge.result(b"keep"), b"keep");
}

#[test]
fn metadata_and_parameters_reach_the_function() {
    let mut packed = Vec::new();
    Headers::pack(&mut packed, b"Trace", Some(b"t"));
    let (key, headers) = (Some(&[0, 7][..]), Headers::from_packed(&packed));
    let message = Message {
        topic: "a/b",
        key,
        key_type: ValueType::Short,
        headers,
        value: Some(b"xy"),
        ..Message::default()
    };
    assert_eq!(service("label").run(&message).get(0).value.unwrap(), br#"<r>a/b Some("7") Some("t") 2</r>"#);
    assert_eq!(
        text("describe", "00000000-0000-0000-0000-000000000009"),
        r#"9 "{}\ Some("set") 2 [-128, 1] {"a": true}"#
    );
}

#[test]
fn a_record_is_its_struct_and_must_still_fit_its_schema() {
    let payment = |amount| {
        format!(r#"{{"paymentId":"00000000-0000-0000-0000-00000000000a","amount":{amount},"type":"CARD"}}"#)
    };
    let doubled = text("double", &payment("0.35"));
    assert!(
        doubled.ends_with(
            r#""amount":0.70,"type":"BANK_TRANSFER","reference":"0000000000000000000000000000000a"}"#
        ),
        "{doubled}"
    );
    let rows = service("double").convert(ValueType::Json, payment("99.99").as_bytes());
    assert_eq!(rows.failures()[0].fault.error.path(), "amount");
}

#[test]
fn each_element_succeeds_or_fails_alone() {
    let rows = service("split").convert(ValueType::Json, br#"[[1, "x", 3], 4, [], [5]]"#);
    assert_eq!(rows.iter().map(|row| row.value.unwrap()).collect::<Vec<_>>(), [b"1", b"3", b"5"]);
    let failed = rows.failures().iter().map(|failure| rows.element(failure.origin).unwrap());
    let failed: Vec<_> =
        failed.map(|element| (element.json, element.index, element.next_converter)).collect();
    assert_eq!(failed, [(&b"\"x\""[..], 1, 2), (b"4", 1, 1)]);
}

#[test]
fn a_malformed_array_gives_no_element_at_all() {
    let rows = service("split").convert(ValueType::Json, b"[[1], [true], [2");
    assert_eq!((rows.len(), rows.failures().len()), (0, 1));
    assert_eq!(rows.element(rows.failures()[0].origin), None);
}
