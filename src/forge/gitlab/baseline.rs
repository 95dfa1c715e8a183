//! Finds a snapshot among a project's job artifacts.
//!
//! An access token allows a search by commit. A job token allows only "the latest successful
//! pipeline of this branch", which can be older or newer than the base commit.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::Deserialize;

use super::Project;
use super::pipeline::{Base, BaseCommit};
use crate::forge::baseline::{Baseline, SIZE_LIMIT};
use crate::forge::failure::{Cause, Failure, unless_gone};
use crate::forge::outcome::SNAPSHOT;
use crate::forge::{is_commit, log, short};

/// Where the job in `templates/gitlab/proofwatch.yml` keeps its outputs.
const FOLDER: &str = "proofwatch-out";
/// A merge request's pipeline is never among them: it may run a fork's code in this project.
const TRUSTED_SOURCES: [&str; 4] = ["push", "schedule", "web", "api"];
const PAGES: u32 = 5;
const CANDIDATES: usize = 50;

pub struct Search<'a> {
    pub project: &'a Project,
    pub job: String,
    /// A job that is retried must not be compared with its own first attempt.
    pub own_pipeline: Option<u64>,
}

#[derive(Deserialize)]
struct Commit {
    id: String,
}

#[derive(Deserialize)]
struct Pipeline {
    id: u64,
    sha: String,
    source: String,
}

#[derive(Deserialize)]
struct PipelineJob {
    id: u64,
    name: String,
    web_url: String,
    finished_at: Option<Timestamp>,
}

impl Search<'_> {
    pub async fn find(&self, base: &Base) -> anyhow::Result<Baseline> {
        let remedy = if self.project.has_access_token {
            "Check the project's id, and that the access token is live and has the `api` scope"
        } else {
            "On GitLab Free, a job token may not read a private project's artifacts; set PROOFWATCH_TOKEN to an access token"
        };
        self.search(base).await.map_err(|failure| failure.or_lacks(remedy))
    }

    async fn search(&self, base: &Base) -> Result<Baseline, Failure> {
        if !self.project.has_access_token {
            let commit = match &base.commit {
                BaseCommit::At(commit) if is_commit(commit) => Some(commit.as_str()),
                _ => None,
            };
            return self.latest_of(&base.branch, commit).await;
        }
        let commit = self.resolve(base).await?;
        match self.by_commit(&base.branch, &commit).await? {
            Some(baseline) => Ok(baseline),
            // Only this route looks into child pipelines.
            None => self.latest_of(&base.branch, Some(&commit)).await,
        }
    }

    async fn resolve(&self, base: &Base) -> Result<String, Failure> {
        let url = match &base.commit {
            BaseCommit::At(commit) if is_commit(commit) => return Ok(commit.clone()),
            BaseCommit::At(name) => self.project.url(&["repository", "commits", name], &[]),
            BaseCommit::BranchPointOf(commit) => {
                let query = [("refs[]", base.branch.as_str()), ("refs[]", commit)];
                self.project.url(&["repository", "merge_base"], &query)
            }
        };
        Ok(self.project.api.get::<Commit>(&url).await?.id)
    }

    async fn by_commit(&self, branch: &str, base: &str) -> Result<Option<Baseline>, Failure> {
        if let Some(baseline) = self.nearest(&[("sha", base)], &[base.to_owned()]).await? {
            return Ok(Some(baseline));
        }
        let query = [("ref_name", base), ("first_parent", "true")];
        let url = self.project.url(&["repository", "commits"], &query);
        let commits: Vec<Commit> = self.project.api.list(&url, PAGES).await?;
        let ancestors: Vec<_> = commits.into_iter().map(|commit| commit.id).collect();
        // `--base` can name a commit without saying which branch it is on.
        let on_branch = (!is_commit(branch)).then_some(("ref", branch));
        self.nearest(on_branch.as_slice(), &ancestors).await
    }

    /// Takes the pipelines that pass `filter`, and gives the snapshot of the one that comes first
    /// in `commits`.
    async fn nearest(
        &self,
        filter: &[(&str, &str)],
        commits: &[String],
    ) -> Result<Option<Baseline>, Failure> {
        let url = self.project.url(&["pipelines"], filter);
        let pipelines: Vec<Pipeline> = self.project.api.list(&url, PAGES).await?;
        let mut candidates: Vec<_> = pipelines
            .iter()
            .filter(|pipeline| TRUSTED_SOURCES.contains(&pipeline.source.as_str()))
            .filter(|pipeline| self.own_pipeline != Some(pipeline.id))
            .filter_map(|pipeline| {
                let distance = commits.iter().position(|commit| *commit == pipeline.sha)?;
                Some((distance, Reverse(pipeline.id)))
            })
            .collect();
        candidates.sort();
        for (distance, Reverse(pipeline)) in candidates.into_iter().take(CANDIDATES) {
            if let Some((job, snapshot)) = self.snapshot_of(pipeline).await? {
                log::progress(&format!("The baseline is from {}", job.web_url));
                return Ok(Some(Baseline::found(snapshot, &commits[0], distance, job.finished_at)));
            }
        }
        Ok(None)
    }

    /// A failed job counts: one that our own gate failed has a good snapshot.
    async fn snapshot_of(&self, pipeline: u64) -> Result<Option<(PipelineJob, Vec<u8>)>, Failure> {
        let query = [("scope[]", "success"), ("scope[]", "failed")];
        let url = self.project.url(&["pipelines", &pipeline.to_string(), "jobs"], &query);
        let jobs: Vec<PipelineJob> = self.project.api.list(&url, 4 * PAGES).await?;
        let Some(job) = jobs.into_iter().find(|job| job.name == self.job) else {
            return Ok(None);
        };
        let url =
            self.project.url(&["jobs", &job.id.to_string(), "artifacts", FOLDER, SNAPSHOT], &[]);
        let snapshot = unless_gone(self.project.api.download(&url, SIZE_LIMIT).await)?;
        Ok(snapshot.map(|snapshot| (job, snapshot)))
    }

    async fn latest_of(&self, branch: &str, base: Option<&str>) -> Result<Baseline, Failure> {
        let query = [("job", self.job.as_str()), ("search_recent_successful_pipelines", "true")];
        let url = self.project.url(&["jobs", "artifacts", branch, "raw", FOLDER, SNAPSHOT], &query);
        let snapshot = match self.project.api.download(&url, SIZE_LIMIT).await {
            // GitLab Free hides the project from a job token, but shows a public one to anybody.
            Err(refusal) if hides_project(&refusal) => {
                match self.project.public_api.download(&url, SIZE_LIMIT).await {
                    Err(failure) if hides_project(&failure) => return Err(refusal),
                    answer => unless_gone(answer)?,
                }
            }
            answer => unless_gone(answer)?,
        };
        let Some(snapshot) = snapshot else {
            return Ok(Baseline::missing(format!(
                "No successful pipeline of {branch} has results of the job {} that this token \
                 can see. Run one to record them.",
                self.job
            )));
        };
        let mut note = "That is the branch's latest successful pipeline".to_owned();
        match base {
            Some(base) if commit_of(&snapshot).as_deref() == Some(base) => {
                return Ok(Baseline::found(snapshot, base, 0, None));
            }
            Some(base) => {
                note += &format!(
                    ", not the base commit {}, so others' changes may show here",
                    short(base)
                );
            }
            None => {}
        }
        Ok(Baseline { snapshot: Some(snapshot), note: note + "." })
    }
}

fn hides_project(failure: &Failure) -> bool {
    matches!(&failure.cause, Cause::Status(_, message) if message.contains("Project Not Found"))
}

fn commit_of(snapshot: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Header {
        commit: Option<String>,
    }
    serde_json::from_slice::<Header>(snapshot).ok()?.commit
}
