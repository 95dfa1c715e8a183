//! action.yml under `act`. Other people's actions are replaced by those in tests/rigs/stubs.

use regex::Regex;
use serde_json::{Value, json};

use super::{ROOT, add_crate, commit, init, names_in, play_kani, repository, serve_release, shell};
use crate::forge::fake::github::{self, GitHub, OWN};
use crate::forge::fake::{Fake, TOKEN, error, sha};
use crate::forge::github_fork::fork_with;
use crate::forge::job::{Job, Run};
use crate::forge::project::{Revision, check_out};
use crate::forge::release::recipe;
use crate::inputs::kani;
use crate::inputs::results::sample;

const WORKFLOW: &str = ".github/workflows/verify.yml";

struct Actions {
    fake: Fake<GitHub>,
    project: Job,
    /// Holds act's own files, a copy of our action, and under `stubs` what the last run uploaded.
    runner: Job,
    variables: Vec<String>,
}

impl Actions {
    fn new(fake: Fake<GitHub>, workflow: &str) -> Self {
        let (project, runner) = (repository(Revision::Base), Job::laptop());
        project.write(WORKFLOW, workflow);
        shell(
            &runner,
            &format!(
                "mkdir action; cp -R '{ROOT}'/{{action.yml,Cargo.toml,templates}} action; mkdir action/src; touch action/src/main.rs"
            ),
        );
        let variables = vec![
            format!("PROOFWATCH_RELEASES={}", serve_release(&fake)),
            format!("GITHUB_API_URL={}", fake.api_url()),
            format!("GITHUB_WORKFLOW_REF=acme/widget/{WORKFLOW}@refs/heads/main"),
            format!("STUB_DIR={}", runner.path("stubs").display()),
            format!("STUB_CACHE={}", runner.path("cache").display()),
            "GITHUB_REPOSITORY=acme/widget".into(),
            "GITHUB_RUN_ID=9000".into(),
        ];
        Self { fake, project, runner, variables }
    }

    /// The manual's first workflow, with more inputs.
    fn with_inputs(inputs: &[&str]) -> Self {
        let inputs: String = inputs.iter().map(|input| format!("          {input}\n")).collect();
        Self::new(Fake::start(), &(recipe("docs/github.md", WORKFLOW) + &inputs))
    }

    /// The manual's first workflow with the steps of another recipe, and `tools` on its PATH.
    fn with_steps(title: &str, more: &str) -> Self {
        let steps = recipe("docs/github.md", title) + more;
        let steps: String = steps.lines().map(|line| format!("      {line}\n")).collect();
        let workflow = recipe("docs/github.md", WORKFLOW);
        let start = &workflow[..workflow.find("      # Your verifier.").unwrap()];
        let path = "      - run: echo \"$PWD/tools\" >>\"$GITHUB_PATH\"\n";
        Self::new(Fake::start(), &format!("{start}{path}{steps}"))
    }

    fn run(&self, event: &str, mut payload: Value) -> Run {
        payload["repository"] = github::repository(OWN);
        self.runner.write("event.json", payload.to_string());
        shell(&self.runner, "rm -rf stubs .cache");
        let mut act = self.project.command("act");
        act.env("HOME", self.runner.path("")).env("ACT_DISABLE_VERSION_CHECK", "1");
        act.args([event, "--eventpath"]).arg(self.runner.path("event.json"));
        act.args([
            "--platform=ubuntu-latest=-self-hosted",
            "--platform=ubuntu-24.04=-self-hosted",
            "--container-daemon-socket=-",
            "--no-cache-server",
        ]);
        act.args([
            "--action-offline-mode",
            "--artifact-server-addr=127.0.0.1",
            "--concurrent-jobs=1",
        ]);
        act.arg(format!("--secret=GITHUB_TOKEN={TOKEN}"));
        act.args(self.variables.iter().map(|variable| format!("--env={variable}")));
        Run::of(act.args(self.replacements()))
    }

    fn replacements(&self) -> Vec<String> {
        let uses = Regex::new(r"uses: ([\w-]+/([\w-]+))[\w/-]*@(\S+)").unwrap();
        let text =
            self.project.read(WORKFLOW).unwrap() + &self.runner.read("action/action.yml").unwrap();
        let replacement = |captures: regex::Captures| {
            let (_, [full_name, name, version]) = captures.extract();
            let folder = match name {
                "checkout" => return None,
                "proofwatch" => self.runner.path("action").display().to_string(),
                _ => format!("{ROOT}/tests/rigs/stubs/{name}"),
            };
            Some(format!("--local-repository={full_name}@{version}={folder}"))
        };
        uses.captures_iter(&text).filter_map(replacement).collect()
    }

    /// Pushes to `main`, and hands the run's snapshot to the fake.
    fn push(&self) -> Run {
        let commit = commit(&self.project);
        self.fake.state().history.push(&commit);
        let run = self.run(
            "push",
            json!({ "ref": "refs/heads/main", "after": commit, "before": "0".repeat(40) }),
        );
        let snapshot = self.runner.read("stubs/artifacts/proofwatch-default/snapshot.json");
        let files =
            [("snapshot.json", snapshot.as_ref().unwrap_or_else(|| panic!("{run:#?}")).as_bytes())];
        self.fake.state().run("push", &commit).upload("proofwatch-default", &files);
        run
    }

    fn pull_request(&self, head: char, revision: Revision) -> Run {
        check_out(&self.project, revision);
        self.pull_request_as_it_is(head)
    }

    /// The working tree plays the test merge.
    fn pull_request_as_it_is(&self, head: char) -> Run {
        let mut github = self.fake.state();
        if github.history.main.is_empty() {
            github.history.push(&sha('a'));
        }
        let main = github.history.main.clone();
        github.head = sha(head);
        github.history.add(&commit(&self.project), &[&main, &sha(head)]);
        let payload = json!({ "number": 7, "pull_request": github.pull_request() });
        drop(github);
        self.run("pull_request", payload)
    }

    fn artifacts(&self) -> Vec<String> {
        names_in(&self.runner.path("stubs/artifacts"))
    }

    fn alerts(&self) -> Option<usize> {
        let sarif: Value =
            serde_json::from_str(&self.runner.read("stubs/uploaded.sarif")?).unwrap();
        Some(sarif["runs"][0]["results"].as_array().unwrap().len())
    }
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn the_whole_story() {
    let actions = Actions::with_inputs(&[]);
    actions.push().exits(0);
    assert_eq!(actions.artifacts(), ["proofwatch-default", "proofwatch-default.html"]);
    assert_eq!(actions.alerts(), Some(1));

    actions.pull_request('e', Revision::Regressed).exits(1).says("::error file=b.c,line=3");
    let comment = actions.fake.state().comments.only();
    assert!(
        comment.contains("1 new bug") && comment.contains("That is the base commit"),
        "{comment}"
    );
    assert!(
        comment.ends_with("(<https://git.example/artifacts/proofwatch-default.html>)"),
        "{comment}"
    );
    assert_eq!(actions.alerts(), Some(2));

    actions.pull_request('f', Revision::Base).exits(0);
    assert!(!actions.fake.state().comments.only().contains("b.c"));
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn outputs_reach_later_steps_and_inputs_are_not_code() {
    let workflow = recipe("docs/github.md", WORKFLOW).replace(
        "results: results\n",
        "results: |\n            results/1\n            $(touch x) 'two\n",
    ) + "          fail-on: none\n          args: --source-root .\n          comment: false\n        id: watch\n      \
           - run: echo \"got ${{ steps.watch.outputs.new }} ${{ steps.watch.outputs.complete }} ${{ steps.watch.outputs.report-url }}\"\n";
    let actions = Actions::new(Fake::start(), &workflow);
    check_out(&actions.project, Revision::Regressed);
    shell(&actions.project, r#"mv verified/2 "\$(touch x) 'two""#);
    actions
        .pull_request_as_it_is('e')
        .exits(0)
        .says("got 2 true https://git.example/artifacts/proofwatch-default.html");
    assert!(actions.fake.state().comments.0.is_empty());
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_fork_without_code_scanning_still_gets_the_gate() {
    let mut actions = Actions::with_inputs(&[]);
    actions.variables.push("STUB_NO_CODE_SCANNING=1".into());
    actions.push().exits(0).says("Code scanning did not take the findings");
    actions.fake.state().from_fork = true;
    actions.fake.state().read_only = true;
    actions
        .pull_request('e', Revision::Regressed)
        .exits(1)
        .says("workflow_run recipe")
        .says("::error file=b.c");
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn the_recipe_for_forks_comments() {
    let workflow = recipe("docs/github.md", ".github/workflows/verify-comment.yml");
    let actions = Actions::new(fork_with(b"1 new bug"), &workflow);
    commit(&actions.project);
    let run = json!({ "id": 1, "event": "pull_request", "head_repository": github::repository(github::FORK) });
    actions.run("workflow_run", json!({ "workflow_run": run })).exits(0);
    assert!(actions.fake.state().comments.only().contains("1 new bug"));
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_missing_baseline_follows_the_policy() {
    for (inputs, code) in [
        (&["missing-baseline: new"][..], 1),
        (&["missing-baseline: pass"], 0),
        (&["missing-baseline: fail", "fail-on: none"], 1),
    ] {
        let actions = Actions::with_inputs(inputs);
        actions.pull_request('e', Revision::Base).exits(code);
        assert!(actions.fake.state().comments.only().contains("No results are stored"));
    }
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_check_that_could_not_finish_fails_and_leaves_the_alerts_alone() {
    let actions = Actions::with_inputs(&[]);
    actions.push().exits(0);
    actions.project.write("verified/1/a.graphml", "<graphml><graph><node");
    actions.pull_request_as_it_is('e').exits(1);
    assert!(actions.fake.state().comments.only().contains("a.graphml"));
    assert_eq!(actions.alerts(), None);

    actions.fake.fail("GET", "/actions/runs", 1, error(403, "Resource not accessible"));
    actions.pull_request('f', Revision::Base).exits(1).says("`actions: read`");
    assert!(actions.artifacts().is_empty());
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn shards_give_one_comment_and_one_upload() {
    let actions = Actions::new(
        Fake::start(),
        &recipe("docs/github.md", ".github/workflows/verify-shards.yml"),
    );
    actions.push().exits(0);
    assert_eq!(
        names_in(&actions.runner.path("stubs/artifacts/proofwatch-default-shard-2")),
        ["snapshot.json"]
    );

    actions.pull_request('e', Revision::Regressed).exits(1);
    assert!(actions.fake.state().comments.only().contains("1 new bug"));
    assert_eq!((actions.fake.count("POST", "/comments"), actions.fake.count("PATCH", "")), (1, 0));
    assert_eq!(actions.alerts(), Some(2));

    check_out(&actions.project, Revision::Base);
    shell(&actions.project, "rm -r verified/1");
    actions.pull_request_as_it_is('f').exits(1);
    let diff = actions.runner.read("stubs/artifacts/proofwatch-default/diff.json").unwrap();
    let diff: Value = serde_json::from_str(&diff).unwrap();
    assert_eq!(diff["findings"][0]["state"], "undecided");
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_partial_pull_request_passes_and_keeps_the_other_alerts() {
    let some_tasks = "./verify.sh results ${{ github.event_name == 'push' && 'all' || 'quick' }}";
    let workflow = recipe("docs/github.md", WORKFLOW).replace("./verify.sh results", some_tasks)
        + "          partial: true\n";
    let actions = Actions::new(Fake::start(), &workflow);
    actions.push().exits(0);
    actions.pull_request('d', Revision::Base).exits(0);
    assert_eq!(actions.alerts(), Some(1));
    actions.pull_request('e', Revision::Regressed).exits(1);
    assert!(actions.fake.state().comments.only().contains("1 new bug"));
    assert_eq!(actions.alerts(), Some(2));

    actions.project.write(WORKFLOW, workflow.replace("partial: true", "partial: false"));
    actions.pull_request('f', Revision::Base).exits(1);
    assert!(actions.fake.state().comments.only().contains("Undecided"));
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn partial_shards_are_merged() {
    let workflow = recipe("docs/github.md", ".github/workflows/verify-shards.yml");
    let actions = Actions::new(Fake::start(), &workflow);
    actions.push().exits(0);
    let one_shard = workflow.replace("[1, 2]", "[2]").replace("shards: 2", "shards: 1");
    actions.project.write(WORKFLOW, one_shard + "          partial: true\n");
    actions.pull_request('e', Revision::Base).exits(0);
    assert_eq!(actions.alerts(), Some(1));
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn the_workflow_that_init_writes_works() {
    let actions = Actions::with_inputs(&[]);
    shell(&actions.project, &format!("rm {WORKFLOW}"));
    init(&actions.project, "github");
    shell(&actions.project, &format!("mv .github/workflows/proofwatch.yml {WORKFLOW}"));
    actions.push().exits(0);
    actions.pull_request('e', Revision::Regressed).exits(1);
    assert!(actions.fake.state().comments.only().contains("1 new bug"));
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn without_artifacts_the_report_stays_with_the_other_files() {
    let workflow = recipe("docs/github.md", WORKFLOW)
        + "          artifacts: false\n          fail-on: none\n        id: watch\n      \
           - run: test -s '${{ steps.watch.outputs.directory }}/report.html'\n";
    let actions = Actions::new(Fake::start(), &workflow);
    actions.pull_request('e', Revision::Base).exits(0);
    assert!(actions.artifacts().is_empty());
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_step_that_checks_nothing_fails_and_says_so() {
    Actions::with_inputs(&["replay: yes"])
        .pull_request('e', Revision::Base)
        .exits(1)
        .says("take true or false");

    let actions = Actions::with_inputs(&["missing-baseline: pass"]);
    shell(&actions.project, "rm verified/*/*; touch verified/log");
    actions
        .pull_request_as_it_is('e')
        .exits(1)
        .says("found no verifier output")
        .says("Nothing was checked");
    assert_eq!(actions.alerts(), None);

    let workflow = recipe("docs/github.md", WORKFLOW).replace("merge_group", "issue_comment");
    actions.project.write(WORKFLOW, workflow);
    actions.fake.state().history.push(&commit(&actions.project));
    actions.run("issue_comment", json!({})).exits(1).says("under the default branch");
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_replay_is_off_by_default_and_works_from_shards_too() {
    let actions = Actions::with_inputs(&[]);
    actions.push().exits(0);
    let plain = recipe("docs/github.md", WORKFLOW);
    let in_shards = recipe("docs/github.md", ".github/workflows/verify-shards.yml")
        .replace("results: results\n", "results: results\n          replay: true\n");
    let on = plain.clone() + "          replay: true\n";
    for (workflow, head, replays) in [(plain, 'd', false), (on, 'e', true), (in_shards, 'f', true)]
    {
        actions.project.write(WORKFLOW, workflow);
        actions.pull_request(head, Revision::Regressed).exits(1);
        let comment = actions.fake.state().comments.only();
        assert_eq!(comment.contains("Confirmed by execution"), replays, "{comment}");
        let tests = names_in(&actions.runner.path("stubs/artifacts/proofwatch-default/replay"));
        assert_eq!(!tests.is_empty(), replays);
    }
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn without_a_release_only_the_first_run_builds() {
    let mut actions = Actions::with_inputs(&[]);
    let (binary, tools) = (env!("CARGO_BIN_EXE_proofwatch"), actions.runner.path("tools"));
    let cargo =
        format!("#!/bin/sh\necho >>\"$0.calls\"; mkdir -p \"$6/bin\"; cp '{binary}' \"$6/bin\"\n");
    actions.runner.write("tools/cargo", cargo);
    shell(&actions.runner, "chmod +x tools/cargo");
    actions.variables[0] += "/none";
    let checkout = "      # Your verifier.";
    let step = format!("      - run: echo '{}' >>\"$GITHUB_PATH\"\n{checkout}", tools.display());
    actions.project.write(WORKFLOW, recipe("docs/github.md", WORKFLOW).replace(checkout, &step));
    actions.push().exits(0);
    actions.pull_request('e', Revision::Regressed).exits(1);
    assert!(actions.fake.state().comments.only().contains("1 new bug"));
    assert_eq!(actions.runner.read("tools/cargo.calls").unwrap(), "\n");
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_projects_own_command_is_recorded_and_compared() {
    let actions = Actions::with_steps("Steps of your own job", "");
    play_kani(&actions.project, &kani::passing());
    actions.push().exits(0);
    play_kani(&actions.project, &sample("kani/kani.log"));
    actions.pull_request_as_it_is('e').exits(1);
    assert!(actions.fake.state().comments.only().contains("1 new bug"));
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn a_pull_request_verifies_only_the_affected_proofs() {
    let actions = Actions::with_steps("Only the affected proofs", "");
    add_crate(&actions.project);
    actions.push().exits(0).says("called with [kani] and tokens []");

    actions.project.write("README.md", "Words.\n");
    assert!(!actions.pull_request_as_it_is('d').exits(0).stdout.contains("called with"));

    actions.project.write("src/lib.rs", sample("kani/lib.rs").replace("/ 2", ">> 1"));
    let run = actions.pull_request_as_it_is('e').exits(0);
    run.says("called with [kani -p middle] and tokens []");
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn mutants_are_verified_for_a_pull_request_and_without_a_token() {
    let more = "    mutate: cargo kani\n";
    let actions = Actions::with_steps("Only the affected proofs", more);
    play_kani(&actions.project, &kani::passing());
    actions.push().exits(0);
    actions.project.write("src/lib.rs", sample("kani/lib.rs").replace("/ 2", ">> 1"));
    actions.pull_request_as_it_is('e').exits(0);
    let diff = actions.runner.read("stubs/artifacts/proofwatch-default/diff.json").unwrap();
    assert_eq!(serde_json::from_str::<Value>(&diff).unwrap()["mutants"][0]["outcome"], "missed");
}

#[test]
#[ignore = "needs tests/rigs/run"]
fn without_results_a_pull_request_is_compared_with_the_nightly_run() {
    let nightly = Actions::with_steps("Steps of your own job", "");
    let workflow =
        Actions::with_steps("Against the nightly run", "").project.read(WORKFLOW).unwrap();
    let workflow = workflow.replace("nightly.yml", "verify.yml");
    let at_night = nightly.project.read(WORKFLOW).unwrap();
    play_kani(&nightly.project, &kani::passing());
    nightly.project.write(WORKFLOW, &workflow);
    nightly.pull_request_as_it_is('d').exits(0).says("neither results nor a baseline");

    nightly.project.write(WORKFLOW, at_night);
    nightly.push().exits(0);
    nightly.project.write(WORKFLOW, workflow);
    nightly.project.write("src/lib.rs", sample("kani/lib.rs").replace("low <= high", "low < high"));
    nightly.pull_request_as_it_is('e').exits(1);
    assert!(nightly.fake.state().comments.only().contains("1 weaker proof"));
}
