//! An independent client for Diffusion's WebSocket protocol.

mod selector;

pub use selector::{Selector, SelectorError, TooCostly, trim_slashes};
