//! The comments on a pull request.

use reqwest::{Method, Url};
use serde::Deserialize;
use serde_json::json;

use super::{Repository, event};
use crate::forge::failure::{Cause, Failure};
use crate::forge::http::Api;
use crate::forge::sticky::Thread;

pub struct PullRequest<'a> {
    pub repository: &'a Repository,
    pub number: u64,
}

impl Thread for PullRequest<'_> {
    const EDIT: Method = Method::PATCH;

    fn api(&self) -> &Api {
        &self.repository.api
    }

    fn comments_url(&self) -> Url {
        self.repository.url(&["issues", &self.number.to_string(), "comments"], &[])
    }

    fn comment_url(&self, id: u64) -> Url {
        self.repository.url(&["issues", "comments", &id.to_string()], &[])
    }

    async fn head(&self) -> Result<String, Failure> {
        let url = self.repository.url(&["pulls", &self.number.to_string()], &[]);
        let pull: event::PullRequest = self.api().get(&url).await?;
        Ok(pull.head.sha)
    }

    /// Asks GraphQL, because REST tells an app's token, such as `GITHUB_TOKEN`, nothing about
    /// itself.
    async fn own_names(&self) -> Result<Vec<String>, Failure> {
        #[derive(Deserialize)]
        struct Answer {
            data: Option<Data>,
            #[serde(default)]
            errors: Vec<Refusal>,
        }
        #[derive(Deserialize)]
        struct Refusal {
            message: String,
        }
        #[derive(Deserialize)]
        struct Data {
            viewer: Viewer,
        }
        #[derive(Deserialize)]
        struct Viewer {
            login: String,
        }
        let api = &self.repository.graphql;
        let (url, query) = (api.url(["graphql"], &[]), json!({ "query": "{ viewer { login } }" }));
        let answer: Answer = api.repeatable(Method::POST, &url, Some(&query)).await?;
        // GraphQL refuses with the status 200.
        let Some(Data { viewer: Viewer { login } }) = answer.data else {
            let messages: Vec<String> =
                answer.errors.into_iter().map(|error| error.message).collect();
            let cause = Cause::Answer(messages.join("; "));
            return Err(Failure { method: Method::POST, path: url.path().to_owned(), cause });
        };
        Ok(vec![format!("{login}[bot]"), login])
    }
}
