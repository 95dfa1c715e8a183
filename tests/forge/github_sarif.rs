//! Uploading to code scanning over REST.

use serde_json::{Value, json};

use crate::forge::fake::github::GitHub;
use crate::forge::fake::{Fake, TOKEN, error, sha};
use crate::forge::job::{Job, Run};

fn upload(fake: &Fake<GitHub>, changes: Value, flags: &[&str]) -> Run {
    let job = Job::laptop().with("GITHUB_TOKEN", TOKEN).checked("", changes);
    job.write("proofwatch-out/code-scanning.sarif", "the SARIF");
    let url = fake.api_url();
    let arguments =
        ["upload-sarif", "--api-url", &url, "--repository=acme/widget", "--ref=refs/heads/main"];
    job.run(&[&arguments, flags].concat())
}

#[test]
fn waits_until_the_upload_is_processed() {
    let fake = Fake::<GitHub>::start();
    upload(&fake, json!({}), &[]).exits(0).says("has processed");
    let github = fake.state();
    let [upload] = github.uploads.as_slice() else { panic!("expected one upload") };
    assert_eq!(
        (upload.sarif.as_str(), upload.reference.as_str()),
        ("the SARIF", "refs/heads/main")
    );
    assert_eq!((upload.commit.clone(), upload.polls), (sha('c'), 2));
}

#[test]
fn a_rejection_after_acceptance_is_an_error() {
    let fake = Fake::<GitHub>::start();
    fake.state().sarif_error = Some("expected at least one location");
    upload(&fake, json!({}), &[])
        .exits(2)
        .says("rejected the upload: expected at least one location");
}

#[test]
fn never_uploads_an_incomplete_check_or_a_dry_run() {
    let fake = Fake::<GitHub>::start();
    upload(&fake, json!({ "complete": false }), &[]).exits(2).says("the check was incomplete");
    upload(&fake, json!({}), &["--dry-run"]).exits(0).says("would upload");
    assert_eq!(fake.count("POST", ""), 0);
}

#[test]
fn a_failed_upload_is_explained_and_not_repeated() {
    let fake = Fake::<GitHub>::start();
    fake.fail("POST", "/sarifs", 1, error(403, "Code Security must be enabled"));
    upload(&fake, json!({}), &[]).exits(2).says("`security-events: write`");
    fake.fail_after_acting("POST", "/sarifs", error(502, "Bad Gateway"));
    upload(&fake, json!({}), &[]).exits(2).says("502");
    assert_eq!(fake.state().uploads.len(), 1);
}
