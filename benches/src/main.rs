//! Times the gateway beside its peers, after checking that all give the same values. `benches/run` builds them.

mod avro;
mod contender;
mod evolution;
mod java;
mod live;
mod messages;
mod report;
mod spelling;
mod text;
mod tool;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Prints CPU nanoseconds per message.
#[derive(Parser)]
struct Arguments {
    /// Run only the cases whose suite and name, such as `avro flat-json-to-avro`, contain one of these.
    filters: Vec<String>,
    /// Print only one JSON object for each case.
    #[arg(long)]
    json: bool,
    /// Timed passes over each conversion's messages; the median counts.
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u32).range(1..))]
    passes: u32,
    /// Another seed gives other messages. The code is tuned on 1.
    #[arg(long, default_value_t = 2)]
    seed: u64,
    /// So many times the usual number of messages.
    #[arg(long, default_value_t = 1, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=100))]
    scale: usize,
    /// Time only ours, as for a profile.
    #[arg(long)]
    alone: bool,
    /// Be the peer that copies from one topic to another.
    #[arg(long, hide = true, num_args = 3)]
    bare_copy: Option<Vec<String>>,
}

impl Arguments {
    fn picks(&self, suite: &str, case: &str) -> bool {
        self.filters.is_empty()
            || self.filters.iter().any(|filter| format!("{suite} {case}").contains(filter))
    }
}

/// A program that `benches/run` has put beside this one.
fn built(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name))
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some([broker, from, to]) = arguments.bare_copy.as_deref() {
        return live::bare_copy(broker, from, to);
    }
    let mut report = report::Report::new(arguments.json);
    avro::run(&arguments, &mut report)?;
    evolution::run(&arguments, &mut report)?;
    text::run(&arguments, &mut report)?;
    tokio::runtime::Runtime::new()?.block_on(live::run(&arguments, &mut report))?;
    tool::run(&arguments, &mut report)?;
    report.print();
    Ok(())
}
