//! The size and depth past which a message is refused.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Holds before and after conversion.
    pub max_message_bytes: usize,
    /// Levels of arrays, objects and records.
    pub max_depth: usize,
}

impl Limits {
    /// The highest `max_depth` that a pipeline may ask for; stacks are sized for it.
    pub const DEEPEST: usize = 4096;
    /// The highest `max_message_bytes` that a pipeline may ask for.
    pub const LARGEST: usize = 1 << 30;

    #[inline]
    pub fn check_size(&self, bytes: usize) -> Result<()> {
        if bytes > self.max_message_bytes { Err(self.too_large()) } else { Ok(()) }
    }

    #[cold]
    pub fn too_large(&self) -> Error {
        Error::new(format!("larger than the limit of {} bytes (`maxMessageBytes`)", self.max_message_bytes))
    }

    #[cold]
    pub fn too_deep(&self) -> Error {
        Error::new(format!("nested deeper than the limit of {} levels (`maxDepth`)", self.max_depth))
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_message_bytes: 16 << 20, max_depth: 256 }
    }
}
