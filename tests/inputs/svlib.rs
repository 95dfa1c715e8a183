use insta::assert_snapshot;

use crate::inputs::results::{checkout, inspect, outline, sample};
use crate::support::Folder;

const BUG: &str = "pump.svlib false\n  new correct-annotations pump.svlib:9";
const ENDING: &str = "(incorrect-annotation |no spill| :check-true (<= level 10))";

fn check(folder: &Folder, name: &str, output: &str, exit: i32) -> String {
    folder.write(name, output).run_with(&["check", name, "--out", "out"]).exits(exit);
    outline(folder, "out")
}

#[test]
fn tags_and_procedures_resolve_to_lines_of_the_script() {
    let folder = checkout();
    for name in ["violation.svlib", "proof.svlib"] {
        folder.write(name, sample(&format!("svlib/{name}")));
        assert_snapshot!(name, folder.run(&format!("inspect {name}")).exits(0).stdout);
    }
}

#[test]
fn verdict_words_may_come_before_a_witness_or_alone() {
    let folder = checkout();
    let [violation, proof] =
        ["violation", "proof"].map(|name| sample(&format!("svlib/{name}.svlib")));
    for (output, exit, expected) in [
        (format!("success\nsuccess\nincorrect\n{violation}"), 1, BUG),
        (format!("correct\n{proof}"), 0, "pump.svlib true correct"),
        ("correct\n()\n".to_owned(), 0, "pump.svlib true correct"),
        (format!("unknown\n{proof}"), 0, "pump.svlib unknown unknown"),
        (
            "incorrect\n".to_owned(),
            1,
            "pump.svlib false incorrect\n  new correct-annotations :null",
        ),
    ] {
        assert_eq!(check(&folder, "r/pump.out", &output, exit), expected);
    }
    let error = "(error \"no such sort\")";
    assert_eq!(
        check(&folder, "r/pump.witness.svlib", error, 0),
        format!("pump.svlib unknown {error}")
    );
}

#[test]
fn a_leap_and_an_invalid_step_are_no_bugs_and_no_proofs() {
    let violation = sample("svlib/violation.svlib");
    for (name, witness) in [
        ("leap", violation.replace("(choice 0)", "(leap filling (level 9))")),
        ("invalid_step", violation.replace(ENDING, "(invalid-step (choice 7))")),
    ] {
        let folder = checkout();
        check(&folder, "r/witness.svlib", &sample("svlib/proof.svlib"), 0);
        folder.write("r/witness.svlib", witness);
        folder.run("check r --baseline out/snapshot.json --out after").exits(1);
        assert_eq!(folder.json("after/diff.json")["findings"].as_array().unwrap().len(), 0);
        assert_snapshot!(name, folder.read("after/summary.md"));
    }
}

#[test]
fn a_missing_tag_is_found_by_its_attribute() {
    let witness = sample("svlib/violation.svlib")
        .replace(ENDING, "(incorrect-annotation :check-true (= level   10))");
    assert!(check(&checkout(), "r/witness.svlib", &witness, 1).ends_with("pump.svlib:19"));
}

#[test]
fn of_two_scripts_that_fit_the_witness_must_name_one() {
    let folder = checkout();
    folder.write("other/copy.svlib", sample("svlib/pump.svlib"));
    let witness = sample("svlib/violation.svlib");
    assert_eq!(
        check(&folder, "r/witness.svlib", &witness, 1),
        "main false\n  new correct-annotations :null"
    );
    assert!(folder.read("out/summary.md").contains("No script was found"));

    let naming = witness.replace(":producer \"Demo 1\"", ":input-files (\"/ci/pump.svlib\")");
    assert_eq!(check(&folder, "r/witness.svlib", &naming, 1), BUG);
    assert_eq!(check(&folder, "r/pump-witness.svlib", &witness, 1), BUG);
    folder.write("job.yml", "input_files: pump.svlib\n");
    assert_eq!(check(&folder, "r/job.yml/output/witness.svlib", &witness, 1), BUG);
}

#[test]
fn a_finding_survives_an_edit_of_its_script() {
    let folder = checkout();
    check(&folder, "r/witness.svlib", &sample("svlib/violation.svlib"), 1);
    folder.write("pump.svlib", format!("; more\n\n{}", sample("svlib/pump.svlib")));
    folder.run("check r --baseline out/snapshot.json --out after").exits(0);
    assert!(outline(&folder, "after").ends_with("unchanged correct-annotations pump.svlib:11"));
}

#[test]
fn a_script_is_no_result_unless_it_holds_a_trace() {
    let folder = checkout();
    folder.run("check pump.svlib").refuses(&["no verifier output"]);
    let trace = format!("(select-trace (entry-proc main) (steps) {ENDING})");
    folder.write("pump.svlib", sample("svlib/pump.svlib") + &trace);
    assert_eq!(inspect(&folder, "pump.svlib")["site"]["line"], 9);
}

#[test]
fn recursive_procedures_pair_with_their_bodies() {
    let folder = Folder::new();
    folder.write(
        "pump.svlib",
        "(define-procs-rec ((main () () ()) (add () () ()))\n((call add () ())\n(! (! (return) :tag a) :tag |no spill|)))",
    );
    let site =
        &inspect(folder.write("w.svlib", sample("svlib/violation.svlib")), "w.svlib")["site"];
    assert_eq!((site["line"].as_u64(), site["function"].as_str()), (Some(3), Some("add")));
}

#[test]
fn what_is_cut_short_or_ambiguous_is_refused() {
    let folder = checkout();
    let violation = sample("svlib/violation.svlib");
    for (output, cause) in [
        (violation.trim_end().strip_suffix(')').unwrap(), "line 1: a `(` is never closed"),
        ("((set-info :producer \"Demo\"))", "either verdict"),
        (&format!("correct\n{violation}"), "the answer is `correct`, but"),
        (&violation.replace(ENDING, ""), "ends in neither"),
        ("", "empty or cut short"),
    ] {
        folder.write("r/witness.svlib", output).run("check r").refuses(&["r/witness.svlib", cause]);
    }
}

#[test]
fn benchexec_cannot_pass_off_a_weak_annotation_as_a_bug() {
    let folder = checkout();
    let results = sample("benchexec/ci.results.xml").replace("tank.c", "pump.svlib");
    let leap = sample("svlib/violation.svlib").replace("(choice 0)", "(leap filling)");
    folder.write("r/ci.results.xml", results.replace("unreach-call", "correct-annotations"));
    folder.write("r/ci.files/pump.svlib/witness.svlib", leap).run("check r --out out").exits(0);
    assert!(outline(&folder, "out").starts_with("pump.svlib unknown annotation too weak"));
}
