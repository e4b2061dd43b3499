//! One compiled gateway with many services, run as a process against the embedded servers.

mod avro;
mod demo;
mod files;
mod outages;
mod process;
mod publishing;
mod streams;
mod vendor;
mod world;
