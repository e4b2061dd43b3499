//! The client: a [`Session`] on its own tokio task.

mod calls;
mod driver;
mod endpoint;
mod options;
mod truncate;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

pub use calls::Calls;
use driver::{Command, Connection, Driver};
use endpoint::Endpoint;
pub use options::{Options, OptionsError};
use tokio::sync::{mpsc, oneshot, watch};

use crate::protocol::{NEWEST_VERSION, Request, Response};
use crate::session::{CallError, Reply, Session, SubscriptionId};
use crate::{Demand, Outage, Selector, Subscriber};

/// One session with a server, opened again whenever it is lost. Clones share it.
///
/// It closes when the last clone and the last [`Subscription`] are gone. It logs nothing: subscribers
/// are told all that happens.
#[derive(Clone)]
pub struct Client {
    commands: mpsc::UnboundedSender<Command>,
    connection: watch::Receiver<Connection>,
    next_subscription: Arc<AtomicU64>,
}

impl Client {
    /// Starts connecting in the background, on the current tokio runtime. An outage is no error here.
    pub fn start(options: Options) -> Result<Self, OptionsError> {
        let session = Session::new(options.limits()?, fastrand::u64(..), Instant::now());
        let (commands, inbox) = mpsc::unbounded_channel();
        let (announce, connection) = watch::channel(Err(None));
        tokio::spawn(Driver::new(session, Endpoint::new(options)?, inbox, announce).run());
        Ok(Self { commands, connection, next_subscription: Arc::default() })
    }

    pub fn subscribe(&self, selector: Selector, subscriber: impl Subscriber) -> Subscription {
        let id = self.next_subscription.fetch_add(1, Ordering::Relaxed);
        self.command(move |session| session.subscribe(id, selector, Box::new(subscriber)));
        Subscription { client: self.clone(), id }
    }

    /// Waits until the session is open, or closed for good.
    pub async fn connected(&self) {
        self.connection.clone().wait_for(Result::is_ok).await.ok();
    }

    /// Whether the connection with this number is still open.
    pub fn is_on(&self, connection: u64) -> bool {
        *self.connection.borrow() == Ok(connection)
    }

    /// Waits for an open connection other than `known`, and gives its number, which starts at 1.
    /// `report` hears each new reason why there is none.
    pub async fn connection_after(&self, known: u64, mut report: impl FnMut(&Outage)) -> u64 {
        let mut connection = self.connection.clone();
        let mut is_new = |connection: &Connection| match connection {
            Ok(number) => *number != known,
            Err(outage) => {
                outage.iter().for_each(&mut report);
                false
            }
        };
        let number = connection.wait_for(&mut is_new).await.ok().and_then(|open| open.clone().ok());
        match number {
            Some(number) => number,
            None => std::future::pending().await,
        }
    }

    /// Tells `listener`, for as long as the session lasts, of subscriptions below `branch` that match no topic.
    pub fn listen_for_missing_topics(&self, branch: &str, listener: impl FnMut(Demand<'_>) + Send + 'static) {
        let branch = branch.to_owned();
        self.command(move |session| session.listen(&branch, Box::new(listener)));
    }

    /// Sends a request at once, and gives what `read` makes of the response. Requests keep their order.
    ///
    /// Subscriptions go through [`subscribe`](Self::subscribe) instead.
    pub fn call<T, F>(
        &self,
        request: &Request<'_>,
        read: F,
    ) -> impl Future<Output = Result<T, CallError>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(Response<'_>) -> T + Send + 'static,
    {
        let (service, body) = (request.service(), request.body(NEWEST_VERSION));
        let (sender, receiver) = oneshot::channel();
        let reply: Reply = Box::new(move |outcome| {
            sender.send(outcome.and_then(|body| Ok(read(Response::decode(service, body)?)))).ok();
        });
        self.command(move |session| _ = session.call(service, &body, reply));
        async { receiver.await.unwrap_or(Err(CallError::NotConnected)) }
    }

    /// Ends the session for every clone. Subscribers have been flushed and dropped when this returns.
    pub async fn close(&self) {
        self.command(|session| session.close(Instant::now()));
        self.commands.closed().await;
    }

    /// A closed session has nothing left to do, so a command that finds it closed is dropped.
    fn command(&self, command: impl FnOnce(&mut Session) + Send + 'static) {
        self.commands.send(Box::new(command)).ok();
    }
}

/// Dropping it flushes and drops the subscriber. Other subscribers keep their topics.
#[must_use = "dropping a subscription ends it"]
pub struct Subscription {
    client: Client,
    id: SubscriptionId,
}

impl Subscription {
    /// Adds a selector. A topic that several of them match still comes once.
    pub fn extend(&self, selector: Selector) {
        let id = self.id;
        self.client.command(move |session| session.extend(id, selector));
    }

    /// Asks for the current value of each topic whose last update met [`Delivery::Full`](crate::Delivery).
    ///
    /// They stop at the next `Full`, and another call carries on from there.
    pub fn resume(&self) {
        let id = self.id;
        self.client.command(move |session| session.resume(id));
    }

    /// Asks for the current value of every topic.
    pub fn refresh(&self) {
        let id = self.id;
        self.client.command(move |session| session.refresh(id));
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let id = self.id;
        self.client.command(move |session| session.unsubscribe(id));
    }
}
