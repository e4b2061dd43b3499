//! The compiler from files to plan, as the macro and `gatewayc` call it.

mod chains;
mod connections;
mod files;
mod secrets;
mod support;
mod vendor;
