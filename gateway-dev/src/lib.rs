//! Embedded servers for trying and testing. They listen on loopback only.

pub mod diffusion;
#[cfg(feature = "kafka")]
pub mod kafka;
#[cfg(feature = "kafka")]
pub mod registry;
pub mod tls;
