//! The comment stays short, and the comment, the terminal and the page count alike.

use serde_json::json;

use super::{PAGE, Page, items};
use crate::support::{Folder, fixture};

const CHECKS: usize = 400;
const MAX_BYTES: usize = 12_000;
const BANNER: &str = "CBMC version 6.6.0 (cbmc-6.6.0) 64-bit x86_64 linux\n";

/// A log in which every assertion of the program has this status.
fn log(status: &str, verdict: &str) -> String {
    let check = |number| {
        format!("[main.assertion.{number}] line {} assertion n != {number}: {status}\n", number + 1)
    };
    let checks: String = (1..=CHECKS).map(check).collect();
    format!("{BANNER}** Results:\nmain.c function main\n{checks}VERIFICATION {verdict}\n")
}

fn comment_after(baseline: &str) -> (String, String, Page) {
    let folder = Folder::new();
    let assertions: String =
        (1..=CHECKS).map(|number| format!("  assert(n != {number});\n")).collect();
    folder.write("main.c", format!("int main(int n) {{\n{assertions}}}\n"));
    folder
        .write("results/main/cbmc.log", baseline)
        .run("check results --out before --fail-on none");
    folder.write("results/main/cbmc.log", log("FAILURE", "FAILED"));
    let printed =
        folder.run("check results --baseline before/snapshot.json --html").exits(1).stdout;
    (folder.read("proofwatch-out/summary.md"), printed, Page::of(&folder.read(PAGE)))
}

#[test]
fn bugs_of_a_task_that_had_no_verdict_are_one_entry_that_says_so() {
    let (comment, printed, page) = comment_after(BANNER);
    assert!(comment.len() < MAX_BYTES, "{}", comment.len());
    assert_eq!(comment.matches("**New:").count(), 1, "{comment}");
    assert!(
        comment.contains("**The baseline had no verdict, and 400 checks now fail**"),
        "{comment}"
    );
    assert!(printed.contains("the baseline had no verdict"), "{printed}");
    let new = &page.the("index")["sections"][0];
    assert_eq!((&new["count"], &new["rows"][0]["had_no_verdict"]), (&json!(CHECKS), &json!(true)));
}

#[test]
fn bugs_of_an_unknown_cause_fit_the_room_of_one_cause() {
    let (comment, ..) = comment_after(&log("SUCCESS", "SUCCESSFUL"));
    assert!(comment.len() < MAX_BYTES, "{}", comment.len());
    assert!(comment.contains("400 new bugs") && comment.contains("proofwatch mark "), "{comment}");
    assert!(
        comment.contains("The other new bugs") && comment.contains("more entries"),
        "{comment}"
    );
}

#[test]
fn a_slower_machine_is_one_line_and_so_are_many_timeouts() {
    let folder = Folder::new();
    let check = |status: &str, seconds: usize, options: &str| {
        let run = |number: usize| {
            let columns = format!(
                r#"<column title="status" value="{status}"/><column title="cputime" value="{}s"/>"#,
                seconds + number
            );
            format!(r#"<run name="task{number}.c" properties="unreach-call">{columns}</run>"#)
        };
        let runs: String = (0..55).map(run).collect();
        folder.write(
            "results/ci.results.xml",
            format!(r#"<result benchmarkname="ci" tool="Prover">{runs}</result>"#),
        );
        folder.run(&format!("check results {options}")).stdout
    };
    check("true", 20, "--out before");
    let printed = check("true", 200, "--baseline before/snapshot.json");
    assert_eq!(printed.matches("resources:").count(), 1, "{printed}");
    let comment = folder.read("proofwatch-out/summary.md");
    assert_eq!(comment.matches("**Resources:** each of 55 tasks").count(), 1, "{comment}");

    check("TIMEOUT", 900, "--baseline before/snapshot.json");
    let comment = folder.read("proofwatch-out/summary.md");
    assert_eq!(comment.matches("**Proof lost:**").count(), 1, "{comment}");
    assert!((0..55).all(|number| comment.contains(&format!("`task{number}`"))), "{comment}");
}

#[test]
fn a_proof_that_turned_vacuous_is_told_once_with_its_cause() {
    let (base, folder) =
        (Folder::copy_of(&fixture("frame/base")), Folder::copy_of(&fixture("frame/head")));
    base.run("check results").exits(0);
    folder.write("baseline.json", base.read("proofwatch-out/snapshot.json"));
    let printed = folder.run("check results --baseline baseline.json --html").exits(1).stdout;
    let comment = folder.read("proofwatch-out/summary.md");
    for (text, name) in [(&comment, ":** `sum`"), (&printed, ": sum")] {
        let lines: Vec<&str> = text.lines().filter(|line| line.contains(name)).collect();
        assert!(
            matches!(lines[..], [only] if only.contains("gets to no check") && only.contains("now assumes")),
            "{text}"
        );
    }
    let page = Page::of(&folder.read(PAGE));
    let listed = items(&page.the("index")["sections"]).filter(|section| section["count"] != 0);
    let counts: Vec<_> = listed.map(|section| json!([section["kind"], section["count"]])).collect();
    assert_eq!(counts, [json!(["new", 1]), json!(["proofs_lost", 2])]);
    assert!(comment.starts_with("### proofwatch: 1 new bug, 2 proofs lost"), "{comment}");
}

#[test]
fn no_output_imports_one_that_imports_it() {
    let source = fixture("../src/output");
    let name = |path: &std::path::Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let entries = std::fs::read_dir(&source).unwrap().map(|entry| entry.unwrap().path());
    let modules: Vec<_> = entries.filter(|path| name(path) != "mod").collect();
    let imports = |module: &std::path::PathBuf| -> Vec<String> {
        let prefix = if module.is_dir() { "crate::output" } else { "super" };
        let paths = regex::Regex::new(&format!(r"{prefix}::(\w+|\{{[^}}]*\}})")).unwrap();
        let files = walkdir::WalkDir::new(module).into_iter().flatten();
        let code: String =
            files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect();
        let lists = paths.captures_iter(&code).map(|found| found[1].to_owned()).collect::<Vec<_>>();
        lists
            .iter()
            .flat_map(|list| list.split(['{', '}', ',', ' ', '\n']))
            .map(str::to_owned)
            .collect()
    };
    let mut left: Vec<(String, Vec<String>)> =
        modules.iter().map(|module| (name(module), imports(module))).collect();
    let is_leaf = |left: &[(String, Vec<String>)], (own, imports): &(String, Vec<String>)| {
        left.iter().all(|(other, _)| other == own || !imports.contains(other))
    };
    while let Some(leaf) = left.iter().position(|module| is_leaf(&left, module)) {
        left.remove(leaf);
    }
    assert_eq!(left.iter().map(|(name, _)| name).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_failure_in_rusts_library_has_the_logs_position_where_there_are_no_sources() {
    let log = "Kani Rust Verifier 0.65.0 (cargo plugin)
Checking harness get...

RESULTS:
Check 1: core::option::unwrap_failed.assertion.1
\t - Status: FAILURE
\t - Description: \"called `Option::unwrap()` on a `None` value\"
\t - Location: ../lib/rustlib/src/rust/library/core/src/option.rs:2040:5 in function core::option::unwrap_failed

SUMMARY:
 ** 1 of 1 failed

VERIFICATION:- FAILED
";
    let folder = Folder::new();
    folder.write("results/kani.log", log).run("check results").exits(1);
    let comment = folder.read("proofwatch-out/summary.md");
    assert!(comment.contains("unwrap_failed at option.rs:2040"), "{comment}");
}
