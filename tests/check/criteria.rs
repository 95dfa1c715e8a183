//! Choosing when two traces are one bug.

use crate::check::project::{TAKE, TAKE_AGAIN, assert_has, data, graphml};
use crate::support::Folder;

/// The same bug as `TAKE`, after a call that returns.
const AFTER_IDLE: &str = "14>main 15>idle 12 13<idle 16>take 4 5";
const AFTER_BOTH: &str = "14>main 15>idle 12 13<idle 17>give 8 10<give 18>take 4 5";
const WITH_NOTE: &str = "14>main 16>take 4!raised 5";
const WITH_OTHER_NOTE: &str = "14>main 16>take 4!lowered 5";

fn classes(witnesses: &[&str], options: &str) -> usize {
    let folder = Folder::new();
    folder.verify(&[("a", "false", witnesses)]).check(options).exits(1);
    let count = folder.findings().len();
    folder.check(options).exits(0);
    count
}

#[test]
fn conversions_and_comparisons() {
    for (witnesses, options, expected) in [
        ([TAKE, AFTER_IDLE], "", 1),
        ([TAKE, AFTER_IDLE], "--conversion call-tree", 2),
        ([TAKE, AFTER_IDLE], "--conversion call-tree --ignored-function idle", 1),
        ([TAKE, AFTER_IDLE], "--conversion call-tree --comparison include", 1),
        ([AFTER_IDLE, AFTER_BOTH], "--conversion call-tree --comparison include", 2),
        ([AFTER_IDLE, AFTER_BOTH], "--conversion call-tree --comparison partial-include", 1),
        (
            [AFTER_IDLE, AFTER_BOTH],
            "--conversion call-tree --comparison partial-include-ordered",
            1,
        ),
        ([TAKE, AFTER_IDLE], "--conversion model-functions", 1),
        ([TAKE, AFTER_IDLE], "--conversion model-functions --model-function id.*", 2),
        ([TAKE, AFTER_IDLE], "--conversion assignments", 2),
        ([TAKE, AFTER_IDLE], "--conversion assignments --comparison include-with-error", 1),
        ([TAKE, AFTER_IDLE], "--conversion conditions", 1),
        ([TAKE, AFTER_IDLE], "--conversion full", 2),
        ([TAKE, TAKE], "--conversion full", 1),
        ([TAKE, TAKE], "--comparison none", 2),
        ([TAKE, TAKE_AGAIN], "", 2),
        ([TAKE, TAKE_AGAIN], "--conversion hints", 1),
        ([TAKE, WITH_NOTE], "", 1),
        ([WITH_NOTE, WITH_OTHER_NOTE], "", 2),
        ([WITH_NOTE, WITH_OTHER_NOTE], "--conversion hints", 2),
        ([WITH_NOTE, WITH_OTHER_NOTE], "--conversion call-tree", 1),
    ] {
        assert_eq!(classes(&witnesses, options), expected, "{witnesses:?} {options}");
    }
}

#[test]
fn thread_similarity_lets_some_threads_differ() {
    let folder = Folder::new();
    for (name, bystander) in [("a", "log"), ("b", "poll")] {
        let call = |thread, function| {
            data("startline", 1) + &data("threadId", thread) + &data("enterFunction", function)
        };
        let steps = [
            call(0, "main"),
            call(1, "run"),
            call(1, bystander),
            call(0, "work"),
            data("startline", 7),
        ];
        folder.write(&format!("results/{name}.graphml"), graphml("a.c", &steps));
    }
    for (percent, expected) in [(100, 2), (30, 1)] {
        folder
            .run(&format!("check results --conversion call-tree --thread-similarity {percent}"))
            .exits(1);
        assert_eq!(folder.findings().len(), expected);
    }
}

#[test]
fn the_configuration_sets_criteria_per_property_and_flags_win() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE, AFTER_IDLE])]);
    for (property, options, expected) in [
        ("unreach-call", "", 2),
        ("no-overflow", "", 1),
        ("unreach-call", "--conversion call-paths", 1),
    ] {
        folder.write(
            "proofwatch.toml",
            format!("[criteria-for.{property}]\nconversion = \"call-tree\"\n"),
        );
        folder.run(&format!("check results {options}")).exits(1);
        assert_eq!(folder.findings().len(), expected);
    }
}

#[test]
fn a_misspelt_name_is_an_error() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE])]);
    folder.check("--conversion call-tre").refuses(&["call-tree"]);
    folder.check("--model-function (").refuses(&["("]);
    for (config, hint) in [
        ("[criteria]\nconversion = \"calltree\"", "call-tree"),
        ("[criteria]\nconvertion = \"full\"", "conversion"),
        ("\n[criteria-for.unreach]", "unreach-call"),
        ("[criteria]\nthread-similarity = 0", "1 to 100"),
    ] {
        folder.write("proofwatch.toml", config).check("").refuses(&[
            "proofwatch.toml",
            "line 2",
            hint,
        ]);
    }
}

#[test]
fn a_baseline_with_other_criteria_is_compared_by_call_paths_with_a_warning() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE])]).check("--conversion hints").exits(1);
    let outcome = folder.verify(&[("a", "false", &[TAKE, TAKE_AGAIN])]).check("").exits(1);
    assert_has(&outcome.stderr, "other criteria");
    assert_eq!(folder.states(), ["a.c:5 new", "a.c:5 unchanged"]);
}

#[test]
fn users_can_name_their_own_assert_helpers() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE])]).run("check results --assert-function take").exits(1);
    assert_eq!(folder.states(), ["a.c:16 new"]);
}
