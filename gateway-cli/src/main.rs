//! `gatewayc`: starts, checks, tests and builds deployments.

mod build;
mod cargo;
mod check;
mod dev;
mod lock;
mod new;
mod project;
mod sources;
mod test;
mod verdict;

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};

use project::Purpose;

/// Compiles YAML pipelines and Avro schemas into one gateway binary.
#[derive(Parser)]
#[command(name = "gatewayc", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Args)]
struct Deployment {
    /// A pipeline file, or a folder of them.
    #[arg(default_value = ".")]
    path: PathBuf,
}

#[derive(Subcommand)]
enum Command {
    /// Starts a repository with a pipeline, a test, CI and a way to deploy it.
    New {
        /// A folder that is new, or has none of the files.
        folder: PathBuf,
    },
    /// Reports every compile-time error. Needs no Rust toolchain, network or secret.
    Check {
        #[command(flatten)]
        deployment: Deployment,
        #[arg(long, default_value = "text")]
        format: check::Format,
    },
    /// Shows each service's chain, with the type after each step.
    Explain {
        #[command(flatten)]
        deployment: Deployment,
        /// Prints the generated code instead.
        #[arg(long)]
        rust: bool,
    },
    /// Runs the cases in tests/ through the compiled chains, with no server.
    Test(test::Arguments),
    /// Runs on embedded servers, fed from samples/, and again on each change.
    Dev(dev::Arguments),
    /// Builds the binary that holds exactly these pipelines.
    Build(build::Arguments),
    /// Prints the JSON Schema of a pipeline file, for editors.
    Schema,
    /// Prints a shell's completions.
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    match run(Arguments::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            complain(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::New { folder } => new::new(&folder),
        Command::Check { deployment, format } => check::with_cases(&deployment.path, format).map(drop),
        Command::Explain { deployment, rust: false } => print(check::plan(&deployment.path)?.explain()),
        Command::Explain { deployment, rust: true } => {
            print(project::main_file(&check::plan(&deployment.path)?, Purpose::Production)?)
        }
        Command::Test(arguments) => test::test(&arguments),
        Command::Dev(arguments) => dev::dev(&arguments),
        Command::Build(arguments) => build::build(&arguments),
        Command::Schema => print(editor_schema()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "gatewayc", &mut script);
            print(String::from_utf8(script)?)
        }
    }
}

fn editor_schema() -> String {
    format!("{:#}\n", gateway_compiler::json_schema())
}

fn complain(error: &anyhow::Error) {
    anstream::eprintln!("error: {error:#}");
}

/// Colours are dropped unless it is a terminal. A reader that has gone, as `head` does, is no error.
fn print(text: String) -> Result<()> {
    let written = anstream::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
    written
        .or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
        .context("cannot write standard output")
}

/// Such as `1 error` and `2 errors`.
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
