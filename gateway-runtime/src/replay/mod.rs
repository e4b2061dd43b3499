//! The `replay` command: a service's dead letters through its current chain, to its sink.

mod feed;
mod pile;

use std::sync::Arc;

use anyhow::Context;
use gateway_codec::ValueType;
use gateway_manifest::{OnError, Source};

use crate::Deployment;
use crate::connectors::Connectors;
use crate::settings::{self, Options};
use crate::spine::{self, Inlet, Mode, Service, Task};
use crate::supervisor::{Signals, Supervisor};
use pile::Pile;

/// Whether no letter is left.
pub async fn run(
    deployment: Deployment,
    name: &str,
    options: &Options,
    overwrites: bool,
) -> anyhow::Result<bool> {
    let (mut plan, chain) = settings::select_one(deployment, name)?;
    (plan.on_error, plan.starts_paused) = (OnError::DeadLetter, false);
    // Of the source, only a registry is asked anything.
    if !matches!(&plan.source, Source::Kafka(it) if [it.key_type, it.value_type].contains(&ValueType::Avro)) {
        plan.resolve_source(&|it| Ok(settings::stand_in(it, &Default::default())))?;
    }
    let plan = plan.resolve(&settings::read)?;
    let has_letters = plan.dead_letter_topic.is_some() || options.data_dir.join("dead-letters").is_dir();
    anyhow::ensure!(
        has_letters,
        "{:?} is not a gateway's data folder: give the gateway's own --data-dir",
        options.data_dir
    );

    let signals = Signals::catch()?;
    let (mut supervisor, mut connectors) = (Supervisor::new(options), Connectors::new(options, 1));
    let source = |service: &Arc<Service>| {
        let claim = service.dead_letters.file.claim().context("cannot take the dead letters")?;
        Ok(Box::new(Replay { service: service.clone(), claim }) as _)
    };
    let wired = connectors.wire_to(plan, chain, Mode::Replay { overwrites }, source)?;
    let service = wired.service.clone();
    supervisor.start(wired);
    let all_is_well = supervisor.finish(signals).await;
    connectors.close().await;
    Ok(all_is_well && service.counters.dead_letters.get() == 0)
}

struct Replay {
    service: Arc<Service>,
    claim: crate::dead_letter::Claim,
}

impl spine::Source for Replay {
    fn run(self: Box<Self>, mut inlets: Vec<Inlet>) -> Task {
        Box::pin(async { tokio::task::spawn_blocking(move || self.replay(inlets.swap_remove(0))).await? })
    }
}

impl Replay {
    fn replay(self, mut inlet: Inlet) -> anyhow::Result<()> {
        let Self { service, claim } = self;
        // The topic is read first, since what fails again is added to it.
        #[cfg(feature = "kafka")]
        let topic = collect_topic(&service);
        let mut pile = Pile::new(&service, claim.open()?);
        pile.feed(&mut inlet)?;
        let is_whole = pile.put_back(true)?;
        claim.release()?;
        anyhow::ensure!(is_whole, "the replay was interrupted, and the other letters are kept");
        #[cfg(feature = "kafka")]
        if let Some((lines, collected)) = topic.context("cannot read `deadLetterTopic`")? {
            let mut pile = Pile::new(&service, lines);
            pile.feed(&mut inlet)?;
            anyhow::ensure!(
                pile.put_back(false)?,
                "the replay was interrupted, and the next starts where this did"
            );
            collected.commit()?;
        }
        Ok(())
    }
}

#[cfg(feature = "kafka")]
fn collect_topic(service: &Service) -> anyhow::Result<Option<(std::fs::File, crate::kafka::Collected)>> {
    let Some(settings) = &service.plan.dead_letter_topic else { return Ok(None) };
    let mut lines =
        std::io::BufWriter::new(tempfile::tempfile_in(service.dead_letters.file.path().with_file_name(""))?);
    let collected = crate::kafka::collect_letters(service, settings, &mut lines)?;
    Ok(Some((lines.into_inner()?, collected)))
}
