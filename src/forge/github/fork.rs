//! Comments on behalf of a run whose own token could not, such as a fork's.
//!
//! That run's author controls its artifact. So the artifact gives only the words; the pull
//! request, the commit, the category and the link come from GitHub or from our own flags.

use anyhow::{Context, ensure};
use reqwest::Url;

use super::artifact::{self, READ_PERMISSIONS, WorkflowRun};
use super::pull_request::PullRequest;
use super::{Repository, event};
use crate::forge::comment::Comment;
use crate::forge::failure::Failure;
use crate::forge::http::MIB;
use crate::forge::outcome::{Category, DIFF, Outcome, SUMMARY};
use crate::forge::sticky::Update;
use crate::forge::{log, short};

const SIZE_LIMIT: u64 = 64 * MIB;

pub async fn comment_for_run(
    repository: &Repository,
    run: u64,
    category: &Category,
    dry_run: bool,
) -> anyhow::Result<()> {
    let unreadable = |failure: Failure| failure.or_lacks(READ_PERMISSIONS);
    let run = repository.run(run).await.map_err(unreadable)?;
    ensure!(run.event == "pull_request", "run {} was not started by a pull request", run.id);
    let Some(number) = pull_request_of(repository, &run).await? else {
        let head = short(&run.head_sha);
        log::progress(&format!(
            "No comment: {head} is not the head of exactly one open pull request."
        ));
        return Ok(());
    };
    let Some((outcome, summary)) = results_of(repository, &run, category).await? else {
        let name = artifact::name(category);
        log::notice(&format!("No comment: run {} left no artifact {name}. See its log.", run.id));
        return Ok(());
    };
    let report = report_of(repository, &run, category).await?;
    let preface = format!(
        "From [this pull request's own run]({}), whose output its author can change.",
        run.html_url
    );
    let update = Update {
        comment: Comment {
            category,
            preface: Some(preface),
            summary: &summary,
            report: report.as_ref(),
        },
        head: &run.head_sha,
        is_news: outcome.is_news(),
        dry_run,
    };
    let result = update.apply(&PullRequest { repository, number }).await;
    result.map_err(|failure| failure.or_lacks("The token needs `pull-requests: write`"))
}

/// A fork's run does not name its pull request, so it is looked up by the run's branch.
async fn pull_request_of(
    repository: &Repository,
    run: &WorkflowRun,
) -> Result<Option<u64>, Failure> {
    let (Some(origin), Some(branch)) = (&run.head_repository, &run.head_branch) else {
        return Ok(None);
    };
    let owner = origin.full_name.split('/').next().unwrap_or_default();
    let head = format!("{owner}:{branch}");
    let url = repository.url(&["pulls"], &[("state", "open"), ("head", &head)]);
    let mut pulls: Vec<event::PullRequest> = repository.api.list(&url, 1).await?;
    pulls.retain(|pull| {
        pull.head.sha == run.head_sha
            && pull.head.repo.as_ref().is_some_and(|repo| repo.id == origin.id)
    });
    // One branch can be proposed to two bases, and the results fit only one of them.
    Ok(match pulls.as_slice() {
        [only] => Some(only.number),
        _ => None,
    })
}

async fn results_of(
    repository: &Repository,
    run: &WorkflowRun,
    category: &Category,
) -> anyhow::Result<Option<(Outcome, String)>> {
    let Some(artifact) = repository.artifact_of(run.id, &artifact::name(category)).await? else {
        return Ok(None);
    };
    let Some(mut archive) = repository.open(&artifact, SIZE_LIMIT).await? else {
        return Ok(None);
    };
    let outcome = Outcome::parse(&archive.read(DIFF)?)
        .with_context(|| format!("cannot use {DIFF} in artifact {}", artifact.id))?;
    let summary = crate::model::text::decode(&archive.read(SUMMARY)?).into_owned();
    Ok(Some((outcome, summary)))
}

async fn report_of(
    repository: &Repository,
    run: &WorkflowRun,
    category: &Category,
) -> Result<Option<Url>, Failure> {
    let name = format!("{}.html", artifact::name(category));
    let report = repository.artifact_of(run.id, &name).await?;
    Ok(report.and_then(|report| format!("{}/artifacts/{}", run.html_url, report.id).parse().ok()))
}
