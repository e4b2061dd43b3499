use gateway_codec::template::Lookup;

use crate::support::{Compiled, ORDER, TO_ORDER, files};

fn with(rust: &str, value_type: &str, chain: &str) -> Compiled {
    let pipeline = format!(
        "services:\n- serviceName: a\n  from: {{stdin: {{valueType: {value_type}}}}}\n  payloadConverters: [{chain}]\n  to: {{stdout: {{}}}}"
    );
    files(&[("a.yaml", pipeline.as_str()), ("converters.rs", rust), ("order.avsc", ORDER)])
}

#[test]
fn a_signature_gives_the_step_s_types() {
    for (rust, value_type, arms) in [
        ("pub fn f(v: &[u8]) -> Result<Option<String>, String> {}", "BYTES", "BYTES>STRING"),
        ("pub fn f(m: &Metadata, v: i32) -> anyhow::Result<Vec<u8>> {}", "INTEGER", "INTEGER>BYTES"),
        ("use serde_json::Value; pub fn f(v: Value) -> Vec<Value> {}", "JSON", "JSON>JSON"),
        (
            "use schemas::Order as O; type R<T> = Result<T, String>; pub fn f(v: f64) -> R<O> {}",
            "DOUBLE",
            "DOUBLE>AVRO",
        ),
        ("pub fn f<'a>(v: &'a str) -> std::borrow::Cow<'a, str> {}", "STRING", "STRING>STRING"),
    ] {
        assert_eq!(with(rust, value_type, "f").arms(), arms);
    }
}

#[test]
fn a_mismatch_is_on_the_yaml_line_with_the_signature() {
    let rust = "//! Ours.\n\npub fn redact_email(order: schemas::Order) -> schemas::Order { order }";
    with(rust, "JSON", "redactEmail").fails_with(&[
        "--> a.yaml:4:23",
        "converters.rs:3:5",
        "takes AVRO `Order`",
        "add `$JSON_to_Avro`",
    ]);
    with(rust, "JSON", &format!("{TO_ORDER}, redactEmail, $Split"))
        .fails_with(&["converters.rs:3:", "gives AVRO `Order`"]);
    with(rust, "JSON", "redactEmial").fails_with(&["did you mean `redactEmail`"]);
    with(rust, "JSON", "com.acme.Enrich").fails_with(&["Java class"]);
}

#[test]
fn what_rustc_would_refuse_in_generated_code_is_refused_first() {
    for (rust, cause) in [
        ("fn f(v: f64) -> f64 {}", "must be `pub`"),
        ("pub async fn f(v: f64) -> f64 {}", "`async`"),
        ("pub fn f<T>(v: T) -> T {}", "generic"),
        ("pub fn f(v: &mut String) -> f64 {}", "cannot take or give"),
        ("pub fn f(v: f64) {}", "returns the next value"),
        ("pub fn f() -> f64 {}", "first argument"),
        ("pub fn f(v: f64) -> Result<f64, ()> {}", "must say why"),
        ("pub fn f(v: f64) -> impl Copy {}", "cannot take or give"),
        ("pub struct S; pub fn f(v: f64) -> Vec<S> {}", "must implement `Serialize`"),
        ("#[derive(Serialize)] struct S; pub fn f(v: f64) -> S {}", "`S` must be `pub`"),
        ("pub struct E; pub fn f(v: f64) -> Result<f64, E> {}", "must implement `Display`"),
        ("pub fn f(v: f64) -> schemas::Ordr {}", "did you mean `Order`"),
        ("pub fn f(v: f64) -> Vec<schemas::Order> {}", "cannot stand inside"),
        ("type A = B; type B = A; pub fn f(v: A) -> f64 {}", "cannot take or give"),
        ("pub fn f(v: f64, at: std::time::Instant) -> f64 {}", "cannot fill"),
        ("pub fn f(v: f64 -> f64 {}", "not valid Rust"),
    ] {
        with(rust, "DOUBLE", "f").fails_with(&[cause, "converters.rs:1:"]);
    }
}

#[test]
fn parameters_are_checked_against_the_arguments() {
    let rust = "pub fn f(v: f64, max_count: u8, names: Option<Vec<String>>) -> f64 {}";
    let given =
        |parameters: &str| with(rust, "DOUBLE", &format!("{{name: f, parameters: {{{parameters}}}}}"));
    given("maxCount: 255").services();
    given("max_count: 1, names: [a, 007]").services();
    given("maxCount: 256").fails_with(&["from 0 to 255", "converters.rs:1:"]);
    given("maxCont: 1").fails_with(&["did you mean `maxCount`"]);
    given("").fails_with(&["`maxCount` is missing"]);
    given("maxCount: 1, names: a").fails_with(&["expected a list"]);
}

#[test]
fn a_secret_parameter_is_read_at_start_up() {
    let rust = "pub fn f(v: f64, salt: &str, api_key: &str) -> f64 {}";
    let plan =
        with(rust, "DOUBLE", "{name: f, parameters: {salt: '${env:SALT}', apiKey: hunter2}}").plan.unwrap();
    assert_eq!(
        plan.manifest.services[0].lookups(),
        ["GATEWAY_A_API_KEY", "SALT"].map(|name| Lookup::Env(name.into())).into()
    );
    assert!(!plan.generate("converters.rs", false).to_string().contains("hunter2"));
}
