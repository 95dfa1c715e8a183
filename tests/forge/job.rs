//! A CI job: an empty folder, the CI system's variables and no others, and the real binary.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::forge::fake::github::{GitHub, OWN, repository};
use crate::forge::fake::gitlab::{GitLab, JOB_TOKEN};
use crate::forge::fake::{Fake, TOKEN, sha};

pub struct Job {
    folder: TempDir,
    pub variables: BTreeMap<&'static str, String>,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Every run also checks that no secret was logged.
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let run = Self {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        };
        for secret in ["s3cret", "signed-secret"] {
            assert!(!run.stdout.contains(secret) && !run.stderr.contains(secret), "{run:#?}");
        }
        run
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(said, "expected {text:?} in\n{}\n{}", self.stdout, self.stderr);
        self
    }
}

impl Job {
    pub fn laptop() -> Self {
        Self { folder: TempDir::new().unwrap(), variables: BTreeMap::new() }
    }

    /// A step of a run on `main`.
    pub fn github(fake: &Fake<GitHub>, event: &str, commit: &str, mut payload: Value) -> Self {
        let job = Self::laptop();
        payload["repository"] = repository(OWN);
        job.write("event.json", payload.to_string());
        job.with("GITHUB_ACTIONS", "true")
            .with("GITHUB_API_URL", &fake.api_url())
            .with("GITHUB_SERVER_URL", "https://git.example")
            .with("GITHUB_REPOSITORY", "acme/widget")
            .with("GITHUB_TOKEN", TOKEN)
            .with("GITHUB_EVENT_NAME", event)
            .with("GITHUB_EVENT_PATH", "event.json")
            .with("GITHUB_SHA", commit)
            .with("GITHUB_REF", "refs/heads/main")
            .with("GITHUB_REF_NAME", "main")
            .with("GITHUB_RUN_ID", "9000")
            .with("GITHUB_WORKFLOW_REF", "acme/widget/.github/workflows/verify.yml@refs/heads/main")
            .with("GITHUB_OUTPUT", "outputs")
            .with("GITHUB_STEP_SUMMARY", "step-summary.md")
    }

    /// Pushes `head` to the pull request, and starts a run on its test merge into `main`.
    pub fn pull_request(fake: &Fake<GitHub>, head: &str) -> Self {
        let merge = format!("{}2", &head[..39]).replacen(&head[..3], "123", 1);
        let mut github = fake.state();
        let main = github.history.main.clone();
        github.head = head.to_owned();
        github.history.add(&merge, &[&main, head]);
        Self::github(fake, "pull_request", &merge, json!({ "pull_request": github.pull_request() }))
            .with("GITHUB_REF", "refs/pull/7/merge")
            .with("GITHUB_REF_NAME", "7/merge")
            .with("GITHUB_HEAD_REF", "topic")
    }

    /// A job of a pipeline on `main`, with only the job token.
    pub fn gitlab(fake: &Fake<GitLab>, commit: &str) -> Self {
        Self::laptop()
            .with("GITLAB_CI", "true")
            .with("CI_API_V4_URL", &fake.api_url())
            .with("CI_PROJECT_ID", "42")
            .with("CI_PROJECT_URL", "https://git.example/acme/widget")
            .with("CI_JOB_TOKEN", JOB_TOKEN)
            .with("CI_JOB_NAME", "proofwatch")
            .with("CI_PIPELINE_ID", "9000")
            .with("CI_PIPELINE_SOURCE", "push")
            .with("CI_DEFAULT_BRANCH", "main")
            .with("CI_COMMIT_BRANCH", "main")
            .with("CI_COMMIT_REF_NAME", "main")
            .with("CI_COMMIT_SHA", commit)
            .with("CI_COMMIT_BEFORE_SHA", &"0".repeat(40))
    }

    /// Pushes `head` to the merge request, whose branch left `main` at `base`.
    pub fn merge_request(fake: &Fake<GitLab>, base: &str, head: &str) -> Self {
        fake.state().head = head.to_owned();
        Self::gitlab(fake, head)
            .with("CI_PIPELINE_SOURCE", "merge_request_event")
            .with("CI_COMMIT_BRANCH", "")
            .with("CI_COMMIT_REF_NAME", "topic")
            .with("CI_MERGE_REQUEST_IID", "7")
            .with("CI_MERGE_REQUEST_PROJECT_ID", "42")
            .with("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main")
            .with("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "")
            .with("CI_MERGE_REQUEST_DIFF_BASE_SHA", base)
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.variables.insert(name, value.to_owned());
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok()
    }

    /// Stands in for `check`, with `changes` laid over a diff that has news.
    pub fn checked(self, summary: &str, changes: Value) -> Self {
        self.write("proofwatch-out/summary.md", summary);
        self.write("proofwatch-out/diff.json", diff(changes));
        self
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env_clear().envs(&self.variables);
        for name in ["PATH", "SYSTEMROOT", "SSL_CERT_FILE", "SSL_CERT_DIR"] {
            command.envs(std::env::var_os(name).map(|value| (name, value)));
        }
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.command(env!("CARGO_BIN_EXE_proofwatch")).args(arguments))
    }

    /// The snapshot that `proofwatch baseline` downloads, and its note.
    #[track_caller]
    pub fn baseline(&self, flags: &[&str]) -> (Option<String>, String) {
        let run = self.run(&[&["baseline"], flags].concat()).exits(0);
        (self.read("proofwatch-baseline.json"), run.stdout.trim_end().to_owned())
    }
}

pub fn diff(changes: Value) -> String {
    let mut diff = json!({
        "version": 1, "category": "default", "commit": sha('c'),
        "changed": true, "failed": true, "complete": true,
        "counts": { "new": 1, "absent": 2, "undecided": 3, "proofs_lost": 4 },
        "findings": [],
    });
    diff.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    diff.to_string()
}
