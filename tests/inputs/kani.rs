//! Kani's log, in the forms in which it reaches a check. We wrote the sample.

use crate::check::project::assert_has;
use crate::inputs::results::{items, outline, sample};
use crate::support::Folder;

pub fn project(log: &str) -> Folder {
    let folder = Folder::new();
    folder.write("Cargo.toml", "[package]\nname = \"middle\"\n");
    folder.write("src/lib.rs", sample("kani/lib.rs")).write("results/kani.log", log);
    folder
}

pub fn passing() -> String {
    let log = sample("kani/kani.log").replace("FAILURE", "SUCCESS");
    log[..log.find(" ** 1 of").unwrap()].to_owned()
        + " ** 0 of 2 failed\n\nVERIFICATION:- SUCCESSFUL\n"
}

#[test]
fn a_failed_check_is_a_bug_at_its_line() {
    let folder = project(&sample("kani/kani.log"));
    folder.check("").exits(1);
    insta::assert_snapshot!(folder.summary());
}

#[test]
fn colours_time_stamps_and_the_terse_form_change_nothing() {
    let log = sample("kani/kani.log");
    let stamped: String =
        log.lines().map(|line| format!("2030-01-02T03:04:05.1234567Z {line}\r\n")).collect();
    let coloured =
        log.replace("FAILURE", "\x1b[31mFAILURE\x1b[0m").replace("FAILED", "\x1b[31mFAILED\x1b[0m");
    let terse = log[..log.find("CBMC").unwrap()].to_owned()
        + "\nVERIFICATION RESULT:\n"
        + &log[log.find(" ** 1").unwrap()..];
    for other in [stamped, coloured, terse, format!("   Compiling middle\n{log}done\n")] {
        let folder = project(&log);
        folder.check("").exits(1);
        folder.write("results/kani.log", &other).check("").exits(0);
        assert_eq!(
            items(&folder.diff()["findings"]).map(|finding| &finding["state"]).collect::<Vec<_>>(),
            ["unchanged"],
            "{other}"
        );
    }
}

#[test]
fn a_bug_is_fixed_by_its_code_and_not_by_an_assumption() {
    let fixes =
        [("(low + high) / 2", "low + (high - low) / 2", true), ("low <= high", "high < 9", false)];
    for (old, new, is_fix) in fixes {
        let folder = project(&sample("kani/kani.log"));
        folder.check("").exits(1);
        folder.edit("src/lib.rs", old, new).write("results/kani.log", passing());
        folder.check("--fail-on strict").exits(i32::from(!is_fix));
        assert_eq!(folder.findings()[0]["reason"] == "proved", is_fix, "{new}");
    }
}

#[test]
fn a_proof_that_kani_still_passes_can_fail_the_gate() {
    let unreachable = passing().replace("Status: SUCCESS", "Status: UNREACHABLE");
    let compile_error = "Kani Rust Verifier 0.68.0 (cargo plugin)\nerror[E0425]: cannot find value `x`\nerror: could not compile `middle`\n";
    let cut_short = passing()[..passing().find("RESULTS").unwrap()].to_owned();
    for log in [&unreachable, compile_error, &cut_short] {
        let folder = project(&passing());
        folder.check("").exits(0);
        folder.write("results/kani.log", log).check("").exits(1);
        assert_eq!(folder.diff()["proofs"][0]["state"], "undecided", "{log}");
    }
}

#[test]
fn playback_gives_the_inputs_by_name_and_its_test() {
    let playback = "Concrete playback unit test for `proofs::middle_is_between`:\n```\n#[test]\nfn again() {\n    let concrete_vals = vec![\n        // 128\n        vec![128],\n        // 255\n        vec![255],\n    ];\n}\n```\nManual";
    let log = sample("kani/kani.log").replace("Manual", playback);
    let folder = project(&log);
    let inputs = "let low: u8 = kani::any(); let high: u8 = kani::any();";
    folder.edit("src/lib.rs", "let (low, high): (u8, u8) = (kani::any(), kani::any());", inputs);
    folder.check("").exits(1);
    for part in ["`low = 128`, `high = 255`", "fn again()"] {
        assert_has(&folder.summary(), part);
    }
}

#[test]
fn an_edit_of_the_failing_assertion_is_no_fix() {
    let log = sample("kani/kani.log").replace("FAILURE", "SUCCESS");
    let (old, new) = ("high) <= high", "high) != 7");
    let (before, assertion) = log.split_at(log.find("Check 2").unwrap());
    let failing = before.to_owned() + &assertion.replacen("SUCCESS", "FAILURE", 1);
    let folder = project(&failing);
    folder.check("").exits(1);
    folder.edit("src/lib.rs", old, new).write("results/kani.log", passing().replace(old, new));
    folder.check("--fail-on strict").exits(1);
    assert_eq!(folder.findings()[0]["reason"], "check-deleted");
    assert_has(&folder.summary(), "in place of `middle(low, high) <= high`");
}

#[test]
fn harnesses_of_one_name_are_told_apart_by_their_crates() {
    let run = |package: &str, verdict: &str| {
        format!(
            "Checking harness entry...\nReading GOTO program from file target/{package}-57e4_entry.out\n\
             VERIFICATION:- {verdict}\n"
        )
    };
    let folder = Folder::new();
    for package in ["one", "two"] {
        folder.write(&format!("{package}/Cargo.toml"), format!("[package]\nname = '{package}'\n"));
        folder.write(&format!("{package}/src/lib.rs"), "#[kani::proof]\nfn entry() {}\n");
    }
    let (one, two) = (run("one", "SUCCESSFUL"), run("two", "FAILED (encountered no panics)"));
    folder.write("results/kani.log", format!("{one}{two}")).check("").exits(1);
    folder.write("results/kani.log", format!("{two}{one}")).check("").exits(0);
    assert_eq!(folder.findings()[0]["task"], "two::entry");
}

#[test]
fn failures_without_any_position_stay_apart() {
    let failed = |condition: &str| format!("Failed Checks: assertion failed: {condition}\n");
    let log =
        format!("Checking harness h...\n{}{}\nVERIFICATION:- FAILED\n", failed("a"), failed("b"));
    let folder = project(&log);
    folder.check("").exits(1);
    assert_eq!(folder.findings().len(), 2);
    assert!(!folder.summary().contains("(in )"));
}

#[test]
fn a_run_that_was_killed_names_the_harnesses_that_it_never_got_to() {
    let folder = project(&passing()[..passing().find("RESULTS").unwrap()]);
    let more = ["a", "b", "c"].map(|name| format!("#[kani::proof]\nfn {name}() {{}}\n"));
    folder.write("src/more.rs", more.concat()).check("").exits(0);
    assert_has(&folder.summary(), "4 tasks without a verdict");
}

/// What a check makes of one harness whose result is `body`.
fn outcome(body: &str) -> String {
    let folder = project(&format!("Checking harness proofs::middle_is_between...\n{body}\n"));
    folder.check("--fail-on none").exits(0);
    outline(&folder, "proofwatch-out").replace("middle::proofs::middle_is_between ", "")
}

fn failed(message: &str, file: &str, function: &str) -> String {
    format!("Failed Checks: {message}\n File: \"{file}\", line 2, in {function}\n")
}

#[test]
fn a_failure_that_shows_no_bug_is_no_verdict() {
    let overflow = failed("attempt to add with overflow", "src/lib.rs", "middle");
    let missing = "Function `ticks` with missing definition is unreachable";
    for (body, status) in [
        (String::new(), "names no failed check"),
        (" ** 0 of 3 failed".to_owned(), "names no failed check"),
        ("Check 1: middle.assertion.1\n\t - Status: ERROR".to_owned(), "the solver gave no answer"),
        ("CBMC did not finish its list".to_owned(), "CBMC did not finish"),
        (format!("{overflow}\nerror: the solver backend does not"), "ignored a quantifier"),
        (failed(missing, "src/lib.rs", "ticks"), "`ticks` with missing definition"),
    ] {
        let outcome = outcome(&format!("{body}\nVERIFICATION:- FAILED"));
        assert!(outcome.starts_with("unknown") && outcome.lines().count() == 1, "{outcome}");
        assert_has(&outcome, status);
    }
}

#[test]
fn a_loop_that_is_cut_off_is_no_proof_unless_an_unwinding_check_guards_it() {
    let warning = "**** WARNING: Use --unwinding-assertions to obtain sound verification results";
    let rest = "Not unwinding loop f.0 iteration 2\nVERIFICATION:- SUCCESSFUL";
    assert_eq!(outcome(rest), "true");
    assert_has(&outcome(&format!("{warning}\n{rest}")), "unknown bound too small");
}

#[test]
fn a_failure_in_another_crates_lib_rs_is_not_placed_in_ours() {
    for (file, function, line) in [
        ("/usr/local/cargo/registry/src/index-0123456789abcdef/stack-1.2.0/src/lib.rs", "push", 10),
        ("/home/ci/stack/src/lib.rs", "stack::push", 10),
        ("../stack/src/lib.rs", "stack::push", 10),
        ("/home/ci/middle/src/lib.rs", "middle", 2),
    ] {
        let failure = failed("attempt to add with overflow", file, function);
        let outcome = outcome(&format!("{failure}VERIFICATION:- FAILED"));
        assert_has(&outcome, &format!("src/lib.rs:{line} "));
    }
}

#[test]
fn the_clauses_of_a_loop_and_the_assertions_of_a_macro_are_bugs_of_their_own() {
    let step = "Check invariant after step for loop middle.0";
    let entry = "Check invariant before entry for loop middle.0";
    for (messages, property) in
        [([step, entry], "correct-annotations"), (["in range"; 2], "unreach-call")]
    {
        let failures = messages.map(|message| failed(message, "src/lib.rs", "middle")).concat();
        let finding = format!("\n  new {property} src/lib.rs:2 middle");
        assert_eq!(
            outcome(&(failures + "VERIFICATION:- FAILED")),
            format!("false{finding}{finding}")
        );
    }
}

#[test]
fn a_thread_may_be_named_on_every_line() {
    let log = sample("kani/kani.log");
    let (run, summary) = log.split_at(log.find("Manual").unwrap());
    let threaded: String = run.lines().skip(1).map(|line| format!("Thread 3: {line}\n")).collect();
    let folder = project(&log);
    folder.check("").exits(1);
    folder.write("results/kani.log", threaded + summary).check("").exits(0);
    assert_eq!(folder.findings()[0]["location"]["line"], 2);
}

#[test]
fn a_run_that_gets_to_no_harness_says_why() {
    for (lines, reason) in [
        ("No proof harnesses (functions with #[kani::proof]) were found to verify.", "no harness"),
        ("error: rustc 1.93.0 is not supported\nerror: Failed to execute cargo", "rustc 1.93.0"),
        ("error[E0425]: cannot find value\nerror: could not compile `middle`", "cannot find value"),
    ] {
        let folder = project(&format!("Kani Rust Verifier 0.68.0 (cargo plugin)\n{lines}\n"));
        folder.check("--fail-on strict").exits(1);
        assert_has(&folder.summary(), reason);
    }
}

#[test]
fn a_method_is_part_of_a_proof_only_if_the_harness_can_have_a_value_of_its_type() {
    let source = "
pub struct Ring { inner: Slots }
pub struct Slots(u8);
pub struct Other(u8);
impl Ring { pub fn is_valid(&self) -> bool { self.inner.len() < 9 } }
impl Slots { fn len(&self) -> u8 { self.0 + 1 } }
impl Other { fn len(&self) -> u8 { self.0 + 2 } }
#[cfg(kani)]
mod proofs {
    use super::*;
    struct Model;
    impl Iterator for Model { type Item = u8; fn next(&mut self) -> Option<u8> { Some(5) } }
    impl kani::Arbitrary for Other { fn any() -> Self { Other(kani::any_where(|n: &u8| *n < 7)) } }
    #[kani::proof]
    fn middle_is_between() {
        let ring: Ring = kani::any();
        kani::assume(ring.is_valid());
        let untyped = kani::any();
        assert!(untyped || Model.take(2).count() == 2);
    }
}";
    let log = "Checking harness proofs::middle_is_between...\n ** 0 of 2 failed\nVERIFICATION:- SUCCESSFUL\n";
    for (old, new, is_edited) in [
        ("+ 1", "* 2", true),
        ("+ 2", "* 2", false),
        ("< 7", "< 3", false),
        ("Some(5)", "None", true),
    ] {
        let folder = project(log);
        folder.write("src/lib.rs", source).check("").exits(0);
        folder
            .edit("src/lib.rs", old, new)
            .check("--fail-on edited,weakened")
            .exits(i32::from(is_edited));
    }
}

#[test]
fn a_variable_that_only_an_assumption_reads_is_part_of_that_assumption() {
    let folder = project(&passing());
    let inputs = "let (low, high): (u8, u8) = (kani::any(), kani::any());";
    folder.edit("src/lib.rs", inputs, "let low: u8 = kani::any(); let high: u8 = kani::any();");
    folder.check("").exits(0);
    let added = "kani::assume(low <= high); let half = middle(low, low); kani::assume(half < 9);";
    folder.edit("src/lib.rs", "kani::assume(low <= high);", added).check("").exits(1);
    assert_has(&folder.summary(), "now assumes `half < 9`");
}

#[test]
fn a_bug_stays_known_when_its_statement_moves_into_a_new_function() {
    let log = sample("kani/kani.log");
    for (left_behind, exit) in [("half(low, high)", 0), ("(low + high) / 2", 1)] {
        let folder = project(&log);
        folder.check("").exits(1);
        folder.edit("src/lib.rs", "pub fn middle", "fn half");
        let old = format!("pub fn middle(low: u8, high: u8) -> u8 {{\n    {left_behind}\n}}\n");
        folder.write("src/lib.rs", folder.read("src/lib.rs") + &old);
        let moved =
            log.replace("function middle\n", "function half\n").replace("in middle\n", "in half\n");
        folder
            .write("results/kani.log", moved.replace(": middle.", ": half."))
            .check("")
            .exits(exit);
        assert_eq!(folder.diff()["counts"]["new"], exit);
    }
}

#[test]
fn a_harness_for_another_target_is_not_missing_and_scope_names_it() {
    let folder = project(&passing());
    let other = "#[cfg(target_arch = \"arm\")]\n#[kani::proof]\nfn on_arm() {}\n";
    folder.write("src/lib.rs", sample("kani/lib.rs") + other).check("--fail-on strict").exits(0);
    let shown = folder.run("scope").exits(0).stdout;
    assert_has(shown.split_once("not run by this job").unwrap().1, "middle::on_arm");
}
