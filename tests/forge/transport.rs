//! Rate limits, time-outs, redirects, proxies and secrets. Both forges share this code.

use std::time::Duration;

use serde_json::json;
use wiremock::ResponseTemplate;

use crate::forge::fake::github::GitHub;
use crate::forge::fake::{Fake, TOKEN, error, ok, sha};
use crate::forge::github_fork::fork_with;
use crate::forge::job::Job;

fn ready_to_comment() -> (Fake<GitHub>, Job) {
    let fake = Fake::start();
    let job = Job::pull_request(&fake, &sha('f')).checked("news", json!({}));
    (fake, job)
}

#[test]
fn waits_as_long_as_a_rate_limit_says_even_for_a_post() {
    let (fake, job) = ready_to_comment();
    fake.fail("POST", "/comments", 1, error(429, "Slow down").insert_header("retry-after", "2"));
    job.run(&["publish"]).exits(0).says("rate limited for 2 s; trying again in 2 s");
    assert!(fake.state().comments.only().contains("news"));
}

#[test]
fn a_long_rate_limit_is_an_error_not_a_missing_permission() {
    let (fake, job) = ready_to_comment();
    let reset = jiff::Timestamp::now().as_second() + 3_000;
    let spent = error(403, "API rate limit exceeded")
        .insert_header("x-ratelimit-remaining", "0")
        .insert_header("x-ratelimit-reset", reset.to_string());
    fake.fail("POST", "/comments", 9, spent);
    job.run(&["publish"]).exits(2).says("rate limited for");
    assert_eq!(fake.count("POST", "/comments"), 1);
}

#[test]
fn retries_are_bounded_and_never_show_the_token() {
    let (fake, job) = ready_to_comment();
    fake.fail("GET", "/comments", 99, error(500, &format!("no luck with {TOKEN}\n::error::x")));
    let run = job.run(&["publish"]).exits(2).says("no luck with ***");
    assert!(!run.stderr.contains("\n::"), "{}", run.stderr);
    assert_eq!(fake.count("GET", "/comments"), 4);
}

#[test]
fn a_silent_server_is_asked_again() {
    let (fake, job) = ready_to_comment();
    fake.fail("GET", "/pulls/7", 1, ok(json!({})).set_delay(Duration::from_secs(600)));
    job.run(&["publish", "--timeout=2"]).exits(0).says("timed out; trying again");
}

#[test]
fn a_write_follows_a_renamed_repository_but_never_leaves_the_host() {
    let (fake, job) = ready_to_comment();
    let redirect = |to: String| ResponseTemplate::new(307).insert_header("location", to);
    fake.fail("POST", "/comments", 1, redirect(fake.store("/", Vec::new())));
    job.run(&["publish"]).exits(2).says("redirected to another host");
    let same = fake.api_url() + "/repos/acme/widget/issues/7/comments";
    fake.fail("POST", "/comments", 1, redirect(same.clone()));
    job.run(&["publish"]).exits(0);
    assert!(fake.state().comments.only().contains("news"));
    fake.fail("GET", "/comments", 99, redirect(same));
    job.run(&["publish"]).exits(2).says("too many redirects");
}

#[test]
fn an_oversized_download_is_refused() {
    let fake = fork_with(b"news");
    fake.state().runs[0].artifacts[0].zip = vec![0; (64 << 20) + 1];
    let job = Job::github(&fake, "workflow_run", &sha('a'), json!({}));
    job.run(&["publish", "--from-run=1"]).exits(2).says("the answer is over 64 MiB");
}

#[test]
fn a_page_that_is_not_the_api_is_an_error() {
    let (fake, job) = ready_to_comment();
    fake.fail(
        "GET",
        "/comments",
        1,
        ResponseTemplate::new(200).set_body_string("<h1>Sign in</h1>"),
    );
    job.run(&["publish"]).exits(2).says("check --api-url");
}

#[test]
fn goes_through_a_proxy() {
    let (proxy, job) = ready_to_comment();
    let bypassed = Fake::<GitHub>::start();
    let job = job.with("GITHUB_API_URL", &bypassed.api_url()).with("HTTP_PROXY", &proxy.host());
    job.run(&["publish"]).exits(0);
    assert!(proxy.state().comments.only().contains("news"));
    assert_eq!(bypassed.count("GET", ""), 0);
}

#[test]
fn bad_connection_settings_are_explained() {
    let (fake, job) = ready_to_comment();
    let with_password = fake.api_url().replace("//", &format!("//me:{TOKEN}@"));
    job.run(&["publish", "--api-url", &with_password]).exits(2).says("must not hold a user name");
    job.run(&["publish", "--api-url=git.example"]).exits(2).says("--api-url");
    job.run(&["publish", "--repository=widget"]).exits(2).says("OWNER/NAME");
    let job = job.with("GITHUB_TOKEN", "s3cret\nmore");
    job.run(&["publish"]).exits(2).says("GITHUB_TOKEN holds spaces");
    job.with("GITHUB_TOKEN", "").run(&["publish"]).exits(2).says("no token");
}
