//! What a pipeline file may say, key by key. Nothing here looks beyond one key's value.

pub mod connections;
pub mod ends;
pub mod kafka_connection;
pub mod parameters;
mod section;
mod values;
pub mod vendor;

use gateway_manifest::OnError;

pub(crate) use section::section;
pub use section::{Entries, FromNode, Key, Section, entries_of, missing};
pub use values::{CommaList, List, Map, choose};

use crate::diagnostics::Diagnostics;
use crate::document::{Content, Node};
use connections::{DiffusionConnection, KafkaConnection};
use ends::{Sink, Source};

section! {
    struct Deployment {
        /// Names this gateway.
        "id" => id: String,
        /// The default Diffusion connection.
        "diffusion" => diffusion: DiffusionConnection,
        /// The default Kafka connection.
        "kafka" => kafka: KafkaConnection,
        /// Further connections, which a source or sink picks with `sharedConfigName`.
        "sharedConfigs" => shared_configs: List<SharedConfig>,
        "services" => services: List<Service>,
        /// The limits of every service that has none of its own.
        "limits" => limits: Limits,
        /// The crates that `converters.rs` uses, besides `serde` and `serde_json`.
        "dependencies" => dependencies: Map<Dependency>,
    } with {
        vendor: vendor::Deployment,
    }
}

section! {
    struct SharedConfig {
        "sharedConfigName" => name: String,
        "diffusion" => diffusion: DiffusionConnection,
        "kafka" => kafka: KafkaConnection,
    } ignoring ["description"] with {
        vendor: vendor::SharedConfig,
    }
}

section! {
    struct Service {
        "serviceName" => name: String,
        "from" => from: Source,
        /// The steps from the source's type to the sink's, in order.
        "payloadConverters" => converters: List<Converter>,
        "to" => to: Sink,
        /// What becomes of a message that does not fit.
        "onError" => on_error: OnError,
        "limits" => limits: Limits,
    } ignoring ["description"] with {
        vendor: vendor::Service,
    }
}

section! {
    struct Limits {
        /// The size of a message, before and after conversion.
        "maxMessageBytes" => max_message_bytes: usize,
        /// The levels of nesting in a message.
        "maxDepth" => max_depth: usize,
    }
}

section! {
    struct NamedConverter {
        "name" => name: String,
        /// Read by the converter that the name picks.
        "parameters" => parameters: Node,
    }
}

/// A converter without parameters may be written as its bare name.
#[derive(Debug, Clone)]
pub struct Converter(pub NamedConverter);

impl FromNode for Converter {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        match &node.content {
            Content::Scalar(name) => Some(Self(NamedConverter {
                name: node.span.wrap(name.clone()).into(),
                parameters: Key::Absent,
            })),
            _ => NamedConverter::from_node(node, diagnostics).map(Self),
        }
    }
}

section! {
    struct DetailedDependency {
        "version" => version: String,
        "features" => features: List<String>,
        "default-features" | "defaultFeatures" => default_features: bool,
        /// A crate's folder.
        "path" => path: String,
        "git" => git: String,
        "rev" | "tag" => rev: String,
    }
}

/// As in Cargo, a dependency may be written as its bare version.
#[derive(Debug, Clone)]
pub struct Dependency(pub DetailedDependency);

impl FromNode for Dependency {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        match &node.content {
            Content::Scalar(version) => Some(Self(DetailedDependency {
                version: node.span.wrap(version.clone()).into(),
                ..Default::default()
            })),
            _ => DetailedDependency::from_node(node, diagnostics).map(Self),
        }
    }
}
