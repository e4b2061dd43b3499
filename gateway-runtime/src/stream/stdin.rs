//! Standard input as a source.

use std::io;
use std::sync::Arc;

use anyhow::Context;

use super::{Feed, Halt};
use crate::spine::{Inlet, Service, Source, Task};

pub struct Stdin(pub Arc<Service>);

impl Source for Stdin {
    fn run(self: Box<Self>, mut inlets: Vec<Inlet>) -> Task {
        let read = move || match Feed::new(&self.0, &mut inlets[0], "stdin", io::stdin(), None)?.run() {
            Ok(()) | Err(Halt::Draining) => Ok(()),
            Err(Halt::Failed(error)) => Err(error).context("cannot read standard input"),
        };
        Box::pin(async { tokio::task::spawn_blocking(read).await? })
    }
}
