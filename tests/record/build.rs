//! `run` without `--task`.

use std::process::Command;

use super::{PROGRAM, with_fake_cbmc};
use crate::support::Outcome;

#[test]
fn the_build_gets_the_same_output_and_exit_codes() {
    let folder = with_fake_cbmc();
    folder.write("bug.c", "/* BUG */");
    let script =
        "for f in a.c bug.c; do cbmc $f; echo $?; cbmc $f >log 2>&1; cat log; done; exit 7";
    let mut plain = Command::new("sh");
    let path = format!("{}:{}", folder.join("bin").display(), std::env::var("PATH").unwrap());
    let plain =
        Outcome::of(plain.args(["-c", script]).env("PATH", path).current_dir(folder.path()));
    let recorded = folder.record(&format!("-- sh -c '{script}'")).exits(7);
    assert_eq!(recorded.stdout, plain.stdout);
    assert_eq!(recorded.stderr, plain.stderr + "proofwatch: recorded 2 tasks in results\n");
    assert_eq!(folder.verdicts(), ["a true", "bug false"]);
}

#[test]
fn tasks_are_named_after_their_folders_harnesses_and_what_tells_them_apart() {
    let folder = with_fake_cbmc();
    for file in ["kit/put/any.c", "kit/put/cbmc-proof.txt", "proofs/get_harness.c", "proofs/all.c"]
    {
        folder.write(file, PROGRAM);
    }
    let script = "(cd kit/put; cbmc any.c) & cbmc proofs/all.c --function one & \
        cbmc proofs/get_harness.c -DN=1 & cbmc proofs/get_harness.c -DN=2 & \
        cbmc a.c --property p.1; cbmc a.c --property p.2; wait";
    folder.record(&format!("-- sh -c '{script}'")).exits(0);
    assert_eq!(
        folder.verdicts(),
        [
            "a true",
            "kit/put true",
            "proofs/all/one true",
            "proofs/get_harness@N=1 true",
            "proofs/get_harness@N=2 true"
        ]
    );
    assert_eq!(
        folder.checked_tasks()[0]["run"]["verifier"]["options"],
        "--property p.1 --property p.2"
    );
}

#[test]
fn coverage_is_the_builds_or_ours_and_never_both() {
    for (words, runs) in [
        ("-- cbmc a.c", 1),
        ("-- sh -c 'cbmc a.c --cover location --xml-ui; cbmc a.c'", 1),
        ("--no-coverage -- cbmc a.c", 0),
    ] {
        let folder = with_fake_cbmc();
        folder.record(words).exits(0);
        assert_eq!(folder.read("calls").matches("--cover").count(), runs, "{words}");
    }
}

#[test]
fn a_build_that_fails_leaves_a_task_without_a_verdict_and_its_log() {
    let folder = with_fake_cbmc();
    folder
        .install("goto-cc", "echo \"$1:3:1: error: no such type\" >&2; exit 1")
        .write("p/get_harness.c", "");
    folder.record("-- sh -c 'goto-cc p/get_harness.c; true'").exits(0);
    assert_eq!(
        folder.verdicts(),
        ["p/get_harness unknown goto-cc fails at get_harness.c:3:1: no such type"]
    );
    assert!(folder.read("results/p/get_harness/output.log").contains("no such type"));

    folder.remove("results").write("go", "cbmc a.c; echo no rule for b; exit 2");
    folder.record("-- sh go").exits(2);
    assert_eq!(folder.verdicts(), ["a true", "build unknown error: sh exits with 2"]);
    assert!(folder.read("results/build/proofwatch-build.log").contains("no rule for b"));
    folder.write("go", "cbmc a.c").record("-- sh go").exits(0);
    assert_eq!(folder.verdicts(), ["a true"]);
}

#[test]
fn a_verifier_that_is_called_by_its_path_is_told_of() {
    let folder = with_fake_cbmc();
    folder.record("-- sh -c 'bin/cbmc a.c'").refuses(&["nothing was recorded", "PATH"]);
    folder.record("-- bin/cbmc a.c").exits(0);
    assert_eq!(folder.verdicts(), ["a true"]);
}

#[test]
fn a_stand_in_that_a_build_remembers_works_after_the_run() {
    let folder = with_fake_cbmc();
    folder.record("-- sh -c 'command -v cbmc >cache; cbmc a.c'").exits(0);
    let mut later = Command::new(folder.read("cache").trim());
    assert!(
        Outcome::of(later.arg("a.c").current_dir(folder.path()))
            .exits(0)
            .stdout
            .contains("SUCCESSFUL")
    );
    folder.write("b.c", PROGRAM).record("-- sh -c '$(cat cache) b.c'").exits(0);
    assert_eq!(folder.verdicts(), ["a true", "b true"]);
}

#[test]
fn earlier_tasks_stay_until_their_sources_change() {
    let folder = with_fake_cbmc();
    folder.write("b.c", PROGRAM).record("-- cbmc a.c").exits(0);
    folder.record("-- cbmc b.c").exits(0);
    assert_eq!(folder.verdicts(), ["a true", "b true"]);
    assert!(folder.write("a.c", "").record("-- cbmc b.c").stderr.contains("removed 1"));
    assert_eq!(folder.verdicts(), ["b true"]);
}

#[test]
fn a_time_limit_stops_one_proof_and_not_the_build() {
    let folder = with_fake_cbmc();
    folder.write("slow.c", PROGRAM);
    folder.record("--timeout 2 -- sh -c 'cbmc slow.c; cbmc a.c'").exits(0);
    assert_eq!(folder.verdicts(), ["a true", "slow unknown TIMEOUT"]);
}
