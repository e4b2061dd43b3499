//! The session on simulated time, and the client against servers.

mod any_server;
mod embedded;
mod recorder;
mod servers;
mod simulated;
