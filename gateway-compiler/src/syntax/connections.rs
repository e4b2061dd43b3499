//! The keys of a connection: at the top level, in a shared config, or beside an end's own.

pub use super::kafka_connection::KafkaConnection;
use super::{Map, section};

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
