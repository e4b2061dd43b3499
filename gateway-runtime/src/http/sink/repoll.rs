//! A request and its connection wake each other within one task. Tokio takes that for a yield, and
//! rouses another thread to share the work, which costs more than the request.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use futures_util::task::AtomicWaker;

/// After this many, other tasks get their turn.
const MOST_POLLS: usize = 16;

const IDLE: u8 = 0;
const POLLING: u8 = 1;
const WOKEN: u8 = 2;

#[derive(Default)]
struct Relay {
    state: AtomicU8,
    task: AtomicWaker,
}

impl Wake for Relay {
    fn wake(self: Arc<Self>) {
        if self.state.swap(WOKEN, Ordering::AcqRel) == IDLE {
            self.task.wake();
        }
    }
}

/// Runs `future`, and polls it again at once whenever it has woken itself.
pub async fn repoll<T>(future: impl Future<Output = T>) -> T {
    let (mut future, relay) = (pin!(future), Arc::new(Relay::default()));
    let waker = Waker::from(relay.clone());
    poll_fn(|task| {
        relay.task.register(task.waker());
        for _ in 0..MOST_POLLS {
            relay.state.swap(POLLING, Ordering::AcqRel);
            let outcome = future.as_mut().poll(&mut Context::from_waker(&waker));
            if outcome.is_ready() || relay.state.swap(IDLE, Ordering::AcqRel) == POLLING {
                return outcome;
            }
        }
        task.waker().wake_by_ref();
        Poll::Pending
    })
    .await
}
