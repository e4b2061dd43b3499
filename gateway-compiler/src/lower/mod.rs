//! Lowers what the files say, in either shape, to one plan.
//!
//! Throughout, `None` means that a mistake has been reported: whatever depends on that part is
//! left unchecked, so that no error follows from another.

mod connections;
mod converters;
mod custom;
mod dead_letters;
mod dependencies;
mod diffusion;
mod diffusion_sink;
mod http;
mod kafka_connection;
mod kafka_sink;
pub mod kafka_source;
mod records;
mod schemas;
mod settings;
pub mod stream;
pub mod templates;
mod vendor;

use std::path::PathBuf;
use std::rc::Rc;

use gateway_codec::Limits;

use crate::custom::ConvertersFile;
use crate::deployment::is_for_other_tools;
use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::document::{Content, Node};
use crate::files::{Files, Spanned};
use crate::plan::{Draft, DraftService, SinkEnd, SourceEnd};
use crate::syntax::ends::{Sink, SinkKind, Source, SourceKind};
use crate::syntax::{self, Deployment, FromNode, Key};
use connections::Connections;
use templates::Templates;

type Outcome<T> = Result<T, Diagnostic>;

/// The Java adapters' default.
const DEFAULT_ID: &str = "gateway-application-1";
/// Leaves room in a file name, where a service's name is escaped.
const LONGEST_NAME: usize = 200;

pub struct Context {
    pub files: Files,
    pub diagnostics: Diagnostics,
    id: String,
    /// The deployment's folder.
    folder: PathBuf,
    schemas: schemas::Loaded,
    converters_file: Key<Rc<ConvertersFile>>,
    /// Read when `converters.rs` first needs them.
    records: Option<records::Catalogue>,
    secret_variables: settings::SecretVariables,
}

/// Lowers a key that may be absent. The outer `None` is a mistake.
fn optional<T, U>(key: &Key<T>, lower: impl FnOnce(&Spanned<T>) -> Option<U>) -> Option<Option<U>> {
    match key.optional()? {
        Some(given) => lower(given).map(Some),
        None => Some(None),
    }
}

impl Context {
    pub fn new(files: Files, folder: PathBuf) -> Self {
        let (diagnostics, schemas, secret_variables) = Default::default();
        Self {
            files,
            diagnostics,
            id: DEFAULT_ID.to_owned(),
            folder,
            schemas,
            converters_file: Key::Absent,
            records: None,
            secret_variables,
        }
    }

    fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.diagnostics.push(error);
        None
    }

    pub fn lower(&mut self, mut root: Node) -> Option<Draft> {
        if let Content::Map(entries) = &mut root.content {
            entries.retain(|entry| !is_for_other_tools(&entry.key));
        }
        let deployment = Deployment::from_node(&root, &mut self.diagnostics)?;
        vendor::check_deployment(&deployment.vendor, &mut self.diagnostics);
        if let Some(id) = deployment.id.value() {
            self.id.clone_from(id);
        }
        self.converters_file = self.read_converters_file();
        let connections = self.connections(&deployment);
        let limits = self.limits(&deployment.limits, Limits::default());
        if deployment.services.optional()?.is_none_or(|services| services.0.is_empty()) {
            let place = deployment.services.span().unwrap_or(root.span);
            return self.refuse(Diagnostic::error("this deployment has no `services`").label(place, ""));
        }
        let mut names = Vec::new();
        let services = deployment
            .services
            .items()
            .map(|service| self.service(service, &connections, limits, &mut names));
        Some(Draft {
            services: services.collect(),
            custom: self.custom_code(&deployment.dependencies),
            id: self.id.clone(),
        })
    }

    fn service(
        &mut self,
        written: &Spanned<syntax::Service>,
        connections: &Connections,
        limits: Limits,
        names: &mut Vec<Spanned<String>>,
    ) -> DraftService {
        let service = vendor::service(written, &mut self.diagnostics);
        let name = service.name.required("serviceName", written.span, &mut self.diagnostics);
        if let Some(name) = name {
            self.claim_name("service", name, names);
        }
        let name = name.map(|name| name.value.clone()).unwrap_or_default();
        let source = service.from.required("from", written.span, &mut self.diagnostics);
        let source = source.map(|source| self.source(&name, source, connections));
        let mut templates = Templates::new(source.as_ref());
        let sink = service.to.required("to", written.span, &mut self.diagnostics);
        let sink = sink.map(|sink| self.sink(&name, sink, connections, &mut templates));
        let mut settings = Vec::new();
        let converters = self
            .converters(&service.converters, &mut custom::Site { service: &name, settings: &mut settings });
        let ends = source
            .as_ref()
            .and_then(|it| it.manifest.as_ref())
            .zip(sink.as_ref().and_then(|it| it.manifest.as_ref()));
        let dead_letter_topic = (service.dead_letter_topic.get().zip(ends))
            .and_then(|(topic, ends)| self.dead_letter_topic(&name, topic, ends, connections));
        DraftService {
            dead_letter_topic,
            name,
            source,
            converters,
            settings,
            sink,
            fields: templates.fields,
            on_error: service.on_error.value().copied().unwrap_or_default(),
            starts_paused: service.state.value() == Some(&syntax::State::Paused),
            limits: self.limits(&service.limits, limits),
        }
    }

    fn source(&mut self, service: &str, source: &Source, connections: &Connections) -> SourceEnd {
        let scope = format!("{service} source");
        match &source.value {
            SourceKind::Diffusion(given) => self.diffusion_source(&scope, source.span, given, connections),
            SourceKind::File(given) => self.file_source(source.span, given),
            SourceKind::Http(given) => self.http_source(&scope, source.span, given),
            SourceKind::Kafka(given) => self.kafka_source(service, source.span, given, connections),
            SourceKind::Stdin(given) => self.stdin_source(source.span, given),
        }
    }

    fn sink(
        &mut self,
        service: &str,
        sink: &Sink,
        connections: &Connections,
        templates: &mut Templates,
    ) -> SinkEnd {
        let scope = format!("{service} sink");
        match &sink.value {
            SinkKind::Diffusion(given) => {
                self.diffusion_sink(&scope, sink.span, given, connections, templates)
            }
            SinkKind::File(given) => self.file_sink(sink.span, given, templates),
            SinkKind::Http(given) => self.http_sink(&scope, sink.span, given, templates),
            SinkKind::Kafka(given) => self.kafka_sink(&scope, sink.span, given, connections, templates),
            SinkKind::Stdout(given) => stream::stdout_sink(sink.span, given),
        }
    }

    fn claim_name(&mut self, what: &str, name: &Spanned<String>, taken: &mut Vec<Spanned<String>>) {
        if name.trim().is_empty() || name.len() > LONGEST_NAME {
            let title = format!("a {what}'s name takes 1 to {LONGEST_NAME} bytes");
            self.diagnostics.push(Diagnostic::error(title).label(name.span, ""));
        } else if let Some(first) = taken.iter().find(|first| first.value == name.value) {
            let title = format!("two {what}s are named `{}`", name.value);
            self.diagnostics.push(
                Diagnostic::error(title)
                    .label(name.span, "named again here")
                    .label(first.span, "first named here"),
            );
        }
        taken.push(name.clone());
    }

    fn limits(&mut self, given: &Key<syntax::Limits>, outer: Limits) -> Limits {
        let Some(given) = given.value() else { return outer };
        let mut within = |key: &Key<usize>, most: usize| match key.get()? {
            limit if (1..=most).contains(&limit.value) => Some(limit.value),
            limit => self.refuse(
                Diagnostic::error(format!("expected a whole number from 1 to {most}")).label(limit.span, ""),
            ),
        };
        Limits {
            max_message_bytes: within(&given.max_message_bytes, Limits::LARGEST)
                .unwrap_or(outer.max_message_bytes),
            max_depth: within(&given.max_depth, Limits::DEEPEST).unwrap_or(outer.max_depth),
        }
    }
}
