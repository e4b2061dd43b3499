//! librdkafka's own logs and errors, in the gateway's log.

use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};

pub fn line(service: &str, level: RDKafkaLogLevel, facility: &str, line: &str) {
    // Failed connections and fatal errors also come as errors or reports, and are logged there.
    // The warning is about a default of ours.
    let is_noise = matches!(facility, "FAIL" | "FATAL") || line.contains("enable.gapless.guarantee");
    match level {
        RDKafkaLogLevel::Debug => tracing::debug!(service, facility, "Kafka: {line}"),
        _ if is_noise => tracing::debug!(service, facility, "Kafka: {line}"),
        RDKafkaLogLevel::Info | RDKafkaLogLevel::Notice => tracing::info!(service, facility, "Kafka: {line}"),
        _ => tracing::warn!(service, facility, "Kafka: {line}"),
    }
}

pub fn error(service: &str, error: &KafkaError, reason: &str) {
    match error.rdkafka_error_code().unwrap_or(Code::Fail) {
        Code::Fatal | Code::GaplessGuarantee => tracing::debug!(service, "Kafka: {reason}"),
        Code::AllBrokersDown => tracing::warn!(service, "Kafka is unreachable: {reason}"),
        code => tracing::warn!(service, "Kafka: {code}: {reason}"),
    }
}
