//! Witnesses, checked by the real CBMC.

use crate::check::manual::{blocks, words};
use crate::check::project::assert_has;
use crate::support::{Folder, fixture};

fn project() -> Folder {
    Folder::copy_of(&fixture("cooperate"))
}

fn outcome(folder: &Folder, witness: &str) -> String {
    let printed = folder.run(&format!("validate {witness} --json")).stdout;
    let answer: serde_json::Value = serde_json::from_str(&printed).unwrap();
    answer["outcome"].as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs CBMC"]
fn a_violation_is_confirmed_until_its_bug_is_mended() {
    let folder = project();
    assert_eq!(outcome(&folder, "violation.yml"), "confirmed");
    assert_eq!(
        outcome(folder.edit("level.c", "level > 10", "level > 9"), "violation.yml"),
        "refuted"
    );
}

#[test]
#[ignore = "needs CBMC"]
fn a_witness_that_names_no_property_is_not_refuted() {
    let folder = project();
    folder.edit("level.c", "level > 10", "level > 9").edit(
        "violation.yml",
        "G ! call(reach_error())",
        "",
    );
    assert_eq!(outcome(&folder, "violation.yml"), "unknown");
}

#[test]
#[ignore = "needs CBMC"]
fn an_invariant_is_confirmed_refuted_or_too_weak() {
    for (invariant, expected) in [
        ("up == down", "confirmed"),
        ("up < 3", "refuted"),
        ("up >= 0", "unknown"),
        ("exit(0)", "unknown"),
    ] {
        let folder = project();
        assert_eq!(
            outcome(folder.edit("proof.yml", "up == down", invariant), "proof.yml"),
            expected,
            "{invariant}"
        );
    }
}

#[test]
#[ignore = "needs CBMC"]
fn a_fault_inside_the_c_library_is_told_without_the_models_names() {
    let folder = Folder::new();
    folder.write("a.c", "#include <string.h>\nint main(void) {\n  char word[2] = {'a', 'b'};\n  return strncmp(word, \"abc\", 3);\n}\n");
    folder.run("run --results results --task a -- cbmc a.c --unwind 5").exits(0);
    folder.check("").exits(1);
    assert_has(&folder.summary(), "`strncmp()` makes an access that is out");
}

#[test]
fn a_missing_verifier_is_no_answer() {
    let printed = project().run("validate violation.yml --cbmc no-such-cbmc").stdout;
    assert_has(&printed, "unknown");
    assert_has(&printed, "install CBMC 6");
}

#[test]
#[ignore = "needs CBMC"]
fn the_manuals_commands_work_and_the_residual_finishes_what_the_whole_does_not() {
    let folder = project();
    for line in blocks("docs/cooperation.md", "sh").concat().lines() {
        let words = words(line.strip_prefix("proofwatch ").unwrap());
        folder.run_with(&words.iter().map(String::as_str).collect::<Vec<_>>()).exits(0);
    }
    folder.run("run --task whole -- cbmc mode.c --unwind 5 --unwinding-assertions").exits(0);
    folder.run("check verifier-results/whole --fail-on no-verdict").exits(1);
    folder.run("check verifier-results/mode --fail-on no-verdict").exits(0);
}

#[test]
#[ignore = "needs CBMC"]
fn an_error_call_that_is_no_longer_reached_is_a_fix_and_no_vacuous_proof() {
    let folder = project();
    folder.edit(
        "level.c",
        "extern void reach_error(void);",
        "void reach_error(void) { assert(0); }",
    );
    let verify = || folder.run("run --results results --task level -- cbmc level.c").exits(0);
    verify();
    folder.check("").exits(1);
    folder.edit("level.c", "level > 10", "level > 9");
    verify();
    folder.check("--fail-on strict").exits(0);
    assert_eq!(folder.findings()[0]["reason"], "proved");
}
