use serde_json::json;

use crate::inputs::results::{checkout, sample};
use crate::support::Folder;

/// A BenchExec run with `files` in the task's output folder.
fn run_with(files: &[&str]) -> Folder {
    let folder = checkout();
    folder.write("r/ci.results.xml", sample("benchexec/ci.results.xml"));
    for (index, text) in files.iter().enumerate() {
        folder.write(&format!("r/ci.files/tank.c/{index}/coverage.info"), text);
    }
    folder
}

#[test]
fn files_are_summed_by_property_and_source_file() {
    let other =
        "SF:C:\\ci\\tank.c\nFN:8,11,fill\nFNDA:2,fill\nDA:9,3,abc\nDA:16,0\nLF:2\nend_of_record\n";
    let folder = run_with(&[&sample("lcov/coverage.info"), other]);
    folder.run("check r --out out").exits(1);
    assert_eq!(
        folder.json("out/snapshot.json")["coverage"],
        json!({"unreach-call": {"tank.c": {
            "code": "9-10,14-16",
            "reached": "9,14-15",
            "functions": {"fill": {"line": 8, "reached": true}, "main": {"line": 13, "reached": true}},
        }}})
    );
}

#[test]
fn lines_of_a_merged_file_go_to_their_originals() {
    let folder = run_with(&["SF:/ci/all.i\nDA:2,1\nDA:3,0\nend_of_record\n"]);
    folder
        .write("all.i", "#line 14 \"tank.c\"\nint a;\nint b;\n")
        .run("check r --out out")
        .exits(1);
    let coverage = &folder.json("out/snapshot.json")["coverage"];
    assert_eq!(coverage["unreach-call"], json!({"tank.c": {"code": "14-15", "reached": "14"}}));
}

#[test]
fn the_summary_reports_a_drop_and_not_a_rise() {
    let better = sample("lcov/coverage.info");
    let folder = run_with(&[&better]);
    folder.run("check r --out a").exits(1);
    folder.write("r/ci.files/tank.c/0/coverage.info", better.replace("DA:15,2", "DA:15,0"));
    folder.run("check r --out b --baseline a/snapshot.json").exits(0);
    insta::assert_snapshot!(folder.read("b/summary.md"));
    folder.write("r/ci.files/tank.c/0/coverage.info", better);
    folder.run("check r --out c --baseline b/snapshot.json").exits(0);
    assert!(folder.read("c/summary.md").contains("no change"));
}

#[test]
fn shards_add_up() {
    let folder = run_with(&["SF:tank.c\nDA:9,1\nDA:10,0\nend_of_record\n"]);
    folder.run("check r --out a").exits(1);
    folder.write("r/ci.files/tank.c/0/coverage.info", "SF:tank.c\nDA:10,1\nend_of_record\n");
    folder.run("check r --out b").exits(1);
    folder.run("merge a/snapshot.json b/snapshot.json --out all").exits(1);
    assert_eq!(
        folder.json("all/snapshot.json")["coverage"]["unreach-call"]["tank.c"]["reached"],
        "9-10"
    );
}

#[test]
fn a_damaged_file_is_a_problem() {
    for (text, cause) in [
        ("SF:tank.c\nDA:9,1\n", "no `end_of_record`"),
        ("SF:tank.c\nDA:nine,1\nend_of_record\n", "line 2"),
    ] {
        run_with(&[text]).run("check r").refuses(&["coverage.info", cause]);
    }
}
