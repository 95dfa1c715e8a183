//! Which artifact becomes the baseline.

use serde_json::json;

use crate::forge::fake::github::{FORK, GitHub, Run};
use crate::forge::fake::{Fake, TOKEN, error, sha};
use crate::forge::job::Job;

/// `main` is the commits a, b and c. Each snapshot's text tells which one was picked.
fn repository() -> Fake<GitHub> {
    let fake = Fake::<GitHub>::start();
    for commit in ['a', 'b', 'c'] {
        fake.state().history.push(&sha(commit));
    }
    fake
}

fn record(fake: &Fake<GitHub>, commit: char, text: &str, adjust: impl FnOnce(&mut Run)) {
    let files = [("snapshot.json", text.as_bytes())];
    adjust(fake.state().run("push", &sha(commit)).upload("proofwatch-default", &files));
}

fn record_each(fake: &Fake<GitHub>) {
    for commit in ['a', 'b', 'c'] {
        record(fake, commit, &commit.to_string(), |_| {});
    }
}

#[track_caller]
fn picked(job: &Job) -> String {
    job.baseline(&[]).0.expect("a baseline")
}

#[test]
fn a_pull_request_gets_its_merges_first_parent_not_the_stale_base() {
    let fake = repository();
    record_each(&fake);
    let job = Job::pull_request(&fake, &sha('f'));
    fake.state().history.push(&sha('d'));
    record(&fake, 'd', "pushed since", |_| {});
    let (snapshot, note) = job.baseline(&[]);
    assert_eq!(snapshot.unwrap(), "c");
    assert_eq!(note, "That is the base commit, verified 3 hours ago.");
}

#[test]
fn a_verified_head_gets_its_merge_base() {
    let fake = repository();
    record_each(&fake);
    fake.state().history.add(&sha('f'), &[&sha('b')]);
    let job = Job::pull_request(&fake, &sha('f'));
    // The least that git accepts as a repository with a detached head.
    job.write(".git/HEAD", sha('f') + "\n");
    job.write(".git/objects/.keep", "");
    job.write(".git/refs/.keep", "");
    let has_git = job.command("git").arg("--version").output().is_ok();
    assert_eq!(picked(&job), if has_git { "b" } else { "c" });
}

#[test]
fn each_event_has_its_own_base() {
    let fake = repository();
    record_each(&fake);
    fake.state().history.add(&sha('e'), &[&sha('a')]);
    fake.state().history.add(&sha('f'), &[&sha('e')]);
    record(&fake, 'e', "the branch's previous push", |run| run.branch = "topic");
    let on_main = |event, payload| picked(&Job::github(&fake, event, &sha('c'), payload));

    assert_eq!(on_main("push", json!({ "before": sha('a') })), "a");
    assert_eq!(on_main("push", json!({ "before": sha('e'), "forced": true })), "b");
    assert_eq!(on_main("push", json!({ "before": "0".repeat(40) })), "b");
    assert_eq!(on_main("schedule", json!({})), "c");
    assert_eq!(on_main("merge_group", json!({ "merge_group": { "base_sha": sha('b') } })), "b");
    let topic = Job::github(&fake, "push", &sha('f'), json!({ "before": sha('e') }));
    assert_eq!(picked(&topic.with("GITHUB_REF", "refs/heads/topic")), "a");
}

#[test]
fn an_expired_artifact_gives_way_to_the_nearest_ancestors_newest() {
    let fake = repository();
    record(&fake, 'b', "newer b", |run| run.hours_old = 100);
    record(&fake, 'b', "older b", |run| run.hours_old = 200);
    record(&fake, 'c', "c", |run| run.artifacts[0].expired = true);
    record(&fake, 'a', "a, verified again today", |_| {});
    let (snapshot, note) = Job::pull_request(&fake, &sha('f')).baseline(&[]);
    assert_eq!(snapshot.unwrap(), "newer b");
    assert_eq!(
        note,
        "The base commit ccccccc has no results, so that is 1 commit earlier, verified 4 days ago."
    );
}

#[test]
fn an_artifact_may_expire_between_listing_and_download() {
    let fake = repository();
    record_each(&fake);
    fake.fail("GET", "/artifacts/30/zip", 9, error(410, "Gone"));
    assert_eq!(picked(&Job::pull_request(&fake, &sha('f'))), "b");
}

#[test]
fn ancestors_are_found_past_the_first_page_but_not_in_merged_branches() {
    let fake = repository();
    record(&fake, 'c', "c", |_| {});
    for number in 1..=150 {
        fake.state().history.push(&format!("{number:040}"));
        let mut github = fake.state();
        github.run("pull_request", &sha('9')).upload("proofwatch-default", &[]);
    }
    fake.state().runs.reverse();
    let tip = std::mem::replace(&mut fake.state().history.main, sha('d'));
    fake.state().history.add(&sha('e'), &[&sha('a')]);
    fake.state().history.add(&sha('d'), &[&tip, &sha('e')]);
    record(&fake, 'e', "the merged branch", |run| run.branch = "topic");
    let (snapshot, note) = Job::pull_request(&fake, &sha('f')).baseline(&[]);
    assert_eq!(snapshot.unwrap(), "c");
    assert!(note.contains("151 commits earlier"), "{note}");
}

#[test]
fn nothing_can_pose_as_main() {
    let fake = repository();
    record(&fake, 'a', "a", |_| {});
    for commit in ['b', 'c'] {
        record(&fake, commit, "a fork's branch called main", |run| {
            (run.event, run.head_repository) = ("pull_request", FORK);
        });
        record(&fake, commit, "a fork's push", |run| run.head_repository = FORK);
        for event in ["pull_request", "pull_request_target", "workflow_run", "issue_comment"] {
            record(&fake, commit, event, |run| run.event = event);
        }
        record(&fake, commit, "another workflow", |run| run.workflow = "other.yml");
        record(&fake, commit, "another category", |run| {
            run.artifacts[0].name = "proofwatch-arm".into();
        });
    }
    let job = Job::pull_request(&fake, &sha('f'));
    assert_eq!(picked(&job), "a");
    assert_eq!(job.baseline(&["--category", "arm"]).0.unwrap(), "another category");
    assert_eq!(job.baseline(&["--workflow", "other.yml"]).0.unwrap(), "another workflow");
}

#[test]
fn a_repeated_run_is_not_its_own_baseline() {
    let fake = repository();
    record_each(&fake);
    let job = Job::github(&fake, "schedule", &sha('c'), json!({}));
    assert_eq!(picked(&job.with("GITHUB_RUN_ID", "3")), "b");
}

#[test]
fn no_baseline_is_a_state_with_a_remedy_and_leaves_no_file() {
    let fake = repository();
    let job = Job::pull_request(&fake, &sha('f'));
    job.write("proofwatch-baseline.json", "committed by the pull request");
    let (snapshot, note) = job.baseline(&[]);
    assert_eq!(snapshot, None);
    assert_eq!(
        note,
        "No results are stored for ccccccc or its ancestors, or they have expired. \
         Run the workflow on the base branch to record some."
    );
    record(&fake, 'b', "b", |run| run.workflow = "nightly.yml");
    assert!(
        job.baseline(&[])
            .1
            .ends_with("The workflow nightly.yml has some: name it as the baseline workflow.")
    );
}

#[test]
fn a_refusal_is_an_error_not_a_missing_baseline() {
    let fake = repository();
    fake.fail("GET", "/actions/runs", 1, error(403, "Resource not accessible by integration"));
    let run = Job::pull_request(&fake, &sha('f')).run(&["baseline"]).exits(2);
    assert_eq!(run.stdout, "");
    run.says("403 Forbidden").says("`actions: read`");
}

#[test]
fn a_damaged_artifact_is_an_error() {
    let fake = repository();
    let job = Job::pull_request(&fake, &sha('f'));
    record(&fake, 'c', "c", |run| run.artifacts[0].zip.push(0));
    job.run(&["baseline"]).exits(2).says("does not match its digest");
    fake.state().run("push", &sha('c')).upload("proofwatch-default", &[("other", b"")]);
    job.run(&["baseline"]).exits(2).says("cannot read snapshot.json in artifact 20");
    assert_eq!(job.read("proofwatch-baseline.json"), None);
}

#[test]
fn works_from_a_laptop() {
    let fake = repository();
    record_each(&fake);
    let job = Job::laptop().with("GH_TOKEN", TOKEN);
    let url = fake.api_url() + "/";
    let flags = ["--forge=github", "--api-url", &url, "--repository=acme/widget", "--base=main"];
    assert_eq!(job.baseline(&[&flags[..], &["--dry-run"]].concat()).0, None);
    assert_eq!(job.baseline(&flags).0.unwrap(), "c");
    job.run(&["baseline"]).exits(2).says("pass --forge");
    job.run(&[&["baseline"], &flags[..3]].concat()).exits(2).says("--base");
}
