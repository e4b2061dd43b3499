use serde_json::{Value, json};

use super::*;
use crate::json::{Cbor, Scratch, Text, transcode};
use crate::{Limits, Result};

fn read_with(options: ReadOptions, csv: impl AsRef<[u8]>) -> Result<Value> {
    let (mut text, mut cbor, mut again) = (Vec::new(), Vec::new(), Vec::new());
    Reader::<Text>::new(options.clone(), Limits::default()).convert(csv.as_ref(), &mut text)?;
    Reader::<Cbor>::new(options, Limits::default()).convert(csv.as_ref(), &mut cbor)?;
    transcode::<Cbor, Text>(&cbor, &mut again, &mut Scratch::new(Limits::default()))?;
    assert_eq!(text, again);
    Ok(serde_json::from_slice(&text).unwrap())
}

fn read(csv: &str) -> Result<Value> {
    read_with(ReadOptions::default(), csv)
}

fn named(headers: &[&str]) -> Option<Vec<String>> {
    Some(headers.iter().map(|name| (*name).to_owned()).collect())
}

fn write(options: WriteOptions, json: &Value) -> Result<String> {
    let mut out = Vec::new();
    Writer::new(options).convert::<Text>(
        json.to_string().as_bytes(),
        &mut out,
        &mut Scratch::new(Limits::default()),
    )?;
    Ok(String::from_utf8(out).unwrap())
}

#[test]
fn a_table_as_people_save_it_gives_the_clean_result() {
    for csv in [
        "a,b\n1,x y\n",
        "\u{feff}a,b\r\n1,x y",
        "a;b\r1;x y\r",
        "a\tb\n\n1\tx y\n  \n",
        "sep=|\r\na|b\r\n1|x y\r\n",
        "a, b\n1, \"x y\"\n",
        "\"a\",\"b\"\n\"1\",\"x y\"\n",
        "a,b,,\n1,x y,,\n,,,\n",
        ";\na ;b \n1;x y\n;\n",
    ] {
        assert_eq!(read(csv).unwrap(), json!([{"a": "1", "b": "x y"}]), "{csv:?}");
    }
}

#[test]
fn cells_stay_text_and_a_comma_may_be_a_decimal_point() {
    assert_eq!(read("a;b\n1,5;007").unwrap(), json!([{"a": "1,5", "b": "007"}]));
    assert_eq!(read("a;b, net\n1;2").unwrap(), json!([{"a": "1", "b, net": "2"}]));
    assert_eq!(read("note\nx; y\n5\" pipe").unwrap(), json!([{"note": "x; y"}, {"note": "5\" pipe"}]));
    let headers = ReadOptions { headers: named(&["a", "b"]), ..ReadOptions::default() };
    assert_eq!(read_with(headers, "1,5;2,5").unwrap(), json!([{"a": "1,5", "b": "2,5"}]));
    assert_eq!(read("").unwrap(), json!([]));
}

#[test]
fn a_header_takes_the_spelling_that_a_later_step_knows() {
    let options =
        ReadOptions { expected_names: named(&["sku", "mJ", "MJ"]).unwrap(), ..ReadOptions::default() };
    assert_eq!(read_with(options, "SKU,mJ,MJ\n1,2,3").unwrap(), json!([{"sku": "1", "mJ": "2", "MJ": "3"}]));
}

#[test]
fn what_is_malformed_or_ambiguous_names_its_cause() {
    for (csv, cause) in [
        ("a,b,a\n1,2,3", "two columns have this name"),
        ("a,b\n1,2\n\n1,2,3", "row 4 has 3 cells"),
        ("a,b\n1", "row 2 has 1 cell"),
        ("a,b\n1,\"2\n", "row 2: a quote is never closed"),
        ("a,b\n\"1\"x,2", "row 2: text follows"),
        ("Report\n\na;b\n1;2", "`skipRows`"),
        ("Report,,\na,b,c\n1,2,3", "`skipRows`"),
        ("a,b;c\n1,2;3", "`delimiter`"),
    ] {
        assert!(read(csv).unwrap_err().to_string().contains(cause), "{csv:?}: {:?}", read(csv));
    }
    assert!(
        read_with(ReadOptions::default(), b"a,b\n1,2\n3,\xe9\n")
            .unwrap_err()
            .reason()
            .contains("row 3 is not UTF-8")
    );
    let skipping = ReadOptions { skip_rows: 1, ..ReadOptions::default() };
    assert_eq!(read_with(skipping, "Sales, March\n\na;b\n1;2").unwrap(), json!([{"a": "1", "b": "2"}]));
}

#[test]
fn one_reader_follows_each_message_s_header() {
    let mut reader = Reader::<Text>::new(ReadOptions::default(), Limits::default());
    for csv in ["a,b\n1,2", "a,b\n3,4", "a,b,c\n1,2,3", "a;b\n1;2", "a\n1", "a\n1;2\n3;4", "", "a,b"] {
        let mut out = Vec::new();
        let again = reader.convert(csv.as_bytes(), &mut out).map(|()| serde_json::from_slice(&out).unwrap());
        assert_eq!(again, read(csv));
    }
}

#[test]
fn any_table_survives_our_writer_and_the_csv_crate_s() {
    let mut random = fastrand::Rng::with_seed(1);
    let bare = ReadOptions { headers: named(&[]), delimiter: Some(b','), ..ReadOptions::default() };
    for _ in 0..3000 {
        let width = random.usize(1..4);
        let mut cell = |_| {
            (0..random.usize(..4))
                .map(|_| *random.choice(&["a", "é", ",", "\"", "\r\n", "\n", " ", "0123456789"]).unwrap())
                .collect()
        };
        let table: Vec<Vec<String>> = (0..3).map(|_| (0..width).map(&mut cell).collect()).collect();
        let ours = write(WriteOptions::default(), &json!(table)).unwrap();
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(ours.as_bytes());
        assert_eq!(reader.deserialize().collect::<Result<Vec<Vec<String>>, _>>().unwrap(), table);
        let mut writer =
            csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
        table.iter().for_each(|row| writer.write_record(row).unwrap());
        for text in [ours.into_bytes(), writer.into_inner().unwrap()] {
            assert_eq!(read_with(bare.clone(), text).unwrap(), json!(table));
        }
    }
}

#[test]
fn no_text_makes_the_reader_panic() {
    let mut random = fastrand::Rng::with_seed(2);
    let pieces: [&[u8]; 11] =
        [b"a", b",", b";", b"\t", b"\"", b"\n", b"\r", b" ", b"sep=", "é".as_bytes(), b"\xc3"];
    let converted = (0..20_000).filter(|_| {
        let csv: Vec<u8> =
            (0..random.usize(..14)).flat_map(|_| random.choice(pieces).unwrap().to_vec()).collect();
        read_with(ReadOptions { skip_rows: random.usize(..2), ..ReadOptions::default() }, csv).is_ok()
    });
    assert!(converted.count() > 1000);
}

#[test]
fn columns_follow_the_headers() {
    let options = WriteOptions { headers: named(&["a", "b"]), ..WriteOptions::default() };
    let rows = json!([{"b": 2.5, "a": true}, {"a": null, "b": "x"}, {"a": 1}]);
    assert_eq!(write(options.clone(), &rows).unwrap(), "a,b\ntrue,2.5\n,x\n1,\n");
    assert_eq!(write(options.clone(), &json!({"a": 1})).unwrap(), "a,b\n1,\n");
    assert_eq!(write(options.clone(), &json!([{"a": {"x": 1}}])).unwrap_err().path(), "[0].a");
    assert_eq!(write(options.clone(), &json!([{"c": 1}])).unwrap_err().path(), "[0].c");
    assert!(write(options, &json!([[1]])).is_err());
}

#[test]
fn keys_may_come_in_any_order_or_not_at_all_but_not_twice() {
    let (mut random, mut names) = (fastrand::Rng::with_seed(3), ["a", "b", "c", "d"]);
    let options = WriteOptions { headers: named(&names), ..WriteOptions::default() };
    let (mut rows, mut expected) = (Vec::new(), "a,b,c,d\n".to_owned());
    for number in 0..500 {
        let kept = random.usize(..4);
        random.shuffle(&mut names[kept..]);
        let present = &names[..random.usize(1..=4)];
        rows.push(Value::from_iter(present.iter().map(|name| (*name, format!("{name}{number}")))));
        let cell = |name| if present.contains(&name) { format!("{name}{number}") } else { String::new() };
        expected += &(["a", "b", "c", "d"].map(cell).join(",") + "\n");
    }
    assert_eq!(write(options.clone(), &rows.into()).unwrap(), expected);

    let scratch = &mut Scratch::new(Limits::default());
    let error = Writer::new(options).convert::<Text>(br#"{"a":null,"a":1}"#, &mut Vec::new(), scratch);
    assert_eq!(error.unwrap_err().reason(), "this key is repeated");
}

#[test]
fn only_text_that_would_run_is_escaped() {
    let options = WriteOptions { escape_formulas: Some(true), ..WriteOptions::default() };
    let row = json!([["=1+1", "+A1", "-2+3", "@x", " =1", "\t1", "=\"a\"", -5, "-5", "+1.5e3", "-", "a=b"]]);
    assert_eq!(
        write(options, &row).unwrap(),
        "'=1+1,'+A1,'-2+3,'@x,' =1,'\t1,\"'=\"\"a\"\"\",-5,-5,+1.5e3,-,a=b\n"
    );
}
