//! The compiler from files to plan, as the macro and `gatewayc` call it.

mod chains;
mod connections;
mod custom;
mod files;
mod listeners;
mod kafka_settings;
mod secrets;
mod shapes;
mod support;
mod vendor;
