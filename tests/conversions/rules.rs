//! The rules of conversion, one example at a time.

use serde_json::json;

use crate::{cbor, convert, read_cbor};

/// The text of one field, after its way to Avro through `encoder` and back through `decoder`.
fn through(encoder: &str, decoder: &str, field: &str, value: &str) -> Result<String, String> {
    let id = if encoder.starts_with("order") && field != "id" { "\"id\":1," } else { "" };
    let datum = convert(&format!("{encoder}-from-text"), format!("{{{id}\"{field}\":{value}}}"));
    let text = convert(&format!("{decoder}-to-text"), datum.map_err(|error| error.to_string())?).unwrap();
    let fields: std::collections::HashMap<&str, &serde_json::value::RawValue> =
        serde_json::from_slice(&text).unwrap();
    Ok(fields[field].get().to_owned())
}

fn assert_become(encoder: &str, decoder: &str, cases: &[(&str, &str, &str)]) {
    for (field, value, expected) in cases {
        assert_eq!(through(encoder, decoder, field, value).as_deref(), Ok(*expected), "{field}: {value}");
    }
}

fn assert_refused(schema: &str, cases: &[(&str, &str, &str)]) {
    for (field, value, reason) in cases {
        let error = through(schema, schema, field, value).expect_err(value);
        assert!(error.starts_with(field) && error.contains(reason), "{field}: {value}: {error}");
    }
}

#[test]
fn an_absent_field_takes_its_default_else_null_else_fails() {
    assert_eq!(convert("order-from-text", r#"{"id":1}"#).unwrap(), b"\x02\x00\x00\x00\x00\x02x\x00\x02\xff");
    assert_become(
        "order",
        "order",
        &[("note", "null", "null"), ("items", r#"[{"sku":""}]"#, r#"[{"sku":"","quantity":1}]"#)],
    );
    assert_eq!(convert("order-from-text", "{}").unwrap_err().path(), "id");
}

#[test]
fn an_error_has_the_path_and_never_the_value() {
    for (order, path) in [
        (json!({"id": 1, "items": [{"sku": "a"}, {"sku": "b", "quantity": "secret"}]}), "items[1].quantity"),
        (json!({"items": [{"quantity": 1}], "id": 1}), "items[0].sku"),
        (json!({"id": 1, "status": "secret"}), "status"),
        (json!({"id": 1, "tags": {"a": 1, "b c": ["secret"]}}), "tags[\"b c\"]"),
        (json!({"id": 1, "colour": "secret"}), "colour"),
    ] {
        for error in [convert("order-from-text", order.to_string()), convert("order-from-cbor", cbor(&order))]
        {
            let error = error.unwrap_err();
            assert_eq!(error.path(), path);
            assert!(!error.reason().contains("secret"), "{error}");
        }
    }
}

#[test]
fn a_repeated_key_fails() {
    let many: String = (0..500).map(|key| format!("\"k{key}\":1,")).collect();
    for (order, path) in [
        (r#"{"id":1,"id":1}"#, "id"),
        (r#"{"note":"a","id":1,"n\u006fte":"a"}"#, "note"),
        (r#"{"id":1,"tags":{"a":1,"b":1,"\u0061":1}}"#, "tags.a"),
        (&format!(r#"{{"id":1,"tags":{{{many}"k77":1}}}}"#), "tags.k77"),
    ] {
        let error = convert("order-from-text", order).unwrap_err();
        assert_eq!(error.to_string(), format!("{path}: this key is repeated"));
    }
}

#[test]
fn ignored_fields_are_still_checked() {
    let plain = convert("order-from-text", r#"{"id":1}"#);
    assert_eq!(convert("order-lenient-from-text", r#"{"x":{"y":[1,"}"]},"id":1,"z":null}"#), plain);
    assert!(convert("order-lenient-from-text", r#"{"x":[1,],"id":1}"#).is_err());
    assert!(convert("order-lenient-from-text", r#"{"id":1} x"#).is_err());
}

#[test]
fn numbers_are_exact_or_refused() {
    let cases = [
        ("id", "1.0", "1"),
        ("id", "1e2", "100"),
        ("id", "-0", "0"),
        ("id", "0e99999999999999999999", "0"),
        ("id", "\"007\"", "7"),
        ("id", "9007199254740993", "9007199254740993"),
        ("id", "-9223372036854775808", "-9223372036854775808"),
        ("id", "\"-12\"", "-12"),
        ("id", "\"12.0\"", "12"),
        ("weight", "\"-2.5\"", "-2.5"),
        ("weight", "0.1", "0.1"),
        ("weight", "-0.0", "-0.0"),
        ("weight", "\"-Infinity\"", "\"-Infinity\""),
        ("weight", "\"NaN\"", "\"NaN\""),
    ];
    assert_become("order", "order", &cases);
    let cases = [
        ("id", "1.5", "fraction"),
        ("id", "\"1.5\"", "fraction"),
        ("id", "\"12x\"", "not a number"),
        ("tags", r#"{"a":"2147483648"}"#, "range"),
        ("id", "1e-99999999999999999999", "fraction"),
        ("id", "9223372036854775808", "range"),
        ("id", "1e99999999999999999999", "range"),
        ("id", "01", "JSON"),
        ("id", "null", "found null"),
        ("tags", r#"{"a":2147483648}"#, "range"),
        ("weight", "1e39", "range"),
        ("weight", "\"inf\"", "not a number"),
        ("note", r#""\ud83d""#, "surrogate"),
        ("blob", "\"€\"", "byte"),
    ];
    assert_refused("order", &cases);
}

#[test]
fn a_value_takes_the_first_branch_that_holds_all_of_it() {
    let cases = [
        ("number", "5", r#"{"int":5}"#),
        ("number", "2147483648", r#"{"long":2147483648}"#),
        ("number", "0.1", r#"{"float":0.1}"#),
        ("number", "0.1234567891", r#"{"double":0.1234567891}"#),
        ("number", "0.1000000000000000000001", r#"{"double":0.1}"#),
        ("number", r#"{"long":5}"#, r#"{"long":5}"#),
        ("real", "9007199254740993", r#"{"long":9007199254740993}"#),
        ("text", "\"5\"", r#"{"string":"5"}"#),
        ("text", "\"yes\"", r#"{"Word":"yes"}"#),
        ("cell", "\"5\"", r#"{"int":5}"#),
        ("cell", "\"true\"", r#"{"boolean":true}"#),
        ("shape", r#"{"radius":1}"#, r#"{"Circle":{"radius":1}}"#),
        ("shape", r#"{"height":2,"width":1}"#, r#"{"Box":{"width":1,"height":2}}"#),
        ("shape", r#"{"radius":"1","Box":"b"}"#, r#"{"map":{"radius":"1","Box":"b"}}"#),
    ];
    assert_become("unions", "unions-wrapped", &cases);
    assert_become(
        "unions-lenient",
        "unions",
        &[
            ("shape", r#"{"radius":1,"x":2}"#, r#"{"radius":1}"#),
            ("shape", r#"{"radius":"1","x":"2"}"#, r#"{"radius":"1","x":"2"}"#),
        ],
    );
    assert_become("unions-wrapped", "unions", &[("shape", r#"{"map":{"radius":"1"}}"#, r#"{"radius":"1"}"#)]);
    let cases = [
        ("text", "true", "found a boolean"),
        ("cell", r#"{"int":1,"boolean":true}"#, "object"),
        ("shape", r#"{"width":1,"height":[]}"#, "shape.height: expected an int"),
    ];
    assert_refused("unions", &cases);
}

#[test]
fn logical_types_are_stored_as_the_specification_says() {
    const UUID: &str = "\"00010203-0405-0607-0809-0a0b0c0d0e0f\"";
    for (index, field, value, stored) in [
        (0, "price", "40.20", &b"\x04\x0f\xb4"[..]),
        (0, "price", "\"-1.28\"", b"\x02\x80"),
        (0, "price", "1.28", b"\x04\x00\x80"),
        (1, "huge", "-1e-10", &[0xff; 24]),
        (2, "big", "1.50", b"\x08\x04\x00\x96\x04"),
        (4, "rawUuid", UUID, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]),
        (5, "date", "\"2024-02-29\"", b"\x8c\xb5\x02"),
        (6, "time", "\"00:00:01\"", b"\xd0\x0f"),
        (8, "at", "\"1970-01-01T01:00:01+01:00\"", b"\xd0\x0f"),
        (9, "fineAt", "\"1969-12-31T23:59:59.999999999Z\"", b"\x01"),
        (11, "span", "\"P1Y2DT0.003S\"", &[12, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0]),
    ] {
        let expected = [&vec![0; index][..], &[2], stored, &vec![0; 12 - index]].concat();
        assert_eq!(convert("logical-from-text", format!("{{\"{field}\":{value}}}")), Ok(expected), "{value}");
    }
}

#[test]
fn logical_types_come_back_exactly_or_are_refused() {
    const HUGE: &str = "-1234567890123456789012345678901234567890.0123456789";
    assert_become(
        "logical",
        "logical",
        &[("price", "0.33", "0.33"), ("huge", HUGE, HUGE), ("at", "\"1970-01-01T00:00:01Z\"", "1000")],
    );
    let cases = [
        ("date", "-1", "\"1969-12-31\""),
        ("fineTime", "1", "\"00:00:00.000001\""),
        ("at", "1500", "\"1970-01-01T00:00:01.5Z\""),
        ("local", "\"2024-02-29T12:00:00\"", "\"2024-02-29T12:00:00\""),
        ("blob", "\"/w\"", "\"/w==\""),
    ];
    assert_become("logical-iso", "logical-iso", &cases);
    let cases = [
        ("price", "1.234", "scale"),
        ("price", "100.00", "precision"),
        ("big", "1e99999999999", "range"),
        ("uuid", "\"055b\"", "UUID"),
        ("date", "\"2023-02-30\"", "calendar"),
        ("date", "\"2024-02-29T10:00:00\"", "calendar"),
        ("at", "\"2024-02-29T10:00:00\"", "offset"),
        ("at", "\"2024-02-29T10:00:00.0001Z\"", "finer"),
        ("at", "\"2016-12-31T23:59:60Z\"", "leap second"),
        ("local", "\"2024-02-29T10:00:00+01:00\"", "offset"),
    ];
    assert_refused("logical", &cases);

    let datum = convert("logical-from-cbor", cbor(&json!({"price": 0.33, "huge": HUGE}))).unwrap();
    let back = read_cbor(&convert("logical-to-cbor", datum).unwrap());
    assert_eq!((&back["price"], &back["huge"]), (&json!(0.33), &json!(HUGE)));
}

#[test]
fn avro_in_several_blocks_is_read_and_broken_avro_is_refused() {
    assert_eq!(convert("nulls-to-text", b"\x02\x04\x00\x01\x02\x00\x00").unwrap(), b"[[null,null],[]]");
    for (datum, path) in [
        (&b"\x02\x04"[..], "status"),
        (b"\x02\x00\x02\x0aabc", "items[0].sku"),
        (b"\x02\x00\x02\x80\x80\x80\x80\x80\x40", "items[0].sku"),
        (b"\x02\x00\x02\x02\xff\x02\x00", "items[0].sku"),
        (b"\x02\x00\x02\x00\x80\x80\x80\x80\x10", "items[0].quantity"),
        (b"\x02\x00\x00\x00\x0e", "note"),
        (b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02", "id"),
        (b"\x02\x00\x00\x00\x02\x00\x00\x00", ""),
    ] {
        assert_eq!(convert("order-to-text", datum).unwrap_err().path(), path, "{datum:?}");
    }
}
