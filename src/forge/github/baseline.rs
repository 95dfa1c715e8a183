//! Finds the snapshot of the base commit, or of its nearest ancestor that has one.

use std::cmp::Reverse;

use super::Repository;
use super::artifact::{self, Artifact, READ_PERMISSIONS, WorkflowRun};
use super::event::Base;
use crate::forge::baseline::{Baseline, SIZE_LIMIT};
use crate::forge::failure::{Failure, unless_gone};
use crate::forge::outcome::{Category, SNAPSHOT};
use crate::forge::{log, short};

/// Events that run a commit's own workflow on that commit. Others, such as `workflow_run` and
/// `issue_comment`, are filed under the default branch whatever code they ran.
const TRUSTED_EVENTS: [&str; 4] = ["push", "merge_group", "schedule", "workflow_dispatch"];
/// Each candidate among the ancestors costs a request, of 1,000 an hour.
const CANDIDATES: usize = 50;

pub struct Search<'a> {
    pub repository: &'a Repository,
    pub category: &'a Category,
    /// The file name of the workflow that records baselines. `None` accepts any.
    pub workflow: Option<String>,
    /// A run that is repeated must not be compared with its own first attempt.
    pub own_run: Option<u64>,
}

impl Search<'_> {
    pub async fn find(&self, base: &Base) -> anyhow::Result<Baseline> {
        self.search(base).await.map_err(|error| match error.downcast::<Failure>() {
            Ok(failure) => failure.or_lacks(READ_PERMISSIONS),
            Err(other) => other,
        })
    }

    async fn search(&self, base: &Base) -> anyhow::Result<Baseline> {
        let Some(base) = self.repository.resolve(base).await? else {
            return Ok(Baseline::missing("This is the first commit.".into()));
        };
        match self.at_base(&base).await? {
            Some(baseline) => Ok(baseline),
            None => self.among_ancestors(&base).await,
        }
    }

    /// Asks by commit, which works however many artifacts the repository has.
    async fn at_base(&self, base: &str) -> anyhow::Result<Option<Baseline>> {
        let mut runs = self.repository.runs_of(base).await?;
        runs.retain(|run| run.head_sha == base && self.trusts(run) && self.expects(run));
        runs.sort_by_key(|run| Reverse(run.id));
        let name = artifact::name(self.category);
        for run in runs.iter().take(CANDIDATES) {
            if let Some(artifact) = self.repository.artifact_of(run.id, &name).await?
                && let Some(baseline) = self.download(run, &artifact, base, 0).await?
            {
                return Ok(Some(baseline));
            }
        }
        Ok(None)
    }

    async fn among_ancestors(&self, base: &str) -> anyhow::Result<Baseline> {
        let mut other_workflow = None;
        for (distance, run, artifact) in self.candidates(base).await? {
            let run = unless_gone(self.repository.run(run).await)?;
            let Some(run) = run.filter(|run| self.trusts(run)) else {
                continue;
            };
            if !self.expects(&run) {
                other_workflow.get_or_insert_with(|| workflow_file(&run).to_owned());
            } else if let Some(baseline) = self.download(&run, &artifact, base, distance).await? {
                return Ok(baseline);
            }
        }
        let remedy = match other_workflow {
            Some(file) => {
                format!("The workflow {file} has some: name it as the baseline workflow.")
            }
            None => "Run the workflow on the base branch to record some.".to_owned(),
        };
        Ok(Baseline::missing(format!(
            "No results are stored for {} or its ancestors, or they have expired. {remedy}",
            short(base)
        )))
    }

    /// Distance from `base`, run and artifact: the nearest first, and of those the newest.
    async fn candidates(&self, base: &str) -> Result<Vec<(usize, u64, Artifact)>, Failure> {
        let artifacts = self.repository.artifacts(&artifact::name(self.category)).await?;
        if artifacts.is_empty() {
            return Ok(Vec::new());
        }
        let ancestors = self.repository.ancestors(base).await?;
        let mut candidates: Vec<_> = artifacts
            .into_iter()
            .filter_map(|artifact| {
                let run = artifact.workflow_run.as_ref()?;
                let distance = ancestors.iter().position(|commit| *commit == run.head_sha)?;
                (run.head_repository_id == run.repository_id)
                    .then_some((distance, run.id, artifact))
            })
            .collect();
        candidates.sort_by_key(|(distance, _, artifact)| (*distance, Reverse(artifact.recency())));
        candidates.truncate(CANDIDATES);
        Ok(candidates)
    }

    /// The run's conclusion plays no part: one that our own gate failed has a good snapshot.
    fn trusts(&self, run: &WorkflowRun) -> bool {
        TRUSTED_EVENTS.contains(&run.event.as_str())
            && run.head_repository.as_ref().is_some_and(|head| head.id == run.repository.id)
            && self.own_run != Some(run.id)
    }

    fn expects(&self, run: &WorkflowRun) -> bool {
        let expected = self.workflow.as_deref();
        expected.is_none_or(|path| path.rsplit('/').next() == Some(workflow_file(run)))
    }

    async fn download(
        &self,
        run: &WorkflowRun,
        artifact: &Artifact,
        base: &str,
        distance: usize,
    ) -> anyhow::Result<Option<Baseline>> {
        let Some(mut archive) = self.repository.open(artifact, SIZE_LIMIT).await? else {
            return Ok(None);
        };
        log::progress(&format!("The baseline is from {}", run.html_url));
        let snapshot = archive.read(SNAPSHOT)?;
        Ok(Some(Baseline::found(snapshot, base, distance, artifact.created_at)))
    }
}

/// A run's path is `.github/workflows/FILE`, at times followed by `@REF`.
fn workflow_file(run: &WorkflowRun) -> &str {
    let path = run.path.split('@').next().unwrap_or_default();
    path.rsplit('/').next().unwrap_or_default()
}
