//! Embedded servers for trying and testing. They listen on loopback only.

pub mod diffusion;
pub mod tls;
