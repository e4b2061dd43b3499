use serde_json::{Value, json};

use super::*;
use crate::Limits;
use crate::avro::{Options, Schema, Strictness, first_length, to_json};
use crate::json::Text;

fn parse(schema: &Value) -> Schema {
    Schema::parse(std::slice::from_ref(schema), Strictness::Strict).schema.unwrap()
}

fn read_bytes(writer: &Value, reader: &Value, datum: &[u8]) -> Result<Value> {
    let (mut resolved, mut text, mut scratch) =
        (Vec::new(), Vec::new(), Scratch::new(Limits { max_depth: 32, ..Limits::default() }));
    Resolution::new(&parse(writer), &parse(reader)).apply(datum, &mut resolved, &mut scratch)?.finish()?;
    to_json::<Text>(
        &parse(reader),
        Options { wrapped_unions: true, ..Options::default() },
        &resolved,
        &mut text,
        &mut scratch,
    )?;
    Ok(serde_json::from_slice(&text).unwrap())
}

fn read(writer: &Value, reader: &Value, value: Value) -> Result<Value> {
    let mut datum = Vec::new();
    let schema = parse(writer);
    schema.encode_default(schema.root(), &value, &mut datum).unwrap();
    read_bytes(writer, reader, &datum)
}

fn record(name: &str, fields: Value) -> Value {
    json!({"type": "record", "name": name, "fields": fields})
}

#[test]
fn fields_may_be_added_dropped_renamed_and_reordered() {
    let inner = record("I", json!([{"name": "x", "type": "int"}, {"name": "y", "type": "string"}]));
    let writer = record(
        "R",
        json!([{"name": "a", "type": "int"}, {"name": "gone", "type": {"type": "array", "items": inner}}, {"name": "i", "type": "I"}]),
    );
    let fields = [
        json!({"name": "new", "type": "string", "default": "d"}),
        json!({"name": "b", "aliases": ["a"], "type": "double"}),
        json!({"name": "i", "type": record("I", json!([{"name": "y", "type": "bytes"}, {"name": "x", "type": ["null", "long"]}]))}),
    ];
    for order in [[0, 1, 2], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let reader = record("R", order.map(|index| fields[index].clone()).into());
        let value = json!({"a": 300, "gone": [{"x": 1, "y": "z"}], "i": {"x": -2, "y": "s"}});
        assert_eq!(
            read(&writer, &reader, value).unwrap(),
            json!({"new": "d", "b": 300.0, "i": {"y": "s", "x": {"long": -2}}})
        );
    }
}

#[test]
fn symbols_and_branches_are_matched_by_name() {
    let symbols = |symbols: Value, default: Value| {
        let mut schema = json!({"type": "enum", "name": "E", "symbols": symbols});
        default.as_str().inspect(|_| schema["default"] = default.clone());
        schema
    };
    let writer = symbols(json!(["A", "B", "C"]), Value::Null);
    assert_eq!(read(&writer, &symbols(json!(["B", "A"]), Value::Null), json!("A")).unwrap(), "A");
    assert_eq!(read(&writer, &symbols(json!(["B", "A"]), json!("B")), json!("C")).unwrap(), "B");
    assert!(read(&writer, &symbols(json!(["B", "A"]), Value::Null), json!("C")).is_err());

    let [created, deleted] =
        ["Created", "Deleted"].map(|name| record(name, json!([{"name": "id", "type": "int"}])));
    let second = read_bytes(&json!([created, deleted]), &json!(["null", deleted, created]), b"\x02\x0e");
    assert_eq!(second.unwrap(), json!({"Deleted": {"id": 7}}));
    assert_eq!(read(&json!(["null", "int"]), &json!("long"), json!(7)).unwrap(), 7);
    assert!(read(&json!(["null", "int"]), &json!("long"), Value::Null).is_err());
}

#[test]
fn nothing_is_narrowed_or_read_in_another_unit() {
    let timestamp = |unit| json!({"type": "long", "logicalType": format!("timestamp-{unit}")});
    assert!(
        read(&json!("long"), &json!("int"), json!(1))
            .unwrap_err()
            .reason()
            .contains("`long` cannot be read as `int`")
    );
    assert!(read(&timestamp("millis"), &timestamp("micros"), json!(1)).is_err());
    let required = record("R", json!([{"name": "a", "type": ["null", "int"]}]));
    assert_eq!(read(&record("R", json!([])), &required, json!({})).unwrap_err().path(), "a");
}

#[test]
fn blocks_with_sizes_recursion_and_damage() {
    let array = |items| json!({"type": "array", "items": items});
    assert_eq!(
        read_bytes(&array("int"), &array("float"), b"\x03\x04\x02\x04\x02\x06\x00").unwrap(),
        json!([1.0, 2.0, 3.0])
    );
    let list =
        |kind| record("L", json!([{"name": "next", "type": ["null", "L"]}, {"name": "n", "type": kind}]));
    assert_eq!(
        read_bytes(&list("int"), &list("double"), b"\x02\x00\x02\x04").unwrap()["next"]["L"]["n"],
        1.0
    );
    assert!(
        read_bytes(&list("int"), &list("long"), &[2; 100_000]).unwrap_err().reason().contains("maxDepth")
    );
    assert!(read_bytes(&array("null"), &array("null"), b"\xfe\xff\xff\xff\x0f").is_err());
}

#[test]
fn empty_records_that_double_at_each_level_meet_the_limit() {
    let doubling = |[first, second]: [&str; 2]| {
        parse(&(1..50).fold(record("R0", json!([])), |inner, level| {
            let fields = json!([{"name": first, "type": inner}, {"name": second, "type": inner["name"]}]);
            record(&format!("R{level}"), fields)
        }))
    };
    let writer = doubling(["a", "b"]);
    let mut scratch = Scratch::new(Limits { max_message_bytes: 1000, ..Limits::default() });
    assert!(first_length(&writer, &[], &mut scratch).unwrap_err().reason().contains("maxMessageBytes"));
    for reader in [&writer, &doubling(["b", "a"])] {
        let error = Resolution::new(&writer, reader).apply(&[], &mut Vec::new(), &mut scratch).unwrap_err();
        assert!(error.reason().contains("maxMessageBytes"));
    }
}
