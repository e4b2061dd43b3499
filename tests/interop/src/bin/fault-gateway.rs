//! The gateway of the fault suite's short form.

gateway_macros::gateway!("fault-deployment");
