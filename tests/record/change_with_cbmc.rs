//! What the proofs say about the changed lines: their reach, and `mutate`.

use std::time::Duration;

use serde_json::Value;

use super::with_cbmc::project;
use super::{signal, wait_until};
use crate::support::{Folder, Outcome};

const SLACK: &str = "buf_get(&b, i) < 256";
const EXACT: &str = "buf_get(&b, i) == (i < b.len ? b.data[i] & 255 : -1)";

/// The project after a baseline was recorded, and `edit` was made and verified.
fn changed(options: &str, edit: impl Fn(&Folder) -> &Folder) -> Folder {
    let folder = project();
    let make = format!("{options} -- make -B -j4");
    folder.edit(
        "src/buf.c",
        "void buf_put",
        "int unused(int n) {\n  n++;\n  return n;\n}\nvoid buf_put",
    );
    folder.record(&make).exits(0);
    folder.run("check results --out base").exits(0);
    edit(&folder).record(&make).exits(0);
    folder
}

fn lines(folder: &Folder, reach: &str) -> Vec<u64> {
    let diff = folder.json("proofwatch-out/diff.json");
    let rows = diff["change"][reach].as_array().unwrap();
    rows.iter().map(|row| row["line"].as_u64().unwrap()).collect()
}

fn rename_variable(folder: &Folder) -> &Folder {
    folder.write("src/buf.c", folder.read("src/buf.c").replace("value", "item"))
}

fn add_dead_branch(folder: &Folder) -> &Folder {
    folder.edit(
        "src/buf.c",
        "  return b->data",
        "  if (b->len > 8)\n    return -2;\n  return b->data",
    )
}

#[test]
#[ignore = "needs CBMC"]
fn an_unreached_statement_is_news_only_in_a_function_that_a_proof_runs() {
    let folder = changed("", add_dead_branch);
    folder.run("check results --baseline base").exits(0);
    assert_eq!((lines(&folder, "reached"), lines(&folder, "unreached")), (vec![5], vec![6]));
    folder.run("check results --baseline base --fail-on unreached").exits(1);

    folder.edit("src/buf.c", "return -2;", "return -2; // proofwatch: unchecked, only a defence");
    folder.edit("src/buf.c", "n++", "n--").record("-- make -B").exits(0);
    folder.run("check results --baseline base --fail-on unreached").exits(0);
    assert_eq!(lines(&folder, "unreached"), [6, 10]);
    assert_eq!(folder.json("proofwatch-out/diff.json")["changed"], false);
}

#[test]
#[ignore = "needs CBMC"]
fn nothing_is_claimed_without_coverage_or_of_a_rename_or_of_a_proof_that_did_not_run() {
    let left_out = changed("", add_dead_branch);
    left_out.remove("results/proofs/get_harness");
    for (folder, options) in [
        (changed("--no-coverage", add_dead_branch), ""),
        (changed("", rename_variable), ""),
        (left_out, "--partial"),
    ] {
        folder
            .run(&format!("check results --baseline base --fail-on unreached {options}"))
            .exits(0);
        assert_eq!([lines(&folder, "reached"), lines(&folder, "unreached")].concat(), [0; 0]);
    }
}

#[test]
#[ignore = "needs CBMC"]
fn all_of_a_new_file_is_changed() {
    let folder = changed("", |folder| {
        folder.write("src/low.h", "static int low(int n) {\n  return n & 255;\n}\n");
        folder.edit("src/buf.c", "b->data[i] & 255", "low(b->data[i])");
        folder.edit("src/buf.c", "int buf_get", "#include \"low.h\"\nint buf_get")
    });
    folder.run("check results --baseline base").exits(0);
    assert_eq!(lines(&folder, "reached"), [6, 2]);
}

fn mutate(folder: &Folder, arguments: &str) -> Outcome {
    let words = shlex::split(&format!("mutate results {arguments}")).unwrap();
    Outcome::of(folder.command().args(words).env("MY_TOKEN", "made-up"))
}

/// Each mutant's replacement, outcome and reason, as the next check has them.
pub fn mutants(folder: &Folder) -> Vec<String> {
    folder.run("check results --out after").exits(0);
    let diff = folder.json("after/diff.json");
    assert_eq!(diff["findings"], Value::Array(Vec::new()));
    let describe = |mutant: &Value| {
        let parts = ["replacement", "outcome", "reason"].map(|field| mutant[field].as_str());
        parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
    };
    diff["mutants"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
#[ignore = "needs CBMC"]
fn a_slack_assertion_is_exposed_and_a_strong_one_catches_the_same_mutants() {
    let folder = changed("", |folder| folder.edit("src/buf.c", "& 255", "% 256"));
    let before = (folder.read("src/buf.c"), folder.read("get.log"));
    let outcome =
        mutate(&folder, "--baseline base -- sh -c 'test -z \"$MY_TOKEN\" && make'").exits(0);
    assert!(
        outcome.stdout.contains("`b->data[i] % 256` becomes `b->data[i] % 255`"),
        "{}",
        outcome.stdout
    );
    assert_eq!(mutants(&folder), ["b->data[i] % 255: missed"]);
    assert_eq!((folder.read("src/buf.c"), folder.read("get.log")), before);

    folder.edit("src/buf.c", "% 256", "& 255").edit("proofs/get_harness.c", SLACK, EXACT);
    folder.record("-- make -B").exits(0);
    assert_eq!(mutants(&folder), [""; 0], "they were made from other sources");
    mutate(&folder, "--function buf_get -- make").exits(0);
    let all = mutants(&folder);
    assert!(all.len() >= 4 && all.iter().all(|mutant| mutant.ends_with(": caught")), "{all:?}");
}

#[test]
#[ignore = "needs CBMC"]
fn a_copy_that_the_build_compiles_stands_for_its_original() {
    let folder = project();
    let copying = "proofs/buf.c: src/buf.c\n\tsed 's/^int /extern int /' $< >$@\n%.log:";
    folder.edit("Makefile", "_harness.c src/buf.c", "_harness.c proofs/buf.c");
    folder.edit("Makefile", "%.log:", copying).edit("proofs/get_harness.c", SLACK, EXACT);
    folder.record("-- make").exits(0);
    mutate(&folder, "--function buf_get -- make").exits(0);
    let all = mutants(&folder);
    assert!(!all.is_empty() && all.iter().all(|mutant| mutant.ends_with(": caught")), "{all:?}");
    folder.edit("src/buf.c", "& 255", "& 511");
    assert_eq!(folder.verdicts()[0], "proofs/get_harness unknown a result older than src/buf.c");
}

/// A proof of `int f(int n)` with this body.
fn single(body: &str) -> Folder {
    let folder = Folder::new();
    folder.write("f.c", format!("int f(int n) {{\n{body}\n}}\n"));
    folder.write(
        "f_harness.c",
        "int f(int);\nint main(void) {\n  __CPROVER_assert(f(1) || 1, \"any\");\n}\n",
    );
    folder.write("go", "grep -q 'n - 9' f.c && sleep 60\ncbmc f_harness.c f.c --unwind 4\ntrue");
    folder.record("-- sh go").exits(0);
    folder
}

#[test]
#[ignore = "needs CBMC"]
fn only_a_failing_check_catches_a_mutant() {
    for (body, expected) in [
        ("while (n < 4)\n  n++;\nreturn n;", "n <= 4: undecided: "),
        ("char *p = \"ab\", *q = p; return p - q;", "p + q: undecided: "),
        ("return n + 9;", "n - 9: undecided: TIMEOUT"),
    ] {
        let folder = single(body);
        mutate(&folder, "--function f --timeout 10 -- sh go").exits(0);
        let all = mutants(&folder);
        assert!(all.iter().any(|mutant| mutant.starts_with(expected)), "{all:?}");
    }
}

#[test]
#[ignore = "needs CBMC"]
fn a_solver_error_is_undecided_and_the_same_program_is_dropped() {
    let folder = single("#define IGNORE(x) 1\nint a = IGNORE(n < 2);\nreturn n + a;");
    folder.write("go", "grep -q 'n - a' f.c && X='--external-sat-solver false'\ncbmc f_harness.c f.c $X --no-simplify");
    let outcome = mutate(&folder, "--function f -- sh go").exits(0);
    assert!(outcome.stderr.contains("compiles to the same program"), "{}", outcome.stderr);
    let all = mutants(&folder);
    assert!(matches!(&all[..], [only] if only.starts_with("n - a: undecided")), "{all:?}");
}

#[test]
#[ignore = "needs CBMC"]
fn the_unchanged_copy_must_pass_and_names_must_fit() {
    let folder = single("return n + 1;");
    mutate(&folder, "--function f -- sh -c 'echo no licence; false'")
        .refuses(&["unchanged copy", "no licence"]);
    mutate(&folder, "--function g -- sh go").refuses(&["`g`"]);
    mutate(&folder, "--task g -- sh go").refuses(&["`g`"]);
}

#[test]
#[ignore = "needs CBMC"]
fn an_interrupt_keeps_the_outcome_so_far_and_leaves_no_copy() {
    let folder = single("return n + 9;");
    std::fs::create_dir(folder.join("tmp")).unwrap();
    let mut command = folder.command();
    command
        .args("mutate results --function f -j 1 -- sh go".split(' '))
        .env("TMPDIR", folder.join("tmp"));
    let mut child = command.spawn().unwrap();
    let outcomes = folder.join("results/proofwatch-mutants.json");
    wait_until(|| std::fs::read_to_string(&outcomes).is_ok_and(|text| text.contains("n + 8")));
    std::thread::sleep(Duration::from_millis(200));
    assert!(signal("TERM", child.id()));
    assert!(!child.wait().unwrap().success());
    assert_eq!(mutants(&folder), ["n + 8: missed"]);
    assert_eq!(std::fs::read_dir(folder.join("tmp")).unwrap().count(), 0);
}
