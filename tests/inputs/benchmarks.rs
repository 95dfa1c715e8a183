//! What BenchExec and litani record about runs.

use std::io::Read;
use std::path::Path;

use regex::Regex;
use serde_json::{Value, json};

use crate::check::project::assert_has;
use crate::inputs::results::items;
use crate::support::{Folder, fixture};

fn benchexec(configuration: &str, runs: [(&str, &str); 3]) -> String {
    let run = |(number, (expected, status)): (usize, &(&str, &str))| {
        format!(
            r#"<run name="../t{number}.c" properties="unreach-call" expectedVerdict="{expected}"><column title="status" value="{status}"/></run>"#
        )
    };
    let runs: String = runs.iter().enumerate().map(run).collect();
    format!(r#"<result benchmarkname="ci" name="{configuration}" tool="Prover">{runs}</result>"#)
}

#[test]
fn configurations_are_scored_apart_and_a_missed_bug_is_no_proof() {
    let (folder, bug) = (Folder::new(), "false(unreach-call)");
    folder.write(
        "results/ci.results.fast.xml",
        benchexec("fast", [("true", "true"), ("false", "true"), ("false", "TIMEOUT")]),
    );
    folder.write(
        "results/ci.results.slow.xml",
        benchexec("slow", [("true", "true"), ("false", bug), ("false", bug)]),
    );
    folder.check("--fail-on wrong-verdict").exits(1);
    let diff = folder.diff();
    let totals = items(&diff["scores"]).filter(|row| row["category"] == "");
    let totals: Vec<_> = totals
        .map(|row| json!([row["correct"], row["wrong"], row["unknown"], row["points"]]))
        .collect();
    assert_eq!(totals, [json!([1, 1, 1, -30]), json!([3, 0, 0, 4])]);
    assert_eq!(diff["counts"]["proofs_new"], 2);
}

#[test]
fn litani_tells_of_a_proof_that_does_not_build() {
    let folder = Folder::copy_of(&fixture("frame/base"));
    let jobs = json!([
        {"wrapper_arguments": {"command": "goto-cc fresh.c"}, "outcome": "fail", "command_return_code": 64},
        {"wrapper_arguments": {"command": "cbmc fresh.goto", "stdout_file": "/ci/proofs/fresh/logs/result.xml"}},
    ]);
    let record = json!({"run_id": "1", "pipelines": [{"ci_stages": [{"jobs": jobs}]}]});
    folder.write("proofs/fresh/fresh_harness.c", "").write("results/run.json", record.to_string());
    folder.check("--fail-on no-verdict").exits(1);
    assert_has(&folder.summary(), "goto-cc exits with 64");
}

/// Correct, wrong and unknown results and the points, over all configurations.
fn totals(diff: &Value) -> [i64; 4] {
    let rows = || items(&diff["scores"]).filter(|row| row["category"] == "");
    ["correct", "wrong", "unknown", "points"]
        .map(|column| rows().filter_map(|row| row[column].as_i64()).sum())
}

#[test]
fn a_result_is_scored_as_benchexec_scores_it() {
    let (memory, deref) = ("valid-memsafety", "false(valid-deref)");
    // A task's name, property, expected verdict, status and category; its totals; the exit code.
    for (name, property, expected, status, category, score, exit) in [
        ("t.c", memory, deref, deref, "", [1, 0, 0, 1], 0),
        ("t.c", memory, deref, "false(valid-free)", "", [0, 0, 1, 0], 1),
        ("t.c", memory, deref, "false", "", [0, 0, 1, 0], 0),
        ("t.c", memory, deref, deref, "correct-unconfirmed", [0, 0, 1, 0], 0),
        ("t_false-unreach-label.c", "unreach-label", "", "false(reach)", "", [1, 0, 0, 1], 0),
        (
            "t_false-unreach-call_true-termination.c",
            "unreach-call",
            "",
            "false",
            "",
            [1, 0, 0, 1],
            0,
        ),
        ("t_true-valid-free_false-valid-deref.c", memory, "", deref, "", [1, 0, 0, 1], 0),
        ("t.yml", "unreach-call", "", "false", "correct", [1, 0, 0, 1], 0),
        ("t.yml", "unreach-call", "", "true", "wrong", [0, 1, 0, -32], 1),
    ] {
        let folder = Folder::new();
        let results = format!(
            r#"<result tool="Prover"><run name="{name}" properties="{property}" expectedVerdict="{expected}">
               <column title="status" value="{status}"/><column title="category" value="{category}"/></run></result>"#
        );
        folder.write("results/ci.results.xml", results).check("--fail-on strict").exits(exit);
        assert_eq!(totals(&folder.diff()), score, "{name} {status} {category}");
    }
}

/// Published results are other people's data, so they lie beside the repository, or are missing.
#[test]
fn the_counts_of_published_results_are_those_of_their_categories() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus/benchexec");
    let category = Regex::new(r#"title="category" value="([a-z-]+)""#).unwrap();
    let run = Regex::new("<(run|sourcefile) ").unwrap();
    for entry in walkdir::WalkDir::new(corpus).into_iter().flatten() {
        let name = entry.file_name().to_string_lossy();
        if !name.contains(".xml") {
            continue;
        }
        let file = std::fs::File::open(entry.path()).unwrap();
        let mut xml = String::new();
        match name.rsplit('.').next() {
            Some("bz2") => bzip2::read::BzDecoder::new(file).read_to_string(&mut xml),
            Some("gz") => flate2::read::GzDecoder::new(file).read_to_string(&mut xml),
            _ => (&file).read_to_string(&mut xml),
        }
        .unwrap();
        let count = |wanted: &str| {
            category.captures_iter(&xml).filter(|found| &found[1] == wanted).count() as i64
        };
        let (correct, wrong) = (count("correct"), count("wrong"));
        let unknown = run.find_iter(&xml).count() as i64 - correct - wrong;
        let folder = Folder::new();
        folder.run_with(&["check", entry.path().to_str().unwrap(), "--fail-on", "new"]);
        let diff = folder.diff();
        // There is no table unless some task is expected to fail.
        if items(&diff["scores"]).next().is_some() {
            assert_eq!(totals(&diff)[..3], [correct, wrong, unknown], "{name}");
        } else {
            assert!(!xml.contains(r#"title="status" value="false"#) && wrong == 0, "{name}");
        }
        let [new, expected] = ["new", "expected"].map(|key| diff["counts"][key].as_i64().unwrap());
        let new = new - expected;
        assert!(new <= wrong, "{name}: a correct result is one of {new} new bugs");
    }
}
