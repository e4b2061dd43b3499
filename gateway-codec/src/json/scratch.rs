//! The working memory of conversions, which is kept from message to message.

use std::ops::Range;

use crate::avro::encode::{Layout, Trials};
use crate::{Limits, Result};

#[derive(Debug)]
pub struct Scratch {
    limits: Limits,
    pub(crate) depth_left: usize,
    /// The length of the output buffer past which this message is too large.
    out_limit: usize,
    /// Items that take no bytes in Avro could otherwise be counted without end.
    pub(crate) items_left: usize,
    /// A string whose escapes have been undone, or a number's digits.
    pub(crate) text: String,
    pub(crate) bytes: Vec<u8>,
    /// A stack of places in the output: the fields of open records, and the keys of open maps.
    pub(crate) spans: Vec<Range<usize>>,
    /// For each place in each record, a guess at the field that the producer puts next.
    pub(crate) orders: Vec<u16>,
    pub(crate) layout: Layout,
    pub(crate) trials: Trials,
}

impl Scratch {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            depth_left: 0,
            out_limit: 0,
            items_left: 0,
            text: String::new(),
            bytes: Vec::new(),
            spans: Vec::new(),
            orders: Vec::new(),
            layout: Layout::default(),
            trials: Trials::default(),
        }
    }

    #[inline]
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Starts on a value that will be appended to `out`.
    #[inline(always)]
    pub(crate) fn start(&mut self, out: &[u8]) {
        self.depth_left = self.limits.max_depth;
        self.out_limit = out.len() + self.limits.max_message_bytes;
        self.items_left = self.limits.max_message_bytes;
        self.spans.clear();
    }

    /// Goes into an array, map or record.
    #[inline(always)]
    pub fn enter(&mut self) -> Result<()> {
        self.depth_left = self.depth_left.checked_sub(1).ok_or_else(|| self.limits.too_deep())?;
        Ok(())
    }

    #[inline(always)]
    pub fn leave(&mut self) {
        self.depth_left += 1;
    }

    /// Counts an array's or map's items, or the fields of a record that takes no bytes.
    #[inline(always)]
    pub(crate) fn count_items(&mut self, count: usize) -> Result<()> {
        self.items_left = self.items_left.checked_sub(count).ok_or_else(|| self.limits.too_large())?;
        Ok(())
    }

    /// To be called wherever output can grow much faster than input is used up.
    #[inline(always)]
    pub(crate) fn check_output(&self, out: &[u8]) -> Result<()> {
        if out.len() > self.out_limit { Err(self.limits.too_large()) } else { Ok(()) }
    }
}
