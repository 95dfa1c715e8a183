use insta::assert_snapshot;

use crate::inputs::results::{checkout, outline, sample};
use crate::support::Folder;

const INCOMPLETE: &str = "Level 0\nLevel 1\nNo bug found (Incomplete)\n";
const NO_PROOF: &str = "unknown bound too small: no bug found, but the search is incomplete";
const BUG: &str = "false\n  new unreach-call :null";

#[test]
fn a_trace_without_positions_is_placed_at_its_task() {
    let folder = Folder::new();
    folder.write("r/queue/vvt.log", sample("vvt/bug.log")).run("check r --out a").exits(1);
    let result = &folder.json("a/code-scanning.sarif")["runs"][0]["results"][0];
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "queue");
    assert_snapshot!(result["message"]["text"].as_str().unwrap(), @"Failed assertion, in task queue. The verifier gives no position in the sources.");
    assert!(folder.read("a/summary.md").contains("Input: fromList [(n,3)]"));

    folder.write("r/queue/vvt.log", sample("vvt/bug.log").replace('3', "4"));
    folder.run("check r --out b --baseline a/snapshot.json").exits(0);
}

#[test]
fn only_a_complete_search_is_a_proof() {
    let folder = Folder::new();
    for (output, expected) in [
        ("No bug found.\nFixpoint: true\n", "true"),
        ("Level 0\nNo bug found (Complete)\n", "true"),
        (&format!("{INCOMPLETE}No bug found.\n"), "true"),
        (INCOMPLETE, NO_PROOF),
        ("Timeout\n", "unknown TIMEOUT"),
        ("Level 0\nLevel 1\n", "unknown cut short"),
        ("Level 0\nvvt-bmc: error (a)\nin solver (z3)\n", "unknown cut short"),
        ("Level 0\n[(x,0)]\n[(n,3)]\n", BUG),
        (&format!("{INCOMPLETE}{}", sample("vvt/bug.log")), BUG),
    ] {
        folder.write("r/vvt.log", output).run("check r --out out --fail-on none").exits(0);
        assert_eq!(outline(&folder, "out"), format!("main {expected}"), "{output}");
    }
}

#[test]
fn benchexec_cannot_pass_off_an_incomplete_run_as_a_proof() {
    let folder = checkout();
    let results = sample("benchexec/ci.results.xml").replace("Demo", "VVT");
    let log = |output: &str| format!("vvt tank.c\n\n{}\n\n{output}", "-".repeat(80));
    folder.write("r/ci.results.xml", &results);
    folder.write("r/ci.logfiles/tank.c.log", log(&sample("vvt/bug.log")));
    folder.run("check r --out a").exits(1);
    assert_eq!(folder.json("a/snapshot.json")["tasks"][0]["findings"][0]["length"], 4);

    folder.write("r/ci.results.xml", results.replace("false(unreach-call)", "true"));
    folder.write("r/ci.logfiles/tank.c.log", log(INCOMPLETE));
    folder.run("check r --out b --baseline a/snapshot.json").exits(1);
    assert!(outline(&folder, "b").starts_with(&format!("tank.c {NO_PROOF}\n  undecided")));
}
