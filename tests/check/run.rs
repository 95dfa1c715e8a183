//! `proofwatch run`, with a shell in place of the verifier.

use crate::support::{Folder, Outcome};

fn run(folder: &Folder, options: &[&str], script: &str) -> Outcome {
    folder.run_with(
        &[&["run", "--results", "results"], options, &["--", "sh", "-c", script]].concat(),
    )
}

#[test]
fn it_saves_both_streams_and_the_exit_code_and_forgets_the_run_before() {
    let folder = Folder::new();
    run(&folder, &["--task", "a/b"], "echo stale > results/a/b/witness.yml").exits(0);
    run(&folder, &["--task", "a/b"], "echo out; echo err >&2; exit 10").exits(0);
    assert_eq!(folder.read("results/a/b/output.log"), "out\nerr\n");
    assert_eq!(folder.json("results/a/b/proofwatch-run.json")["ending"]["exited"], 10);
    assert!(!folder.join("results/a/b/witness.yml").exists());
}

#[test]
fn a_run_that_is_stopped_is_a_task_without_a_verdict() {
    let folder = Folder::new();
    run(&folder, &["--task", "slow", "--timeout", "1"], "sleep 600").exits(0);
    folder.check("--fail-on no-verdict").exits(1);
    assert!(folder.summary().contains("times out"), "{}", folder.summary());
}

#[test]
fn it_empties_no_folder_but_its_own() {
    let folder = Folder::new();
    folder.write("results/notes/mine.txt", "keep");
    run(&folder, &["--task", "notes"], "true").refuses(&["results/notes", "did not write"]);
    run(&folder, &["--task", "../up"], "true").refuses(&["cannot name a task"]);
    assert_eq!(folder.read("results/notes/mine.txt"), "keep");
    folder.run("run --task a -- no-such-verifier").refuses(&["no-such-verifier", "PATH"]);
}
