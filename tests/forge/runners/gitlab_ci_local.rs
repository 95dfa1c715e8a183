//! The GitLab component and the plain include under `gitlab-ci-local`.

use regex::Regex;
use serde_json::Value;

use super::{ROOT, add_crate, commit, init, names_in, play_kani, repository, serve_release, shell};
use crate::forge::fake::gitlab::{GitLab, JOB_TOKEN};
use crate::forge::fake::{Fake, TOKEN};
use crate::forge::job::{Job, Run};
use crate::forge::project::{Revision, check_out};
use crate::forge::release::recipe;
use crate::inputs::kani;
use crate::inputs::results::sample;

const OUT: &str = ".gitlab-ci-local/artifacts/proofwatch/proofwatch-out";

struct Pipelines {
    fake: Fake<GitLab>,
    project: Job,
    home: Job,
    variables: Vec<String>,
}

impl Pipelines {
    /// A project with the manual's recipe.
    fn new(title: &str) -> Self {
        Self::of(&recipe("docs/gitlab.md", &format!(".gitlab-ci.yml, with {title}")))
    }

    /// A project with this pipeline, whose include is pointed at a copy of our templates.
    fn of(yaml: &str) -> Self {
        let (fake, project) = (Fake::start(), repository(Revision::Base));
        let plain = crate::forge::release::read("templates/gitlab/proofwatch.yml");
        let remote = format!("remote: {}/plain.yml", fake.store("/plain.yml", plain.into_bytes()));
        let component = "component: $CI_SERVER_FQDN/$CI_PROJECT_PATH/proofwatch@$CI_COMMIT_SHA";
        let mut yaml = yaml.to_owned();
        for (pattern, include) in
            [(r"remote: \S+", remote.as_str()), (r"component: \S+", component)]
        {
            yaml =
                Regex::new(pattern).unwrap().replace(&yaml, regex::NoExpand(include)).into_owned();
        }
        project.write(".gitlab-ci.yml", yaml);
        project.write(".gitignore", ".gitlab-ci-local\n");
        shell(&project, &format!("cp -R '{ROOT}/templates' ."));
        let variables = vec![
            format!("PROOFWATCH_RELEASES={}", serve_release(&fake)),
            format!("CI_API_V4_URL={}", fake.api_url()),
            format!("CI_JOB_TOKEN={JOB_TOKEN}"),
            "CI_PROJECT_ID=42".into(),
            "CI_PIPELINE_ID=9000".into(),
            "GITLAB_CI=true".into(),
        ];
        Self { fake, project, home: Job::laptop(), variables }
    }

    fn with_access_token(mut self) -> Self {
        self.variables.push(format!("PROOFWATCH_TOKEN={TOKEN}"));
        self
    }

    fn run(&self, variables: &[&str]) -> Run {
        shell(&self.project, "rm -rf .gitlab-ci-local");
        let mut runner = self.project.command("gitlab-ci-local");
        runner.env("HOME", self.home.path("")).env("TMPDIR", self.home.path(""));
        runner.args(["--force-shell-executor", "--shell-isolation", "--no-artifacts-to-source"]);
        for variable in self.variables.iter().map(String::as_str).chain(variables.iter().copied()) {
            runner.args(["--variable", variable]);
        }
        Run::of(&mut runner)
    }

    /// Pushes to `main`, and hands the job's snapshot to the fake.
    fn push(&self) -> Run {
        let commit = commit(&self.project);
        self.fake.state().history.push(&commit);
        let run = self.run(&[]);
        let snapshot = self
            .output("snapshot.json")
            .unwrap_or_else(|| panic!("{}\n{}", run.stdout, run.stderr));
        self.fake.state().pipeline(&commit, snapshot.as_bytes());
        run
    }

    fn merge_request(&self, revision: Revision) -> Run {
        check_out(&self.project, revision);
        self.merge_request_as_it_is()
    }

    fn merge_request_as_it_is(&self) -> Run {
        let head = commit(&self.project);
        let main = self.fake.state().history.main.clone();
        let base = format!(
            "CI_MERGE_REQUEST_DIFF_BASE_SHA={}",
            if main.is_empty() { &head } else { &main }
        );
        self.fake.state().head = head;
        self.run(&[
            "CI_PIPELINE_SOURCE=merge_request_event",
            "CI_COMMIT_BRANCH=",
            "CI_MERGE_REQUEST_IID=7",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main",
            &base,
        ])
    }

    fn output(&self, name: &str) -> Option<String> {
        self.project.read(&format!("{OUT}/{name}"))
    }
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn the_component_tells_the_whole_story() {
    let pipelines = Pipelines::new("the component").with_access_token();
    pipelines.push().exits(0);
    pipelines.merge_request(Revision::Regressed).exits(1);
    let note = pipelines.fake.state().notes.only();
    assert!(note.contains("1 new bug") && note.contains("That is the base commit"), "{note}");
    assert!(note.ends_with("/artifacts/file/proofwatch-out/report.html>)"), "{note}");
    pipelines.merge_request(Revision::Base).exits(0);
    assert!(!pipelines.fake.state().notes.only().contains("b.c"));
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn the_plain_include_works_with_the_job_token_alone() {
    let pipelines = Pipelines::new("the plain include");
    pipelines.push().exits(0);
    pipelines.merge_request(Revision::Base).exits(0).says("Baseline: That is the base commit");
    pipelines.merge_request(Revision::Regressed).exits(1).says("a job token cannot write notes");
    assert!(pipelines.output("summary.md").unwrap().contains("1 new bug"));
    let files = names_in(&pipelines.project.path(OUT));
    for name in ["gl-code-quality.json", "junit.xml", "report.html"] {
        assert!(files.iter().any(|file| file == name), "{files:?}");
    }
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_missing_baseline_follows_the_policy() {
    for (policy, fail_on, code) in [("new", "", 1), ("pass", "", 0), ("fail", "none", 1)] {
        let mut pipelines = Pipelines::new("the plain include");
        pipelines.variables.push(format!("PROOFWATCH_MISSING_BASELINE={policy}"));
        pipelines.variables.push(format!("PROOFWATCH_FAIL_ON={fail_on}"));
        pipelines.merge_request(Revision::Base).exits(code);
        assert!(pipelines.output("summary.md").unwrap().contains("No successful pipeline"));
    }
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_download_that_does_not_match_its_checksum_is_not_run() {
    let pipelines = Pipelines::new("the plain include");
    pipelines.fake.store(&super::install::archive_path(), b"tampered".to_vec());
    pipelines.merge_request(Revision::Base).exits(1).says("did NOT match");
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn shards_give_one_note() {
    let pipelines = Pipelines::new("shards").with_access_token();
    pipelines.push().exits(0);
    pipelines.merge_request(Revision::Regressed).exits(1);
    assert!(pipelines.fake.state().notes.only().contains("1 new bug"));
    assert_eq!((pipelines.fake.count("POST", "/notes"), pipelines.fake.count("PUT", "")), (1, 0));

    check_out(&pipelines.project, Revision::Base);
    shell(&pipelines.project, "rm -r verified/1");
    pipelines.merge_request_as_it_is().exits(1);
    let diff: Value = serde_json::from_str(&pipelines.output("diff.json").unwrap()).unwrap();
    assert_eq!(diff["findings"][0]["state"], "undecided");
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_partial_merge_request_passes() {
    let yaml = recipe("docs/gitlab.md", ".gitlab-ci.yml, with the component")
        .replace("results: results\n", "results: results\n      partial: true\n")
        .replace("./verify.sh results", "./verify.sh results $TASKS");
    let mut pipelines = Pipelines::of(&yaml);
    pipelines.push().exits(0);
    pipelines.variables.push("TASKS=quick".into());
    pipelines.merge_request(Revision::Base).exits(0);
    assert!(pipelines.output("gl-code-quality.json").unwrap().contains("a.c"));
    pipelines.merge_request(Revision::Regressed).exits(1);
    assert!(pipelines.output("summary.md").unwrap().contains("1 new bug"));

    pipelines.variables.push("PROOFWATCH_PARTIAL=false".into());
    pipelines.merge_request(Revision::Base).exits(1);
    assert!(pipelines.output("summary.md").unwrap().contains("Undecided"));
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn the_jobs_that_init_writes_work_beside_a_projects_defaults() {
    let written = Job::laptop();
    init(&written, "gitlab");
    let jobs = written.read(".gitlab/proofwatch.yml").unwrap();
    let pipelines = Pipelines::of(&(jobs + "default:\n  before_script: [no-such-program]\n"));
    for name in ["proofwatch.toml", "proofwatch-verify.sh"] {
        pipelines.project.write(name, written.read(name).unwrap());
    }
    pipelines.push().exits(0);
    pipelines.merge_request(Revision::Regressed).exits(1);
    assert!(pipelines.output("summary.md").unwrap().contains("1 new bug"));
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_replay_is_off_by_default() {
    // gitlab-ci-local names the image's folder, although it runs the job on the host.
    let plain = recipe("docs/gitlab.md", ".gitlab-ci.yml, with the component")
        + "proofwatch:\n  before_script: [export CI_PROJECT_DIR=$PWD]\n";
    let on = plain.replace("results: results\n", "results: results\n      replay: true\n");
    for (yaml, replays) in [(plain, false), (on, true)] {
        let pipelines = Pipelines::of(&yaml);
        pipelines.merge_request(Revision::Base).exits(1);
        let summary = pipelines.output("summary.md").unwrap();
        assert_eq!(summary.contains("Confirmed by execution"), replays, "{summary}");
        assert_eq!(summary.contains("/artifacts/file/proofwatch-out/replay/"), replays);
    }
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn with_needs_the_job_takes_only_what_those_jobs_leave() {
    let plain = recipe("docs/gitlab.md", ".gitlab-ci.yml, with the component")
        + "deploy:\n  stage: deploy\n  script: mkdir -p results && echo '<graphml><graph' >results/x.graphml\n  \
           artifacts: {paths: [results]}\n";
    let with_needs =
        plain.replace("results: results\n", "results: results\n      needs: [verify]\n");
    for (yaml, reads_all) in [(plain, true), (with_needs, false)] {
        let pipelines = Pipelines::of(&yaml);
        pipelines.merge_request(Revision::Base).exits(1);
        assert_eq!(pipelines.output("summary.md").unwrap().contains("x.graphml"), reads_all);
    }
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn the_job_builds_from_source_if_it_is_told_to() {
    let mut pipelines = Pipelines::new("the plain include");
    let source = repository(Revision::Base);
    source.write("Cargo.toml", "[package]\nname = \"proofwatch\"\nedition = \"2024\"\n");
    source.write("src/main.rs", "fn main() { eprintln!(\"built here\"); std::process::exit(2) }\n");
    commit(&source);
    pipelines.variables.push(format!("PROOFWATCH_SOURCE=file://{}", source.path("").display()));
    pipelines
        .variables
        .push(format!("RUSTUP_HOME={}", option_env!("RUSTUP_HOME").unwrap_or_default()));
    pipelines.merge_request(Revision::Base).exits(1).says("built here");
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_projects_own_command_is_recorded_and_compared() {
    let component = recipe("docs/gitlab.md", ".gitlab-ci.yml, with the component");
    let job = recipe("docs/gitlab.md", "A job that is recorded")
        + "  before_script: ['export PATH=$PWD/tools:$PATH']\n";
    let pipelines =
        Pipelines::of(&(component[..component.find("verify:").unwrap()].to_owned() + &job));
    play_kani(&pipelines.project, &kani::passing());
    pipelines.push().exits(0);
    play_kani(&pipelines.project, &sample("kani/kani.log"));
    pipelines.merge_request(Revision::Base).exits(1);
    assert!(pipelines.output("summary.md").unwrap().contains("1 new bug"));
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_merge_request_verifies_only_the_affected_proofs_and_their_mutants() {
    let yaml = recipe("docs/gitlab.md", ".gitlab-ci.yml, with the affected proofs")
        + "      mutate: cargo kani\n\
           proofwatch:\n  before_script: ['export PATH=$PWD/tools:$PATH CI_PROJECT_DIR=$PWD']\n";
    let pipelines = Pipelines::of(&yaml).with_access_token();
    add_crate(&pipelines.project);
    pipelines.push().exits(0).says("called with [kani] and tokens []");

    pipelines.project.write("README.md", "Words.\n");
    assert!(!pipelines.merge_request_as_it_is().exits(0).stdout.contains("called with"));

    pipelines.project.write("src/lib.rs", sample("kani/lib.rs").replace("/ 2", ">> 1"));
    let run = pipelines.merge_request_as_it_is().exits(0);
    run.says("called with [kani -p middle] and tokens []");
    let diff: Value = serde_json::from_str(&pipelines.output("diff.json").unwrap()).unwrap();
    assert_eq!(diff["mutants"][0]["outcome"], "missed");
}
