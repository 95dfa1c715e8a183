//! The manual's scripts for a laptop or another CI system, run as they stand.

use std::path::Path;

use crate::forge::fake::github::GitHub;
use crate::forge::fake::gitlab::GitLab;
use crate::forge::fake::{Fake, TOKEN, sha};
use crate::forge::job::{Job, Run};
use crate::forge::project::{Revision, check_out};
use crate::forge::release::recipe;

/// Runs `script` on the commit f, which left `main` at a. A shell function plays git.
fn run(script: &str, job: Job, revision: Revision) -> (Job, Run) {
    check_out(&job, revision);
    job.write("results/a.graphml", job.read("verified/1/a.graphml").unwrap());
    job.write("results/b.graphml", job.read("verified/2/b.graphml").unwrap());
    let git = format!("git() {{ [ $1 = merge-base ] && echo {} || echo {}; }}", sha('a'), sha('f'));
    let binaries = Path::new(env!("CARGO_BIN_EXE_proofwatch")).parent().unwrap();
    let script = format!("PATH='{}':$PATH\n{git}\n{script}", binaries.display());
    let job = job.with("PROOFWATCH_TOKEN", TOKEN).with("GITHUB_SHA", &sha('f'));
    let run = Run::of(job.command("sh").args(["-c", &script]));
    (job, run)
}

#[test]
fn on_github_without_and_with_a_baseline() {
    let fake = Fake::<GitHub>::start();
    fake.state().history.push(&sha('a'));
    fake.state().head = sha('f');
    let script = recipe("docs/github.md", "On the head of pull request 7");
    let laptop = || Job::laptop().with("GITHUB_API_URL", &fake.api_url());

    let (first, outcome) = run(&script, laptop(), Revision::Base);
    outcome.exits(1);
    assert!(fake.state().comments.only().contains("No results are stored"));
    let snapshot = first.read("proofwatch-out/snapshot.json").unwrap();
    let files = [("snapshot.json", snapshot.as_bytes())];
    fake.state().run("push", &sha('a')).upload("proofwatch-default", &files);

    run(&script, laptop(), Revision::Regressed).1.exits(1);
    let link = format!("https://github.com/acme/widget/blob/{}/b.c#L5", sha('f'));
    let comment = fake.state().comments.only();
    assert!(comment.contains("1 new bug") && comment.contains(&link), "{comment}");
    assert_eq!(fake.state().uploads.len(), 2);
}

#[test]
fn on_gitlab_without_and_with_a_baseline() {
    let fake = Fake::<GitLab>::start();
    fake.state().history.push(&sha('a'));
    fake.state().head = sha('f');
    let script = recipe("docs/gitlab.md", "On the head of merge request 7")
        .replace("https://gitlab.example.org", &fake.host());

    let (first, outcome) = run(&script, Job::laptop(), Revision::Base);
    outcome.exits(1);
    let snapshot = first.read("proofwatch-out/snapshot.json").unwrap();
    fake.state().pipeline(&sha('a'), snapshot.as_bytes());
    run(&script, Job::laptop(), Revision::Base).1.exits(0);
    assert!(fake.state().notes.only().contains("That is the base commit"));
}
