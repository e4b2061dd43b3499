//! The compiler from files to plan, as the macro and `gatewayc` call it.

mod chains;
mod connections;
mod custom;
mod files;
mod kafka_settings;
mod listeners;
mod secrets;
mod shapes;
mod support;
mod topics;
mod vendor;
