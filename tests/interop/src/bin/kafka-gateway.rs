//! The gateway that the tests run against a real broker, one service at a time.

gateway_macros::gateway!("kafka-deployment");
