//! `gatewayc`: checks a deployment, and builds its binary.

mod build;
mod check;
mod project;
mod sources;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Compiles YAML pipelines and Avro schemas into one gateway binary.
#[derive(Parser)]
#[command(name = "gatewayc", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Reports every compile-time error. Needs no Rust toolchain, network or secret.
    Check {
        /// A pipeline file, or a folder of them.
        path: PathBuf,
    },
    /// Builds the binary that holds exactly these pipelines.
    Build(build::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Check { path } => check::check(&path).map(drop),
        Command::Build(arguments) => build::build(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            anstream::eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
