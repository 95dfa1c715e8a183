//! Baselines and notes on GitLab, with the job token alone and with an access token.

use serde_json::json;

use crate::forge::fake::gitlab::{BOT, GitLab};
use crate::forge::fake::{Fake, TOKEN, error, sha};
use crate::forge::github_publish::MARKER;
use crate::forge::job::Job;

fn snapshot(commit: char) -> String {
    json!({ "commit": sha(commit) }).to_string()
}

/// `main` is the commits a, b and c, with pipelines 1, 2 and 3.
fn project() -> Fake<GitLab> {
    let fake = Fake::<GitLab>::start();
    for commit in ['a', 'b', 'c'] {
        fake.state().history.push(&sha(commit));
        fake.state().pipeline(&sha(commit), snapshot(commit).as_bytes());
    }
    fake
}

fn with_access(fake: &Fake<GitLab>) -> Job {
    Job::merge_request(fake, &sha('b'), &sha('f')).with("PROOFWATCH_TOKEN", TOKEN)
}

#[test]
fn the_job_token_gets_the_branchs_latest_and_says_if_that_is_not_the_base() {
    let fake = project();
    let (found, note) = Job::merge_request(&fake, &sha('c'), &sha('f')).baseline(&[]);
    assert_eq!((found, note.as_str()), (Some(snapshot('c')), "That is the base commit."));
    let (found, note) = Job::merge_request(&fake, &sha('b'), &sha('f')).baseline(&[]);
    assert_eq!(found, Some(snapshot('c')));
    assert!(note.contains("not the base commit bbbbbbb"), "{note}");
}

#[test]
fn a_branch_name_may_hold_a_slash() {
    let fake = project();
    fake.state().pipelines[0].reference = "release/1";
    let job = Job::merge_request(&fake, &sha('a'), &sha('f'))
        .with("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "release/1");
    assert_eq!(job.baseline(&[]).0, Some(snapshot('a')));
}

#[test]
fn an_access_token_gets_the_base_commit_even_from_a_failed_pipeline() {
    let fake = project();
    fake.state().pipelines[1].succeeded = false;
    let (found, note) = with_access(&fake).baseline(&[]);
    assert_eq!(found, Some(snapshot('b')));
    assert_eq!(note, "That is the base commit, verified 3 days ago.");
}

#[test]
fn expired_and_untrusted_artifacts_give_way_to_an_ancestors() {
    let fake = project();
    fake.state().pipelines[1].snapshot = None;
    fake.state().pipeline(&sha('b'), b"a fork's merge request").source = "merge_request_event";
    fake.state().pipeline(&sha('b'), b"another job").job = "arm";
    let (found, note) = with_access(&fake).baseline(&[]);
    assert_eq!(found, Some(snapshot('a')));
    assert!(note.contains("1 commit earlier"), "{note}");
    assert_eq!(with_access(&fake).baseline(&["--base", &sha('b')]).0, found);
    assert_eq!(with_access(&fake).baseline(&["--job=arm"]).0.unwrap(), "another job");
}

#[test]
fn each_kind_of_pipeline_has_its_own_base() {
    let fake = project();
    fake.state().history.add(&sha('f'), &[&sha('a')]);
    let picked = |job: Job| job.with("GITLAB_TOKEN", TOKEN).baseline(&[]).0.unwrap();
    let main = || Job::gitlab(&fake, &sha('c'));
    assert_eq!(picked(main().with("CI_COMMIT_BEFORE_SHA", &sha('a'))), snapshot('a'));
    assert_eq!(picked(main()), snapshot('c'));
    assert_eq!(picked(main().with("CI_PIPELINE_ID", "3")), snapshot('b'));
    assert_eq!(
        picked(Job::gitlab(&fake, &sha('f')).with("CI_COMMIT_BRANCH", "topic")),
        snapshot('a')
    );
    assert_eq!(
        picked(with_access(&fake).with("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &sha('a'))),
        snapshot('a')
    );
}

#[test]
fn no_baseline_is_a_state_and_a_refusal_is_an_error() {
    let fake = Fake::<GitLab>::start();
    let job = Job::merge_request(&fake, &sha('b'), &sha('f'));
    let (found, note) = job.baseline(&[]);
    assert_eq!(found, None);
    assert!(
        note.starts_with("No successful pipeline of main has results of the job proofwatch"),
        "{note}"
    );
    fake.fail("GET", "/snapshot.json", 1, error(403, "403 Forbidden"));
    job.run(&["baseline"]).exits(2).says("set PROOFWATCH_TOKEN");
}

#[test]
fn on_gitlab_free_a_job_token_reads_only_a_public_project() {
    let fake = Fake::<GitLab>::start();
    let job = Job::merge_request(&fake, &sha('b'), &sha('f'));
    fake.state().is_free = true;
    job.run(&["baseline"]).exits(2).says("set PROOFWATCH_TOKEN");
    fake.state().is_public = true;
    assert!(job.baseline(&[]).1.starts_with("No successful pipeline"));
}

#[test]
fn the_job_token_gives_one_notice_and_no_request() {
    let fake = project();
    let job = Job::merge_request(&fake, &sha('b'), &sha('f')).checked("news", json!({}));
    job.run(&["publish"]).exits(0).says("notice: No comment: a job token cannot write notes");
    assert_eq!(fake.count("GET", "") + fake.count("POST", ""), 0);
    job.with("PROOFWATCH_TOKEN", "expired").run(&["publish"]).exits(2).says("`api` scope");
}

#[test]
fn finds_its_own_note_behind_a_short_page() {
    let fake = project();
    fake.state().notes.add(BOT, &format!("{MARKER}\nold"));
    for number in 0..150 {
        fake.state().notes.add("reviewer", if number % 2 == 0 { "internal" } else { MARKER });
    }
    let mut expected = fake.state().notes.0.clone();
    expected[0].body = format!("{MARKER}\nnew\n\nResults for fffffff.");
    with_access(&fake).checked("new", json!({})).run(&["publish"]).exits(0);
    assert_eq!(fake.state().notes.0, expected);
}

#[test]
fn a_note_survives_a_429_and_a_5xx_and_respects_a_moved_head() {
    let fake = project();
    fake.fail("GET", "/notes", 1, error(429, "Retry later").insert_header("retry-after", "1"));
    fake.fail_after_acting("POST", "/notes", error(503, "after the write"));
    // In a merged-results pipeline the head is the source branch's, not the pipeline's commit.
    let job = with_access(&fake)
        .with("CI_COMMIT_SHA", &sha('9'))
        .with("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", &sha('f'))
        .checked("first", json!({}));
    job.run(&["publish"]).exits(0);
    fake.state().head = sha('e');
    job.checked("outdated", json!({})).run(&["publish"]).exits(0).says("Left the comment alone");
    assert!(fake.state().notes.only().contains("first"));
}

#[test]
fn no_line_of_a_note_acts_or_mentions() {
    let fake = project();
    let summary = "/merge\n```\n\r/approve\n```\n  /close\n@all &#x40;all a/b";
    with_access(&fake).checked(summary, json!({})).run(&["publish"]).exits(0);
    let visible = fake.state().notes.only().replace('\u{2060}', "·");
    assert_eq!(
        visible,
        format!(
            "{MARKER}\n·/merge\n```\n·/approve\n```\n  ·/close\n@·all &#x40;·all a/b\n\nResults for fffffff."
        )
    );
}

#[test]
fn works_from_a_laptop() {
    let fake = project();
    fake.state().head = sha('f');
    let job = Job::laptop().with("GITLAB_TOKEN", TOKEN).checked("news", json!({}));
    let url = fake.api_url();
    let flags = ["--forge=gitlab", "--api-url", &url, "--repository=acme/widget"];
    assert_eq!(job.baseline(&[&flags[..], &["--base=main"]].concat()).0, Some(snapshot('c')));
    job.run(&[&["publish", "--pull-request=7", "--head", &sha('f')], &flags[..]].concat()).exits(0);
    assert!(fake.state().notes.only().contains("news"));
}
