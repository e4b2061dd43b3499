//! What a pipeline file may say, key by key. Nothing here looks beyond one key's value.

pub mod cases;
pub mod connections;
pub mod ends;
pub mod parameters;
mod section;
mod values;
pub mod vendor;

use gateway_manifest::OnError;

pub(crate) use section::section;
pub use section::{Entries, FromNode, Key, Section, entries_of, missing};
pub(crate) use values::words;
pub use values::{CommaList, List, Map, OneOrMore, choose};

use crate::converter::BUILT_INS;
use crate::diagnostics::Diagnostics;
use crate::document::{Content, Node};
use crate::outline::Outline;
use connections::{DiffusionConnection, KafkaConnection};
use ends::{Sink, Source};

section! {
    /// The top level.
    struct Deployment {
        /// Names this gateway in consumer groups, and among its replicas. Default: `gateway-application-1`.
        "id" => id: String,
        /// The default Diffusion connection.
        "diffusion" => diffusion: DiffusionConnection,
        /// The default Kafka connection.
        "kafka" => kafka: KafkaConnection,
        /// Further connections, which a source or sink picks with `sharedConfigName`.
        "sharedConfigs" => shared_configs: List<SharedConfig>,
        /// The lists of several files add up. Required.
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
    /// A shared config.
    struct SharedConfig {
        /// Its name. Required.
        "sharedConfigName" => name: String,
        /// A Diffusion connection of this name.
        "diffusion" => diffusion: DiffusionConnection,
        /// A Kafka connection of this name.
        "kafka" => kafka: KafkaConnection,
    } ignoring ["description"] with {
        vendor: vendor::SharedConfig,
    }
}

section! {
    /// A service.
    struct Service {
        /// Unique in the deployment; up to 200 bytes. Required.
        "serviceName" => name: String,
        /// The source. Required.
        "from" => from: Source,
        /// The steps from the source's type to the sink's, in order.
        "payloadConverters" => converters: List<Converter>,
        /// The sink. Required.
        "to" => to: Sink,
        /// What becomes of a message that does not fit. Default: `DEAD_LETTER`.
        "onError" => on_error: OnError,
        /// Keeps dead letters in this Kafka topic, in place of a file.
        "deadLetterTopic" => dead_letter_topic: String,
        /// `PAUSED` takes no message until the `resume` command. Default: `ACTIVE`.
        "state" => state: State,
        /// Overrides the top-level `limits`.
        "limits" => limits: Limits,
    } ignoring ["description"] with {
        vendor: vendor::Service,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Active,
    Paused,
}

words!(State {
    "ACTIVE" => Self::Active,
    "PAUSED" => Self::Paused,
});

section! {
    /// Limits.
    struct Limits {
        /// The size of a message, before and after conversion. Default: 16 MiB.
        "maxMessageBytes" => max_message_bytes: usize,
        /// The levels of nesting in a message. Default: 256.
        "maxDepth" => max_depth: usize,
    }
}

section! {
    /// A converter.
    struct NamedConverter {
        /// A built-in converter, or a function in `converters.rs`. Required.
        "name" => name: String,
        /// Read by the converter that the name picks.
        "parameters" => parameters: Node,
    } cases parameters::by_name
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

    fn outline() -> Outline {
        let built_in = Outline::Words(BUILT_INS.iter().map(|built_in| built_in.name).collect());
        Outline::Either(vec![built_in, Outline::Text, NamedConverter::outline()])
    }
}

section! {
    /// A crate.
    struct DetailedDependency {
        /// As in Cargo, such as `1.2`.
        "version" => version: String,
        /// The crate's features to turn on.
        "features" => features: List<String>,
        /// Default: `true`.
        "default-features" | "defaultFeatures" => default_features: bool,
        /// A crate's folder.
        "path" => path: String,
        /// A repository's URL.
        "git" => git: String,
        /// A commit or a tag of that repository.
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

    fn outline() -> Outline {
        Outline::Either(vec![Outline::Text, DetailedDependency::outline()])
    }
}
