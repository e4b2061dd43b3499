//! The keys of a Kafka connection: at the top level, in a shared config, or beside an end's own.

use super::{CommaList, Map, section};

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
