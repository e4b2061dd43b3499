//! Cuts the bodies of all requests into one lane, so that those that come together share a batch.

use std::sync::Arc;

use bytes::Bytes;
use gateway_codec::message::Headers;
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use crate::spine::{Inlet, Receipt, Service};
use crate::stream::Feed;

pub struct Job {
    pub topic: String,
    /// Packed.
    pub headers: Vec<u8>,
    pub body: Bytes,
    pub receipt: Arc<Receipt>,
}

/// Blocks until the service is draining. A job that is dropped is answered as not confirmed.
pub fn run(service: &Service, mut inlet: Inlet, mut jobs: mpsc::UnboundedReceiver<Job>) {
    let runtime = Handle::current();
    while let Some(Job { topic, headers, body, receipt }) =
        runtime.block_on(service.unless_draining(jobs.recv())).flatten()
    {
        if receipt.is_awaited() {
            inlet.answer_to(Some(receipt.clone()));
            let mut feed = Feed::of_body(service, &mut inlet, &topic, Headers::from_packed(&headers), &body);
            if feed.cut().is_ok() {
                receipt.expect(feed.count as usize);
            }
            drop(feed);
            inlet.answer_to(None);
        }
        if jobs.is_empty() {
            inlet.flush();
        }
    }
}
