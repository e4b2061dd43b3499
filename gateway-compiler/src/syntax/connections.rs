//! The keys of a connection: at the top level, in a shared config, or beside an end's own.

pub use super::kafka_connection::KafkaConnection;
use super::{Map, section};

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
