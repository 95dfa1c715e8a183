//! Which edits of Rust code keep a Kani finding known, and which must not.

use crate::support::{Folder, fixture};

/// In the sources of these tests, it stands before each expression that overflows.
const FAULT: &str = "/*!*/";

/// Writes `source`, and the log of a run that fails at each of its faults in `function`.
fn verify(folder: &Folder, source: &str, function: &str) {
    let mut checks = String::new();
    for (line, text) in (1..).zip(source.lines()) {
        let Some(offset) = text.find(FAULT) else { continue };
        checks += &format!(
            "Check {line}: {function}.assertion.{line}\n\t - Status: FAILURE\n\t \
             - Description: \"attempt to add with overflow\"\n\t \
             - Location: src/lib.rs:{line}:{} in function {function}\n\n",
            offset + 1
        );
    }
    let log = format!("Checking harness check...\n\nRESULTS:\n{checks}\nVERIFICATION:- FAILED\n");
    folder.write("Cargo.toml", "[package]\nname = \"sample\"\n");
    folder.write("src/lib.rs", source.replace(FAULT, "")).write("results/kani.log", log);
}

/// How many findings are new when the function `sum` with the `old` body gets the `new` one.
fn new_findings(old: &str, new: &str) -> u64 {
    let function = |body: &str| format!("fn sum(a: u8, b: u8) -> u8 {{\n{body}\n}}\n");
    new_after((&function(old), "sum"), (&function(new), "sum"))
}

fn new_after(old: (&str, &str), new: (&str, &str)) -> u64 {
    let folder = Folder::new();
    verify(&folder, old.0, old.1);
    folder.check("--fail-on none").exits(0);
    verify(&folder, new.0, new.1);
    folder.check("--fail-on none").exits(0);
    folder.diff()["counts"]["new"].as_u64().unwrap()
}

#[test]
fn an_edit_around_the_faulty_expression_keeps_the_bug_known() {
    for (old, new) in [
        ("let n = /*!*/a + b as u8;\nn", "let n = /*!*/a + b;\nn"),
        ("let mut n = a;\n/*!*/n += b.len();\nn", "let mut n = a;\n/*!*/n += b.size();\nn"),
        ("if a > 0 {\n/*!*/a + b\n} else {\n0\n}", "if a > 0 { /*!*/a + b } else { 0 }"),
        ("match a {\n0 => 1,\nn => twice(/*!*/n + b),\n}", "let n = a;\ntwice(/*!*/n + b)"),
        (
            "each!(i, {\nlog(i);\nlet n = /*!*/a + b;\n});\n0",
            "each!(i, {\nstart(a, b, i);\nstep(i, 1, 2, 3);\nlet n = /*!*/a + b;\nend(n);\n});\n0",
        ),
    ] {
        assert_eq!(new_findings(old, new), 0, "{new}");
    }
}

#[test]
fn another_statement_that_fails_is_a_new_bug() {
    for (old, new) in [
        (
            "each!(i, {\nlet n = /*!*/a + b;\n});\n0",
            "each!(i, {\nlet n = a + b;\nlet m = /*!*/b + i;\n});\n0",
        ),
        (
            "let mut n = get(/*!*/a + b);\nstep();\nn = get(a + b);\nn",
            "let mut n = get(a + b);\nstep();\nn = get(/*!*/a + b, 1);\nn",
        ),
        (
            "let (mut n, mut m) = (a, a);\n/*!*/n += b;\nn",
            "let (mut n, mut m) = (a, a);\n/*!*/m += b;\nn",
        ),
    ] {
        assert_eq!(new_findings(old, new), 1, "{new}");
    }
}

/// A finding keeps only the statements near it, so it cannot see that its own is still there.
#[test]
fn a_like_statement_far_away_in_a_long_function_is_a_new_bug() {
    let arm = |test: &str, sum: &str| format!("if {test} {{\nlet n = get({sum});\nlog(n);\n}}\n");
    let middle: String = (0..300).map(|number| format!("step({number});\n")).collect();
    let old = arm("a == 1", "/*!*/a + b") + &middle;
    let new = arm("a == 1", "a + b") + &middle + &arm("b > 2", "/*!*/a + b, 1");
    assert_eq!(new_findings(&old, &new), 1);
    assert_eq!(new_findings(&old, &(arm("a == 1", "/*!*/a + b, 1") + &middle)), 0);
}

#[test]
fn a_function_that_becomes_a_method_keeps_its_bug() {
    let function = "fn sum(a: u8, b: u8) -> u8 {\nlet n = /*!*/a + b;\nn / 2\n}\n";
    let method = format!("struct Pair;\nimpl Pair {{\n{function}}}\n");
    assert_eq!(new_after((function, "sum"), (&method, "Pair::sum")), 0);
    let copied = function.replace(FAULT, "") + &method;
    assert_eq!(new_after((function, "sum"), (&copied, "Pair::sum")), 1);
}

/// Version 2 had a whole macro for one statement, and took an arm's pattern for its expression.
#[test]
fn findings_of_version_2_stay_known_although_they_are_placed_better_now() {
    let sample = |name: &str| std::fs::read_to_string(fixture("formats/v2").join(name)).unwrap();
    let folder = Folder::new();
    verify(&folder, &sample("kani-source.rs"), "sum");
    folder.write("v2.json", sample("kani-snapshot.json"));
    folder.run("check results --baseline v2.json").exits(0);
    let states: Vec<_> = folder.findings().iter().map(|found| found["state"].clone()).collect();
    assert_eq!(states, ["unchanged"; 3]);
}
