//! One way to talk to either forge: time-outs, retries, redirects, paging and size limits.

use std::time::Duration;

use anyhow::{Context, ensure};
use octocrab::Octocrab;
use reqwest::header::{self, HeaderMap, HeaderValue};
use reqwest::{Method, Response, Url};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::failure::{Cause, Failure, retry};

pub const MIB: u64 = 1 << 20;
const ANSWER_LIMIT: u64 = 32 * MIB;
const REDIRECTS: usize = 5;
/// Bounds a server that never falls silent and never finishes.
const WHOLE_REQUEST: Duration = Duration::from_secs(600);
const USER_AGENT: &str = concat!("proofwatch/", env!("CARGO_PKG_VERSION"));

/// A secret. It has no `Debug` or `Display`, so it cannot reach a log by accident.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// The token in the first of these variables that is set.
    pub fn from_env(names: &[&str]) -> anyhow::Result<Option<Self>> {
        let found = names.iter().find_map(|name| Some((name, super::variable(name)?)));
        let Some((name, value)) = found else {
            return Ok(None);
        };
        let token = value.trim();
        ensure!(
            !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()),
            "{name} holds spaces or other characters that no token has; set it to the token alone"
        );
        Ok(Some(Self(token.to_owned())))
    }
}

/// How requests to the API itself are signed.
enum Login {
    GitHub(Box<Octocrab>),
    Headers(HeaderMap),
}

pub struct Api {
    root: Url,
    client: reqwest::Client,
    login: Login,
    token: Option<Token>,
}

struct Answer {
    headers: HeaderMap,
    body: Vec<u8>,
}

struct Request<'a> {
    method: Method,
    url: &'a Url,
    body: Option<&'a Value>,
    limit: u64,
}

impl Request<'_> {
    fn failure(&self, cause: Cause) -> Failure {
        Failure { method: self.method.clone(), path: self.url.path().to_owned(), cause }
    }

    fn parse<T: DeserializeOwned>(&self, answer: &Answer) -> Result<T, Failure> {
        let body: &[u8] = if answer.body.is_empty() { b"null" } else { &answer.body };
        serde_json::from_slice(body).map_err(|error| {
            let message = format!("the answer is not the API's JSON ({error}); check --api-url");
            self.failure(Cause::Answer(message))
        })
    }
}

impl Api {
    pub fn github(root: Url, token: Option<Token>, timeout: Duration) -> anyhow::Result<Self> {
        let client = client(timeout)?;
        let mut builder = Octocrab::builder()
            .base_uri(root.as_str())?
            .add_header(header::USER_AGENT, USER_AGENT.to_owned())
            .add_header(header::ACCEPT, "application/vnd.github+json".to_owned());
        if let Some(token) = &token {
            builder = builder.personal_token(token.0.clone());
        }
        let login = Login::GitHub(Box::new(builder.build_with_reqwest(client.clone())?));
        Ok(Self { root, client, login, token })
    }

    /// An API that takes its token in the header `name`.
    pub fn with_header(
        root: Url,
        name: &'static str,
        token: Option<Token>,
        timeout: Duration,
    ) -> anyhow::Result<Self> {
        let mut headers = HeaderMap::new();
        if let Some(token) = &token {
            let mut value = HeaderValue::from_str(&token.0)?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(Self { root, client: client(timeout)?, login: Login::Headers(headers), token })
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// The address of `path` below the API's root. Each segment is escaped, slashes included.
    pub fn url<'a>(&self, path: impl IntoIterator<Item = &'a str>, query: &[(&str, &str)]) -> Url {
        let mut url = self.root.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    pub async fn get<T: DeserializeOwned>(&self, url: &Url) -> Result<T, Failure> {
        self.repeatable(Method::GET, url, None).await
    }

    /// Sends a request that does no harm if it arrives twice.
    pub async fn repeatable<T: DeserializeOwned>(
        &self,
        method: Method,
        url: &Url,
        body: Option<&Value>,
    ) -> Result<T, Failure> {
        let request = Request { method, url, body, limit: ANSWER_LIMIT };
        request.parse(&self.persist(&request).await?)
    }

    /// Creates something. It is sent again only when the server says that it did nothing.
    pub async fn post<T: DeserializeOwned>(&self, url: &Url, body: &Value) -> Result<T, Failure> {
        let request = Request { method: Method::POST, url, body: Some(body), limit: ANSWER_LIMIT };
        request.parse(&retry(|| self.attempt(&request), Failure::is_short_rate_limit).await?)
    }

    pub async fn download(&self, url: &Url, limit: u64) -> Result<Vec<u8>, Failure> {
        let request = Request { method: Method::GET, url, body: None, limit };
        Ok(self.persist(&request).await?.body)
    }

    /// Up to `most` pages of a listing. Only the headers say whether another page follows, since
    /// a short page need not be the last.
    pub async fn pages<P: DeserializeOwned>(
        &self,
        url: &Url,
        most: u32,
    ) -> Result<Vec<P>, Failure> {
        let mut pages = Vec::new();
        for number in 1..=most {
            let mut url = url.clone();
            url.query_pairs_mut()
                .append_pair("per_page", "100")
                .append_pair("page", &number.to_string());
            let request =
                Request { method: Method::GET, url: &url, body: None, limit: ANSWER_LIMIT };
            let answer = self.persist(&request).await?;
            pages.push(request.parse(&answer)?);
            if !has_next_page(&answer.headers) {
                break;
            }
        }
        Ok(pages)
    }

    /// The items of a listing whose pages are plain arrays.
    pub async fn list<T: DeserializeOwned>(&self, url: &Url, most: u32) -> Result<Vec<T>, Failure> {
        let pages: Vec<Vec<T>> = self.pages(url, most).await?;
        Ok(pages.into_iter().flatten().collect())
    }

    async fn persist(&self, request: &Request<'_>) -> Result<Answer, Failure> {
        retry(
            || self.attempt(request),
            |failure| failure.is_transient() || failure.is_short_rate_limit(),
        )
        .await
    }

    async fn attempt(&self, request: &Request<'_>) -> Result<Answer, Failure> {
        let answer = async {
            let response = self.follow(request).await?;
            let (status, headers) = (response.status(), response.headers().clone());
            let body = read(response, request.limit).await?;
            if status.is_success() {
                Ok(Answer { headers, body })
            } else {
                Err(Cause::from_status(status, &headers, self.complaint(&body)))
            }
        };
        answer.await.map_err(|cause| request.failure(cause))
    }

    async fn follow(&self, request: &Request<'_>) -> Result<Response, Cause> {
        let mut url = request.url.clone();
        for _ in 0..=REDIRECTS {
            let response = self.send(request, &url).await?;
            let Some(target) = redirect_target(&response, &url) else {
                return Ok(response);
            };
            let leaves = target.origin() != self.root.origin();
            if leaves && request.method != Method::GET {
                return Err(Cause::Answer("redirected to another host".into()));
            }
            if url.scheme() == "https" && target.scheme() != "https" {
                return Err(Cause::Answer("redirected away from HTTPS".into()));
            }
            url = target;
        }
        Err(Cause::Answer("too many redirects".into()))
    }

    /// The one place that attaches the token, and only for the API's own scheme, host and port.
    async fn send(&self, request: &Request<'_>, url: &Url) -> Result<Response, Cause> {
        let mut plain = self.client.request(request.method.clone(), url.clone());
        if url.origin() == self.root.origin() {
            match &self.login {
                Login::GitHub(octocrab) if url.path().starts_with(self.root.path()) => {
                    return send_with_octocrab(octocrab, request, url).await;
                }
                // GitHub Enterprise Server serves signed downloads from beside its API.
                Login::GitHub(_) => {}
                Login::Headers(headers) => plain = plain.headers(headers.clone()),
            }
        }
        if let Some(body) = request.body {
            plain = plain.json(body);
        }
        let response = plain.send().await;
        response.map_err(|error| Cause::from_transport(&error.without_url()))
    }

    /// What the server says about an error, short and without the token.
    fn complaint(&self, body: &[u8]) -> String {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let mut text = match json.get("message").or_else(|| json.get("error")) {
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
            None => String::new(),
        };
        if let Some(token) = &self.token {
            text = text.replace(&token.0, "***");
        }
        text.chars().take(300).collect()
    }
}

fn client(timeout: Duration) -> anyhow::Result<reqwest::Client> {
    reqwest::Client::builder()
        .user_agent(USER_AGENT)
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(timeout)
        .read_timeout(timeout)
        .timeout(WHOLE_REQUEST.max(timeout))
        .build()
        .context("cannot set up HTTPS; are the system's CA certificates installed?")
}

/// Uses octocrab's untyped calls. Its typed ones hide the headers that rate limits are read from,
/// and their models lack what trust rests on: a run's workflow file and an artifact's digest.
async fn send_with_octocrab(
    octocrab: &Octocrab,
    request: &Request<'_>,
    url: &Url,
) -> Result<Response, Cause> {
    let (url, body) = (url.as_str(), request.body);
    let response = match request.method {
        Method::POST => octocrab._post(url, body).await,
        Method::PATCH => octocrab._patch(url, body).await,
        Method::PUT => octocrab._put(url, body).await,
        Method::DELETE => octocrab._delete(url, body).await,
        _ => octocrab._get(url).await,
    };
    match response {
        Ok(response) => Ok(response.map(reqwest::Body::wrap).into()),
        Err(error) => Err(Cause::from_transport(&error)),
    }
}

fn redirect_target(response: &Response, from: &Url) -> Option<Url> {
    let location = response.headers().get(header::LOCATION)?.to_str().ok()?;
    let redirects = response.status().is_redirection();
    redirects.then(|| from.join(location).ok())?
}

async fn read(mut response: Response, limit: u64) -> Result<Vec<u8>, Cause> {
    let too_large = || Cause::Answer(format!("the answer is over {} MiB", limit / MIB));
    if response.content_length().is_some_and(|size| size > limit) {
        return Err(too_large());
    }
    let mut body = Vec::new();
    let broken = |error: reqwest::Error| Cause::from_transport(&error.without_url());
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        if (body.len() + chunk.len()) as u64 > limit {
            return Err(too_large());
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

fn has_next_page(headers: &HeaderMap) -> bool {
    let text = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    text("link").is_some_and(|links| links.contains(r#"rel="next""#))
        || text("x-next-page").is_some_and(|page| !page.is_empty())
}
