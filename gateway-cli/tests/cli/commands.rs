//! The commands around a new repository.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::{command, gatewayc, printed, said};

pub fn new_repository() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let made = gatewayc(folder.path(), &["new", "."]);
    assert!(made.status.success(), "{}", said(&made));
    folder
}

pub fn edit(file: &Path, old: &str, new: &str) {
    fs::write(file, fs::read_to_string(file).unwrap().replace(old, new)).unwrap();
}

fn validate(pipeline: &str) -> Result<(), String> {
    let schema = serde_json::from_slice(&gatewayc(Path::new("."), &["schema"]).stdout).unwrap();
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("schema.json", schema).unwrap();
    let index = compiler.compile("schema.json", &mut schemas).unwrap();
    schemas
        .validate(&serde_yaml::from_str::<Value>(pipeline).unwrap(), index)
        .map_err(|error| format!("{error:#}"))
}

pub fn assert_fits_the_editors_schema(pipeline: &str) {
    validate(pipeline).unwrap_or_else(|error| panic!("{error}\n{pipeline}"));
}

#[test]
fn the_editors_schema_knows_each_connector_and_converter() {
    let sound = include_str!("../../template/gateway.yaml");
    assert_fits_the_editors_schema(sound);
    assert_fits_the_editors_schema(&sound.replace("valueType: JSON", "valueType: byte_array"));
    let vendor = include_str!("../../../tests/end-to-end/deployment/vendor.json");
    assert_fits_the_editors_schema(vendor);
    assert!(validate(&vendor.replace("kafkaTopicPattern", "kafkaTopic")).is_err());
    for (right, wrong) in
        [("token:", "tokn:"), ("schemaFilePath", "headers"), (": JSON", ": JSNO"), ("file:", "disk:")]
    {
        assert!(validate(&sound.replace(right, wrong)).is_err(), "{wrong}");
    }
}

#[test]
fn new_overwrites_nothing_and_makes_a_name_of_any_folder() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("2 \"Shop\": EU");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join(".gitignore"), "mine").unwrap();
    assert!(gatewayc(&folder, &["new", "."]).status.success());
    assert!(fs::read_to_string(folder.join("gateway.yaml")).unwrap().contains("id: \"shop-eu\""));
    assert!(fs::read_to_string(folder.join(".gitignore")).unwrap().starts_with("mine\n/gateway\n"));
    assert!(said(&gatewayc(&folder, &["new", "."])).contains("gateway.yaml is there already"));
}

#[test]
fn check_speaks_json_and_to_github() {
    let folder = new_repository();
    assert_eq!(printed(&gatewayc(folder.path(), &["check", "--format", "json"])), "[]\n");
    edit(&folder.path().join("tests/orders.yaml"), "  fails:", "  fail:");
    let checked = gatewayc(folder.path(), &["check", "--format", "json"]);
    assert_eq!(checked.status.code(), Some(1));
    let mut reports: Value = serde_json::from_slice(&checked.stdout).unwrap();
    assert!(reports[0]["rendered"].take().as_str().unwrap().contains("did you mean `fails`?"));
    let wanted = json!([{
        "severity": "error", "message": "unknown key `fail`", "rendered": null,
        "file": "tests/orders.yaml", "line": 14, "column": 3, "endLine": 14, "endColumn": 7,
    }]);
    assert_eq!(reports, wanted);

    let annotations = printed(&gatewayc(folder.path(), &["check", "--format", "github"]));
    let start = "::error file=tests/orders.yaml,line=14,col=3,endColumn=7,title=unknown key `fail`::error";
    assert!(annotations.starts_with(start) && annotations.lines().count() == 1, "{annotations}");
}

#[test]
fn a_failed_case_shows_a_diff() {
    let folder = new_repository();
    assert!(printed(&gatewayc(folder.path(), &["test"])).ends_with("2 cases passed\n"));
    let cases = "
- {name: value, input: {value: {orderId: '7', quantity: 1}}, expect: {value: {orderId: 7, quantity: 1.0, currency: EUR}}}
- {name: place, input: {value: {orderId: a, quantity: 1}}, expect: {path: elsewhere}}
- {name: surplus, input: {value: {orderId: a, quantity: 1}}, expect: []}
- {name: unforeseen, input: {value: {}}, expect: []}
- {name: absent, input: {value: {orderId: a, quantity: 1}}, expect: {}, fails: quantity}
- {name: type, input: {valueType: XML, value: a}, expect: []}";
    fs::write(folder.path().join("tests/orders.yaml"), cases).unwrap();
    let tested = gatewayc(folder.path(), &["test"]);
    assert!(
        tested.status.code() == Some(1) && said(&tested).contains("6 of 6 cases failed"),
        "{}",
        said(&tested)
    );
    let report = printed(&tested);
    for part in [
        "value (tests/orders.yaml:2)",
        "-        \"orderId\": 7,\n  +        \"orderId\": \"7\",\n           \"quantity\": 1\n",
        "takes JSON",
    ] {
        assert!(report.contains(part), "{part} in {report}");
    }
    assert!(!report.contains('\x1b'));
}

#[test]
fn dev_runs_again_after_a_change_and_outlives_a_mistake() {
    let folder = new_repository();
    let (output, input) = std::io::pipe().unwrap();
    let mut dev = command(folder.path(), &["dev"])
        .stdin(Stdio::null())
        .stdout(input.try_clone().unwrap())
        .stderr(input)
        .spawn()
        .unwrap();
    let mut output = BufReader::new(output);
    let mut shows =
        |text: &str| assert!(output.by_ref().lines().any(|line| line.unwrap().contains(text)), "{text}");
    shows("file out/eu.avro");
    shows("Running until");
    edit(&folder.path().join("order.avsc"), "\"EUR\"", "7");
    shows("waiting for a change");
    edit(&folder.path().join("order.avsc"), "7", "\"NOK\"");
    shows("\"currency\":\"NOK\"");
    dev.kill().unwrap();
    dev.wait().unwrap();
    // The pipe ends only once the gateway has.
    output.read_to_end(&mut Vec::new()).unwrap();
}

#[test]
fn the_generated_code_and_the_completions_are_printed() {
    let folder = new_repository();
    let code = printed(&gatewayc(folder.path(), &["explain", "--rust"]));
    assert!(syn::parse_file(&code).is_ok() && code.contains("/// orders: HTTP"), "{code}");
    assert!(printed(&gatewayc(folder.path(), &["completions", "bash"])).contains("--format"));
}
