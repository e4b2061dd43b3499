//! Starts the servers, peers and gateways that the tests and the benchmark need.

pub mod broker;
pub mod gateway;
pub mod java;
pub mod process;
