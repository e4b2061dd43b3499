//! What several fuzz targets share.

pub mod apache;
pub mod json;
pub mod schemas;

use gateway_codec::json::Scratch;
use gateway_codec::{Error, Limits, Result};

/// Small enough to be reached, and shallower than any library's own limit.
pub const LIMITS: Limits = Limits { max_message_bytes: 1 << 15, max_depth: 40 };

/// What `convert` appends.
pub fn output(convert: impl FnOnce(&mut Vec<u8>, &mut Scratch) -> Result<()>) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    convert(&mut out, &mut Scratch::new(LIMITS)).map(|()| out)
}

pub fn is_over_limit(error: &Error) -> bool {
    error.reason().contains("than the limit of")
}
