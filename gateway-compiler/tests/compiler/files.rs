use crate::support::{CONNECTIONS, ORDER, TO_ORDER, files, service, yaml};

fn one_service(name: &str, schema: &str) -> String {
    let converter = TO_ORDER.replace("order.avsc", schema);
    format!(
        "services:\n- serviceName: {name}\n  from: {{diffusion: {{selector: a}}}}\n  payloadConverters: [{converter}]\n  to:\n    kafka:\n"
    )
}

#[test]
fn the_files_of_a_folder_are_merged() {
    let (a, b) = (one_service("a", "order.avsc"), one_service("b", "order.avsc"));
    let all = [
        ("a.yaml", &*a),
        ("b.YML", &b),
        ("c.yaml", CONNECTIONS),
        ("d.json", "{}"),
        ("e.yaml", ""),
        (".f.yaml", "]"),
        ("order.avsc", ORDER),
    ];
    assert_eq!(files(&all).services().len(), 2);
    files(&[&all[..], &[("g.yaml", "kafka: {servers: x}")]].concat()).fails_with(&[
        "set twice",
        "c.yaml:3:1",
        "g.yaml:1:1",
    ]);
    files(&[&all[..], &[("g.yaml", &a)]].concat()).fails_with(&["two services are named `a`"]);
}

#[test]
fn files_from_windows_give_the_same_plan() {
    let text = format!("{CONNECTIONS}{}", one_service("é", "schemas\\order.avsc"));
    let clean = files(&[("a.yaml", &*text), ("schemas/order.avsc", ORDER)]);
    let utf8: fn(&str) -> Vec<u8> = |text| text.as_bytes().to_vec();
    let utf16: fn(&str) -> Vec<u8> = |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for encode in [utf8, utf16] {
        let saved = |text: &str| encode(&format!("\u{feff}{}", text.replace('\n', "\r\n")));
        assert_eq!(
            files(&[("a.yaml", saved(&text)), ("schemas/order.avsc", saved(ORDER))]).services(),
            clean.services()
        );
    }
    files(&[("a.yaml", b"id: a\nid: \xe9")]).fails_with(&["line 2 is not UTF-8"]);
}

#[test]
fn an_absolute_schema_path_is_sought_by_its_name() {
    for path in ["/data/resources/order.avsc", "'C:\\data\\order.avsc'"] {
        let text = format!("{CONNECTIONS}{}", one_service("a", path));
        assert_eq!(files(&[("a.yaml", &*text), ("schemas/shop/order.avsc", ORDER)]).arms(), "JSON>AVRO");
        files(&[("a.yaml", &*text), ("schemas/order.avsc", ORDER), ("order.avsc", ORDER)])
            .fails_with(&["both"]);
    }
}

#[test]
fn a_schema_finds_names_in_its_folder() {
    let text = format!("{CONNECTIONS}{}", one_service("a", "list.avsc"));
    let list = r#"{"type": "array", "items": "Order"}"#;
    let compiled =
        files(&[("a.yaml", &*text), ("list.avsc", list), ("order.avsc", ORDER), ("other.avsc", "{")]);
    assert!(compiled.services()[0].output_schema.as_ref().unwrap().contains("quantity"));
    files(&[("a.yaml", &*text), ("list.avsc", list)]).fails_with(&["Order", "list.avsc:1:29"]);
}

#[test]
fn scalars_keep_their_source_text() {
    let compiled =
        service("diffusion: {selector: a}", "", "kafka: {topic: no, key: 007, headers: {v: 1.10, t: True}}");
    let sink = compiled.sink(0);
    let headers = sink.headers.iter().flatten().map(|(_, value)| value);
    let texts: Vec<_> =
        [&sink.topic].into_iter().chain(&sink.key).chain(headers).map(ToString::to_string).collect();
    assert_eq!(texts, ["no", "007", "1.10", "True"]);
}

#[test]
fn anchors_and_merge_keys_work() {
    let compiled = yaml(&format!(
        "{CONNECTIONS}x-base: &base\n  from: {{diffusion: {{selector: a}}}}\n  to: {{kafka: {{topic: a}}}}
services:\n- {{<<: *base, serviceName: a}}\n- {{<<: *base, serviceName: b, to: {{kafka: {{topic: b}}}}}}"
    ));
    assert_eq!([0, 1].map(|index| compiled.sink(index).topic.to_string()), ["a", "b"]);
}

#[test]
fn a_broken_file_is_pointed_at() {
    yaml("id: é\nservices:\n\t- a").fails_with(&["gateway.yaml:3:1", "spaces"]);
    yaml("id: a\nservices: *orders").fails_with(&["gateway.yaml:2:11"]);
    yaml("- a").fails_with(&["not a list"]);
    yaml("").fails_with(&["no `services`"]);
    yaml(&"[".repeat(100_000)).fails_with(&["not valid YAML"]);
    files(&[("a.json", "{\n  \"id\": \"é\", // mine\n}")]).fails_with(&["a.json:2:14", "no comments"]);
    files(&[("a.json", "[".repeat(100_000))]).fails_with(&["not valid JSON"]);
    files(&[("notes.txt", "")]).fails_with(&["there is no `*.yaml`"]);
    service("diffusion: {selector: a, selector: b}", "", "stdout: {}")
        .fails_with(&["`selector` is set twice"]);
}

#[test]
fn no_prefix_of_a_file_makes_the_compiler_panic() {
    let text = format!("{CONNECTIONS}{}      key: \"é${{value.orderId}}\"", one_service("é", "order.avsc"));
    let accepted = text.char_indices().filter(|(end, _)| yaml(&text[..*end]).plan.is_some()).count();
    assert!(accepted > 0);
}
