//! Turns the connection parameters of X4's Kafka publisher into client properties.

use std::cell::OnceCell;
use std::rc::Rc;

use gateway_manifest::java_properties::{MECHANISM, PASSWORD, USERNAME};

use super::properties::Properties;
use crate::diagnostics::{Diagnostic, list};
use crate::files::{Span, Spanned};
use crate::kafka::x4::{self, Cluster};
use crate::kafka::{BOOTSTRAP_SERVERS, PROTOCOL};
use crate::lower::connections::missing_setting;
use crate::lower::{Context, Outcome, optional};
use crate::syntax::connections::X4Connection;

/// Each parameter, and the property that it sets.
const STORE_PARAMETERS: [(&str, &str); 5] = [
    ("trustStorePath", "ssl.truststore.location"),
    ("trustStorePassword", "ssl.truststore.password"),
    ("keyStorePath", "ssl.keystore.location"),
    ("keyStorePassword", "ssl.keystore.password"),
    ("privateKeyPassword", "ssl.key.password"),
];

/// The parameters whose meaning is known only once every place has had its say.
#[derive(Debug, Clone, Default)]
pub struct X4Layer {
    file: Option<Rc<[FileCluster]>>,
    cluster_id: Option<Spanned<String>>,
    client_id: Option<Spanned<String>>,
    stores: Properties,
}

#[derive(Debug)]
struct FileCluster {
    written: Cluster,
    /// Lowered at first use, so that only passwords in use get a variable, and only one.
    stores: OnceCell<Option<Properties>>,
}

impl X4Layer {
    pub fn over(self, base: Self) -> Self {
        Self {
            file: self.file.or(base.file),
            cluster_id: self.cluster_id.or(base.cluster_id),
            client_id: self.client_id.or(base.client_id),
            stores: self.stores.over(base.stores),
        }
    }
}

impl Context {
    /// Adds the parameters that are plain properties to `properties`.
    pub(super) fn x4_layer(
        &mut self,
        scope: &str,
        given: &X4Connection,
        properties: &mut Properties,
    ) -> Option<X4Layer> {
        let mut is_sound = given.cluster_id.optional().is_some();
        for (key, name) in
            [(&given.client_id, "client.id"), (&given.username, USERNAME), (&given.password, PASSWORD)]
        {
            is_sound &=
                optional(key, |text| self.set_kafka_property(scope, name, text, properties)).is_some();
        }
        if let Some(login) = given.username.span().or(given.password.span()) {
            properties.imply(PROTOCOL, "SASL_SSL", login);
            properties.imply(MECHANISM, "PLAIN", login);
        }
        let mut stores = Properties::default();
        let keys = [
            &given.trust_store_path,
            &given.trust_store_password,
            &given.key_store_path,
            &given.key_store_password,
            &given.private_key_password,
        ];
        for (key, (_, name)) in keys.into_iter().zip(STORE_PARAMETERS) {
            is_sound &=
                optional(key, |text| self.set_kafka_property(scope, name, text, &mut stores)).is_some();
        }
        let file = optional(&given.config_file, |path| {
            let clusters = self.read_config_file(path);
            self.diagnostics.keep(clusters)
        })?;
        let (cluster_id, client_id) = (given.cluster_id.get().cloned(), given.client_id.get().cloned());
        is_sound.then_some(X4Layer { file, cluster_id, client_id, stores })
    }

    fn read_config_file(&mut self, written: &Spanned<String>) -> Outcome<Rc<[FileCluster]>> {
        let path = self.files.folder_of(written.span.file).join(written.replace('\\', "/"));
        let file = self.files.load(&path).map_err(|error| error.label(written.span, ""))?;
        let clusters = x4::clusters(file, &self.files.get(file).text)?;
        Ok(clusters.into_iter().map(|written| FileCluster { written, stores: OnceCell::new() }).collect())
    }

    /// The properties that were written, over those that the parameters and their file give.
    pub(super) fn under_x4(&mut self, x4: X4Layer, written: Properties, end: Span) -> Option<Properties> {
        let mut stores = x4.stores;
        let mut servers = Properties::default();
        let mut asks_for_tls = stores.names().next().and_then(|name| stores.place(name));
        if let Some(clusters) = &x4.file {
            let cluster = self.diagnostics.keep(pick_cluster(clusters, x4.cluster_id.as_ref(), end))?;
            if let Some(id) = &x4.client_id {
                self.check_client(&cluster.written, id)?;
            }
            self.set_kafka_property("kafka", BOOTSTRAP_SERVERS, &cluster.written.server, &mut servers)?;
            let unset: Vec<_> =
                STORE_PARAMETERS.iter().filter(|(_, name)| stores.place(name).is_none()).collect();
            if cluster.written.stores.is_some() && !unset.is_empty() {
                if let Some(parameter) = asks_for_tls {
                    let unset = list(unset.iter().map(|(key, _)| key), "and");
                    self.diagnostics.push(
                        Diagnostic::warning("the store parameters are ignored, since not all five are set")
                            .label(parameter, "")
                            .label(cluster.written.id.span, "this cluster's stores are used")
                            .help(format!("to replace them, also set {unset}")),
                    );
                }
                stores = cluster.stores.get_or_init(|| self.file_stores(&cluster.written)).clone()?;
                asks_for_tls = Some(cluster.written.id.span);
            }
        } else if let Some(id) = &x4.cluster_id {
            return self.refuse(missing_setting("kafka", "configFile", id.span));
        }
        let mut all = written.over(stores.over(servers));
        if let Some(cause) = asks_for_tls {
            all.imply(PROTOCOL, "SSL", cause);
        }
        Some(all)
    }

    fn check_client(&mut self, cluster: &Cluster, id: &Spanned<String>) -> Option<()> {
        // A look-up's text is not known yet, and serves only as a name.
        let Some(name) = self.setting(id)?.0.as_literal() else { return Some(()) };
        let Some(client) = cluster.clients.iter().find(|client| client.id.value == name) else {
            let known: Vec<_> = cluster.clients.iter().map(|client| client.id.as_str()).collect();
            let error = Diagnostic::unknown("client", &name, id.span, &known);
            return self.refuse(error.label(cluster.id.span, "not in this cluster"));
        };
        if let Some(unread) = client.unread {
            let warning = Diagnostic::warning("a client's own properties are not read").secret_label(unread);
            self.diagnostics.push(warning.help("write them under `configuration`"));
        }
        Some(())
    }

    fn file_stores(&mut self, cluster: &Cluster) -> Option<Properties> {
        let mut stores = Properties::default();
        for (name, text) in cluster.stores.iter().flatten() {
            let value = self.embedded_setting(&cluster.id, name, text)?;
            self.diagnostics.keep(stores.insert(name, text.span.wrap(value)))?;
        }
        Some(stores)
    }
}

fn pick_cluster<'a>(
    clusters: &'a [FileCluster],
    id: Option<&Spanned<String>>,
    end: Span,
) -> Outcome<&'a FileCluster> {
    let known: Vec<_> = clusters.iter().map(|cluster| cluster.written.id.as_str()).collect();
    match (id, clusters) {
        (Some(id), _) => (clusters.iter().find(|cluster| cluster.written.id.value == id.value))
            .ok_or_else(|| Diagnostic::unknown("cluster", id, id.span, &known)),
        (None, [only]) => Ok(only),
        (None, _) => {
            Err(missing_setting("kafka", "clusterId", end)
                .note(format!("the file has {}", list(known, "and"))))
        }
    }
}
