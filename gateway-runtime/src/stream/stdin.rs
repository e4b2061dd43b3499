//! Standard input as a source.

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Context, bail};
use gateway_manifest::{Framing, Sink};

use super::{Feed, Halt, messages, stdout};
use crate::spine::{Inlet, Receipt, Service, Source, Task};

pub struct Stdin(pub Arc<Service>);

impl Source for Stdin {
    fn run(self: Box<Self>, mut inlets: Vec<Inlet>) -> Task {
        let read = move || match self.0.plan.framing {
            Framing::XmlMessages(keys) => publish(&self.0, inlets.swap_remove(0), keys),
            _ => ended(Feed::new(&self.0, &mut inlets[0], "stdin", io::stdin(), None)?.run()).map(drop),
        };
        Box::pin(async { tokio::task::spawn_blocking(read).await? })
    }
}

/// `None` if the service is ending.
fn ended<T>(outcome: Result<T, Halt>) -> anyhow::Result<Option<T>> {
    match outcome {
        Err(Halt::Failed(error)) => Err(error).context("cannot read standard input"),
        outcome => Ok(outcome.ok()),
    }
}

/// Sends a `<Messages>` document, and answers with its status and its echo.
fn publish(service: &Service, mut inlet: Inlet, keys: gateway_manifest::XmlKey) -> anyhow::Result<()> {
    let (receipt, outcome) = Receipt::new(None);
    inlet.answer_to(Some(receipt.clone()));
    let mut feed = Feed::new(service, &mut inlet, "stdin", io::stdin(), None)?;
    let input = ended(messages::cut(&mut feed, keys))?;
    if input.is_some() {
        receipt.expect(feed.count as usize);
    }
    drop(feed);
    drop((inlet, receipt));
    let outcome = outcome.blocking_recv()?;
    let unconfirmed =
        || outcome.settled().is_none().then(|| "the sink has not confirmed every message".into());
    if let Some(cause) = messages::cause(&outcome).or_else(unconfirmed) {
        let _ = writeln!(io::stderr(), "status -1: {cause}");
        bail!("the document was not published");
    }
    // The echo must not be taken for a message.
    if service.plan.sink != Sink::Stdout {
        stdout::print(&input.unwrap_or_default()).context("cannot write standard output")?;
    }
    let _ = writeln!(io::stderr(), "status 1");
    Ok(())
}
