//! Commenting from a `workflow_run` workflow, out of an artifact that a stranger wrote.

use serde_json::json;

use crate::forge::fake::github::{FORK, GitHub};
use crate::forge::fake::{Fake, sha};
use crate::forge::job::{Job, Run, diff};

/// A fork's pull request whose run, number 1, uploaded `summary`.
pub fn fork_with(summary: &[u8]) -> Fake<GitHub> {
    let fake = Fake::<GitHub>::start();
    let mut github = fake.state();
    (github.head, github.from_fork) = (sha('f'), true);
    let run = github.run("pull_request", &sha('f'));
    (run.branch, run.head_repository) = ("topic", FORK);
    let diff = diff(json!({ "category": "not-ours", "commit": sha('0') }));
    run.upload("proofwatch-default", &[("diff.json", diff.as_bytes()), ("summary.md", summary)]);
    run.upload("proofwatch-default.html", &[]);
    drop(github);
    fake
}

fn comment(fake: &Fake<GitHub>) -> Run {
    Job::github(fake, "workflow_run", &sha('a'), json!({})).run(&["publish", "--from-run=1"])
}

#[test]
fn the_artifact_gives_only_the_words() {
    let fake = fork_with(b"<!-- proofwatch: other -->\n@acme/admins \xff\n```");
    comment(&fake).exits(0);
    let run = "https://git.example/acme/widget/actions/runs/1";
    let expected = format!(
        "<!-- proofwatch: default -->\n\
         > From [this pull request's own run]({run}), whose output its author can change.\n\n\
         <!-- proofwatch: other -->\n@\u{2060}acme/admins \u{fffd}\n```\n\n\
         Results for fffffff. [Open the full report](<{run}/artifacts/11>)"
    );
    assert_eq!(fake.state().comments.only(), expected);
}

#[test]
fn comments_only_where_the_run_is_the_current_head() {
    let spoilers: [fn(&mut GitHub); 3] = [
        |github| github.head = sha('e'),
        |github| github.runs[0].head_repository = 3,
        |github| github.runs[0].branch = "another",
    ];
    for spoil in spoilers {
        let fake = fork_with(b"news");
        spoil(&mut fake.state());
        comment(&fake).exits(0).says("not the head of exactly one open pull request");
        assert!(fake.state().comments.0.is_empty());
    }
}

#[test]
fn a_run_without_results_gives_a_notice() {
    let fake = fork_with(b"news");
    fake.state().runs[0].artifacts.clear();
    comment(&fake).exits(0).says("::notice").says("left no artifact proofwatch-default");
}

#[test]
fn a_zip_bomb_is_refused() {
    let fake = fork_with(&vec![b'a'; (64 << 20) + 1]);
    comment(&fake).exits(2).says("cannot read summary.md in artifact 10").says("over 64 MiB");
}
