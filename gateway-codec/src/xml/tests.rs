use serde_json::{Value, json};

use super::*;
use crate::json::Text;
use crate::{Limits, Result};

fn convert(options: &Options, xml: &str) -> Result<Value> {
    let mut out = Vec::new();
    Reader::new(options.clone(), Limits::default()).convert::<Text>(xml.as_bytes(), &mut out)?;
    Ok(serde_json::from_slice(&out).unwrap())
}

fn plain(xml: &str) -> Result<Value> {
    convert(&Options::default(), xml)
}

#[test]
fn a_declared_array_has_one_shape_however_long_it_is() {
    let options = Options { arrays: vec!["i".into(), "a/b".into()], ..Options::default() };
    assert_eq!(convert(&options, "<r><i>1</i></r>").unwrap(), json!({"i": ["1"]}));
    let apart = convert(&options, "<r><i>1</i><b/><a><b/></a><i>2</i></r>").unwrap();
    assert_eq!(apart.to_string(), r#"{"i":["1","2"],"b":"","a":{"b":[""]}}"#);
    assert!(
        plain("<r><i>1</i><i>2</i></r>").unwrap_err().to_string().contains("i: this element is repeated")
    );
}

#[test]
fn many_names_and_similar_ones_keep_their_order() {
    let filler = "x".repeat(31);
    let similar = vec![format!("a{filler}b"), format!("b{filler}a")];
    for names in [similar, (0..200).rev().map(|number| format!("n{number}")).collect()] {
        let elements = |text: &str| names.iter().map(|it| format!("<{it}>{text}</{it}>")).collect::<String>();
        let options = Options { arrays: names.clone(), ..Options::default() };
        for texts in [&["1"][..], &["1", "2"]] {
            let xml = format!("<r>{}</r>", texts.iter().map(|text| elements(text)).collect::<String>());
            let expected: Value = names.iter().map(|name| (name, texts)).collect();
            assert_eq!(convert(&options, &xml).unwrap().to_string(), expected.to_string());
        }
    }
}

#[test]
fn a_schema_decides_what_is_an_array_or_an_object() {
    let item = json!({"type": "record", "name": "I", "fields": [{"name": "id", "type": ["null", "int"]}, {"name": "value", "type": "string"}]});
    let schema = json!({"type": "record", "name": "R", "fields": [{"name": "i", "type": {"type": "array", "items": item}}]});
    let options = Options { schema: Some(schema.to_string()), ..Options::default() };
    for (xml, items) in [
        ("<r/>", json!([])),
        ("<r><i>x</i></r>", json!([{"value": "x"}])),
        ("<r><i id='1'>x</i><i>y</i></r>", json!([{"id": "1", "value": "x"}, {"value": "y"}])),
        ("<r><i><value>x</value></i></r>", json!([{"value": "x"}])),
        ("<r><i><entry>x</entry><entry>y</entry></i></r>", json!([{"value": "x"}, {"value": "y"}])),
    ] {
        assert_eq!(convert(&options, xml).unwrap(), json!({"i": items}), "{xml}");
    }
    assert!(
        convert(&options, "<r><i id='1'><id>2</id></i></r>")
            .unwrap_err()
            .reason()
            .contains("attributePrefix")
    );
}

#[test]
fn text_stays_text_and_nothing_is_lost() {
    assert_eq!(plain("<r><c>007</c><d> 0E42 </d></r>").unwrap(), json!({"c": "007", "d": " 0E42 "}));
    assert_eq!(
        plain("<r id='1'>x<id>2</id><a/></r>").unwrap(),
        json!({"@id": "1", "id": "2", "a": "", "#text": "x"})
    );
    assert_eq!(plain("<r>a&amp;&#233;<!-- no --><![CDATA[<b>]]>\r\n</r>").unwrap(), json!("a&é<b>\n"));
    assert_eq!(plain("<r xmlns:xsi='s'><a xsi:nil='true'/></r>").unwrap(), json!({"a": null}));
}

#[test]
fn prefixes_and_layout_make_no_difference() {
    for xml in [
        "<r><a>1</a></r>",
        "\u{feff}<?xml version='1.0'?>\r\n<!DOCTYPE r>\r\n<r>\r\n  <a>1</a>\r\n</r>\r\n",
        "<p:r xmlns:p='urn:x' xmlns:q='urn:x'><q:a>1</q:a></p:r>",
    ] {
        assert_eq!(plain(xml).unwrap(), json!({"a": "1"}), "{xml}");
    }
}

#[test]
fn entities_and_malformed_documents_are_refused() {
    for (xml, cause) in [
        ("<!DOCTYPE r [<!ENTITY e SYSTEM 'x.txt'>]><r>&e;</r>", "DOCTYPE"),
        ("<r>&nbsp;</r>", "entities"),
        ("<r>\n<a></b></r>", "line 2"),
        ("<r><a>", "never closed"),
        ("<r/><r/>", "one root"),
        ("<r/>x", "outside"),
        ("", "no element"),
        ("<r>a & b</r>", "&amp;"),
        ("<r a='1' a='2'/>", "two attributes"),
        ("<r a=1/>", "attribute"),
        (&"<a>".repeat(100_000), "maxDepth"),
    ] {
        assert!(plain(xml).unwrap_err().to_string().contains(cause), "{:?}", plain(xml));
    }
}
