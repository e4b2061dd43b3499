//! Lowers Diffusion connections and sources.

use std::collections::BTreeMap;

use gateway_codec::ValueType;
use gateway_codec::template::Part;
use gateway_codec::wire::Form;
use gateway_diffusion::{Selector, trim_slashes};
use gateway_manifest::{DiffusionConnection, DiffusionSource, Setting, Source};

use super::connections::{Connections, missing_setting};
use super::settings::check_url;
use super::templates::Supplies;
use super::{Context, Outcome, optional};
use crate::diagnostics::{Diagnostic, list};
use crate::files::{Span, Spanned};
use crate::plan::SourceEnd;
use crate::syntax::{Key, connections, ends};
use crate::types::Type;

/// What topics hold, the likeliest first.
const TOPIC_TYPES: [ValueType; 5] =
    [ValueType::Json, ValueType::String, ValueType::Long, ValueType::Double, ValueType::Bytes];

/// In place of a shared config's name: the connection takes nothing from the default one.
pub const NO_BASE: &str = "";

/// The keys of a connection that one place sets.
#[derive(Debug, Clone, Default)]
pub struct DiffusionLayer {
    url: Option<Setting>,
    principal: Option<Setting>,
    password: Option<Setting>,
    reconnect_interval_ms: Option<Setting>,
    maximum_message_size: Option<Setting>,
    ca: Option<Setting>,
    session_properties: BTreeMap<String, Setting>,
}

impl DiffusionLayer {
    fn over(self, base: Self, end: Span) -> Outcome<DiffusionConnection> {
        Ok(DiffusionConnection {
            url: self.url.or(base.url).ok_or_else(|| missing_setting("diffusion", "url", end))?,
            principal: self.principal.or(base.principal),
            password: self.password.or(base.password),
            reconnect_interval_ms: self.reconnect_interval_ms.or(base.reconnect_interval_ms),
            maximum_message_size: self.maximum_message_size.or(base.maximum_message_size),
            ca: self.ca.or(base.ca),
            session_properties: base.session_properties.into_iter().chain(self.session_properties).collect(),
        })
    }
}

impl Context {
    pub(super) fn diffusion_layer(
        &mut self,
        scope: &str,
        given: &connections::DiffusionConnection,
    ) -> Option<DiffusionLayer> {
        let positive = 1..=i64::from(i32::MAX);
        let url = optional(&given.url, |url| self.diffusion_url(scope, url));
        let principal = optional(&given.principal, |principal| self.setting(principal));
        let password =
            optional(&given.password, |password| self.guarded_setting(scope, "password", password));
        let interval =
            optional(&given.reconnect_interval_ms, |number| self.number_setting(number, positive.clone()));
        let size = optional(&given.maximum_message_size, |number| self.number_setting(number, positive));
        let ca = optional(&given.tls, |tls| optional(&tls.ca, |ca| self.setting(ca)));
        let properties: Vec<_> = given
            .properties
            .entries()
            .map(|(name, value)| Some((name.value.clone(), self.guarded_setting(scope, name, value)?)))
            .collect();
        Some(DiffusionLayer {
            url: url?,
            principal: principal?,
            password: password?,
            reconnect_interval_ms: interval?,
            maximum_message_size: size?,
            ca: ca?.flatten(),
            session_properties: properties.into_iter().collect::<Option<_>>()?,
        })
    }

    fn diffusion_url(&mut self, scope: &str, text: &Spanned<String>) -> Option<Setting> {
        let url = self.guarded_setting(scope, "url", text)?;
        self.diagnostics.keep(check_url(&url, text.span, ["ws", "wss"]))?;
        Some(url)
    }

    pub(super) fn diffusion_connection(
        &mut self,
        scope: &str,
        span: Span,
        own: &connections::DiffusionConnection,
        shared_config_name: &Key<String>,
        connections: &Connections,
    ) -> Option<DiffusionConnection> {
        let base = match shared_config_name.value().is_some_and(|name| name == NO_BASE) {
            true => Some(DiffusionLayer::default()),
            false => self.pick_connection(connections, &connections.diffusion, shared_config_name).cloned(),
        };
        let (own, base) = self.diffusion_layer(scope, own).zip(base)?;
        self.diagnostics.keep(own.over(base, span))
    }

    pub(super) fn diffusion_source(
        &mut self,
        scope: &str,
        span: Span,
        given: &ends::DiffusionSource,
        connections: &Connections,
    ) -> SourceEnd {
        let connection =
            self.diffusion_connection(scope, span, &given.connection, &given.shared_config_name, connections);
        if given.on_demand.is_absent() {
            given.selector.required("selector", span, &mut self.diagnostics);
        }
        let selector = optional(&given.selector, |text| self.selector(text));
        let trigger = optional(&given.on_demand, |demand| {
            let branch = demand.branch.required("triggerTopicBranch", demand.span, &mut self.diagnostics)?;
            self.branch(branch)
        });
        let gateway = self.id.clone();
        let manifest = || {
            let source =
                DiffusionSource { connection: connection?, selector: selector?, trigger: trigger?, gateway };
            (source.selector.is_some() || source.trigger.is_some()).then_some(Source::Diffusion(source))
        };
        let types = optional(&given.value_type, |wanted| self.topic_type(wanted))
            .map(|wanted| wanted.map_or(TOPIC_TYPES.to_vec(), |wanted| vec![wanted]));
        SourceEnd {
            span: given.value_type.span().unwrap_or(span),
            form: Form::Diffusion,
            classifier: None,
            framing: None,
            types: types.into_iter().flatten().map(Type::plain).collect(),
            supplies: Supplies {
                connector: "diffusion",
                tokens: &[Part::Topic, Part::Key],
                has_headers: false,
            },
            manifest: manifest(),
        }
    }

    fn branch(&mut self, text: &Spanned<String>) -> Option<Setting> {
        let is_path = |path: &str| {
            !path.starts_with(['?', '*', '>', '#']) && !trim_slashes(path).split('/').any(str::is_empty)
        };
        let branch = self.setting(text)?;
        match branch.0.as_literal().is_none_or(|path| is_path(&path)) {
            true => Some(branch),
            false => self.refuse(
                Diagnostic::error("expected a topic's path, such as `fx/rates`").label(text.span, ""),
            ),
        }
    }

    fn selector(&mut self, text: &Spanned<String>) -> Option<Setting> {
        let selector = self.setting(text)?;
        match selector.0.as_literal().map(|literal| Selector::parse(&literal)) {
            Some(Err(error)) => self
                .refuse(Diagnostic::error(format!("invalid topic selector: {error}")).label(text.span, "")),
            _ => Some(selector),
        }
    }

    fn topic_type(&mut self, wanted: &Spanned<ValueType>) -> Option<ValueType> {
        if TOPIC_TYPES.contains(wanted) {
            return Some(wanted.value);
        }
        let title = format!("no Diffusion topic holds {}", wanted.value);
        self.refuse(
            Diagnostic::error(title).label(wanted.span, format!("expected {}", list(TOPIC_TYPES, "or"))),
        )
    }
}
