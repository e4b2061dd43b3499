//! Every source type, with every converter and pair of converters that the checker accepts.

use std::fs;
use std::path::Path;

use gateway_compiler::{Style, compile};

const CONNECTIONS: &str = "diffusion: {url: 'ws://a'}\nkafka: {servers: a, configuration: {schema.registry.url: 'http://a'}}\nservices:\n";
const SCHEMA: &str = r#"{"type": "record", "name": "Item", "fields": [{"name": "id", "type": "int"}]}"#;
const CUSTOM: &str = "
pub fn text(text: &str) -> Option<&str> { Some(text) }
pub fn json(value: serde_json::Value) -> Result<serde_json::Value, String> { Ok(value) }
pub fn kind(metadata: &Metadata) -> Result<Option<String>, String> { Ok(metadata.key_text()) }
pub fn item(item: &schemas::Item) -> &schemas::Item { item }
";
const TYPES: [&str; 10] =
    ["BYTES", "STRING", "SHORT", "INTEGER", "LONG", "FLOAT", "DOUBLE", "UUID", "JSON", "XML"];
const CONVERTERS: [&str; 19] = [
    "$Object_to_String",
    "$Object_to_Long",
    "$Object_to_Double",
    "$Object_to_BINARY",
    "$BINARY_to_byte_array",
    "$Object_to_JSON",
    "$JSON_to_String",
    "$CSV_to_JSON",
    "$Avro_to_JSON",
    "$Avro_to_JSON_String",
    "$Avro_to_Avro_bytes",
    "$XML_to_JSON",
    "$Split",
    "text",
    "json",
    "item",
    "{name: $JSON_to_CSV_String, parameters: {headers: [id]}}",
    "{name: $JSON_to_Avro, parameters: {schemaFilePath: item.avsc}}",
    "{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: item.avsc}}",
];
const BROKERS: [&str; 4] = [
    "diffusion: {selector: a}",
    "kafka: {topics: in, contentType: {function: kind}}",
    "kafka: {topics: in, valueType: AVRO}",
    "kafka: {topics: in, valueType: AVRO, schemaFilePath: item.avsc}",
];
const SINKS: [&str; 5] = [
    "stdout: {}",
    "kafka: {topic: a}",
    "kafka: {topic: a, key: '${value.id}'}",
    "stdout: {encoding: CBOR}",
    "diffusion: {topic: b}",
];

#[derive(Clone)]
struct Service {
    source: String,
    chain: Vec<&'static str>,
    sink: String,
}

pub fn write(folder: &Path) {
    fs::write(folder.join("item.avsc"), SCHEMA).unwrap();
    fs::write(folder.join("converters.rs"), CUSTOM).unwrap();
    let files = TYPES.map(|name| format!("valueType: {name}"));
    let files = files
        .iter()
        .map(String::as_str)
        .chain(["valueType: JSON, encoding: CBOR", "valueType: AVRO, schemaFilePath: item.avsc"]);
    let sources = files.map(|keys| format!("file: {{path: a, {keys}}}")).chain(BROKERS.map(String::from));
    let extended = |service: &Service| {
        CONVERTERS.map(|next| Service { chain: [&service.chain[..], &[next]].concat(), ..service.clone() })
    };
    let to = |service: &Service, sink: &str| Service { sink: sink.into(), ..service.clone() };

    let mut all = Vec::new();
    for source in sources {
        let bare = Service { source, chain: Vec::new(), sink: SINKS[0].into() };
        let typed = TYPES
            .iter()
            .chain(&["AVRO"])
            .map(|name| to(&bare, &format!("kafka: {{topic: a, valueType: {name}}}")));
        all.extend(accepted(folder, typed.collect()));
        let singles = accepted(folder, extended(&bare).into());
        let with_each_sink =
            singles.iter().chain([&bare]).flat_map(|service| SINKS.map(|sink| to(service, sink)));
        all.extend(accepted(folder, with_each_sink.collect()));
        for single in &singles {
            all.extend(accepted(folder, extended(single).into()));
        }
    }
    save(folder, &all);
}

fn save(folder: &Path, services: &[Service]) {
    let line = |(index, Service { source, chain, sink }): (usize, &Service)| {
        format!(
            "- {{serviceName: s{index}, from: {{{source}}}, payloadConverters: [{}], to: {{{sink}}}}}\n",
            chain.join(", ")
        )
    };
    fs::write(
        folder.join("m.yaml"),
        CONNECTIONS.to_owned() + &services.iter().enumerate().map(line).collect::<String>(),
    )
    .unwrap();
}

/// Each service has one line, so an error's line says which is refused.
fn accepted(folder: &Path, services: Vec<Service>) -> Vec<Service> {
    save(folder, &services);
    let errors: String =
        compile(folder, folder).reports(Style::Plain).into_iter().map(|report| report.rendered).collect();
    let lines = CONNECTIONS.lines().count() + 1..;
    services
        .into_iter()
        .zip(lines)
        .filter(|(_, line)| !errors.contains(&format!("--> m.yaml:{line}:")))
        .map(|(it, _)| it)
        .collect()
}
