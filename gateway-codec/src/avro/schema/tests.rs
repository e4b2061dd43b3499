use serde_json::json;

use super::*;

fn record(name: &str, fields: Value) -> Value {
    json!({"type": "record", "name": name, "fields": fields})
}

fn strict(documents: &[Value]) -> Schema {
    let parsed = Schema::parse(documents, Strictness::Strict);
    assert_eq!(parsed.errors, []);
    parsed.schema.unwrap()
}

fn places(problems: &[Problem]) -> Vec<(usize, &str)> {
    problems.iter().map(|problem| (problem.place.document, problem.place.pointer.as_str())).collect()
}

#[test]
fn a_type_shared_among_files_is_loaded_once_and_printed_inline() {
    let schema = strict(&[
        record("n.B", json!([{"name": "c", "type": "C"}, {"name": "d", "type": "D"}])),
        record("n.D", json!([{"name": "a", "type": "A"}])),
        record("n.C", json!([{"name": "a", "type": "A"}, {"name": "b", "type": ["null", "B"]}])),
        json!({"type": "fixed", "name": "A", "namespace": "n", "size": 2}),
        json!({"type": "record", "name": "Unused", "fields": 7}),
    ]);
    assert_eq!(schema.nodes().filter(|(_, node)| node.kind.name() == "n.A").count(), 1);
    assert_eq!(strict(&[schema.to_json()]).to_json(), schema.to_json());
    apache_avro::Schema::parse(schema.to_json()).unwrap();
}

#[test]
fn the_full_form_keeps_every_attribute() {
    let written = json!({"type": "record", "name": "R", "namespace": "a.b", "doc": "d", "aliases": ["Q"], "fields": [
        {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}, "default": 0, "pii": true},
        {"name": "e", "type": {"type": "enum", "name": "E", "namespace": "", "symbols": ["X"], "default": "X"}},
        {"name": "m", "type": {"type": "map", "values": {"type": "string", "avro.java.string": "String"}}},
    ]});
    let schema = strict(std::slice::from_ref(&written));
    assert_eq!(schema.to_json(), written);
    assert_eq!(schema[schema.root()].kind.named().unwrap().aliases, ["a.b.Q"]);
}

#[test]
fn all_errors_come_with_their_places() {
    let fields = json!([
        {"name": "a", "type": "Missing"},
        {"name": "a", "type": ["int", "int", ["long"]]},
        {"name": "b c", "type": "Other"},
    ]);
    let documents = [record("R", fields), json!({"type": "enum", "name": "Other", "symbols": ["A", "A"]})];
    let parsed = Schema::parse(&documents, Strictness::Strict);
    assert!(parsed.schema.is_none());
    assert_eq!(parsed.errors[0].message, "unknown type `Missing`");
    let expected = [
        (0, "/fields/0/type"),
        (0, "/fields/1/name"),
        (0, "/fields/1/type/1"),
        (0, "/fields/1/type/2"),
        (0, "/fields/2/name"),
        (1, "/symbols/1"),
    ];
    assert_eq!(places(&parsed.errors), expected);
}

#[test]
fn files_that_disagree_on_a_name_are_an_error() {
    let fixed = |size| json!({"type": "fixed", "name": "F", "size": size});
    strict(&[json!("F"), fixed(1), fixed(1)]);
    assert_eq!(Schema::parse(&[json!("F"), fixed(1), fixed(2)], Strictness::Strict).errors.len(), 1);
}

#[test]
fn a_bad_default_is_tolerated_only_in_a_writers_schema() {
    let documents = [record("R", json!([{"name": "s", "type": "string", "default": null}]))];
    assert_eq!(places(&Schema::parse(&documents, Strictness::Strict).errors), [(0, "/fields/0/default")]);
    let tolerated = Schema::parse(&documents, Strictness::Tolerant);
    assert!(tolerated.schema.is_some());
    assert_eq!(tolerated.warnings.len(), 1);
}

#[test]
fn an_endless_default_is_an_error() {
    let field = |name| json!({"name": name, "type": ["R", "null"], "default": {}});
    let parsed = Schema::parse(&[record("R", json!([field("a"), field("b")]))], Strictness::Strict);
    assert!(parsed.errors[0].message.ends_with("holds itself"), "{:?}", parsed.errors);
}

#[test]
fn defaults_take_the_first_branch_that_fits_and_bytes_are_code_points() {
    let schema = strict(&[json!(["null", "bytes"])]);
    let mut out = Vec::new();
    schema.encode_default(schema.root(), &json!("\u{ff}"), &mut out).unwrap();
    assert_eq!(out, [2, 2, 0xff]);
}

#[test]
fn a_misplaced_unknown_or_invalid_logical_type_warns_and_is_not_used() {
    let fields = json!([
        {"name": "a", "type": "int", "logicalType": "date"},
        {"name": "b", "type": {"type": "int", "logicalType": "age"}},
        {"name": "c", "type": {"type": "int", "logicalType": "timestamp-millis"}},
        {"name": "d", "type": {"type": "fixed", "name": "F", "size": 2, "logicalType": "decimal", "precision": 5}},
    ]);
    let parsed = Schema::parse(&[record("R", fields)], Strictness::Strict);
    assert_eq!(parsed.warnings.len(), 4);
    assert!(parsed.schema.unwrap().nodes().all(|(_, node)| node.logical.is_none()));
}

#[test]
fn records_that_plain_json_cannot_tell_apart_are_found() {
    let with = |name, field| record(name, json!([{"name": field, "type": "long"}]));
    let schema = strict(&[json!([with("Created", "id"), with("Moved", "to"), with("Deleted", "id")])]);
    assert_eq!(places(&schema.look_alike_branches()), [(0, "/2")]);
}

#[test]
fn a_long_chain_of_references_is_refused() {
    let link = |n: usize| record(&format!("R{n}"), json!([{"name": "next", "type": format!("R{}", n + 1)}]));
    let parsed = Schema::parse(&(0..5000).map(link).collect::<Vec<_>>(), Strictness::Tolerant);
    assert!(parsed.errors[0].message.contains("nested deeper"));
}

#[test]
fn a_name_without_a_namespace_is_not_printed_as_its_namesake() {
    let fixed = |size: usize| json!({"type": "fixed", "name": "F", "size": size});
    let inner = record("n.I", json!([{"name": "c", "type": fixed(2)}, {"name": "d", "type": ".F"}]));
    let schema =
        strict(&[record("R", json!([{"name": "a", "type": fixed(1)}, {"name": "b", "type": inner}]))]);
    assert!(strict(&[schema.to_json()]).encodes_like(&schema));
}
