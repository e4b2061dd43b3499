//! The plan: as a draft after lowering, and whole once it has been checked.

use std::path::PathBuf;
use std::rc::Rc;

use gateway_codec::wire::Form;
use gateway_codec::{Limits, ValueType};
use gateway_manifest::{DeadLetterTopic, Framing, Manifest, OnError, Setting, Sink, Source};

use crate::converter::{Converter, Operation};
use crate::custom::{ConvertersFile, Wrapper};
use crate::files::{Span, Spanned};
use crate::generate::avro::Records;
use crate::lower::templates::Supplies;
use crate::syntax::Key;
use crate::types::Type;

#[derive(Debug)]
pub struct Draft {
    pub id: String,
    pub services: Vec<DraftService>,
    pub custom: Option<CustomCode>,
}

/// `converters.rs`, and what it needs.
#[derive(Debug)]
pub struct CustomCode {
    pub path: PathBuf,
    pub file: Rc<ConvertersFile>,
    /// The types of its module `schemas`, if it speaks of one.
    pub records: Option<Records>,
    pub dependencies: Vec<Dependency>,
}

/// A crate, in Cargo's terms.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dependency {
    pub name: String,
    pub version: Option<String>,
    pub path: Option<PathBuf>,
    pub git: Option<String>,
    pub rev: Option<String>,
    pub features: Vec<String>,
    pub default_features: bool,
}

/// A part that is `None` has a mistake, which has been reported.
#[derive(Debug)]
pub struct DraftService {
    pub name: String,
    pub source: Option<SourceEnd>,
    pub converters: Vec<Option<Converter>>,
    /// The converters' parameters that are read at start-up.
    pub settings: Vec<Setting>,
    pub sink: Option<SinkEnd>,
    /// The paths of the sink's `${value…}` tokens, by slot.
    pub fields: Vec<Spanned<Vec<String>>>,
    pub on_error: OnError,
    pub dead_letter_topic: Option<DeadLetterTopic>,
    pub starts_paused: bool,
    pub limits: Limits,
}

#[derive(Debug)]
pub struct SourceEnd {
    /// What decides the source's type.
    pub span: Span,
    pub form: Form,
    /// What the source may give, the likeliest first. Empty after a mistake.
    pub types: Vec<Type>,
    pub supplies: Supplies,
    /// Present where each message says which of `types` it is.
    pub classifier: Option<Classifier>,
    /// Present where the source, and not the chain, decides how a stream is cut.
    pub framing: Option<Framing>,
    pub manifest: Option<Source>,
}

/// What gives a Kafka record's content type.
#[derive(Debug, Clone)]
pub enum Classifier {
    Header(String),
    /// Its name in Rust, and what is around its result.
    Function(String, Vec<Wrapper>),
}

#[derive(Debug)]
pub struct SinkEnd {
    pub span: Span,
    pub form: Form,
    /// Absent where the sink takes any type.
    pub wanted: Key<ValueType>,
    /// Whether the sink converts every value to a type of Diffusion topic.
    pub is_topic: bool,
    /// Whether AVRO would need a schema registry that the connection lacks.
    pub lacks_registry: bool,
    pub envelope: bool,
    pub manifest: Option<Sink>,
}

impl SinkEnd {
    pub fn new(span: Span, form: Form, wanted: Key<ValueType>, manifest: Option<Sink>) -> Self {
        Self { span, form, wanted, is_topic: false, lacks_registry: false, envelope: false, manifest }
    }
}

/// A deployment without errors.
#[derive(Debug)]
pub struct Plan {
    pub manifest: Manifest,
    /// One for each service.
    pub(crate) chains: Vec<Chain>,
    pub(crate) custom: Option<CustomCode>,
    pub folder: PathBuf,
}

#[derive(Debug)]
pub struct Chain {
    pub source_form: Form,
    pub sink_form: Form,
    pub classifier: Option<Classifier>,
    pub arms: Vec<Arm>,
    pub fields: Vec<Vec<String>>,
    /// Whether a message is one row of a longer CSV text.
    pub takes_lone_rows: bool,
}

/// A chain, specialised for one of its source's types.
#[derive(Debug)]
pub struct Arm {
    pub input: Type,
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub struct Step {
    /// Its index in `payloadConverters`, unless the sink implies it.
    pub converter: Option<usize>,
    pub operation: Operation,
    pub output: Type,
}

impl Arm {
    pub fn output(&self) -> &Type {
        self.steps.last().map_or(&self.input, |step| &step.output)
    }

    /// The value that `${value…}` reads: the last that is JSON or AVRO, and how many steps precede it.
    pub fn last_structured(&self) -> Option<(usize, &Type)> {
        let types = std::iter::once(&self.input).chain(self.steps.iter().map(|step| &step.output));
        types
            .enumerate()
            .filter(|(_, found)| matches!(found.value_type(), ValueType::Json | ValueType::Avro))
            .last()
    }
}

impl Plan {
    /// The crates that `converters.rs` uses, if there is such a file.
    pub fn dependencies(&self) -> Option<&[Dependency]> {
        self.custom.as_ref().map(|custom| custom.dependencies.as_slice())
    }

    /// The features of `gateway-runtime` that the services need.
    pub fn features(&self) -> Vec<&'static str> {
        let mut features: Vec<_> = self
            .manifest
            .services
            .iter()
            .flat_map(|service| {
                let source = match service.source {
                    Source::Diffusion(_) => Some("diffusion"),
                    Source::Http(_) => Some("http"),
                    Source::Kafka(_) => Some("kafka"),
                    Source::File(_) | Source::Stdin => None,
                };
                let sink = match service.sink {
                    Sink::Diffusion(_) => Some("diffusion"),
                    Sink::Kafka(_) => Some("kafka"),
                    Sink::Http(_) => Some("http"),
                    Sink::File(_) | Sink::Stdout => None,
                };
                source.into_iter().chain(sink).chain(service.dead_letter_topic.as_ref().map(|_| "kafka"))
            })
            .collect();
        features.sort_unstable();
        features.dedup();
        features
    }
}
