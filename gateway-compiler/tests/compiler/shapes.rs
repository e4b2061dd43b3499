use crate::support::{Compiled, ORDER, TO_ORDER, files, service};

const CSV: &str = "stdin: {valueType: STRING}";
const OUT: &str = "stdout: {}";

/// From a record with `from`'s fields, through JSON, to one with `to`'s.
fn between(from: &str, to: &str, parameters: &str) -> Compiled {
    let record = |fields| format!(r#"{{"type": "record", "name": "R", "fields": [{fields}]}}"#);
    let pipeline = format!(
        "services:\n- serviceName: a\n  from: {{stdin: {{valueType: AVRO, schemaFilePath: a.avsc}}}}\n  to: {{stdout: {{}}}}
  payloadConverters: [$Avro_to_JSON, {{name: $JSON_to_Avro, parameters: {{schemaFilePath: b.avsc, {parameters}}}}}]"
    );
    files(&[("a.yaml", pipeline), ("a.avsc", record(from)), ("b.avsc", record(to))])
}

fn field(name: &str, kind: &str) -> String {
    format!(r#"{{"name": "{name}", "type": {kind}}}"#)
}

#[test]
fn one_schema_s_json_is_checked_against_the_next() {
    let (a, b) = (field("a", r#""int""#), field("b", r#""string""#));
    between(&a, &format!("{a}, {b}"), "").fails_with(&["requires `b`", "b.avsc:1:", "a default"]);
    between(&format!("{a}, {b}"), &a, "").fails_with(&["always has `b`", "ignoreUnknownJsonFields"]);
    between(&a, &field("a", r#""string""#), "").fails_with(&["at `a`: expected `string`, found a number"]);
    between(&format!("{a}, {b}"), &a, "ignoreUnknownJsonFields: true").services();
    between(&a, &format!("{a}, {}", field("b", r#"["null", "int"]"#)), "").services();
}

#[test]
fn what_some_message_could_pass_is_accepted() {
    let recursive = r#"["null", "R"]"#;
    for (from, to) in [
        (r#""long""#, r#""int""#),
        (r#""string""#, r#""double""#),
        (r#"["null", "int", "boolean"]"#, r#""int""#),
        (recursive, recursive),
        (
            r#"{"type": "map", "values": "int"}"#,
            recursive.replace("\"R\"", r#"{"type": "record", "name": "S", "fields": []}"#).as_str(),
        ),
    ] {
        between(&field("a", from), &field("a", to), "").services();
    }
}

#[test]
fn csv_s_array_needs_a_split_and_its_columns_are_checked() {
    service(CSV, &format!("$CSV_to_JSON, {TO_ORDER}"), OUT)
        .fails_with(&["found an array", "add `$Split` before"]);
    let with = |headers| {
        service(
            CSV,
            &format!("{{name: $CSV_to_JSON, parameters: {{headers: {headers}}}}}, $Split, {TO_ORDER}"),
            OUT,
        )
    };
    with("[orderId, quantity]").services();
    with("[orderId, quantiy]").fails_with(&["requires `quantity`", "has `quantiy`"]);
    with("[]").fails_with(&["found an array"]);
    with("[a, a]").fails_with(&["set twice"]);
}

#[test]
fn other_steps_check_shapes_too() {
    let after_order = |rest: &str, to| {
        service("stdin: {valueType: JSON}", &format!("{TO_ORDER}, $Avro_to_JSON, {rest}"), to)
    };
    after_order("$Split", OUT).fails_with(&["expected an array, found an object"]);
    after_order("$JSON_to_String, $Object_to_Long", OUT).fails_with(&["expected a number"]);
    after_order("$JSON_to_CSV_String", OUT).fails_with(&["`headers`"]);
    after_order("{name: $JSON_to_CSV_String, parameters: {headers: [orderId]}}", OUT)
        .fails_with(&["always has `quantity`"]);
    after_order("$JSON_to_String", "file: {path: '${value.orderID}'}")
        .fails_with(&["did you mean `orderId`"]);
}

#[test]
fn a_file_sink_must_not_feed_its_source() {
    let between = |from: &str, to: &str| {
        service(&format!("file: {{valueType: JSON, {from}}}"), "", &format!("file: {{path: '{to}'}}"))
    };
    between("path: a.json", "./a.json").fails_with(&["loop"]);
    between("path: in/", "in/out.json").fails_with(&["loop"]);
    between("path: in, pattern: '*.JSON'", "in/all.json").fails_with(&["loop"]);
    between("path: in, pattern: '*.json'", "in/copy-${topic}").fails_with(&["loop"]);
    between("path: in, moveTo: in/", "out.json").fails_with(&["loop"]);
    between("path: in, pattern: '*.json'", "in/${topic}.txt").services();
    between("path: in", "in/done/${topic}").services();
}

#[test]
fn a_schema_s_doubtful_parts_are_warned_of_and_its_faults_refused() {
    let with = |schema: &str| {
        let pipeline = format!(
            "services: [{{serviceName: a, from: {{stdin: {{valueType: JSON}}}}, payloadConverters: [{TO_ORDER}], to: {{stdout: {{}}}}}}]"
        );
        files(&[("a.yaml", pipeline.as_str()), ("order.avsc", schema)])
    };
    let twin = |name| ORDER.replace("\"Order\"", name);
    assert!(
        with(&format!("[{}, {}]", twin("\"Created\""), twin("\"Deleted\""))).warnings[0]
            .contains("cannot tell")
    );
    assert!(
        with(&ORDER.replace(r#""int""#, r#""int", "logicalType": "date""#)).warnings[0]
            .contains("logicalType")
    );
    assert!(with(r#"{"type": "int", "logicalType": "colour"}"#).warnings[0].contains("colour"));
    with(&ORDER.replace(r#""string""#, r#""string", "default": null"#))
        .fails_with(&["default", "order.avsc:2:"]);
}
