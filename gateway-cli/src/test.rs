//! `gatewayc test`: runs the cases in `tests/` through the compiled chains.

use std::fs;
use std::io::Seek;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::builder::styling::AnsiColor;
use gateway_manifest::rehearsal::Outcome;

use crate::cargo::{Built, Cache, Profile};
use crate::check::{self, Format};
use crate::project::Purpose;
use crate::{Deployment, count, print, verdict};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    deployment: Deployment,
    /// Runs only the cases whose name holds this text.
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    only: String,
    #[command(flatten)]
    cache: Cache,
}

pub fn test(arguments: &Arguments) -> Result<()> {
    let (plan, mut cases) = check::with_cases(&arguments.deployment.path, Format::Text)?;
    ensure!(!cases.is_empty(), "there is no test case in {}", plan.folder.join("tests/*.yaml").display());
    cases.retain(|case| case.name.contains(&arguments.only));
    ensure!(!cases.is_empty(), "no case's name holds {:?}", arguments.only);
    let outcomes = run(&arguments.cache.build(&plan, Purpose::Test, Profile::Debug)?, &cases)?;

    let (green, red) = (AnsiColor::Green.on_default(), AnsiColor::Red.on_default());
    let mut failed = 0;
    for (case, outcome) in cases.iter().zip(outcomes) {
        let fault = outcome
            .map_or_else(|reason| Some(format!("cannot run: {reason}\n")), |it| verdict::diff(case, &it));
        failed += usize::from(fault.is_some());
        print(match fault {
            None => format!("{green}ok{green:#}      {}\n", case.name),
            Some(fault) => format!("{red}FAILED{red:#}  {} ({})\n{fault}\n", case.name, case.place),
        })?;
    }
    ensure!(failed == 0, "{failed} of {} failed", count(cases.len(), "case"));
    print(format!("{} passed\n", count(cases.len(), "case")))
}

fn run(built: &Built, cases: &[gateway_compiler::Case]) -> Result<Vec<Result<Outcome, String>>> {
    let (mut inputs, outcomes) = (tempfile::tempfile()?, tempfile::NamedTempFile::new()?);
    let all: Vec<_> = cases.iter().map(|case| &case.input).collect();
    std::io::Write::write_all(&mut inputs, &serde_json::to_vec(&all)?)?;
    inputs.rewind()?;
    let status = Command::new(&built.binary).arg(outcomes.path()).stdin(inputs).status()?;
    ensure!(status.success(), "the chains ended with {status}");
    serde_json::from_slice(&fs::read(outcomes.path())?).context("a converter has ended the process")
}
