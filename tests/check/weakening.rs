//! What a change does to a proof that stays green: on CBMC's real output, and on random programs.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::check::project::{assert_has, data, graphml, list};
use crate::support::{Folder, fixture};

const ROUNDS: usize = 12;

/// A change that breaks one proof and empties the other, with the baseline from before it.
pub fn frame() -> Folder {
    let folder = Folder::copy_of(&fixture("frame/head"));
    let base = Folder::copy_of(&fixture("frame/base"));
    base.run("check results --branch main --commit 4be1c0d").exits(0);
    folder.write("proofwatch-out/snapshot.json", base.read("proofwatch-out/snapshot.json"));
    folder
}

fn run_command_in(folder: &Folder, start: &str) {
    let summary = folder.summary();
    let command = summary[summary.find(start).unwrap()..].split(['`', '\n']).next().unwrap();
    let words = shlex::split(command).unwrap();
    folder.run_with(&words[1..].iter().map(String::as_str).collect::<Vec<_>>()).exits(0);
}

#[test]
fn a_broken_proof_and_an_emptied_one_are_shown_at_their_lines() {
    let folder = frame();
    insta::assert_snapshot!("terminal", folder.check("").exits(1).stdout);
    insta::assert_snapshot!("comment", folder.summary());
    insta::assert_snapshot!("scope", folder.run("scope").exits(0).stdout);
    for file in ["results.sarif", "junit.xml"] {
        assert_has(&folder.read(&format!("proofwatch-out/{file}")), "now assumes");
    }
    let cause = &folder.diff()["causes"][0]["location"];
    assert_eq!((&cause["file"], &cause["line"]), (&json!("src/frame.c"), &json!(5)));
}

#[test]
fn the_comments_commands_accept_both_without_the_runs_files() {
    let folder = frame();
    folder.check("").exits(1);
    let checkout = Folder::copy_of(&fixture("frame/head"));
    checkout.remove("results").write("proofwatch-out/summary.md", folder.summary());
    let check = || {
        folder.write(".proofwatch/marks.toml", checkout.read(".proofwatch/marks.toml"));
        folder.run("check results --baseline baseline.json --fail-on strict")
    };
    run_command_in(&checkout, &format!("proofwatch mark {}", folder.id_in("frame_kind")));
    check().exits(1);
    run_command_in(&checkout, "proofwatch mark --as weaker");
    check().exits(0);
    assert_has(&folder.read(".proofwatch/marks.toml"), "frame[3]");
}

#[test]
fn a_comment_in_the_source_is_a_mark() {
    let folder = frame();
    folder.remove("results/proofs/sum").remove("results/proofs/kind/proofwatch-run.json");
    folder.edit(
        "src/frame.c",
        "frame[3];",
        "frame[3]; // proofwatch: accepted, padded by the driver",
    );
    folder.run("check results").exits(0);
    assert_eq!(folder.findings()[0]["mark"]["reason"], "padded by the driver");
}

#[test]
fn a_harness_that_must_fail_alarms_when_it_passes() {
    let folder = frame();
    folder.run("mark --as must-fail --reason negative --task kind").exits(0);
    folder.run("check results").exits(0);
    folder.run("mark --as must-fail --reason negative --task sum").exits(0);
    folder.run("check results").exits(1);
}

#[test]
fn a_result_that_is_older_than_its_sources_proves_nothing() {
    let folder = Folder::copy_of(&fixture("frame/base"));
    folder.check("").exits(0);
    folder.edit("src/frame.c", "frame[3]", "frame[9]").check("").exits(1);
    assert!(
        folder.states().iter().all(|state| state.contains("undecided")),
        "{:?}",
        folder.states()
    );
}

#[test]
fn the_same_sources_are_never_a_fix() {
    let folder = frame();
    folder.remove("results/proofs/kind/proofwatch-run.json").check("").exits(1);
    let passing = std::fs::read(fixture("frame/base/results/proofs/kind/result.json")).unwrap();
    folder.write("results/proofs/kind/result.json", passing).check("").exits(1);
    assert_eq!(folder.findings()[0]["state"], "undecided");
}

/// A library whose functions each read some elements, with the results of its proof.
#[derive(Clone)]
struct Library {
    /// Each function's number, and the indexes that it reads.
    functions: Vec<(usize, Vec<u32>)>,
    prefix: &'static str,
    array: &'static str,
    padding: &'static str,
    unchecked: Option<usize>,
    unreached: Option<(usize, u32)>,
}

impl Library {
    fn random(random: &mut TestRng) -> Self {
        let count = 2 + random.next_u32() as usize % 4;
        let function = |number: usize| {
            (
                number,
                (0..2 + random.next_u32() % 3).map(|index| index + 10 * number as u32).collect(),
            )
        };
        let functions = (0..count).map(function).collect();
        Self {
            functions,
            prefix: "read",
            array: "items",
            padding: "",
            unchecked: None,
            unreached: None,
        }
    }

    fn write(&self, folder: &Folder) {
        let Self { prefix, array, padding, .. } = self;
        let (mut source, mut checks, mut goals) = (String::new(), Vec::new(), Vec::new());
        let mut calls = vec![String::new(); self.functions.len()];
        for (number, indexes) in &self.functions {
            let name = format!("{prefix}{number}");
            calls[*number] = format!("  {name}(all, count);\n");
            let mut add = |text: String, is_reached: bool| {
                source += &format!("{padding}{text}\n");
                let line = source.lines().count().to_string();
                let place = json!({"file": "lib.c", "function": name, "line": line});
                let status = if is_reached { "satisfied" } else { "failed" };
                goals.push(json!({"status": status, "sourceLocation": place, "basicBlockLines": {"lib.c": {&name: line}}}));
                place
            };
            add(format!("int {name}(int *{array}, int count) {{"), true);
            add("  int total = 0;".to_owned(), true);
            for index in indexes {
                add(format!("  if (count > {index}) {{"), true);
                let place = add(
                    format!("    total += {array}[{index}];"),
                    self.unreached != Some((*number, *index)),
                );
                add("  }".to_owned(), true);
                if self.unchecked != Some(*number) {
                    let description =
                        format!("dereference failure: pointer NULL in {array}[{index}]");
                    checks.push(json!({"property": format!("{name}.pointer_dereference.{index}"), "description": description, "status": "SUCCESS", "sourceLocation": place}));
                }
            }
            add("  return total;".to_owned(), true);
            add("}".to_owned(), true);
        }
        let assumption =
            self.unreached.map(|(_, value)| format!("  __CPROVER_assume(count != {value});\n"));
        let body = assumption.unwrap_or_default() + &calls.concat();
        let log = |content: Value| {
            json!([{"program": "CBMC 6.6.0"}, content, {"cProverStatus": "success"}]).to_string()
        };
        folder
            .write("lib.c", source)
            .write("proofs/all.c", format!("int main(void) {{\n  int all[99], count;\n{body}}}\n"))
            .write("results/proofs/all/result.json", log(json!({"result": checks})))
            .write("results/proofs/all/coverage.json", log(json!({"goals": goals})));
    }
}

fn is_weakened(change: impl Fn(&mut Library, &mut TestRng), expected: bool) {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[14; 32]);
    for round in 0..ROUNDS {
        let (folder, mut library) = (Folder::new(), Library::random(&mut random));
        library.write(&folder);
        folder.check("--fail-on strict").exits(0);
        change(&mut library, &mut random);
        library.write(&folder);
        folder.check("--fail-on strict").exits(i32::from(expected));
        assert_eq!(
            !list(&folder.diff()["proofs"][0]["weakened"]).is_empty(),
            expected,
            "round {round}"
        );
    }
}

fn refactor(library: &mut Library, random: &mut TestRng) {
    let mut pick = |choices: [&'static str; 2]| choices[random.next_u32() as usize % 2];
    (library.prefix, library.array) = (pick(["read", "load"]), pick(["items", "cells"]));
    library.padding = pick(["", "// A remark.\n\n"]);
    library.functions.rotate_left(random.next_u32() as usize % 2);
}

#[test]
fn renaming_moving_and_commenting_weaken_nothing() {
    is_weakened(refactor, false);
}

#[test]
fn deleted_code_takes_its_checks_along() {
    is_weakened(|library, _| library.functions[0].1.truncate(1), false);
}

#[test]
fn checks_that_leave_unchanged_code_always_weaken() {
    let uncheck = |library: &mut Library, random: &mut TestRng| {
        library.unchecked = Some(random.next_u32() as usize % library.functions.len());
        library.padding = "\n";
    };
    is_weakened(uncheck, true);
}

#[test]
fn a_statement_that_is_no_longer_reached_always_weakens() {
    let cut_off = |library: &mut Library, random: &mut TestRng| {
        let (number, indexes) =
            &library.functions[random.next_u32() as usize % library.functions.len()];
        library.unreached = Some((*number, indexes[random.next_u32() as usize % indexes.len()]));
        refactor(library, random);
    };
    is_weakened(cut_off, true);
}

#[test]
fn a_branch_that_a_witness_no_longer_takes_weakens_its_proof() {
    let program =
        "int main(void) {\n  int x = input();\n  if (x > 0)\n    x = x - 1;\n  return x;\n}\n";
    let proof = |edges: &[(u32, &str)]| {
        let edge = |(line, control): &(u32, &str)| {
            data("startline", line)
                + &if control.is_empty() { String::new() } else { data("control", control) }
        };
        let text = graphml("a.c", &edges.iter().map(edge).collect::<Vec<_>>());
        text.replace("violation_witness", "correctness_witness")
            .replace(&data("violation", true), "")
    };
    let folder = Folder::new();
    let both = proof(&[(2, ""), (3, "condition-true"), (4, ""), (3, "condition-false"), (5, "")]);
    folder.write("a.c", program).write("results/witness.graphml", both).check("").exits(0);
    // A witness may leave a statement out, but not the branch that leads there.
    folder.write(
        "results/witness.graphml",
        proof(&[(3, "condition-true"), (4, ""), (3, "condition-false")]),
    );
    folder.check("--fail-on strict").exits(0);
    folder.write("results/witness.graphml", proof(&[(2, ""), (3, "condition-false"), (5, "")]));
    folder.check("--fail-on strict").exits(1);
    assert_has(&folder.summary(), "`a.c:4`");
}

#[test]
fn a_line_that_leaves_a_benchexec_runs_lcov_file_weakens_its_proof() {
    let folder = Folder::new();
    for (visits, code) in [(1, 0), (0, 1)] {
        let lcov = format!("SF:a.c\nDA:4,{visits}\nDA:15,1\nend_of_record\n");
        folder
            .verify(&[("a", "true", &[])])
            .write("results/ci.2030-01-01_10-00-00.files/a.c/coverage.info", lcov);
        folder.check("--fail-on weakened").exits(code);
    }
    assert_has(&folder.summary(), "`a.c:4`");
}
