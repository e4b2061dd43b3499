//! Lowers Kafka sources.

use gateway_codec::template::{Part, Template, check_kafka_topic};
use gateway_codec::wire::Form;
use gateway_codec::{ValueType, java_regex};
use gateway_manifest::{KafkaSource, Setting, Source};

use super::connections::Connections;
use super::templates::Supplies;
use super::{Context, optional};
use crate::custom::{Argument, FILE_NAME, ValueKind, yaml_name};
use crate::diagnostics::Diagnostic;
use crate::files::{Span, Spanned};
use crate::kafka::{REGISTRY_URL, Scope};
use crate::plan::{Classifier, SourceEnd};
use crate::syntax::ends::{self, ContentType};
use crate::types::Type;

const CONTENT_TYPES: [ValueType; 3] = [ValueType::Json, ValueType::Xml, ValueType::Bytes];
const TOKENS: &[Part] = &[Part::Topic, Part::Key, Part::Partition, Part::Offset, Part::Timestamp];

impl Context {
    pub(super) fn kafka_source(
        &mut self,
        service: &str,
        span: Span,
        given: &ends::KafkaSource,
        connections: &Connections,
    ) -> SourceEnd {
        let scope = format!("{service} source");
        let connection = self.kafka_connection(
            &scope,
            (Scope::Consumer, span),
            &given.connection,
            &given.shared_config_name,
            connections,
        );
        let topic_is_pattern =
            given.topic_is_pattern.optional().map(|flag| flag.is_some_and(|flag| flag.value));
        let topics = given.topics.required("topics", span, &mut self.diagnostics).zip(topic_is_pattern);
        let topics = topics.and_then(|(topics, is_pattern)| self.topics(topics, is_pattern));
        let group = optional(&given.consumer_group, |group| self.setting(group));
        let (types, classifier) = self.kafka_types(given).unwrap_or_default();
        let key_type = given.key_type.value().copied().unwrap_or(ValueType::String);
        let avro = [&given.value_type, &given.key_type]
            .into_iter()
            .find(|key| key.value() == Some(&ValueType::Avro));
        if let Some(key) = avro
            .and_then(|key| key.span())
            .filter(|_| connection.as_ref().is_some_and(|it| it.registry.is_none()))
        {
            let error = Diagnostic::error(format!(
                "AVRO is read through a schema registry, but `{REGISTRY_URL}` is not set"
            ));
            self.diagnostics.push(
                error.label(key, "").help("bare Avro is `valueType: BYTES`, then `$Avro_bytes_to_JSON`"),
            );
        }
        let manifest = || {
            Some(KafkaSource {
                connection: connection?,
                topics: topics?,
                topic_is_pattern: topic_is_pattern?,
                consumer_group: group?.unwrap_or_else(|| Setting::literal(format!("{}.{service}", self.id))),
                start_from: given.start_from.value().copied().unwrap_or_default(),
                synchronous: given.synchronous.value() != Some(&false),
                key_type,
                value_type: if classifier.is_some() { ValueType::Bytes } else { types.first()?.value_type() },
            })
        };
        SourceEnd {
            span: given.value_type.span().or(given.content_type.span()).unwrap_or(span),
            form: Form::Kafka,
            supplies: Supplies { connector: "kafka", tokens: TOKENS, has_headers: true },
            manifest: manifest().map(Source::Kafka),
            types,
            classifier,
            framing: None,
        }
    }

    fn topics(&mut self, given: &Spanned<ends::Topics>, is_pattern: bool) -> Option<Vec<Setting>> {
        let texts = given
            .0
            .iter()
            .flat_map(|text| KafkaSource::split_topics(text).map(|part| text.span.wrap(part.to_owned())));
        let topics: Vec<_> = texts.map(|text| self.topic(&text, is_pattern)).collect();
        if topics.is_empty() {
            return self.refuse(Diagnostic::error("expected at least one topic").label(given.span, ""));
        }
        topics.into_iter().collect()
    }

    fn topic(&mut self, text: &Spanned<String>, is_pattern: bool) -> Option<Setting> {
        let topic = self.setting(text)?;
        let error = match topic.0.as_literal() {
            None => None,
            Some(pattern) if is_pattern => java_regex::compile(&pattern)
                .err()
                .map(|reason| Diagnostic::error(format!("invalid pattern: {reason}"))),
            Some(name) => check_kafka_topic(name.as_bytes()).err().map(|error| {
                Diagnostic::error(error.to_string()).help("a regular expression needs `topicIsPattern: true`")
            }),
        };
        error.map_or(Some(topic), |error| self.refuse(error.label(text.span, "")))
    }

    fn kafka_types(&mut self, given: &ends::KafkaSource) -> Option<(Vec<Type>, Option<Classifier>)> {
        let (value_type, content_type) = (given.value_type.optional()?, given.content_type.optional()?);
        let is_avro = value_type.is_some_and(|it| it.value == ValueType::Avro);
        if let Some(key) = given.schema_file_path.span().filter(|_| !is_avro) {
            return self.refuse(Diagnostic::error("`schemaFilePath` needs `valueType: AVRO`").label(key, ""));
        }
        let varying = |classifier| Some((CONTENT_TYPES.map(Type::plain).into(), Some(classifier)));
        match (value_type, content_type.map(|it| (it.span, &it.value))) {
            (Some(first), Some((second, _))) => self.refuse(
                Diagnostic::error("`valueType` and `contentType` both say what a value is: keep one")
                    .label(second, "")
                    .label(first.span, ""),
            ),
            (Some(_), None) if is_avro => {
                let schema = optional(&given.schema_file_path, |path| self.schema(path))?;
                Some((vec![schema.map_or(Type::plain(ValueType::Avro), Type::Avro)], None))
            }
            (Some(Spanned { value: fixed, .. }), None) | (None, Some((_, ContentType::Fixed(fixed)))) => {
                Some((vec![Type::plain(*fixed)], None))
            }
            (None, Some((_, ContentType::Header(name)))) => varying(Classifier::Header(name.clone())),
            (None, Some((_, ContentType::Function(name)))) => varying(self.content_function(name)?),
            (None, None) => Some((vec![Type::plain(ValueType::Bytes)], None)),
        }
    }

    fn content_function(&mut self, name: &Spanned<String>) -> Option<Classifier> {
        let file = self.converters_file.optional()?.map(|file| file.value.clone());
        let Some(function) = file.as_ref().and_then(|file| file.function(name)) else {
            let known: Vec<String> =
                file.iter().flat_map(|file| &file.functions).map(|it| yaml_name(&it.name)).collect();
            let known: Vec<&str> = known.iter().map(String::as_str).collect();
            return self.refuse(
                Diagnostic::unknown("function", name, name.span, &known)
                    .note(format!("it is sought in `{FILE_NAME}`")),
            );
        };
        let signature = self
            .diagnostics
            .keep(function.signature.clone().map_err(|error| error.label(name.span, "used here")))?;
        if !matches!(signature.arguments[..], [Argument::Metadata])
            || signature.output.value != ValueKind::Plain(ValueType::String)
        {
            let error = Diagnostic::error(
                "a `contentType` function takes `&Metadata` alone, and returns text such as \"application/json\"",
            );
            return self.refuse(error.label(name.span, "").label(function.span, "its signature"));
        }
        Some(Classifier::Function(function.name.clone(), signature.wrappers))
    }
}

/// Whether the source reads a topic of this name.
pub fn reads_topic(source: &KafkaSource, name: &str) -> bool {
    let matches = |topic: &Template| match topic.as_literal().filter(|_| source.topic_is_pattern) {
        Some(pattern) => {
            java_regex::compile(&pattern).is_ok_and(|pattern| pattern.is_match(name).unwrap_or(false))
        }
        None => topic.to_string() == name,
    };
    source.topics.iter().any(|topic| matches(&topic.0))
}
