//! Lowers Diffusion sinks.

use std::collections::BTreeMap;

use gateway_codec::message::Message;
use gateway_codec::template::{Part, Target, Template};
use gateway_codec::wire::Form;
use gateway_diffusion::{EventRange, Spec};
use gateway_manifest::{DiffusionSink, Sink};

use super::connections::Connections;
use super::templates::Templates;
use super::{Context, optional};
use crate::diagnostics::Diagnostic;
use crate::files::{Span, Spanned};
use crate::plan::SinkEnd;
use crate::syntax::Key;
use crate::syntax::ends::{self, PersistencePolicy, TopicProperties};

const DEFAULT_RETRIES: usize = 5;
const DEFAULT_RETRY_INTERVAL_MS: usize = 5000;
const LONGEST_RETRY_INTERVAL_MS: usize = 3_600_000;

impl Context {
    pub(super) fn diffusion_sink(
        &mut self,
        scope: &str,
        span: Span,
        given: &ends::DiffusionSink,
        connections: &Connections,
        templates: &mut Templates,
    ) -> SinkEnd {
        let ends::DiffusionSink { publication, updates, .. } = given;
        let connection =
            self.diffusion_connection(scope, span, &given.connection, &given.shared_config_name, connections);
        let topic = optional(&given.topic, |text| self.topic_path(text, templates))
            .and_then(|topic| topic.or_else(|| self.default_topic(span, templates)));
        let (wanted, properties) = match publication.topic_properties.clone() {
            Key::Faulty => (Key::Faulty, TopicProperties::default()),
            Key::Absent => (Key::Absent, TopicProperties::default()),
            Key::Given(given) => (given.topic_type.and_then(|it| Some(it.0)), given.value),
        };
        let is_replica = templates.source_is("diffusion");
        if let Some(key) = updates.remove_stale_topic.get().filter(|key| key.value && !is_replica) {
            let error = Diagnostic::error("only a `diffusion` source says when a topic is gone");
            self.diagnostics
                .push(error.label(key.span, "").help("`onNull: REMOVE` removes a topic on a null value"));
        }
        if let Some(key) =
            publication.retry_interval_ms.get().filter(|key| key.value > LONGEST_RETRY_INTERVAL_MS)
        {
            let title = format!("expected a whole number from 0 to {LONGEST_RETRY_INTERVAL_MS}");
            self.diagnostics.push(Diagnostic::error(title).label(key.span, ""));
        }
        let specification = self.specification(&properties, is_replica);
        let manifest = || {
            Some(Sink::Diffusion(DiffusionSink {
                connection: connection?,
                topic: topic?,
                properties: specification,
                is_time_series: properties.time_series.value().copied(),
                update_mode: updates.update_mode.value().copied().unwrap_or_default(),
                removes_stale_topics: is_replica && updates.remove_stale_topic.value() != Some(&false),
                retries: publication.retries.value().copied().unwrap_or(DEFAULT_RETRIES),
                retry_interval_ms: publication
                    .retry_interval_ms
                    .value()
                    .copied()
                    .unwrap_or(DEFAULT_RETRY_INTERVAL_MS),
                on_null: updates.on_null.value().map(|it| it.0).unwrap_or_default(),
            }))
        };
        SinkEnd { is_topic: true, ..SinkEnd::new(span, Form::Diffusion, wanted, manifest()) }
    }

    fn topic_path(&mut self, text: &Spanned<String>, templates: &mut Templates) -> Option<Template> {
        let path = self.template(text, templates)?;
        let literal = |part: &Part| if let Part::Text(text) = part { text.clone() } else { "a".into() };
        let shortest: String = path.parts.iter().map(literal).collect();
        if shortest.contains('<') && shortest.contains(")>") {
            let error =
                Diagnostic::error("the only directives are `<path(start)>` and `<path(start,length)>`");
            return self.refuse(error.label(text.span, ""));
        }
        match Template::text(shortest).render(
            &Message::default(),
            Default::default(),
            Target::DiffusionPath,
            &mut Vec::new(),
        ) {
            Ok(()) => Some(path),
            Err(error) => self.refuse(Diagnostic::error(error.to_string()).label(text.span, "")),
        }
    }

    fn specification(&mut self, given: &TopicProperties, is_replica: bool) -> BTreeMap<String, String> {
        let mut properties = Vec::new();
        for (name, range) in [
            (Spec::RETAINED_RANGE, &given.retained_range),
            (Spec::SUBSCRIPTION_RANGE, &given.subscription_range),
        ] {
            let Some(range) = range.get() else { continue };
            if EventRange::parse(range).is_none() {
                let error = Diagnostic::error("expected a range such as `limit 5`, `last 10s`, or both");
                self.diagnostics.push(error.label(range.span, "").help("the units are `ms`, `s` and `h`"));
            } else if !given.time_series.value().copied().unwrap_or(is_replica) {
                let warning = Diagnostic::warning("a range has no effect without `timeSeries: true`");
                self.diagnostics.push(warning.label(range.span, ""));
            }
            properties.push((name, range.as_str()));
        }
        let flags = [
            (Spec::PUBLISH_VALUES_ONLY, &given.publish_values_only),
            (Spec::DONT_RETAIN_VALUE, &given.dont_retain_value),
        ];
        properties.extend(
            flags.iter().filter(|(_, flag)| flag.value() == Some(&true)).map(|(name, _)| (*name, "true")),
        );
        if let Some(&policy) = given.persistence_policy.value() {
            properties
                .push((Spec::PERSISTENT, if policy == PersistencePolicy::Full { "true" } else { "false" }));
            properties.extend(
                (policy == PersistencePolicy::Session)
                    .then_some((Spec::REMOVAL, Spec::WHEN_THIS_SESSION_CLOSES)),
            );
        }
        properties.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }
}
