//! `proofwatch publish`

use std::path::PathBuf;

use anyhow::{Context, ensure};
use reqwest::Url;

use super::connection::{Connection, Kind, web_address};
use crate::forge::comment::Comment;
use crate::forge::github::event::Event;
use crate::forge::github::pull_request::PullRequest;
use crate::forge::github::{fork, runner};
use crate::forge::gitlab::merge_request::MergeRequest;
use crate::forge::gitlab::pipeline;
use crate::forge::outcome::{Category, Outcome, SUMMARY, read_output};
use crate::forge::sticky::Update;
use crate::forge::{log, variable};

#[derive(clap::Args)]
pub struct Args {
    /// The folder that `check` or `merge` wrote
    #[arg(value_name = "DIR", default_value = "proofwatch-out")]
    folder: PathBuf,
    /// The pull request or merge request [default: the one that the CI system runs on]
    #[arg(long, value_name = "NUMBER")]
    pull_request: Option<u64>,
    /// Its head when it was verified. If it has moved since, the comment is left alone
    /// [default: from the CI system, else the commit that was checked]
    #[arg(long, value_name = "SHA")]
    head: Option<String>,
    /// Where the HTML report is published, for a link in the comment
    #[arg(long, value_name = "URL", value_parser = web_address)]
    report_url: Option<Url>,
    /// Write only the job summary, annotations and step outputs
    #[arg(long)]
    no_comment: bool,
    /// GitHub: comment for this workflow run, such as a fork's, from its untrusted artifact
    #[arg(long, value_name = "ID", conflicts_with_all = ["folder", "pull_request", "head", "report_url", "no_comment"])]
    from_run: Option<u64>,
    /// The category of that run's check
    #[arg(long, value_name = "NAME", default_value = "default", requires = "from_run")]
    category: Category,
    #[command(flatten)]
    connection: Connection,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let dry_run = args.connection.dry_run;
    if let Some(run) = args.from_run {
        let repository = args.connection.github_only("--from-run")?;
        return fork::comment_for_run(&repository, run, &args.category, dry_run).await;
    }
    let outcome = Outcome::read(&args.folder)?;
    let summary = read_output(&args.folder, SUMMARY)?;
    let comment = Comment {
        category: &outcome.category,
        preface: None,
        summary: &crate::model::text::decode(&summary),
        report: args.report_url.as_ref(),
    };
    // These need no token, so they come first and survive whatever happens to the comment.
    if runner::is_present() && !dry_run {
        runner::report(&outcome, &comment.body(None))?;
    }
    if args.no_comment {
        return Ok(());
    }
    let kind = args.connection.kind()?;
    let Some(target) = Target::resolve(&args, kind, &outcome)? else {
        log::progress("No comment: this run is not for a pull request or merge request.");
        return Ok(());
    };
    let update = Update { comment, head: &target.head, is_news: outcome.is_news(), dry_run };
    match kind {
        Kind::Github => on_github(&args.connection, &target, &update).await,
        Kind::Gitlab => on_gitlab(&args.connection, &target, &update).await,
    }
    .context("cannot comment")
}

struct Target {
    number: u64,
    head: String,
    /// Set in a CI job that shows the results even without a comment: why its token might not
    /// be allowed to write one, and what to do.
    remedy: Option<&'static str>,
}

impl Target {
    fn resolve(args: &Args, kind: Kind, outcome: &Outcome) -> anyhow::Result<Option<Self>> {
        let from_ci = match kind {
            Kind::Github => Self::from_github_event()?,
            Kind::Gitlab => Self::from_gitlab_pipeline(),
        };
        let Some(number) = args.pull_request.or(from_ci.as_ref().map(|target| target.number))
        else {
            let in_ci = runner::is_present() || variable("GITLAB_CI").is_some();
            ensure!(in_ci, "which pull request or merge request? Pass --pull-request");
            return Ok(None);
        };
        let (head, remedy) = match from_ci.filter(|target| target.number == number) {
            Some(target) => (Some(target.head), target.remedy),
            None => (outcome.commit.clone(), None),
        };
        let head = args.head.clone().or(head);
        let head = head.context("which commit was verified? Pass --head")?;
        Ok(Some(Self { number, head, remedy }))
    }

    fn from_github_event() -> anyhow::Result<Option<Self>> {
        let event = Event::from_env()?;
        Ok(event.as_ref().and_then(Event::pull_request).map(|pull| Self {
            number: pull.number,
            head: pull.head.sha.clone(),
            remedy: Some(if pull.is_from_fork() {
                "a fork's token cannot write one. The job summary has the results. To comment \
                 for forks, add the workflow_run recipe from proofwatch's docs/github.md"
            } else {
                "the token cannot write one. The job summary has the results. To comment, give \
                 the job the permission `pull-requests: write`"
            }),
        }))
    }

    fn from_gitlab_pipeline() -> Option<Self> {
        pipeline::merge_request().map(|(number, head)| Self {
            number,
            head,
            remedy: Some(
                "a job token cannot write notes. To get one, set PROOFWATCH_TOKEN to an access \
                 token with the `api` scope, in a variable that is masked but not protected",
            ),
        })
    }
}

async fn on_github(
    connection: &Connection,
    target: &Target,
    update: &Update<'_>,
) -> anyhow::Result<()> {
    let repository = &connection.github()?;
    ensure!(repository.has_token(), "no token; set GITHUB_TOKEN");
    let number = target.number;
    match (update.apply(&PullRequest { repository, number }).await, target.remedy) {
        (Err(failure), Some(remedy)) if failure.status() == Some(403) => {
            log::notice(&format!("No comment: {remedy}."));
            Ok(())
        }
        (result, _) => result.map_err(|failure| {
            failure.or_lacks("Check the number, and that the token has `pull-requests: write`")
        }),
    }
}

async fn on_gitlab(
    connection: &Connection,
    target: &Target,
    update: &Update<'_>,
) -> anyhow::Result<()> {
    let project = &connection.gitlab()?;
    if !project.has_access_token {
        let remedy = target.remedy.context("no access token; set GITLAB_TOKEN")?;
        log::notice(&format!("No comment: {remedy}."));
        return Ok(());
    }
    let number = target.number;
    let result = update.apply(&MergeRequest { project, number }).await;
    result.map_err(|failure| {
        failure.or_lacks("The access token needs the `api` scope and at least the Reporter role")
    })
}
