//! Many requests that go out together, in order, on one connection.

use tokio::sync::mpsc;

use super::Client;
use crate::CallError;
use crate::protocol::{NEWEST_VERSION, Request, Response};

#[derive(Default)]
pub struct Calls(Vec<(u32, Vec<u8>)>);

impl Calls {
    pub fn push(&mut self, request: &Request<'_>) {
        self.0.push((request.service(), request.body(NEWEST_VERSION)));
    }
}

impl Client {
    /// Gives what `read` makes of each response, once all have come.
    ///
    /// Nothing is sent on a connection other than the one numbered `connection`, nor after a request
    /// that could not be sent: update streams and deltas would be misread there.
    pub async fn call_all<T: Send + 'static>(
        &self,
        connection: u64,
        calls: Calls,
        read: fn(Response<'_>) -> T,
    ) -> Vec<Result<T, CallError>> {
        let mut outcomes: Vec<_> = calls.0.iter().map(|_| Err(CallError::NotConnected)).collect();
        let (sender, mut replies) = mpsc::unbounded_channel();
        self.command(move |session| {
            if session.connection() != Ok(connection) {
                return;
            }
            for (index, (service, body)) in calls.0.into_iter().enumerate() {
                let sender = sender.clone();
                let reply = move |outcome: Result<&[u8], CallError>| {
                    let outcome = outcome.and_then(|body| Ok(read(Response::decode(service, body)?)));
                    sender.send((index, outcome)).ok();
                };
                if !session.call(service, &body, Box::new(reply)) {
                    return;
                }
            }
        });
        while let Some((index, outcome)) = replies.recv().await {
            outcomes[index] = outcome;
        }
        outcomes
    }
}
