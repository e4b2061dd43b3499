//! `gatewayc` as its users run it.

mod commands;
mod manual;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

const SCHEMA: &str = r#"{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "int"}]}"#;
const PIPELINE: &str = "
diffusion: {url: 'ws://127.0.0.1:1', password: hunter2}
services:
  - serviceName: \"orders \\\"{}\\n\"
    from: {stdin: {valueType: JSON}}
    payloadConverters:
      - {name: $JSON_to_Avro, parameters: {schemaFilePath: order.avsc}}
      - $Avro_to_JSON
    to: {stdout: {}}
";

fn gatewayc(folder: &Path, arguments: &[&str]) -> Output {
    command(folder, arguments).output().unwrap()
}

fn command(folder: &Path, arguments: &[&str]) -> Command {
    // Sharing the workspace's target folder spares building every dependency again.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_gatewayc"));
    command
        .args(arguments)
        .current_dir(folder)
        .env("GATEWAY_CACHE_DIR", target)
        .env_remove("GITHUB_WORKSPACE");
    command
}

fn deployment(pipeline: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("gateway.yaml"), pipeline).unwrap();
    fs::write(folder.path().join("order.avsc"), SCHEMA).unwrap();
    folder
}

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn check_exits_with_0_or_1_and_speaks_on_standard_error() {
    let sound = gatewayc(deployment(PIPELINE).path(), &["check", "."]);
    assert_eq!(sound.status.code(), Some(0), "{}", said(&sound));

    let faulty = gatewayc(
        deployment(&PIPELINE.replace("$Avro_to_JSON", "$Avro_to_JSNO")).path(),
        &["check", "gateway.yaml"],
    );
    assert_eq!(faulty.status.code(), Some(1));
    assert!(faulty.stdout.is_empty());
    assert!(said(&faulty).contains("--> gateway.yaml:8:9"), "{}", said(&faulty));
    assert!(!said(&faulty).contains('\x1b'));

    let absent = gatewayc(deployment(PIPELINE).path(), &["check", "nowhere.yaml"]);
    assert_eq!(absent.status.code(), Some(1));
    assert!(said(&absent).contains("cannot read `nowhere.yaml`"), "{}", said(&absent));
}

#[test]
fn build_gives_a_binary_with_only_what_the_deployment_needs() {
    let folder = deployment(PIPELINE);
    let built = gatewayc(folder.path(), &["build", ".", "-o", "out/gateway", "--debug"]);
    assert!(built.status.success(), "{}", said(&built));
    assert!(!said(&built).contains("warning: unused"), "{}", said(&built));

    let binary = folder.path().join("out/gateway");
    let mut running = Command::new(&binary)
        .current_dir(&folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    running.stdin.take().unwrap().write_all(b"{ \"id\": \"7\" }\n").unwrap();
    let done = running.wait_with_output().unwrap();
    assert!(done.status.success());
    assert_eq!(done.stdout, b"{\"id\":7}\n");

    let content = fs::read(binary).unwrap();
    for absent in ["hunter2", "rd_kafka_new", "serde_yaml", "tungstenite", "gateway_dev"] {
        assert!(memchr::memmem::find(&content, absent.as_bytes()).is_none(), "{absent}");
    }
}

#[test]
fn every_example_builds_and_passes_its_tests() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../pipelines");
    let out = tempfile::tempdir().unwrap();
    for example in examples.read_dir().unwrap() {
        let example = example.unwrap().path();
        if example.join("tests").exists() {
            let tested = gatewayc(&example, &["test"]);
            assert!(tested.status.success(), "{}{}", printed(&tested), said(&tested));
        }
        commands::assert_fits_the_editors_schema(&fs::read_to_string(example.join("gateway.yaml")).unwrap());
        let built = gatewayc(out.path(), &["build", example.to_str().unwrap(), "--debug"]);
        assert!(built.status.success(), "{}", said(&built));
        let has_dev = Command::new(out.path().join("gateway")).arg("dev").output().unwrap().status.success();
        assert!(!has_dev, "a production binary has no embedded servers");
    }
    assert!(out.path().join("gateway").is_file());
}

#[test]
fn converters_may_use_other_crates_and_rustc_points_at_their_lines() {
    let pipeline = "dependencies: {itoa: '1', shout: {path: shout}}
services: [{serviceName: s, from: {stdin: {valueType: LONG}}, payloadConverters: [loud], to: {stdout: {}}}]";
    let rust =
        "//! Ours.\n\npub fn loud(n: i64) -> String {\n    shout::shout(itoa::Buffer::new().format(n))\n}";
    let folder = deployment(pipeline);
    fs::create_dir_all(folder.path().join("shout/src")).unwrap();
    for (name, text) in [
        ("shout/Cargo.toml", "[package]\nname = 'shout'\nedition = '2024'"),
        ("shout/src/lib.rs", "pub fn shout(text: &str) -> String { format!(\"{text}!\") }"),
        ("converters.rs", &rust.replace("format(n)", "format(m)")),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let build = || gatewayc(folder.path(), &["build", ".", "-o", "gateway", "--debug"]);
    let faulty = build();
    assert!(!faulty.status.success() && said(&faulty).contains("converters.rs:4:"), "{}", said(&faulty));
    fs::write(folder.path().join("converters.rs"), rust).unwrap();
    assert!(build().status.success());
    assert_eq!(shell(folder.path(), "echo 7 | ./gateway convert s"), "7!");
    let lock = fs::read_to_string(folder.path().join("dependencies.lock")).unwrap();
    assert!(lock.contains("shout") && !lock.contains("tokio"), "{lock}");
    assert!(build().status.success());
    assert_eq!(fs::read_to_string(folder.path().join("dependencies.lock")).unwrap(), lock);
}

/// What a command prints, on both streams.
fn shell(folder: &Path, command: &str) -> String {
    let done = Command::new("sh")
        .arg("-c")
        .arg(format!("exec 2>&1; {command}"))
        .current_dir(folder)
        .output()
        .unwrap();
    String::from_utf8(done.stdout).unwrap()
}
