use std::path::Path;

use gateway_compiler::{Plan, Severity, Style, compile};
use gateway_manifest::{DiffusionSource, KafkaSink, Service, Sink, Source};

pub const ORDER: &str = r#"{"type": "record", "name": "Order", "fields": [
    {"name": "orderId", "type": "string"}, {"name": "quantity", "type": "int"}]}"#;

pub const CONNECTIONS: &str = "
diffusion: {url: 'ws://localhost:8080'}
kafka: {bootstrapServers: 'localhost:9092', configuration: {schema.registry.url: 'http://localhost:8081'}}
";

pub const TO_ORDER: &str = "{name: $JSON_to_Avro, parameters: {schemaFilePath: order.avsc}}";

pub struct Compiled {
    pub plan: Option<Plan>,
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

pub fn files(files: &[(&str, impl AsRef<[u8]>)]) -> Compiled {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    let compilation = compile(Path::new("."), folder.path());
    let messages = compilation.reports(Style::Plain);
    let of = |wanted| {
        messages
            .iter()
            .filter(|report| report.severity == wanted)
            .map(|report| report.rendered.clone())
            .collect()
    };
    let compiled =
        Compiled { plan: compilation.plan, errors: of(Severity::Error), warnings: of(Severity::Warning) };
    assert_eq!(compiled.plan.is_some(), compiled.errors.is_empty(), "{:#?}", compiled.errors);
    compiled
}

pub fn yaml(text: &str) -> Compiled {
    files(&[("gateway.yaml", text), ("order.avsc", ORDER)])
}

/// One service, from the insides of its three maps.
pub fn service(from: &str, converters: &str, to: &str) -> Compiled {
    yaml(&format!(
        "{CONNECTIONS}services:\n- serviceName: one\n  from: {{{from}}}\n  payloadConverters: [{converters}]\n  to: {{{to}}}\n"
    ))
}

impl Compiled {
    #[track_caller]
    pub fn services(&self) -> &[Service] {
        &self.plan.as_ref().unwrap_or_else(|| panic!("{}", self.errors.join("\n"))).manifest.services
    }

    #[track_caller]
    pub fn source(&self, index: usize) -> &DiffusionSource {
        let Source::Diffusion(source) = &self.services()[index].source else { panic!("another source") };
        source
    }

    #[track_caller]
    pub fn sink(&self, index: usize) -> &KafkaSink {
        let Sink::Kafka(sink) = &self.services()[index].sink else { panic!("another sink") };
        sink
    }

    /// Such as `JSON>AVRO STRING>AVRO`.
    #[track_caller]
    pub fn arms(&self) -> String {
        self.services()[0]
            .arms
            .iter()
            .map(|arm| format!("{}>{}", arm.input, arm.output))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// There is exactly one error, and it holds each of these texts.
    #[track_caller]
    pub fn fails_with(&self, texts: &[&str]) {
        assert_eq!(self.errors.len(), 1, "{}", self.errors.join("\n"));
        for text in texts {
            assert!(self.errors[0].contains(text), "no {text:?} in\n{}", self.errors[0]);
        }
    }
}
