//! The gateway that the tests run between other people's clients.

gateway_macros::gateway!("deployment");
