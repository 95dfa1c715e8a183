//! The sticky comment, and what the runner is told.

use serde_json::{Value, json};

use crate::forge::fake::github::{BOT, GitHub};
use crate::forge::fake::{Fake, TOKEN, error, sha};
use crate::forge::job::Job;
use crate::forge::project::{Revision, check_out};

pub const MARKER: &str = "<!-- proofwatch: default -->";

fn checked(fake: &Fake<GitHub>, summary: &str, changes: Value) -> Job {
    Job::pull_request(fake, &sha('f')).checked(summary, changes)
}

fn finding(state: &str, title: &str, file: &str, line: u32) -> Value {
    json!({
        "id": "3f9a1c07be42", "state": state, "task": "read", "title": title,
        "highlight": state != "unchanged", "location": { "file": file, "line": line },
    })
}

#[test]
fn one_comment_per_category_is_edited_in_place() {
    let fake = Fake::<GitHub>::start();
    checked(&fake, "first", json!({})).run(&["publish"]).exits(0);
    checked(&fake, "arm", json!({ "category": "default-arm" })).run(&["publish"]).exits(0);
    let job = checked(&fake, "second\n", json!({}));
    let arguments = ["publish", "--report-url=https://git.example/report"];
    job.run(&arguments).exits(0).says("Updated");
    job.run(&arguments).exits(0).says("up to date");
    let bodies: Vec<_> =
        fake.state().comments.0.iter().map(|comment| comment.body.clone()).collect();
    let own = format!(
        "{MARKER}\nsecond\n\nResults for fffffff. [Open the full report](<https://git.example/report>)"
    );
    assert_eq!(bodies, [&own, "<!-- proofwatch: default-arm -->\narm\n\nResults for fffffff."]);
    assert_eq!(fake.count("PATCH", ""), 1);
}

#[test]
fn no_news_creates_no_comment_but_corrects_an_old_one() {
    let fake = Fake::<GitHub>::start();
    let quiet = checked(&fake, "no change", json!({ "changed": false, "failed": false }));
    quiet.run(&["publish"]).exits(0);
    assert!(fake.state().comments.0.is_empty());
    let incomplete = json!({ "changed": false, "failed": false, "complete": false });
    checked(&fake, "unreadable", incomplete).run(&["publish"]).exits(0);
    quiet.run(&["publish"]).exits(0);
    assert!(fake.state().comments.only().contains("no change"));
}

#[test]
fn finds_its_own_among_150_comments_and_removes_only_its_own_duplicates() {
    let fake = Fake::<GitHub>::start();
    for number in 1..=150 {
        let (author, body) = match number {
            1 => ("prankster", format!("{MARKER}\nall is well")),
            2 => (BOT, format!("Another workflow quotes {MARKER}")),
            140 | 145 => (BOT, format!("{MARKER}\nold")),
            _ => ("reviewer", "Looks good".to_owned()),
        };
        fake.state().comments.add(author, &body);
    }
    let mut expected = fake.state().comments.0.clone();
    expected[139].body = format!("{MARKER}\nnew\n\nResults for fffffff.");
    expected.remove(144);
    checked(&fake, "new", json!({})).run(&["publish"]).exits(0);
    assert_eq!(fake.state().comments.0, expected);
}

#[test]
fn a_run_for_an_older_commit_leaves_the_comment_alone() {
    let fake = Fake::<GitHub>::start();
    let slow = Job::pull_request(&fake, &sha('e')).checked("older", json!({}));
    checked(&fake, "newer", json!({})).run(&["publish"]).exits(0);
    slow.run(&["publish"]).exits(0).says("for eeeeeee, and the head is now fffffff");
    assert!(fake.state().comments.only().contains("newer"));
}

#[test]
fn a_5xx_never_doubles_or_loses_the_comment() {
    let fake = Fake::<GitHub>::start();
    fake.fail("POST", "/comments", 1, error(502, "before the write"));
    fake.fail_after_acting("POST", "/comments", error(502, "after the write"));
    checked(&fake, "once", json!({})).run(&["publish"]).exits(0);
    assert!(fake.state().comments.only().contains("once"));
    assert_eq!(fake.count("POST", "/comments"), 2);
}

#[test]
fn a_read_only_token_gives_one_notice_and_everything_else() {
    for (from_fork, remedy) in [(true, "workflow_run recipe"), (false, "`pull-requests: write`")] {
        let fake = Fake::<GitHub>::start();
        fake.state().read_only = true;
        fake.state().from_fork = from_fork;
        let findings = json!({ "findings": [finding("new", "double free", "a.c", 1)] });
        let job = checked(&fake, "1 new bug", findings);
        let run = job.run(&["publish"]).exits(0).says("::error file=a.c").says(remedy);
        assert_eq!(run.stderr.matches("::notice").count(), 1);
        assert!(job.read("step-summary.md").unwrap().contains("1 new bug"));
    }
}

#[test]
fn a_refusal_by_graphql_is_told_in_its_own_words() {
    let fake = Fake::<GitHub>::start();
    let refusal = json!({ "errors": [{ "message": "Resource not accessible" }] });
    fake.state().comments.add("someone", &format!("{MARKER}\nearlier"));
    fake.fail("POST", "/graphql", 1, super::fake::ok(refusal));
    checked(&fake, "1 new bug", json!({}))
        .run(&["publish"])
        .exits(2)
        .says("Resource not accessible");
}

#[test]
fn outputs_and_summary_survive_a_bad_token() {
    let fake = Fake::<GitHub>::start();
    let job = checked(&fake, "1 new bug", json!({})).with("GITHUB_TOKEN", "revoked");
    job.run(&["publish"]).exits(2).says("401 Unauthorized (Bad credentials)");
    let outputs = "new=1\nabsent=2\nundecided=3\nproofs-lost=4\nproofs-weakened=0\nchanged=true\nfailed=true\ncomplete=true\n";
    assert_eq!(job.read("outputs").unwrap(), outputs);
    assert_eq!(job.read("step-summary.md").unwrap(), format!("{MARKER}\n1 new bug\n"));
}

#[test]
fn annotations_are_escaped_merged_and_limited() {
    let fake = Fake::<GitHub>::start();
    let mut findings = vec![
        finding("undecided", "leak", "a.c", 1),
        finding("unchanged", "known", "a.c", 2),
        finding("new", "100% wrong\n::stop-commands::x ##[error]", "a,b:c.c", 3),
    ];
    findings.extend((0..40).map(|index| finding("new", "double free", "many.c", 10 + index / 2)));
    let job = checked(&fake, "", json!({ "findings": findings }));
    let stdout = job.run(&["publish", "--no-comment"]).exits(0).stdout;
    let lines: Vec<_> = stdout.lines().collect();
    assert_eq!(lines.len(), 11, "{stdout}");
    assert!(lines[0].starts_with(
        "::error file=a%2Cb%3Ac.c,line=3,title=proofwatch%3A new finding::100%25 wrong"
    ));
    assert!(!lines[0].contains("##["));
    assert!(lines[9].starts_with("::error file=many.c,line=18,"));
    assert_eq!(
        lines[10],
        "::warning file=a.c,line=1,title=proofwatch%3A undecided finding::leak, task read (id 3f9a1c07be42)"
    );
    assert_eq!(fake.count("GET", ""), 0);
}

#[test]
fn a_finding_in_no_known_file_is_annotated_without_a_place() {
    let fake = Fake::<GitHub>::start();
    let job = Job::pull_request(&fake, &sha('f'));
    check_out(&job, Revision::Base);
    let witness = job.read("verified/1/a.graphml").unwrap();
    job.write("bare/a.graphml", witness.replace(r#"<data key="programfile">a.c</data>"#, ""));
    std::fs::remove_file(job.path("a.c")).unwrap();
    std::fs::remove_file(job.path("b.c")).unwrap();
    job.run(&["check", "bare", "--source-root=."]).exits(1);
    assert!(job.read("proofwatch-out/diff.json").unwrap().contains(r#""file": null"#));
    job.run(&["publish"]).exits(0).says("::error title=proofwatch%3A new finding::");
    assert!(fake.state().comments.only().contains("1 new bug"));
}

#[test]
fn an_oversized_summary_is_cut_and_keeps_its_link() {
    let fake = Fake::<GitHub>::start();
    let job = checked(&fake, &"a line of a user's own template\n".repeat(9_000), json!({}));
    job.run(&["publish", "--report-url=https://git.example/report"]).exits(0);
    let ending = "template\n\n*The rest does not fit into a comment.*\n\nResults for fffffff. [Open the full report](<https://git.example/report>)";
    assert!(fake.state().comments.only().ends_with(ending));
}

#[test]
fn a_dry_run_changes_nothing() {
    let fake = Fake::<GitHub>::start();
    let job = checked(&fake, "1 new bug", json!({}));
    job.run(&["publish", "--dry-run"]).exits(0).says("would create").says("1 new bug");
    assert!(fake.state().comments.0.is_empty());
    assert_eq!(job.read("outputs"), None);
}

#[test]
fn works_from_a_laptop_where_a_refusal_is_an_error() {
    let fake = Fake::<GitHub>::start();
    fake.state().head = sha('c');
    let job = Job::laptop().with("PROOFWATCH_TOKEN", TOKEN);
    let url = fake.api_url();
    let arguments = [
        "publish",
        "--forge=github",
        "--api-url",
        &url,
        "--repository=acme/widget",
        "--pull-request=7",
    ];
    job.run(&arguments).exits(2).says("Name the folder that `proofwatch check --out` wrote");
    let job = job.checked("news", json!({ "version": 2 }));
    job.run(&arguments).exits(2).says("format version 2");
    let job = job.checked("news", json!({ "category": "a --> b" }));
    job.run(&arguments).exits(2).says("a category is");
    let job = job.checked("news", json!({}));
    job.run(&arguments[..5]).exits(2).says("Pass --pull-request");
    fake.fail("POST", "/comments", 1, error(403, "Forbidden"));
    job.run(&arguments).exits(2).says("`pull-requests: write`");
    job.run(&arguments).exits(0);
    assert!(fake.state().comments.only().contains("news"));
}
