//! CBMC's ordinary log, in the words of version 6.6.0.

use serde_json::Value;

use crate::check::project::assert_has;
use crate::inputs::results::outline;
use crate::support::Folder;

const PROGRAM: &str = r#"#define BOTH(a, b) do { __CPROVER_assert(a, "range"); __CPROVER_assert(b, "range"); } while (0)
int main(void) {
  int x, i = 0;
  BOTH(x > 0, x < 10);
  while (i < x) __CPROVER_loop_invariant(i == 0) __CPROVER_decreases(i) {
    assert(i < 9);
  }
}
"#;
const FIRST: &str = "[main.assertion.1] line 4 range";
const SECOND: &str = "[main.assertion.2] line 4 range";
const STEP: &str = "[main.loop_invariant_step.1] line 5 Check invariant after step for loop main.0";
const VARIANT: &str =
    "[main.loop_decreases.1] line 5 Check variant decreases after step for loop main.0";

/// A whole log, in which the checks that are `true` fail.
fn log(checks: &[(&str, bool)]) -> String {
    let row = |(check, fails): &(&str, bool)| {
        format!("{check}: {}\n", if *fails { "FAILURE" } else { "SUCCESS" })
    };
    let failed = checks.iter().filter(|(_, fails)| *fails).count();
    format!(
        "CBMC version 6.6.0 (cbmc-6.6.0) 64-bit x86_64 linux\n\n** Results:\np.c function main\n{}\n\
         ** {failed} of {} failed (1 iterations)\nVERIFICATION {}\n",
        checks.iter().map(row).collect::<String>(),
        checks.len(),
        if failed > 0 { "FAILED" } else { "SUCCESSFUL" }
    )
}

fn project(log: &str) -> Folder {
    let folder = Folder::new();
    folder.write("p.c", PROGRAM).write("results/p/cbmc.log", log);
    folder
}

fn states(folder: &Folder) -> Vec<String> {
    let state = |finding: &Value| finding["state"].as_str().unwrap().to_owned();
    let mut states: Vec<String> = folder.findings().iter().map(state).collect();
    states.sort();
    states
}

#[test]
fn no_tail_of_a_failing_log_passes() {
    let whole = log(&[(FIRST, true), (STEP, false)]);
    let lines: Vec<&str> = whole.lines().collect();
    for start in 0..lines.len() {
        let folder = project(&log(&[(STEP, false)]));
        folder.write("results/other/cbmc.log", lines[start..].join("\n")).check("").exits(1);
    }
}

#[test]
fn the_tail_of_a_passing_log_is_no_proof() {
    let whole = log(&[(FIRST, false), (STEP, false)]);
    let folder = project(&whole[whole.find(STEP).unwrap()..]);
    folder.check("--fail-on strict").exits(1);
    assert_has(&folder.summary(), "the log lacks its start");
}

#[test]
fn a_quiet_log_gives_its_failure() {
    let folder = project(
        "Counterexample:\n\nViolated property:\n  file p.c function main line 4 thread 0\n  range\n  \
         x > 0\n\n\nVERIFICATION FAILED\n",
    );
    folder.check("").exits(1);
    assert_eq!(outline(&folder, "proofwatch-out"), "p false\n  new cbmc-checks p.c:4 main");
}

#[test]
fn a_solver_that_does_not_start_is_named() {
    let failing = log(&[(FIRST, false)]).replace("SUCCESSFUL", "ERROR").replace("SUCCESS", "ERROR");
    let running = "Running SMT2 QF_AUFBV (with FPA) using Bitwuzla\n** Results:";
    let folder = project(&failing.replace("** Results:", running));
    folder.check("--fail-on strict").exits(1);
    assert_has(&folder.summary(), "the solver Bitwuzla gave no answer");
}

#[test]
fn an_option_that_cbmc_calls_unsound_weakens_a_proof() {
    let passing = log(&[(FIRST, false)]);
    let folder = project(&passing);
    folder.check("").exits(0);
    let warning = "**** WARNING: --partial-loops may yield unsound verification results\n";
    folder.write("results/p/cbmc.log", format!("{warning}{passing}"));
    folder.check("--fail-on weakened").exits(1);
    assert_has(&folder.summary(), "--partial-loops may yield unsound");
}

#[test]
fn a_check_that_fails_beside_a_known_one_is_new_and_the_known_one_stays() {
    for (known, other) in [(FIRST, SECOND), (SECOND, FIRST), (STEP, VARIANT), (VARIANT, STEP)] {
        for shift in [0, 1] {
            let folder = project(&log(&[(known, true), (other, false)]));
            folder.check("").exits(1);
            let id = folder.findings()[0]["id"].clone();
            let mut both = log(&[(known, true), (other, true)]);
            for line in [5, 4] {
                both = both.replace(&format!("line {line}"), &format!("line {}", line + shift));
            }
            folder.write("p.c", "\n".repeat(shift) + PROGRAM).write("results/p/cbmc.log", both);
            folder.check("").exits(1);
            assert_eq!(states(&folder), ["new", "unchanged"], "{known}");
            let kept = |finding: &Value| finding["id"] == id && finding["state"] == "unchanged";
            assert!(folder.findings().iter().any(kept), "{known}");
        }
    }
}

#[test]
fn a_fix_of_one_assertion_of_a_macro_does_not_hide_the_other() {
    let folder = project(&log(&[(FIRST, true), (SECOND, false)]));
    folder.check("").exits(1);
    folder.write("results/p/cbmc.log", log(&[(FIRST, false), (SECOND, true)]));
    folder.check("--fail-on new").exits(1);
}

#[test]
fn the_copies_that_a_loop_contract_makes_of_an_assertion_are_one_bug() {
    let copies =
        ["3", "4"].map(|number| format!("[main.assertion.{number}] line 6 assertion i < 9"));
    let folder = project(&log(&[(&copies[0], true), (&copies[1], true)]));
    folder.check("").exits(1);
    assert_eq!(states(&folder), ["new"]);
}

#[test]
fn what_a_snapshot_of_version_2_held_as_one_finding_stays_known() {
    for (name, first, second) in [("macro", FIRST, SECOND), ("loop", STEP, VARIANT)] {
        let folder = project(&log(&[(first, true), (second, true)]));
        let baseline = crate::support::fixture(&format!("inputs/cbmc/joined-{name}.json"));
        folder.run_with(&["check", "results", "--baseline", baseline.to_str().unwrap()]).exits(0);
        assert_eq!(states(&folder), ["unchanged", "unchanged"], "{name}");
    }
}

#[test]
fn hundreds_of_bugs_keep_their_history_through_an_edit_of_each() {
    let functions = 0..210;
    let program = |body: &str| -> String {
        functions.clone().map(|n| format!("int f{n}(int a, int b) {{ {body} }}\n")).collect()
    };
    let rows: String = functions
        .clone()
        .map(|n| {
            let check =
                format!("[f{n}.division-by-zero.1] line {} division by zero in a / b", n + 1);
            format!("p.c function f{n}\n{check}: FAILURE\n")
        })
        .collect();
    let log = format!("** Results:\n{rows}VERIFICATION FAILED\n");
    let folder = project(&log);
    // Renamed and rewritten at once, so that no cheap key pairs them.
    let renamed = |text: &str| text.replace(" f", " g").replace("[f", "[g");
    let numbered = |text: String| {
        let body =
            |(n, line): (usize, &str)| line.replace("a / b", &format!("a / (b + {n})")) + "\n";
        text.lines().enumerate().map(body).collect::<String>()
    };
    folder.write("p.c", numbered(program("return a / b;"))).check("").exits(1);
    folder.write("p.c", renamed(&numbered(program("a = a / b; return a;"))));
    folder.write("results/p/cbmc.log", renamed(&log).replace(" gunction", " function"));
    folder.check("--fail-on new").exits(0);
}

#[test]
fn a_part_of_a_proof_that_has_only_an_unwinding_assertion_is_not_vacuous() {
    let folder = project(&log(&[("[main.unwind.0] line 5 unwinding assertion loop 0", false)]));
    folder.check("--fail-on strict").exits(0);
    assert_eq!(folder.diff()["proofs"][0]["state"], "new");
    project(&log(&[])).check("--fail-on strict").exits(1);
}

const STORE: &str = "int a[4];
int main(void) {
  unsigned i;
  if (!fits(i)) return 0;
  if (i == 9) i = 8;
  a[i] = 1;
}
";
const INDEX: &str = "[main.array_bounds.1] line 6 array 'a' upper bound in a[(signed long int)i]";

#[test]
fn a_function_without_a_body_is_the_cause_of_the_failures_that_depend_on_it() {
    let no_body = "[main.no-body.fits] line 4 no body for callee fits";
    let folder = project(&log(&[(INDEX, true), (no_body, true)]));
    folder.write("p.c", STORE).check("").exits(1);
    let (diff, summary) = (folder.diff(), folder.summary());
    assert_eq!(diff["causes"].as_array().unwrap().len(), 1);
    assert_eq!(diff["causes"][0]["location"]["line"], 4);
    assert_has(&summary, "calls a function that has no body in the proof, and 2 checks now fail");
    assert!(summary.find("Add its source file") < summary.find("invalid memory access"));
}

#[test]
fn a_deleted_guard_is_the_cause_although_a_logged_trace_has_no_conditions() {
    let folder = project(&log(&[(INDEX, false)]));
    folder.write("p.c", STORE).check("").exits(0);
    let trace = "Trace for main.array_bounds.1:\n\nState 1 file p.c function main line 3 thread 0\n\
        ----------------------------------------------------\n  i=4u (00000100)\n\n\
        Violated property:\n  file p.c function main line 6 thread 0\n  \
        array 'a' upper bound in a[(signed long int)i]\n  i < 4\n\n\n** 1 of";
    folder.write("results/p/cbmc.log", log(&[(INDEX, true)]).replace("** 1 of", trace));
    folder.edit("p.c", "if (!fits(i)) return 0;", "").check("").exits(1);
    assert!(folder.json("proofwatch-out/snapshot.json")["tasks"][0]["findings"][0]["length"] != 1);
    assert_has(&folder.summary(), "code before `p.c:5` was deleted");
}

#[test]
fn an_added_assumption_is_never_a_cause() {
    let folder = project(&log(&[(INDEX, false)]));
    folder.write("p.c", STORE.replace("  if (i == 9) i = 8;", "")).check("").exits(0);
    folder.write("p.c", STORE.replace("if (i == 9) i = 8;", "__CPROVER_assume(i < 9);"));
    folder.write("results/p/cbmc.log", log(&[(INDEX, true)])).check("").exits(1);
    assert_eq!(folder.diff()["causes"][0]["location"], Value::Null);
}
