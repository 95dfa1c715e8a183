//! What `check` makes of second verifiers. The validators here are stand-ins.

use crate::check::project::{TAKE, assert_has};
use crate::support::{Folder, fixture};

const PROOF: &str = "results/count.yml";

/// The witness `proof.yml`, for a task that has a known bug.
fn proof_of_a_known_bug() -> Folder {
    let folder = Folder::copy_of(&fixture("cooperate"));
    let violation = folder.read("violation.yml").replace("level.c", "count.c");
    folder.write(PROOF, violation.replace("line: 6", "line: 10").replace("line: 9", "line: 11"));
    folder.edit("count.c", "down++", "down += 2").check("").exits(1);
    folder.edit("count.c", "down += 2", "down++").write(PROOF, folder.read("proof.yml"));
    folder
}

fn check_with(folder: &Folder, answer: &str) -> crate::support::Outcome {
    folder.write("validator", format!("test -f \"$1\" && test -f \"$2\" && echo '{answer}'\n"));
    let baseline = folder.read("proofwatch-out/snapshot.json");
    let validator = "--validator=sh validator {witness} {program}";
    let words = ["check", "results", "--baseline=before.json", "--validate", validator];
    folder.write("before.json", baseline).run_with(&words)
}

#[test]
#[cfg(target_os = "linux")]
fn a_refuted_proof_fixes_nothing_and_is_checked_again() {
    let folder = proof_of_a_known_bug();
    check_with(&folder, "Verification result: FALSE. Property violation").exits(1);
    assert_eq!(folder.states(), ["count.c:11 undecided no-verdict"]);
    assert_has(&folder.summary(), "the task's proof is refuted: `sh rejects the witness`");
    assert_eq!(folder.diff()["tasks"][0]["validation"]["outcome"], "refuted");

    check_with(&folder, "TRUE").exits(0);
    assert_eq!(folder.states(), ["count.c proof new", "count.c:11 absent proved"]);
    assert_has(&folder.summary(), "witness confirmed: sh accepts the witness");
}

#[test]
#[cfg(target_os = "linux")]
fn a_refuted_finding_says_so_everywhere_and_still_fails() {
    let folder = Folder::copy_of(&fixture("cooperate"));
    folder.write(PROOF, folder.read("proof.yml")).check("").exits(0);
    folder.write("results/level.yml", folder.read("violation.yml"));
    let printed = check_with(&folder, "TRUE").exits(1).stdout;
    for shown in [printed, folder.summary(), folder.read("proofwatch-out/results.sarif")] {
        assert_has(&shown, "itness refuted: sh rejects the witness");
    }
    assert_eq!(folder.findings()[0]["validation"]["outcome"], "refuted");
}

#[test]
fn a_spent_budget_is_told_and_changes_no_verdict() {
    let folder = proof_of_a_known_bug();
    folder.check("--validate --validate-budget 0").exits(0);
    assert_has(&folder.summary(), "witness not validated: the time for validation was spent");
}

#[test]
fn a_validators_benchexec_runs_attach_to_the_witnesses_that_they_checked() {
    let folder = Folder::new();
    folder.verify(&[("a", "false(unreach-call)", &[TAKE])]);
    let runs = |tool: &str, status: &str| {
        let xml = format!(
            "<result benchmarkname='{tool}' date='2030-01-01 11:00:00 UTC' tool='{tool}'>\
             <run name='../a.c' properties='unreach-call' \
             options='--witness ../out/ci.2030-01-01_10-00-00.files/a.c/0.graphml'>\
             <column title='status' value='{status}'/></run></result>"
        );
        folder.write(&format!("results/{tool}.2030-01-01_11-00-00.results.xml"), xml);
        folder.run("check results").exits(1);
        assert_eq!(folder.states(), ["a.c:5 new"]);
        folder.findings()[0]["validation"].clone()
    };
    assert_eq!(runs("One", "TIMEOUT")["outcome"], "unknown");
    assert_eq!(runs("Two", "false(unreach-call)")["outcome"], "confirmed");
    assert_eq!(
        runs("Three", "true")["reason"],
        "Two accepts the witness, but Three rejects the witness"
    );
}

fn verify_residual(folder: &Folder, task: &str) {
    folder
        .run("reduce results/first/AssumptionAutomaton.txt --program mode.c --out residual.c")
        .exits(0);
    folder
        .run(&format!("run --results results --task {task} -- cbmc residual.c --unwind 5"))
        .exits(0);
}

#[test]
#[ignore = "needs CBMC"]
fn a_residuals_result_finishes_its_task() {
    let folder = Folder::copy_of(&fixture("cooperate"));
    folder.write("results/first/AssumptionAutomaton.txt", folder.read("AssumptionAutomaton.txt"));
    folder.edit(
        "mode.c",
        "extern void reach_error(void);",
        "void reach_error(void) { assert(0); }",
    );
    verify_residual(&folder, "second");
    folder.check("--fail-on strict").exits(0);
    assert_eq!(folder.states(), ["first proof new"]);
    assert_has(&folder.summary(), "proved by two verifiers together");

    // This residual is of the program as it was.
    folder.edit("mode.c", "count > 9", "count > 8");
    folder.run("check results --out stale --fail-on strict").exits(1);
    assert!(!folder.read("stale/summary.md").contains("together"));

    verify_residual(&folder, "second");
    folder.check("").exits(1);
    assert_eq!(folder.states(), ["first proof absent violated", "first:13 new"]);
}

#[test]
#[ignore = "needs CBMC"]
fn cbmc_refutes_a_false_invariant_in_a_check() {
    let folder = proof_of_a_known_bug();
    folder.edit(PROOF, "up == down", "up < 3").check("--validate").exits(1);
    assert_has(&folder.summary(), "CBMC finds an execution that breaks an invariant");
}

#[test]
#[ignore = "needs CBMC"]
fn a_witness_without_values_is_replayed_through_its_confirmation() {
    let folder = Folder::copy_of(&fixture("cooperate"));
    assert_has(&folder.run("replay violation.yml --run").stdout, "not reproduced");
    folder.run("validate violation.yml --save-trace trace.json").exits(0);
    assert_has(&folder.run("replay trace.json --run").stdout, "confirmed by execution");
}
