//! What BenchExec and litani record about runs.

use serde_json::json;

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
    let totals = items(&diff["scores"]).filter(|it| it["category"] == "");
    let totals: Vec<_> =
        totals.map(|it| json!([it["correct"], it["wrong"], it["unknown"], it["points"]])).collect();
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
