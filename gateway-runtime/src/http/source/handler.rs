//! Takes one request from its head to its answer.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use gateway_manifest::Framing;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::{Request, StatusCode};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, timeout, timeout_at};

use super::answer::{self, Refusal, Response};
use super::feeder::Job;
use super::head;
use crate::spine::{Budget, Outcome, Permit, Phase, Receipt, Service};

/// The bodies that are being read or wait for the sink may take this much, or two of the largest.
const HELD_BYTES: usize = 64 << 20;
/// What a request is charged besides its body, which bounds the number of small ones.
const REQUEST_BYTES: usize = 4 << 10;
/// A body gets this long, and more for each byte that has come.
const BODY_TIMEOUT: Duration = Duration::from_secs(10);
const SLOWEST_BYTES_A_SECOND: u64 = 50_000;
/// A request waits as long as the service finishes something in each such period.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Handler {
    pub service: Arc<Service>,
    token: Option<String>,
    jobs: mpsc::UnboundedSender<Job>,
    held: Budget,
    /// Each request that waits for the sink holds a receiver.
    waiting: watch::Sender<()>,
}

impl Handler {
    pub fn new(service: Arc<Service>, token: Option<String>, jobs: mpsc::UnboundedSender<Job>) -> Self {
        let held = Budget::new(HELD_BYTES.max(2 * service.plan.limits.max_message_bytes));
        Self { service, token, jobs, held, waiting: watch::Sender::new(()) }
    }

    pub async fn all_answered(&self) {
        self.waiting.closed().await;
    }

    pub async fn respond(&self, request: Request<Incoming>) -> Response {
        let mut response = self.take(request).await.unwrap_or_else(Refusal::into_response);
        if self.takes_documents() {
            answer::add_status(&mut response);
        }
        response
    }

    fn takes_documents(&self) -> bool {
        matches!(self.service.plan.framing, Framing::XmlMessages(_))
    }

    async fn take(&self, request: Request<Incoming>) -> Result<Response, Refusal> {
        let (head, body) = request.into_parts();
        head::admit(&head, self.token.as_deref())?;
        if self.service.is_paused() {
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the service is paused"));
        }
        let (topic, headers) = (head::topic(&head)?, head::packed_headers(&head.headers));
        drop(head);
        let (body, permit) = self.read(body, REQUEST_BYTES + topic.len() + headers.len()).await?;

        let _waiting = self.waiting.subscribe();
        let (receipt, outcome) = Receipt::new(Some(permit));
        self.jobs.send(Job { topic, headers, body: body.clone(), receipt }).map_err(|_| draining())?;
        let outcome = self.wait_for(outcome).await.unwrap_or_default();
        match outcome.settled() {
            _ if self.takes_documents() => answer::of_document(&outcome, body),
            Some(0) if body.trim_ascii().is_empty() => {
                Err(Refusal::new(StatusCode::BAD_REQUEST, "the body is empty"))
            }
            _ => answer::of_messages(&self.service.plan, &outcome),
        }
    }

    async fn read(&self, mut body: Incoming, head_bytes: usize) -> Result<(Bytes, Permit), Refusal> {
        let limits = self.service.plan.limits;
        let too_large =
            |_| Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is {}", limits.too_large()));
        limits.check_size(body.size_hint().lower().try_into().unwrap_or(usize::MAX)).map_err(too_large)?;
        let (start, mut bytes, mut permit) = (Instant::now(), Vec::new(), self.held.charge(head_bytes));
        loop {
            if self.service.phase() != Phase::Running {
                return Err(draining());
            }
            if self.held.is_full() {
                return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the service is full"));
            }
            let deadline =
                start + BODY_TIMEOUT + Duration::from_secs(bytes.len() as u64 / SLOWEST_BYTES_A_SECOND);
            let frame = match timeout_at(deadline, body.frame()).await {
                Ok(Some(Ok(frame))) => frame,
                Ok(None) => return Ok((bytes.into(), permit)),
                Ok(Some(Err(_))) => {
                    return Err(Refusal::new(StatusCode::BAD_REQUEST, "the body is cut short"));
                }
                Err(_) => return Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body comes too slowly")),
            };
            let data = frame.into_data().unwrap_or_default();
            limits.check_size(bytes.len() + data.len()).map_err(too_large)?;
            permit.grow(data.len());
            bytes.extend_from_slice(&data);
        }
    }

    fn progress(&self) -> u64 {
        self.service.counters.finished.get() + self.service.counters.answered.get()
    }

    async fn wait_for(&self, mut outcome: oneshot::Receiver<Outcome>) -> Option<Outcome> {
        loop {
            let before = self.progress();
            match timeout(PATIENCE, &mut outcome).await {
                Ok(outcome) => return outcome.ok(),
                Err(_) if self.progress() == before => return None,
                Err(_) => {}
            }
        }
    }
}

fn draining() -> Refusal {
    Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the service is shutting down")
}
