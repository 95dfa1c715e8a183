//! The whole story through the real commands: a first push, a pull request with a new bug, and a
//! second push that fixes it.

use crate::forge::fake::github::GitHub;
use crate::forge::fake::gitlab::GitLab;
use crate::forge::fake::{Fake, TOKEN, sha};
use crate::forge::job::{Job, Run};
use crate::forge::project::{Revision, check_out};

/// What the Action and the GitLab job do. Returns the check's run.
fn verify(job: &Job, revision: Revision) -> Run {
    check_out(job, revision);
    let (snapshot, note) = job.baseline(&[]);
    let mut arguments = vec!["check", "verified", "--source-root=.", "--baseline-note", &note];
    arguments.extend(snapshot.map(|_| "--baseline=proofwatch-baseline.json"));
    let check = job.run(&arguments);
    job.run(&["publish"]).exits(0);
    check
}

fn snapshot(job: &Job) -> Vec<u8> {
    job.read("proofwatch-out/snapshot.json").unwrap().into_bytes()
}

#[test]
fn on_github() {
    let fake = Fake::<GitHub>::start();
    fake.state().history.push(&sha('a'));
    let push =
        Job::github(&fake, "push", &sha('a'), serde_json::json!({ "before": "0".repeat(40) }));
    verify(&push, Revision::Base).exits(1);
    assert!(push.read("step-summary.md").unwrap().contains("This is the first commit"));
    fake.state()
        .run("push", &sha('a'))
        .upload("proofwatch-default", &[("snapshot.json", &snapshot(&push))]);

    verify(&Job::pull_request(&fake, &sha('d')), Revision::Base).exits(0);
    assert!(fake.state().comments.0.is_empty());

    let bug = Job::pull_request(&fake, &sha('e'));
    verify(&bug, Revision::Regressed).exits(1);
    let comment = fake.state().comments.only();
    let permalink =
        format!("https://git.example/acme/widget/blob/{}/b.c#L5", bug.variables["GITHUB_SHA"]);
    for part in
        ["1 new bug", "aaaaaaa", "That is the base commit, verified 3 hours ago", &permalink]
    {
        assert!(comment.contains(part), "expected {part:?} in\n{comment}");
    }
    bug.run(&["publish"]).exits(0).says("::error file=b.c,line=3,");
    assert!(bug.read("outputs").unwrap().starts_with("new=1\nabsent=0\n"));
    bug.run(&["upload-sarif"]).exits(0);
    assert_eq!(
        fake.state().uploads[0].sarif,
        bug.read("proofwatch-out/code-scanning.sarif").unwrap()
    );

    verify(&Job::pull_request(&fake, &sha('f')), Revision::Base).exits(0);
    assert!(!fake.state().comments.only().contains("b.c"));
    assert_eq!(fake.count("POST", "/comments"), 1);
}

#[test]
fn on_gitlab() {
    let fake = Fake::<GitLab>::start();
    fake.state().history.push(&sha('a'));
    let push = Job::gitlab(&fake, &sha('a')).with("PROOFWATCH_TOKEN", TOKEN);
    verify(&push, Revision::Base).exits(1);
    fake.state().pipeline(&sha('a'), &snapshot(&push));

    let without_access = Job::merge_request(&fake, &sha('a'), &sha('e'));
    verify(&without_access, Revision::Regressed).exits(1);
    assert!(
        without_access
            .read("proofwatch-out/summary.md")
            .unwrap()
            .contains("That is the base commit")
    );
    assert!(fake.state().notes.0.is_empty());

    verify(&without_access.with("PROOFWATCH_TOKEN", TOKEN), Revision::Regressed).exits(1);
    let note = fake.state().notes.only();
    let permalink = format!("https://git.example/acme/widget/-/blob/{}/b.c#L5", sha('e'));
    assert!(note.contains("1 new bug") && note.contains(&permalink), "{note}");

    let fix = Job::merge_request(&fake, &sha('a'), &sha('f')).with("PROOFWATCH_TOKEN", TOKEN);
    verify(&fix, Revision::Base).exits(0);
    assert!(!fake.state().notes.only().contains("b.c"));
    assert_eq!(fake.count("POST", "/notes"), 1);
}
