//! The project `acme/widget`, number 42, on a GitLab server, with merge request 7.

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::{Call, Comments, Forge, History, TOKEN, error, hours_ago, ok};

pub const BOT: &str = "project_42_bot";
pub const JOB_TOKEN: &str = "s3cret-job-token";

#[derive(Default)]
pub struct GitLab {
    pub history: History,
    pub pipelines: Vec<Pipeline>,
    pub notes: Comments,
    /// The head of the merge request.
    pub head: String,
    /// On this plan, a job token is told that the project does not exist.
    pub is_free: bool,
    pub is_public: bool,
}

/// Has one job, which shares its id.
pub struct Pipeline {
    pub id: u64,
    pub source: &'static str,
    pub commit: String,
    pub reference: &'static str,
    pub succeeded: bool,
    pub job: &'static str,
    /// `None` once it has expired.
    pub snapshot: Option<Vec<u8>>,
}

impl GitLab {
    /// Adds a successful pipeline for a push to `main`. Pipelines are numbered from 1.
    pub fn pipeline(&mut self, commit: &str, snapshot: &[u8]) -> &mut Pipeline {
        self.pipelines.push(Pipeline {
            id: self.pipelines.len() as u64 + 1,
            source: "push",
            commit: commit.to_owned(),
            reference: "main",
            succeeded: true,
            job: "proofwatch",
            snapshot: Some(snapshot.to_vec()),
        });
        self.pipelines.last_mut().unwrap()
    }

    fn latest_artifact(&self, call: &Call, reference: &str) -> ResponseTemplate {
        let reference = reference.replace("%2F", "/");
        let mut newest_first = self.pipelines.iter().rev();
        let latest =
            newest_first.find(|pipeline| pipeline.succeeded && pipeline.reference == reference);
        artifact(call, latest.filter(|pipeline| call.query("job").as_deref() == Some(pipeline.job)))
    }

    fn read(&self, call: &Call, path: &[&str]) -> ResponseTemplate {
        let pipeline =
            |id: &str| self.pipelines.iter().find(|pipeline| pipeline.id.to_string() == id);
        match path {
            ["pipelines"] => self.pipeline_list(call),
            ["pipelines", id, "jobs"] => {
                let pipeline = pipeline(id).unwrap();
                let url = format!("https://git.example/acme/widget/-/jobs/{id}");
                let job = json!({ "id": pipeline.id, "name": pipeline.job, "web_url": url, "finished_at": hours_ago(72) });
                paged(call, vec![job])
            }
            ["jobs", id, "artifacts", "proofwatch-out", "snapshot.json"] => {
                artifact(call, pipeline(id))
            }
            ["repository", "commits"] => {
                let log = self.history.log(&call.query("ref_name").unwrap());
                paged(call, log.iter().map(|(commit, _)| json!({ "id": commit })).collect())
            }
            ["repository", "commits", name] => ok(json!({ "id": self.history.log(name)[0].0 })),
            ["repository", "merge_base"] => {
                let refs: Vec<_> = call.request.url.query_pairs().map(|(_, value)| value).collect();
                ok(json!({ "id": self.history.merge_base(&refs[0], &refs[1]) }))
            }
            ["merge_requests", "7"] => ok(json!({ "sha": self.head })),
            ["merge_requests", "7", "notes"] => {
                let newest_first = self.notes.0.iter().rev().map(|note| {
                    json!({ "id": note.id, "body": note.body, "author": { "username": note.author } })
                });
                paged(call, newest_first.collect())
            }
            _ => error(404, "404 Not Found"),
        }
    }

    fn pipeline_list(&self, call: &Call) -> ResponseTemplate {
        let passes =
            |name: &str, value: &str| call.query(name).is_none_or(|wanted| wanted == value);
        let pipelines = self.pipelines.iter().rev();
        let entries = pipelines
            .filter(|pipeline| passes("sha", &pipeline.commit) && passes("ref", pipeline.reference))
            .map(|pipeline| json!({ "id": pipeline.id, "sha": pipeline.commit, "source": pipeline.source }));
        paged(call, entries.collect())
    }
}

fn artifact(call: &Call, pipeline: Option<&Pipeline>) -> ResponseTemplate {
    match pipeline.and_then(|pipeline| pipeline.snapshot.as_ref()) {
        Some(snapshot) => call.redirect_to(snapshot),
        None => error(404, "404 Not Found"),
    }
}

/// GitLab drops hidden entries after paging, so a page can be short and still not the last.
fn paged(call: &Call, items: Vec<Value>) -> ResponseTemplate {
    let (mut items, more) = call.page(items);
    items.retain(|item| item["body"] != "internal");
    let page: u32 = call.query("page").map_or(1, |page| page.parse().unwrap());
    let next = if more { (page + 1).to_string() } else { String::new() };
    ok(json!(items)).insert_header("x-next-page", next)
}

impl Forge for GitLab {
    const ROOT: &str = "/api/v4";

    fn answer(&mut self, call: &Call) -> ResponseTemplate {
        let is_user = call.header("private-token") == Some(TOKEN);
        let is_job = call.header("job-token") == Some(JOB_TOKEN);
        let path: Vec<_> = call.request.url.path_segments().unwrap().collect();
        let path = match path.as_slice() {
            ["api", "v4", "user"] if is_user => return ok(json!({ "username": BOT })),
            _ if self.is_free && !is_user && (is_job || !self.is_public) => {
                return error(404, "404 Project Not Found");
            }
            ["api", "v4", "projects", "42" | "acme%2Fwidget", rest @ ..] => rest,
            _ => return error(404, "404 Project Not Found"),
        };
        match (call.request.method.as_str(), path) {
            ("GET", ["jobs", "artifacts", reference, "raw", "proofwatch-out", "snapshot.json"])
                if is_user || is_job || self.is_public =>
            {
                self.latest_artifact(call, reference)
            }
            _ if !is_user => error(401, "401 Unauthorized"),
            ("GET", _) => self.read(call, path),
            ("POST", ["merge_requests", "7", "notes"]) => {
                ok(json!({ "id": self.notes.add(BOT, &call.field("body")) }))
            }
            ("PUT", ["merge_requests", "7", "notes", id]) => {
                self.notes.change(id, Some(call.field("body")))
            }
            ("DELETE", ["merge_requests", "7", "notes", id]) => self.notes.change(id, None),
            _ => error(404, "404 Not Found"),
        }
    }
}
