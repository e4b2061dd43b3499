//! The keys of a connection: at the top level, in a shared config, or beside an end's own.

use super::{CommaList, Map, section};
use crate::document::Node;

section! {
    /// A Diffusion connection.
    struct DiffusionConnection {
        /// `ws://host:port` or `wss://host:port`.
        "url" => url: String,
        /// Leave it out for an anonymous session.
        "principal" => principal: String,
        /// Give it as `${env:NAME}` or `${file:PATH}`.
        "password" => password: String,
        /// The longest pause between two attempts to connect. Default: 5000.
        "reconnectIntervalMs" => reconnect_interval_ms: String,
        /// The largest value to accept, in bytes. Default: 16 MiB.
        "maximumMessageSize" => maximum_message_size: String,
        /// Session properties.
        "properties" => properties: Map<String>,
        /// For `wss://`.
        "tls" => tls: Trust,
    } ignoring ["maximumQueueSize", "inputBufferSize", "outputBufferSize"]
}

section! {
    /// Diffusion's TLS.
    struct Trust {
        /// A PEM file with the authorities to trust in place of the system's.
        "ca" => ca: String,
    }
}

section! {
    /// A Kafka connection.
    struct KafkaConnection {
        /// The same keys again, as some of the Java adapter's files nest them.
        "cluster" => cluster: KafkaCluster,
    } with {
        own: KafkaCluster,
        x4: X4Connection,
    }
}

section! {
    /// A Kafka cluster.
    struct KafkaCluster {
        /// The brokers, as `host:port`.
        "bootstrapServers" | "servers" | "bootstrap.servers" => bootstrap_servers: CommaList,
        /// Properties of the Kafka client and of the schema registry.
        "configuration" => configuration: Map<Node>,
    }
}

section! {
    /// X4's connection parameters.
    struct X4Connection {
        /// An `apachekafka-config.xml`.
        "configFile" => config_file: String,
        /// The `id` of a `Cluster` in that file.
        "clusterId" => cluster_id: String,
        /// The client's name. With a file, the `id` of a `Client` of that cluster.
        "clientId" | "ClientId" => client_id: String,
        /// The store with the authorities to trust.
        "trustStorePath" | "truststorePath" => trust_store_path: String,
        /// That store's password.
        "trustStorePassword" | "truststorePassword" => trust_store_password: String,
        /// The store with the client's key and certificate.
        "keyStorePath" | "keystorePath" => key_store_path: String,
        /// That store's password.
        "keyStorePassword" | "keystorePassword" => key_store_password: String,
        /// The key's own password.
        "privateKeyPassword" => private_key_password: String,
        /// Logs in with SASL/PLAIN over TLS.
        "username" => username: String,
        /// Give it as `${env:NAME}` or `${file:PATH}`.
        "password" => password: String,
    }
}
