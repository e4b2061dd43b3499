use crate::support::{TO_ORDER, service, yaml};

const ANY_TOPIC: &str = "diffusion: {selector: a}";

#[test]
fn a_diffusion_source_takes_the_types_that_fit() {
    let arms = |converters, to| service(ANY_TOPIC, converters, to).arms();
    assert_eq!(arms("", "kafka: {}"), "JSON>JSON STRING>STRING LONG>LONG DOUBLE>DOUBLE BYTES>BYTES");
    assert_eq!(arms("", "kafka: {valueType: short}"), "JSON>SHORT STRING>SHORT LONG>SHORT DOUBLE>SHORT");
    assert_eq!(arms("", "kafka: {valueType: BYTE_BUFFER}"), "BYTES>BYTES");
    assert_eq!(arms("", "kafka: {key: '${value.a}'}"), "JSON>JSON");
    assert_eq!(arms(TO_ORDER, "kafka: {valueType: AVRO}"), "JSON>AVRO");
    assert_eq!(service("diffusion: {selector: a, valueType: INT64}", "", "kafka: {}").arms(), "LONG>LONG");
}

#[test]
fn a_mismatch_names_a_mend_that_fits() {
    service("stdin: {valueType: STRING}", TO_ORDER, "stdout: {}")
        .fails_with(&["add `$Object_to_JSON` before"]);
    service(ANY_TOPIC, &format!("{TO_ORDER}, $JSON_to_String"), "stdout: {}")
        .fails_with(&["`$Avro_to_JSON_String` takes AVRO `Order`"]);
    service("stdin: {valueType: JSON}", "$Avro_to_JSON", "stdout: {}").fails_with(&["JSON already"]);
    service(ANY_TOPIC, "", "kafka: {valueType: AVRO}")
        .fails_with(&["add `$JSON_to_Avro`, with its `schemaFilePath`"]);
}

#[test]
fn no_error_follows_from_another() {
    service(ANY_TOPIC, "$Nothing, $Avro_to_JSON", "kafka: {valueType: JSON, key: '${value.a}'}")
        .fails_with(&["$Nothing"]);
    service("stdin: {valueType: JSNO}", TO_ORDER, "stdout: {}").fails_with(&["did you mean `JSON`"]);
    service("diffusion: {selecter: a}", "", "stdout: {}").fails_with(&["did you mean `selector`"]);
    service("diffusoin: {selector: a}", "", "kafka: {topic: '${offset}'}")
        .fails_with(&["did you mean `diffusion`"]);
}

#[test]
fn independent_mismatches_in_one_chain_are_all_reported() {
    let compiled = service(
        "stdin: {valueType: JSON}",
        "$Avro_to_JSON, $Object_to_BINARY",
        "kafka: {topic: a, valueType: LONG}",
    );
    assert_eq!(compiled.errors.len(), 3, "{:#?}", compiled.errors);
}

#[test]
fn templates_are_checked_against_the_source_and_the_schema() {
    service(ANY_TOPIC, TO_ORDER, "kafka: {key: '${value.orderNo}'}").fails_with(&["did you mean `orderId`"]);
    service(ANY_TOPIC, "", "kafka: {key: '${header.a}'}").fails_with(&["cannot supply `${header.a}`"]);
    service(ANY_TOPIC, "", "kafka: {key: '${topik}'}").fails_with(&["did you mean `${topic}`"]);
    service(ANY_TOPIC, "", "kafka: {topic: 'a b.${topic}'}").fails_with(&["ASCII letters"]);
    service(ANY_TOPIC, "", "kafka: {key: seven, keyType: LONG}").fails_with(&["not LONG"]);
    service("stdin: {valueType: LONG}", "", "kafka: {topic: '${value.a}'}")
        .fails_with(&["reads JSON or AVRO"]);
    service("stdin: {valueType: LONG}", "", "kafka: {}").fails_with(&["`topic` is missing"]);
}

#[test]
fn avro_needs_a_registry() {
    let text = format!(
        "services: [{{serviceName: a, from: {{stdin: {{valueType: JSON}}}}, payloadConverters: [{TO_ORDER}], to: {{kafka: {{topic: a, bootstrapServers: b}}}}}}]"
    );
    yaml(&text).fails_with(&["schema.registry.url"]);
}

#[test]
fn only_the_features_in_use_are_asked_for() {
    assert_eq!(service(ANY_TOPIC, "", "stdout: {}").plan.unwrap().features(), ["diffusion"]);
    assert_eq!(service(ANY_TOPIC, "", "kafka: {}").plan.unwrap().features(), ["diffusion", "kafka"]);
}
