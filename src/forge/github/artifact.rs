//! Workflow runs and their artifacts. An archive is read in memory and never unpacked to disk.

use std::io::{Cursor, Read};

use anyhow::{Context, ensure};
use jiff::Timestamp;
use reqwest::Url;
use serde::Deserialize;

use super::Repository;
use crate::forge::failure::{Failure, unless_gone};
use crate::forge::http::MIB;
use crate::forge::outcome::Category;
use crate::model::digest::sha256;

const PAGES: u32 = 10;

pub const READ_PERMISSIONS: &str = "Check the repository's name, and that the token in \
    GITHUB_TOKEN has the permissions `actions: read` and `contents: read`";

/// The name under which `action.yml` uploads the outputs of a check.
pub fn name(category: &Category) -> String {
    format!("proofwatch-{category}")
}

#[derive(Deserialize)]
pub struct WorkflowRun {
    pub id: u64,
    pub event: String,
    pub path: String,
    pub html_url: String,
    pub head_sha: String,
    pub head_branch: Option<String>,
    pub repository: Origin,
    pub head_repository: Option<Origin>,
}

#[derive(Deserialize)]
pub struct Origin {
    pub id: u64,
    pub full_name: String,
}

#[derive(Deserialize)]
pub struct Artifact {
    pub id: u64,
    name: String,
    expired: bool,
    digest: Option<String>,
    pub created_at: Option<Timestamp>,
    pub workflow_run: Option<Uploader>,
}

#[derive(Deserialize)]
pub struct Uploader {
    pub id: u64,
    pub repository_id: Option<u64>,
    pub head_repository_id: Option<u64>,
    pub head_sha: String,
}

pub struct Archive {
    id: u64,
    zip: zip::ZipArchive<Cursor<Vec<u8>>>,
    limit: u64,
}

impl Repository {
    pub(super) async fn run(&self, id: u64) -> Result<WorkflowRun, Failure> {
        let url = self.url(&["actions", "runs", &id.to_string()], &[]);
        self.api.get(&url).await
    }

    pub(super) async fn runs_of(&self, commit: &str) -> Result<Vec<WorkflowRun>, Failure> {
        #[derive(Deserialize)]
        struct Page {
            workflow_runs: Vec<WorkflowRun>,
        }
        let url = self.url(&["actions", "runs"], &[("head_sha", commit)]);
        let pages: Vec<Page> = self.api.pages(&url, PAGES).await?;
        Ok(pages.into_iter().flat_map(|page| page.workflow_runs).collect())
    }

    /// The newest live artifact of this name in one run.
    pub(super) async fn artifact_of(
        &self,
        run: u64,
        name: &str,
    ) -> Result<Option<Artifact>, Failure> {
        let url = self.url(&["actions", "runs", &run.to_string(), "artifacts"], &[("name", name)]);
        let artifacts = self.live(&url, name).await?;
        Ok(artifacts.into_iter().max_by_key(Artifact::recency))
    }

    /// The live artifacts of this name in all runs, trusted or not, in no reliable order.
    pub(super) async fn artifacts(&self, name: &str) -> Result<Vec<Artifact>, Failure> {
        let url = self.url(&["actions", "artifacts"], &[("name", name)]);
        self.live(&url, name).await
    }

    async fn live(&self, url: &Url, name: &str) -> Result<Vec<Artifact>, Failure> {
        #[derive(Deserialize)]
        struct Page {
            artifacts: Vec<Artifact>,
        }
        let pages: Vec<Page> = self.api.pages(url, PAGES).await?;
        let all = pages.into_iter().flat_map(|page| page.artifacts);
        // Older Enterprise Servers ignore the filter by name.
        Ok(all.filter(|artifact| artifact.name == name && !artifact.expired).collect())
    }

    /// `None` if the artifact has expired since it was listed. `limit` bounds the download and
    /// each file in it.
    pub(super) async fn open(
        &self,
        artifact: &Artifact,
        limit: u64,
    ) -> anyhow::Result<Option<Archive>> {
        let id = artifact.id;
        let url = self.url(&["actions", "artifacts", &id.to_string(), "zip"], &[]);
        let Some(bytes) = unless_gone(self.api.download(&url, limit).await)? else {
            return Ok(None);
        };
        ensure!(
            artifact.matches(&bytes),
            "the download of artifact {id} does not match its digest; run the job again"
        );
        let zip = zip::ZipArchive::new(Cursor::new(bytes))
            .with_context(|| format!("artifact {id} is not a zip archive"))?;
        Ok(Some(Archive { id, zip, limit }))
    }
}

impl Artifact {
    pub fn recency(&self) -> (Option<Timestamp>, u64) {
        (self.created_at, self.id)
    }

    /// Artifacts from before version 4 of the uploader have no digest.
    fn matches(&self, bytes: &[u8]) -> bool {
        let stated = self.digest.as_ref().and_then(|digest| digest.strip_prefix("sha256:"));
        stated.is_none_or(|stated| stated.eq_ignore_ascii_case(&sha256(bytes)))
    }
}

impl Archive {
    pub fn read(&mut self, name: &str) -> anyhow::Result<Vec<u8>> {
        let mut read = || {
            let mut bytes = Vec::new();
            self.zip.by_name(name)?.take(self.limit + 1).read_to_end(&mut bytes)?;
            ensure!(bytes.len() as u64 <= self.limit, "it is over {} MiB", self.limit / MIB);
            Ok(bytes)
        };
        read().with_context(|| format!("cannot read {name} in artifact {}", self.id))
    }
}
