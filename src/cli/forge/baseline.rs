//! `proofwatch baseline`

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::connection::{Connection, Kind};
use crate::cli::print;
use crate::forge::baseline::Baseline;
use crate::forge::github::event::{self, Event};
use crate::forge::gitlab::pipeline::{self, BaseCommit};
use crate::forge::outcome::Category;
use crate::forge::{github, gitlab, variable};
use crate::output::text::terminal;
use crate::output::{Written, write_atomically};

const USUAL_NAME: &str = "proofwatch-baseline.json";
const WHICH_BASE: &str = "which commit should be compared with? Pass a commit or branch as --base";

#[derive(clap::Args)]
pub struct Args {
    /// Where to put the snapshot. An older snapshot there is removed if there is no baseline
    #[arg(long, value_name = "FILE", default_value = USUAL_NAME)]
    out: PathBuf,
    /// The commit or branch to compare with [default: the base of what the CI system runs on]
    #[arg(long, value_name = "COMMIT")]
    base: Option<String>,
    /// GitHub: the category of the check that recorded the baseline
    #[arg(long, value_name = "NAME", default_value = "default")]
    category: Category,
    /// GitHub: the workflow that records baselines [default: the running one, else any]
    #[arg(long, value_name = "FILE")]
    workflow: Option<String>,
    /// GitLab: the job that records baselines [default: the running one, else proofwatch]
    #[arg(long, value_name = "NAME")]
    job: Option<String>,
    #[command(flatten)]
    connection: Connection,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let baseline = match args.connection.kind()? {
        Kind::Github => from_github(&args).await,
        Kind::Gitlab => from_gitlab(&args).await,
    };
    let baseline = baseline.context("cannot look for a baseline")?;
    if !args.connection.dry_run {
        // A pull request may commit anything under the usual name, and that must not stop the job.
        if !args.out.ends_with(USUAL_NAME) {
            Written::Data.may_replace(&args.out)?;
        }
        match &baseline.snapshot {
            Some(snapshot) => write_atomically(&args.out, snapshot)?,
            None => remove(&args.out)?,
        }
    }
    print(terminal(&baseline.note) + "\n")
}

async fn from_github(args: &Args) -> anyhow::Result<Baseline> {
    let base = match &args.base {
        Some(name) => event::Base::At(name.clone()),
        None => Event::from_env()?.context(WHICH_BASE)?.base(),
    };
    let search = github::baseline::Search {
        repository: &args.connection.github()?,
        category: &args.category,
        workflow: args.workflow.clone().or_else(event::workflow_file),
        own_run: number("GITHUB_RUN_ID"),
    };
    search.find(&base).await
}

async fn from_gitlab(args: &Args) -> anyhow::Result<Baseline> {
    let base = match &args.base {
        Some(name) => pipeline::Base { branch: name.clone(), commit: BaseCommit::At(name.clone()) },
        None => pipeline::base().context(WHICH_BASE)?,
    };
    let job = args.job.clone().or_else(|| variable("CI_JOB_NAME"));
    let search = gitlab::baseline::Search {
        project: &args.connection.gitlab()?,
        job: job.unwrap_or_else(|| "proofwatch".to_owned()),
        own_pipeline: number("CI_PIPELINE_ID"),
    };
    search.find(&base).await
}

fn number(name: &str) -> Option<u64> {
    variable(name)?.parse().ok()
}

/// A file left by an earlier run, or committed by a pull request, must not pass for the baseline.
fn remove(path: &Path) -> anyhow::Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| format!("cannot remove {}", path.display())),
    }
}
