//! GitLab, hosted or self-managed.

pub mod baseline;
pub mod merge_request;
pub mod pipeline;

use std::time::Duration;

use reqwest::Url;

use super::http::{Api, Token};

pub struct Project {
    api: Api,
    /// Without any token.
    public_api: Api,
    /// The numeric id or the full path.
    id: String,
    /// A job token can download artifacts, but neither list pipelines nor write notes.
    pub has_access_token: bool,
}

impl Project {
    pub fn new(root: Url, id: &str, timeout: Duration) -> anyhow::Result<Self> {
        let access_token = Token::from_env(&["PROOFWATCH_TOKEN", "GITLAB_TOKEN"])?;
        let has_access_token = access_token.is_some();
        let (header, token) = match access_token {
            Some(token) => ("private-token", Some(token)),
            None => ("job-token", Token::from_env(&["CI_JOB_TOKEN"])?),
        };
        Ok(Self {
            public_api: Api::with_header(root.clone(), header, None, timeout)?,
            api: Api::with_header(root, header, token, timeout)?,
            id: id.to_owned(),
            has_access_token,
        })
    }

    fn url(&self, path: &[&str], query: &[(&str, &str)]) -> Url {
        let prefix = ["projects", &self.id];
        self.api.url(prefix.iter().chain(path).copied(), query)
    }
}
