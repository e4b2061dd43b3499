//! Whole processes, on a real broker and the embedded servers.

mod bare;
mod diffusion;
mod kafka;
mod latency;
mod paths;
mod world;

use anyhow::Result;

pub use bare::bare_copy;

use crate::Arguments;
use crate::report::Report;

pub async fn run(arguments: &Arguments, report: &mut Report) -> Result<()> {
    kafka::run(arguments, report).await?;
    diffusion::run(arguments, report).await?;
    paths::run(arguments, report).await?;
    if report.wants_measures() && arguments.picks("latency", "") {
        latency::run(arguments, report).await?;
    }
    if report.wants_measures() && arguments.picks("distance", "") {
        latency::to_a_far_broker(arguments, report).await?;
    }
    Ok(())
}
