//! Rewrites the Java adapters' shape as `from` and `to`. Nothing later knows the difference.

use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::files::{Span, Spanned};
use crate::syntax::connections::KafkaConnection;
use crate::syntax::ends::{DiffusionSource, KafkaSink, SinkKind, SourceKind};
use crate::syntax::vendor::{
    self, DiffusionServer, PublishingApplication, ServiceConfig, ServiceType, SharedConfigType, SinkFramework,
};
use crate::syntax::{Key, Service, SharedConfig, missing};

pub fn check_deployment(deployment: &vendor::Deployment, diagnostics: &mut Diagnostics) {
    for version in [&deployment.framework_version, &deployment.application_version] {
        if let Some(version) = version.get().filter(|version| version.value > 1) {
            diagnostics
                .push(Diagnostic::error("only version 1 of this format is known").label(version.span, ""));
        }
    }
    let application = deployment.global.value().and_then(|global| global.application.get());
    if let Some(application) = application.filter(|application| !application.is_empty()) {
        diagnostics
            .push(Diagnostic::warning("`global.application` has no effect").label(application.span, ""));
    }
}

pub fn shared_config(shared: &Spanned<SharedConfig>, diagnostics: &mut Diagnostics) -> SharedConfig {
    let mut lowered = shared.value.clone();
    let vendor::SharedConfig { kind, config } = &shared.vendor;
    if kind.is_absent() && config.is_absent() {
        return lowered;
    }
    if let Some(own) = [shared.kafka.span(), shared.diffusion.span()].into_iter().flatten().next() {
        diagnostics.push(both_shapes(own, "`kafka` or `diffusion`", "`sharedConfigType` and `config`"));
    }
    let kind = kind.required("sharedConfigType", shared.span, diagnostics);
    let config = config.required("config", shared.span, diagnostics);
    (lowered.kafka, lowered.diffusion) = (Key::Faulty, Key::Faulty);
    let (Some(kind), Some(config)) = (kind, config) else { return lowered };
    let span = config.application.span().unwrap_or(config.span);
    match kind.value {
        SharedConfigType::KafkaCluster => {
            lowered.kafka = config
                .application
                .read::<KafkaConnection>(diagnostics)
                .map_or(Key::Faulty, |kafka| span.wrap(kafka).into());
            lowered.diffusion = Key::Absent;
        }
        SharedConfigType::DiffusionServer => {
            if let Some(DiffusionServer { diffusion }) = config.application.read(diagnostics) {
                diffusion.required("diffusion", span, diagnostics);
                lowered.diffusion = diffusion.or(Key::Faulty);
            }
            lowered.kafka = Key::Absent;
        }
    }
    lowered
}

pub fn service(service: &Spanned<Service>, diagnostics: &mut Diagnostics) -> Service {
    let vendor::Service { kind, config } = &service.vendor;
    if kind.is_absent() && config.is_absent() {
        return service.value.clone();
    }
    let own_keys = [service.from.span(), service.converters.span(), service.to.span()];
    if let Some(own) = own_keys.into_iter().flatten().next() {
        diagnostics.push(both_shapes(
            own,
            "`from`, `payloadConverters` and `to`",
            "`serviceType` and `config`",
        ));
    }
    let mut lowered =
        Service { from: Key::Faulty, converters: Key::Faulty, to: Key::Faulty, ..service.value.clone() };
    let kind = kind.required("serviceType", service.span, diagnostics);
    if let (Some(kind), Some(config)) = (kind, config.required("config", service.span, diagnostics)) {
        match kind.value {
            ServiceType::Publishing => publishing(config, &mut lowered, diagnostics),
        }
    }
    lowered
}

fn both_shapes(own: Span, own_keys: &str, vendor_keys: &str) -> Diagnostic {
    Diagnostic::error(format!("{own_keys} cannot stand beside {vendor_keys}"))
        .label(own, "")
        .help("keep one of the two shapes")
}

fn publishing(config: &Spanned<ServiceConfig>, service: &mut Service, diagnostics: &mut Diagnostics) {
    if let Some(SinkFramework { selector, converters }) = config.framework.read(diagnostics) {
        let span = config.framework.span().unwrap_or(config.span);
        if selector.is_absent() {
            diagnostics.push(missing("diffusionTopicSelector", span));
        }
        let source = DiffusionSource { selector: selector.or(Key::Faulty), ..DiffusionSource::default() };
        service.from = end(source.selector.span().unwrap_or(span), SourceKind::Diffusion(Box::new(source)));
        service.converters = converters;
    }
    if let Some(PublishingApplication { topic, key, value_type, connection }) =
        config.application.read(diagnostics)
    {
        let shared_config_name = config.shared_config_name.clone();
        let sink =
            KafkaSink { topic, key, value_type, shared_config_name, connection, ..KafkaSink::default() };
        service.to = end(config.application.span().unwrap_or(config.span), SinkKind::Kafka(Box::new(sink)));
    }
}

fn end<T>(span: Span, kind: T) -> Key<Spanned<T>> {
    span.wrap(span.wrap(kind)).into()
}
