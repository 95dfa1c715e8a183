//! The command line: arguments in, exit code out.

mod affected;
mod base;
mod check;
mod ci;
mod comparing;
mod config;
mod explain;
mod forge;
mod generate;
mod init;
mod inspect;
mod mark;
mod marks;
mod merge;
#[cfg(unix)]
mod mutate;
mod reduce;
mod replay;
mod run;
mod scope;
mod triage;
mod unmark;
mod validate;
mod workspace;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::output::terminal::{DIM, RED, Screen};

const EXIT_CODES: &str = "Exit codes: 0 nothing to fail on, 1 regression, 2 could not check.";

#[derive(Parser)]
#[command(version, about, after_help = EXIT_CODES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run your proofs with your own command, and save all that a check needs of them
    Run(run::Arguments),
    /// What `run` puts in place of a verifier's programs
    #[cfg(unix)]
    #[command(hide = true)]
    StandIn(run::build::StandInArguments),
    /// Read verifier results, compare them with a baseline and write the reports
    Check(Box<check::Arguments>),
    /// List the proofs that the checkout's changes can affect, so that only these need to run
    Affected(affected::Arguments),
    /// Put small faults into changed code, and tell which of them no proof notices
    #[cfg(unix)]
    Mutate(mutate::Arguments),
    /// Join the snapshots of shards, compare them with a baseline and write the reports
    Merge(merge::Arguments),
    /// Show one witness as a call tree, or a proof's invariants
    Inspect(inspect::Arguments),
    /// Tell why a finding's traces are one finding, and why it has its state
    Explain(explain::Arguments),
    /// Show what proofs leave out: what is unreached, assumed, stubbed or taken on trust
    Scope(scope::Arguments),
    /// Record a verdict on a finding, a family of findings or tasks in .proofwatch/marks.toml
    Mark(mark::Arguments),
    /// Remove a mark
    Unmark(unmark::Arguments),
    /// List the marks and what they cover, or prune the stale ones
    Marks(marks::Arguments),
    /// Write a configuration and a GitHub or GitLab workflow for a verifier, and overwrite nothing
    Init(init::Arguments),
    /// Turn a witness into a test, and with --run execute it
    Replay(replay::Arguments),
    /// Have CBMC check a violation witness or a correctness witness
    Validate(validate::Arguments),
    /// Write the part of a program that an assumption automaton leaves unverified
    Reduce(reduce::Arguments),
    #[command(flatten)]
    Forge(forge::Command),
    /// Print shell completions, the man page or a JSON schema
    #[command(subcommand)]
    Generate(generate::Product),
}

#[derive(Clone, Copy)]
enum Exit {
    Passed,
    Regression,
    CouldNotCheck,
    /// The exit code of the user's own command.
    #[cfg(unix)]
    OfCommand(u8),
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(arguments) => run::run(&arguments),
        #[cfg(unix)]
        Command::StandIn(arguments) => run::build::stand_in(&arguments),
        Command::Scope(arguments) => scope::run(&arguments),
        Command::Validate(arguments) => validate::run(arguments),
        Command::Reduce(arguments) => reduce::run(&arguments),
        Command::Check(arguments) => check::run(*arguments),
        Command::Affected(arguments) => affected::run(&arguments),
        #[cfg(unix)]
        Command::Mutate(arguments) => mutate::run(arguments),
        Command::Merge(arguments) => merge::run(arguments),
        Command::Inspect(arguments) => inspect::run(arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Mark(arguments) => mark::run(arguments),
        Command::Unmark(arguments) => unmark::run(&arguments),
        Command::Marks(arguments) => marks::run(&arguments),
        Command::Init(arguments) => init::run(arguments),
        Command::Replay(arguments) => replay::run(arguments),
        Command::Generate(product) => generate::run(product),
        Command::Forge(command) => forge::run(command).map(|()| Exit::Passed),
    };
    let exit = result.unwrap_or_else(|error| {
        print_error(&error);
        Exit::CouldNotCheck
    });
    ExitCode::from(match exit {
        Exit::Passed => 0,
        Exit::Regression => 1,
        Exit::CouldNotCheck => 2,
        #[cfg(unix)]
        Exit::OfCommand(code) => code,
    })
}

fn print_error(error: &anyhow::Error) {
    let mut screen = Screen::default();
    screen.row(RED, "error:", &error.to_string());
    for cause in error.chain().skip(1) {
        cause.to_string().lines().for_each(|line| screen.row(DIM, "  |", line));
    }
    print_diagnostics(&screen.into_text());
}

/// A closed pipe is no error: the reader has seen enough.
fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match anstream::stdout().write_all(text.as_ref()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

fn print_diagnostics(text: &str) {
    // There is nowhere left to report a failure to.
    let _ = anstream::stderr().write_all(text.as_bytes());
}
