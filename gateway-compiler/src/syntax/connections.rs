//! The keys of a connection: at the top level, in a shared config, or beside an end's own.

use super::{CommaList, Map, section};

section! {
    struct DiffusionConnection {
        /// `ws://host:port` or `wss://host:port`.
        "url" => url: String,
        /// Leave it out for an anonymous session.
        "principal" => principal: String,
        "password" => password: String,
        /// The longest pause between two attempts to connect.
        "reconnectIntervalMs" => reconnect_interval_ms: String,
        /// The largest frame to accept, in bytes.
        "maximumMessageSize" => maximum_message_size: String,
        /// Session properties.
        "properties" => properties: Map<String>,
        "tls" => tls: Trust,
    } ignoring ["maximumQueueSize", "inputBufferSize", "outputBufferSize"]
}

section! {
    struct Trust {
        /// A PEM file with the authorities to trust in place of the system's.
        "ca" => ca: String,
    }
}

section! {
    struct KafkaConnection {
        /// The same keys again, as some of the Java adapter's files nest them.
        "cluster" => cluster: KafkaCluster,
    } with {
        own: KafkaCluster,
    }
}

section! {
    struct KafkaCluster {
        /// The brokers, as `host:port`.
        "bootstrapServers" | "servers" | "bootstrap.servers" => bootstrap_servers: CommaList,
        /// Properties of the Kafka client and of the schema registry.
        "configuration" => configuration: Map<String>,
    }
}
