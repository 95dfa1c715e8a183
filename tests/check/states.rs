//! Nothing is called fixed without evidence, and nothing passes in silence.

use crate::check::project::{DRIVER, GIVE, TAKE, TAKE_AGAIN, assert_has, text, witness};
use crate::support::Folder;

fn with_known_bugs() -> Folder {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE, GIVE]), ("b", "true", &[])]).check("").exits(1);
    assert_eq!(folder.states(), ["a.c:5 new", "a.c:9 new", "b.c proof new"]);
    folder
}

#[test]
fn a_run_compared_with_itself_has_no_change() {
    let folder = with_known_bugs();
    folder.check("").exits(0);
    assert_eq!(folder.states(), ["a.c:5 unchanged", "a.c:9 unchanged", "b.c proof unchanged"]);
    assert_eq!(
        folder.summary(),
        "**proofwatch: no change.** Against the baseline. 2 known bugs and 1 proof are unchanged.\n"
    );
}

#[test]
fn a_timeout_is_no_fix_fails_once_and_leaves_its_bugs_known() {
    let folder = with_known_bugs();
    let id = folder.id_in("take");
    folder.verify(&[("a", "TIMEOUT", &[]), ("b", "TIMEOUT", &[])]).check("--commit 1111").exits(1);
    let undecided =
        ["a.c:5", "a.c:9", "b.c proof"].map(|place| format!("{place} undecided no-verdict"));
    assert_eq!(folder.states(), undecided);
    assert_eq!(folder.sarif_results("code-scanning.sarif").len(), 2);
    insta::assert_snapshot!(folder.summary());

    folder.check("--commit 2222").exits(0);
    assert_eq!(folder.states(), undecided);
    assert_eq!(folder.findings()[0]["since"], "1111");
    assert_has(&folder.summary(), "3 results are still undecided");

    folder.verify(&[("a", "false", &[TAKE, GIVE]), ("b", "true", &[])]).check("").exits(0);
    assert_eq!(folder.states(), ["a.c:5 unchanged", "a.c:9 unchanged", "b.c proof unchanged"]);
    assert_eq!(folder.id_in("take"), id);
}

#[test]
fn only_a_proof_is_a_fix() {
    let folder = with_known_bugs();
    folder.verify(&[("a", "false", &[GIVE]), ("b", "true", &[])]).check("").exits(0);
    assert_eq!(folder.states()[..2], ["a.c:5 absent not-reported", "a.c:9 unchanged"]);
    assert!(!folder.summary().to_lowercase().contains("fixed"));

    folder.verify(&[("a", "true", &[]), ("b", "true", &[])]).check("").exits(1);
    assert_eq!(folder.states()[..2], ["a.c proof new", "a.c:9 undecided same-sources"]);

    folder.edit("a.c", "count - n", "count - n / 2").check("").exits(0);
    assert_eq!(folder.states()[..2], ["a.c proof unchanged", "a.c:9 absent proved"]);
    assert_has(&folder.summary(), "1 bug fixed");
    assert!(folder.sarif_results("code-scanning.sarif").is_empty());
}

#[test]
fn a_task_that_left_no_result_is_neither_absent_nor_green() {
    let folder = with_known_bugs();
    folder.verify(&[("b", "true", &[])]).check("").exits(1);
    assert_eq!(folder.states()[..2], ["a.c:5 undecided not-run", "a.c:9 undecided not-run"]);

    folder.check("--drop-not-run").exits(0);
    assert_eq!(folder.states()[..2], ["a.c:5 absent removed", "a.c:9 absent removed"]);
}

#[test]
fn a_task_whose_file_is_gone_is_removed_and_not_fixed() {
    let folder = with_known_bugs();
    folder.remove("a.c").verify(&[("b", "true", &[])]).check("").exits(0);
    assert_eq!(folder.states()[..2], ["a.c:5 absent removed", "a.c:9 absent removed"]);
    assert!(!folder.summary().to_lowercase().contains("fixed"));
}

#[test]
fn a_verifier_that_stops_at_its_first_bug_may_mask_the_old_one() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[GIVE])]).check("").exits(1);
    folder.verify(&[("a", "false", &[TAKE])]).check("").exits(1);
    assert_eq!(folder.states(), ["a.c:5 new", "a.c:9 undecided masked"]);
    folder.verify(&[("a", "false", &[GIVE])]).check("").exits(0);
    assert_eq!(folder.states(), ["a.c:5 undecided masked", "a.c:9 unchanged"]);
}

#[test]
fn a_false_without_a_witness_is_a_finding_and_hides_no_known_one() {
    let folder = with_known_bugs();
    folder.verify(&[("a", "false", &[]), ("b", "false", &[])]).check("").exits(1);
    let expected = [
        "a.c:5 undecided unreadable",
        "a.c:9 undecided unreadable",
        "b.c proof absent violated",
        "b.c:null new",
    ];
    assert_eq!(folder.states(), expected);
}

#[test]
fn a_new_call_path_to_a_known_site_is_new() {
    let folder = with_known_bugs();
    folder
        .verify(&[("a", "false", &[TAKE, GIVE, TAKE_AGAIN]), ("b", "true", &[])])
        .check("")
        .exits(1);
    assert_eq!(folder.states()[..2], ["a.c:5 new", "a.c:5 unchanged"]);
    assert_has(&folder.summary(), "New path to a known site");
}

#[test]
fn a_truncated_witness_is_named_and_nothing_counts_as_fixed() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE]), ("b", "false", &[TAKE, GIVE])]).check("").exits(1);
    folder.verify(&[("a", "true", &[]), ("b", "false", &[TAKE, GIVE])]);
    let name = "results/ci.2030-01-01_10-00-00.files/b.c/1.graphml";
    let whole = folder.read(name);
    folder.write(name, &whole[..whole.len() - 60]).check("").refuses(&[name, "cut short"]);
    assert_eq!(text(&folder.diff()["problems"][0]["path"]), name);
    assert!(folder.states().iter().all(|row| !row.contains("absent")), "{:?}", folder.states());
    assert_has(&folder.summary(), "nothing counts as fixed");
}

#[test]
fn a_truncated_baseline_is_named_and_nothing_is_written() {
    let folder = with_known_bugs();
    let whole = folder.read("proofwatch-out/snapshot.json");
    folder.write("half.json", &whole[..whole.len() / 2]).verify(&[("a", "true", &[])]);
    folder
        .run("check results --baseline half.json --out next")
        .refuses(&["half.json", "cut short"]);
    assert!(!folder.join("next").exists());
}

#[test]
fn finding_nothing_is_an_error() {
    let folder = Folder::new();
    folder
        .write("results/notes.txt", "hello")
        .check("")
        .refuses(&["no verifier output", "results"]);
    folder.run("check nowhere").refuses(&["nowhere"]);
}

#[test]
fn expected_verdicts_do_not_fail_and_wrong_ones_are_reported() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE]), ("b", "true", &[])]);
    folder.edit(
        "results/ci.2030-01-01_10-00-00.results.xml",
        "<run ",
        "<run expectedVerdict=\"false\" ",
    );
    folder.check("").exits(0);
    assert_has(&folder.summary(), "`b` (unreach-call) is a missed bug");
    folder.check("--fail-on wrong-verdict").exits(1);
}

#[test]
fn fail_on_chooses_what_fails() {
    let folder = with_known_bugs();
    folder.check("--fail-on finding").exits(1);
    folder.verify(&[("a", "false", &[TAKE, GIVE]), ("b", "false", &[TAKE])]);
    let check =
        |options: &str| folder.run(&format!("check results --baseline baseline.json {options}"));
    check("--fail-on none").exits(0);
    check("--fail-on undecided").exits(0);
    check("--fail-on proof-lost").exits(1);
    folder.write("proofwatch.toml", "fail-on = [\"undecided\"]\n");
    check("").exits(0);
    check("--fail-on new").exits(1);
}

#[test]
fn a_bare_verdict_does_not_absorb_a_bug_that_has_a_trace() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[])]).check("").exits(1);
    folder.verify(&[("a", "false", &[TAKE])]).check("").exits(1);
    assert_eq!(folder.states(), ["a.c:5 new", "a.c:null absent not-reported"]);
}

#[test]
fn a_bare_verdict_after_a_timeout_fails_once() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE])]).check("").exits(1);
    folder.verify(&[("a", "TIMEOUT", &[])]).check("").exits(1);
    folder.verify(&[("a", "false", &[])]).check("").exits(1);
    folder.check("").exits(0);
}

#[test]
fn a_bug_that_was_renamed_during_a_timeout_is_known() {
    let folder = with_known_bugs();
    folder
        .edit("a.c", "take", "acquire")
        .verify(&[("a", "TIMEOUT", &[]), ("b", "true", &[])])
        .check("")
        .exits(1);
    folder
        .verify(&[("a", "false", &[&TAKE.replace("take", "acquire"), GIVE]), ("b", "true", &[])])
        .check("")
        .exits(0);
}

#[test]
fn another_set_of_hints_is_another_bug() {
    let folder = Folder::new();
    for (hints, expected) in
        [("4!lock1_is_held", 1), ("4!lock2_is_held", 1), ("4!lock2_is_held 4!irq", 1), ("4", 0)]
    {
        folder
            .verify(&[("a", "false", &[&format!("14>main 16>take {hints} 5"), GIVE])])
            .check("")
            .exits(expected);
    }
}

#[test]
fn a_second_bug_in_a_task_that_is_expected_to_fail_is_listed() {
    let folder = Folder::new();
    for witnesses in [&[TAKE][..], &[TAKE, GIVE]] {
        folder.verify(&[("a", "false", witnesses)]);
        folder.edit(
            "results/ci.2030-01-01_10-00-00.results.xml",
            "<run ",
            "<run expectedVerdict=\"false\" ",
        );
        folder.check("").exits(0);
    }
    assert_has(&folder.summary(), "**New, but expected:** failed assertion in `give`");
}

#[test]
fn a_compressed_copy_of_the_only_witness_is_no_second_trace() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[GIVE])]).check("").exits(1);
    let name = "results/ci.2030-01-01_10-00-00.files/a.c/0.graphml";
    folder
        .verify(&[("a", "false", &[TAKE])])
        .write(&format!("{name}.gz"), folder.read(name))
        .check("")
        .exits(1);
    assert_eq!(folder.states(), ["a.c:5 new", "a.c:9 undecided masked"]);
}

#[test]
fn a_baseline_that_contradicts_itself_is_refused() {
    let folder = with_known_bugs();
    folder.edit("proofwatch-out/snapshot.json", &folder.id_in("take"), &folder.id_in("give"));
    folder.check("").refuses(&["baseline.json", "two findings have the id"]);
}

#[test]
fn an_older_run_does_not_fill_in_for_a_task_that_the_newer_one_lacks() {
    let folder = with_known_bugs();
    let is_old = |folder: &Folder| {
        folder
            .edit("results/old/ci.2030-01-01_10-00-00.results.xml", "2030-01-01 ", "2029-01-01 ")
            .check("")
    };
    folder
        .verify(&[("b", "true", &[])])
        .verify_into("results/old", &[("a", "true", &[]), ("b", "true", &[])]);
    assert_has(&is_old(&folder).exits(1).stderr, "only in an older run");
    assert_eq!(folder.states()[0], "a.c:5 undecided not-run");

    // With no task in common, the two are shards.
    folder.edit("a.c", "count + n", "count + n / 2");
    is_old(folder.verify_into("results/old", &[("a", "true", &[])])).exits(0);
    assert_eq!(folder.states()[1], "a.c:5 absent proved");
}

#[test]
fn the_names_of_the_folders_around_the_results_hide_nothing() {
    for parent in ["results/ci.files/new", "results/old.logfiles/new"] {
        let folder = Folder::new();
        folder.verify_into(parent, &[("a", "false", &[TAKE]), ("b", "true", &[])]);
        folder.write("c.c", DRIVER).write("results/stray.logfiles/w.graphml", witness("c.c", GIVE));
        folder.check("").exits(1);
        assert_eq!(folder.states(), ["a.c:5 new", "b.c proof new", "c.c:9 new"]);
    }
}

#[test]
fn a_task_that_is_renamed_and_times_out_does_not_pass_for_removed() {
    let folder = with_known_bugs();
    let renamed = [("a", "false", &[TAKE, GIVE][..]), ("c", "TIMEOUT", &[])];
    folder.remove("b.c").verify(&renamed);
    folder.run("check results --baseline proofwatch-out --out dropped --drop-not-run").exits(1);
    assert_has(&folder.read("dropped/summary.md"), "1 proof removed, 1 task without a verdict");
    folder.check("").exits(1);
    assert_eq!(folder.states()[2], "b.c proof undecided not-run");
    assert_has(&folder.summary(), "under another name");

    folder.check("").exits(0);
    assert_eq!(folder.states()[2], "b.c proof absent removed");
}

#[test]
fn a_task_that_moved_with_its_neighbours_and_did_not_run_is_not_removed() {
    let folder = Folder::new();
    let before = [("old/a", "false", &[TAKE][..]), ("old/b", "true", &[]), ("old/c", "true", &[])];
    folder.verify(&before).check("").exits(1);
    folder.remove("old").write("test/new/a.c", DRIVER);
    folder.verify(&[("test/new/b", "true", &[])]).check("").exits(1);
    let expected = [
        "old/c.c proof absent removed",
        "test/new/a.c:5 undecided not-run",
        "test/new/b.c proof unchanged",
    ];
    assert_eq!(folder.states(), expected);
    folder.verify(&[("test/new/a", "false", &[TAKE]), ("test/new/b", "true", &[])]);
    folder.check("").exits(0);
}
