//! What started this workflow run, and so which commit it should be compared with.

use std::process::Command;

use anyhow::Context;
use serde::Deserialize;

use crate::forge::{is_commit, variable};

/// How to find the commit to compare with.
pub enum Base {
    /// This commit, or the tip of this branch.
    At(String),
    /// The first parent of this commit.
    ParentOf(String),
    /// Where `commit` left `branch`.
    BranchPoint { branch: String, commit: String },
}

pub struct Event {
    name: String,
    commit: String,
    payload: Payload,
}

#[derive(Deserialize)]
struct Payload {
    pull_request: Option<PullRequest>,
    merge_group: Option<MergeGroup>,
    repository: Option<RepositoryInfo>,
    before: Option<String>,
    #[serde(default)]
    forced: bool,
}

#[derive(Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub head: BranchTip,
    base: BranchTip,
}

#[derive(Deserialize)]
pub struct BranchTip {
    pub sha: String,
    #[serde(rename = "ref")]
    branch: String,
    pub repo: Option<RepositoryInfo>,
}

#[derive(Deserialize)]
struct MergeGroup {
    base_sha: String,
}

#[derive(Deserialize)]
pub struct RepositoryInfo {
    pub id: u64,
    default_branch: Option<String>,
}

impl PullRequest {
    pub fn is_from_fork(&self) -> bool {
        let id = |tip: &BranchTip| tip.repo.as_ref().map(|repository| repository.id);
        id(&self.head) != id(&self.base)
    }
}

impl Event {
    /// `None` outside GitHub Actions.
    pub fn from_env() -> anyhow::Result<Option<Self>> {
        let (Some(name), Some(commit), Some(path)) =
            (variable("GITHUB_EVENT_NAME"), variable("GITHUB_SHA"), variable("GITHUB_EVENT_PATH"))
        else {
            return Ok(None);
        };
        let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(&path)?)?);
        let payload = read().with_context(|| format!("cannot read GITHUB_EVENT_PATH, {path}"))?;
        Ok(Some(Self { name, commit, payload }))
    }

    pub fn pull_request(&self) -> Option<&PullRequest> {
        self.payload.pull_request.as_ref()
    }

    pub fn base(&self) -> Base {
        let commit = self.commit.clone();
        if let Some(pull) = self.pull_request() {
            // The payload's `base.sha` can be stale, and would blame the author for others' changes.
            let is_head = checked_out().is_some_and(|commit| commit == pull.head.sha);
            return if is_head || self.name == "pull_request_target" {
                Base::BranchPoint {
                    branch: pull.base.branch.clone(),
                    commit: pull.head.sha.clone(),
                }
            } else {
                Base::ParentOf(commit)
            };
        }
        if let Some(group) = &self.payload.merge_group {
            return Base::At(group.base_sha.clone());
        }
        if let Some(branch) = self.default_branch_if_elsewhere() {
            // Compared with the previous push, a new bug would be old news one push later.
            return Base::BranchPoint { branch, commit };
        }
        match &self.payload.before {
            Some(before) if is_commit(before) && !self.payload.forced => Base::At(before.clone()),
            Some(_) => Base::ParentOf(commit),
            None => Base::At(commit),
        }
    }

    fn default_branch_if_elsewhere(&self) -> Option<String> {
        let branch = self.payload.repository.as_ref()?.default_branch.clone()?;
        (variable("GITHUB_REF")? != format!("refs/heads/{branch}")).then_some(branch)
    }
}

/// The file name of the running workflow, from `OWNER/NAME/.github/workflows/FILE@REF`.
pub fn workflow_file() -> Option<String> {
    let reference = variable("GITHUB_WORKFLOW_REF")?;
    let (_, rest) = reference.split_once("/.github/workflows/")?;
    Some(rest.split('@').next()?.to_owned())
}

fn checked_out() -> Option<String> {
    // Container jobs own the checkout under another user, which git refuses by default.
    let arguments = ["-c", "safe.directory=*", "rev-parse", "HEAD"];
    let output = Command::new("git").args(arguments).output().ok()?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}
