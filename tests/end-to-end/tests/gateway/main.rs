//! One compiled gateway with many services, run as a process against the embedded servers.

mod avro;
mod demo;
mod files;
mod http_sink;
mod http_source;
mod http_support;
mod listener;
mod listener_offsets;
mod listener_registry;
mod listener_support;
mod monitor_support;
mod monitoring;
mod outages;
mod process;
mod publisher;
mod publishing;
mod queueing;
mod replay;
mod replication;
mod replication_faults;
mod replication_support;
mod streams;
mod vendor;
mod world;
