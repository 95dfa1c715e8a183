//! A team that keeps CBMC's own output, one folder for each proof.

use serde_json::{Value, json};

use crate::check::project::{DRIVER, assert_has, data, graphml};
use crate::support::Folder;

pub fn at(function: &str, line: u32) -> Value {
    json!({"file": "a.c", "function": function, "line": line.to_string()})
}

fn set(function: &str, line: u32, name: &str, value: &str) -> Value {
    json!({"stepType": "assignment", "assignmentType": "variable", "lhs": name, "value": {"data": value}, "sourceLocation": at(function, line)})
}

fn failure(function: &str, call: u32, line: u32) -> Value {
    let enter = |name: &str, place| json!({"stepType": "function-call", "function": {"displayName": name, "identifier": name}, "sourceLocation": place});
    let property = format!("{function}.assertion.1");
    json!({
        "property": property, "description": "assertion count < 10", "status": "FAILURE", "sourceLocation": at(function, line),
        "trace": [
            enter("main", json!({})),
            enter(function, at("main", call)),
            set(function, line - 1, "count", "12"),
            set(function, line - 1, "where", "count!0@1"),
            {"stepType": "failure", "property": property, "reason": "assertion count < 10", "sourceLocation": at(function, line)},
        ],
    })
}

fn results(failures: &[Value]) -> String {
    serde_json::to_string_pretty(
        &json!([{"program": "CBMC 6.6.0"}, {"result": failures}, {"cProverStatus": "failure"}]),
    )
    .unwrap()
}

fn with_known_bug() -> Folder {
    let folder = Folder::new();
    folder
        .write("a.c", DRIVER)
        .write("results/counter/cbmc.json", results(&[failure("take", 16, 5)]));
    folder.check("").exits(1);
    folder
}

#[test]
fn the_values_of_one_line_are_shown_together_and_without_cbmcs_own_names() {
    assert_has(&with_known_bug().summary(), "count = count + n  // count = 12");
}

#[test]
fn results_that_end_after_the_known_bugs_do_not_pass() {
    let folder = with_known_bug();
    let whole = results(&[failure("take", 16, 5), failure("give", 17, 9)]);
    folder
        .write("results/counter/cbmc.json", &whole[..whole.find("give").unwrap()])
        .check("")
        .exits(1);
    assert_has(
        &folder.summary(),
        "**No verdict:** `counter`; the task found bugs, but left other checks open",
    );
}

#[test]
fn a_log_that_names_only_the_line_shows_the_same_bug() {
    let folder = with_known_bug();
    let log = "CBMC version 6.6.0\n\n** Results:\na.c function take\n[take.assertion.1] line 5 assertion count < 10: FAILURE\n\n** 1 of 2 failed (2 iterations)\nVERIFICATION FAILED\n";
    folder.remove("results").write("results/counter/cbmc.log", log).check("").exits(0);
    assert_eq!(folder.states(), ["counter:5 unchanged"]);
}

#[test]
fn a_run_that_verifies_nothing_or_shares_no_task_with_its_baseline_warns() {
    let folder = with_known_bug();
    folder.remove("results").write("results/other/cbmc.json", r#"[{"program": "CBMC 6.6.0"},"#);
    assert_has(&folder.check("").exits(1).stderr, "None of this run's tasks is in the baseline");
    assert_has(&folder.run("check results").exits(0).stderr, "No task has a verdict");
}

#[test]
fn explain_works_from_a_subfolder_and_by_the_name_of_the_mark() {
    let folder = with_known_bug();
    let name = folder.id_in("take");
    folder.mark("take", "--as bug").edit("a.c", "assert(count < 10)", "if (n) assert(count < 10)");
    folder.run("check results").exits(0);
    assert_ne!(folder.id_in("take"), name);
    let mut command = folder.command();
    crate::support::Outcome::of(
        command.current_dir(folder.join("results")).args(["explain", &name]),
    )
    .exits(0);
}

#[test]
fn a_graphml_witness_that_stops_between_the_checks_of_an_index_points_there() {
    let folder = Folder::new();
    folder.write("a.c", "int main(void) {\n  int cells[4];\n  int at = input();\n  if (at >= 0)\n    cells[at] = 1;\n}\n");
    let edge = |line: u32| data("startline", line);
    let mut witness =
        graphml("a.c", &[edge(3), edge(4), edge(5)]).replace("G ! call(reach_error())", "");
    for (plain, counters) in [("N0", "3.14"), ("N1", "6.16"), ("N2", "7.17"), ("N3", "8.18")] {
        witness = witness.replace(plain, counters);
    }
    folder.write("results/w", witness).check("").exits(1);
    assert_eq!(folder.states(), ["a.c:5 new"]);
    assert_eq!(folder.findings()[0]["property"], "valid-deref");
}

#[test]
fn one_proof_can_be_checked_by_itself() {
    let folder = Folder::new();
    folder.write("a.c", DRIVER).write("proofs/counter/counter_harness.c", "");
    folder.write("results/counter/cbmc.json", results(&[failure("take", 16, 5)]));
    folder.run("check results --out base").exits(1);
    for results in ["results/counter", "results/counter/cbmc.json"] {
        folder.run(&format!("check {results} --baseline base --partial")).exits(0);
    }
    folder.run("inspect results").refuses(&["results is a folder"]);
}

#[test]
fn a_program_that_does_not_compile_is_named_with_its_line() {
    let error = json!({"messageType": "ERROR", "messageText": "syntax error", "sourceLocation": at("take", 4)});
    let folder = Folder::new();
    folder.write("results/cbmc.json", json!([{"program": "CBMC 6.6.0"}, error]).to_string());
    assert_has(&folder.check("").exits(0).stdout, "a.c:4: syntax error");
}

#[test]
fn options_that_cbmc_refuses_leave_the_task_without_a_verdict() {
    let folder = with_known_bug();
    let usage = "\n* *     CBMC 6.6.0 (cbmc-6.6.0) 64-bit     * *\n\nUsage:\n";
    folder.write("results/counter/cbmc.json", usage).check("--partial").exits(1);
    assert_has(&folder.summary(), "CBMC refused its options");
}

#[test]
fn files_that_only_plain_words_tell_apart_give_a_warning() {
    let folder = with_known_bug();
    let result = folder.read("results/counter/cbmc.json");
    assert_eq!(folder.check("").stderr, "");
    folder.write("results/counter/log.json", result);
    assert_has(&folder.check("").stderr, "give each a folder of its own");
}

#[test]
fn results_that_mirror_the_sources_follow_their_programs() {
    let folder = Folder::new();
    let verify = |proofs: [&str; 2]| {
        for (proof, call, line) in [(proofs[0], 16, 5), (proofs[1], 17, 9)] {
            let failed = failure(if line == 5 { "take" } else { "give" }, call, line);
            folder.write(&format!("proofs/{proof}.c"), "");
            folder.write(&format!("results/proofs/{proof}/cbmc.json"), results(&[failed]));
        }
    };
    verify(["up", "down"]);
    folder.write("a.c", DRIVER).check("").exits(1);
    folder.remove("proofs").remove("results");
    verify(["raise", "down"]);
    folder.check("").exits(0);
    folder.run("check results/proofs/raise --baseline proofwatch-out --partial --out o").exits(0);

    folder.remove("proofs/down.c").remove("results/proofs/down").check("").exits(0);
    assert_eq!(folder.states(), ["proofs/down:9 absent removed", "proofs/raise:5 unchanged"]);
}

#[test]
fn a_second_folder_with_the_name_of_a_proof_changes_no_state() {
    let folder = with_known_bug();
    for (harness, task) in [("proofs", "proofs/counter"), ("build/proofs", "counter")] {
        folder.write(&format!("{harness}/counter/harness.c"), "").check("").exits(0);
        assert_eq!(folder.states(), [format!("{task}:5 unchanged")]);
    }
}

#[test]
fn a_trace_that_passes_another_failed_check_says_so() {
    let mut later = failure("give", 17, 9);
    let earlier = json!({"stepType": "failure", "property": "main.assertion.1", "reason": "assertion", "sourceLocation": at("main", 16)});
    later["trace"].as_array_mut().unwrap().insert(1, earlier);
    let folder = Folder::new();
    folder.write("a.c", DRIVER).write("result.json", results(&[later]));
    assert_has(
        &folder.run("inspect result.json").stdout,
        "take(input());  // Another check has failed here",
    );
}

#[test]
fn cbmcs_sarif_shows_the_same_bug_as_its_json() {
    let result = json!({
        "ruleIndex": 0, "message": {"text": "assertion count < 10 (FAILURE)"}, "properties": {"propertyId": "take.assertion.1"},
        "locations": [{
            "physicalLocation": {"artifactLocation": {"uri": "a.c"}, "region": {"startLine": 5}},
            "logicalLocations": [{"fullyQualifiedName": "take"}],
        }],
    });
    let sarif = json!({"runs": [{"results": [result], "tool": {"driver": {"name": "cbmc"}}}], "version": "2.1.0"});
    let folder = with_known_bug();
    folder.write("results/counter/cbmc.sarif", sarif.to_string()).check("").exits(0);
    assert_eq!(folder.states(), ["counter:5 unchanged"]);
    std::fs::remove_file(folder.join("results/counter/cbmc.json")).unwrap();
    folder.check("").exits(0);
    assert_eq!(folder.states(), ["counter:5 unchanged"]);
}

#[test]
fn a_variable_with_an_initializer_is_no_input_even_if_the_trace_skips_its_declaration() {
    for (declaration, is_input) in [("int spare;", true), ("int spare = n * 2;", false)] {
        let mut result = failure("take", 16, 5);
        result["trace"][2] = set("take", 4, "spare", "12");
        let folder = Folder::new();
        let program = DRIVER
            .replace("count = count + n;", declaration)
            .replace("(count < 10)", "(count < spare)");
        folder.write("a.c", program).write("results/a.json", results(&[result]));
        let printed = folder.check("").exits(1).stdout;
        assert_eq!(printed.contains("`spare = 12`"), is_input, "{printed}");
    }
}
