//! Triage: what marks do to a check.

use insta::assert_snapshot;

use crate::check::project::{GIVE, TAKE, TAKE_AGAIN, assert_has, list, text};
use crate::support::Folder;

pub const FILE: &str = ".proofwatch/marks.toml";

pub fn with_two_bugs() -> Folder {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE, GIVE])]).check("").exits(1);
    folder
}

impl Folder {
    pub fn mark(&self, function: &str, options: &str) -> &Self {
        self.run(&format!("mark {} --reason why {options}", &self.id_in(function)[..5])).exits(0);
        self
    }

    fn standings(&self) -> Vec<String> {
        let mut all: Vec<_> = list(&self.diff()["marks"])
            .iter()
            .map(|mark| text(&mark["standing"]).to_owned())
            .collect();
        all.sort();
        all
    }
}

#[test]
fn marked_findings_pass_and_hidden_ones_leave_the_uploads() {
    let folder = with_two_bugs();
    folder.mark("take", "--as bug").mark("give", "--as false-alarm").run("check results").exits(0);
    assert_eq!(folder.states(), ["a.c:5 new bug", "a.c:9 new false-alarm"]);
    let suppressions = |result: &serde_json::Value| list(&result["suppressions"]).len();
    assert_eq!(
        folder.sarif_results("results.sarif").iter().map(suppressions).collect::<Vec<_>>(),
        [0, 1]
    );
    assert_eq!(folder.sarif_results("code-scanning.sarif").len(), 1);
    assert_eq!(list(&folder.json("proofwatch-out/gl-code-quality.json")).len(), 1);
    assert!(!folder.read("proofwatch-out/junit.xml").contains("give"));
    assert_has(&folder.summary(), "1 finding is hidden by marks");
}

#[test]
fn the_comment_lists_a_mark_when_it_is_added_or_silences_more() {
    let folder = with_two_bugs();
    folder.mark("take", "--as bug").check("").exits(0);
    assert_snapshot!(folder.summary());
    folder.mark("take", "--as bug --status reported --tag io").check("").exits(0);
    assert_has(&folder.summary(), "no change");
    folder.mark("take", "--as accepted").check("").exits(0);
    assert_has(&folder.summary(), "1 mark added");
}

#[test]
fn the_command_in_the_comment_works_without_the_run() {
    let ci = with_two_bugs();
    let summary = ci.summary();
    let command = summary.lines().find(|line| line.starts_with("proofwatch mark")).unwrap();
    let laptop = Folder::new();
    let binary = env!("CARGO_BIN_EXE_proofwatch");
    let script = format!("proofwatch() {{ \"$0\" \"$@\"; }}\n{command}");
    let shell = std::process::Command::new("sh")
        .current_dir(laptop.path())
        .args(["-c", &script, binary])
        .output();
    assert!(shell.unwrap().status.success());
    ci.write(FILE, laptop.read(FILE)).run("check results").exits(1);
    assert_eq!(ci.states(), ["a.c:5 new bug", "a.c:9 new"]);
    let file = laptop.read(FILE);
    assert_snapshot!(file[file.find("[mark.").unwrap()..].split("\n\n").next().unwrap());
}

#[test]
fn words_need_the_whole_id_and_one_task_and_may_be_pasted() {
    let folder = Folder::new();
    let mark = |rest: &str| folder.run(&format!("mark --as bug --reason why {rest}"));
    mark("88bf --task t").refuses(&["all its 12 digits"]);
    mark("88bf2b95e00e --task t*").refuses(&["the one task"]);
    mark("88bf2b95e00e --task a@\u{2060}b --expression c=='@\u{2060}'").exits(0);
    assert_has(&folder.read(".proofwatch/marks.toml"), "[\"a@b\"]\nexpression = \"c=='@'\"");
}

#[test]
fn a_mark_does_not_move_to_another_path_or_to_a_copy_of_its_line() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE])]).check("").exits(1);
    folder.mark("take", "--as accepted").check("").exits(0);
    folder.verify(&[("a", "false", &[TAKE_AGAIN])]).run("check results --out other").exits(1);
    folder.edit("a.c", "take(4)", "take(input())");
    folder.verify(&[("a", "false", &[TAKE, TAKE_AGAIN])]).check("").exits(1);
    assert_eq!(folder.states(), ["a.c:5 new", "a.c:5 unchanged accepted"]);
    folder.run("check results").exits(1);
    assert_eq!(folder.states(), ["a.c:5 new", "a.c:5 new accepted"]);
}

#[test]
fn a_mark_outlasts_an_edit_that_changes_the_id_in_the_change_that_adds_it() {
    let folder = Folder::new();
    folder.verify(&[("a", "true", &[])]).run("check results --out base").exits(0);
    let check = "check results --baseline base";
    folder.verify(&[("a", "false", &[TAKE])]).run(check).exits(1);
    let first_id = folder.id_in("take");
    folder.mark("take", "--as accepted").edit(
        "a.c",
        "assert(count < 10)",
        "if (n) assert(count < 10)",
    );
    // The guard also makes the proof weaker, which is not what the mark is about.
    folder.run(&format!("{check} --fail-on new,undecided")).exits(0);
    assert_ne!(folder.id_in("take"), first_id);
}

#[test]
fn a_mark_does_not_move_to_a_twin_when_its_function_is_deleted() {
    let twins = "void f(int n) {\n  assert(n);\n}\nvoid g(int n) {\n  assert(n);\n}\nint main(void) {\n  f(x);\n  g(x);\n}\n";
    let folder = Folder::new();
    folder
        .write("a.c", twins)
        .verify(&[("a", "false", &["7>main 8>f 2", "7>main 9>g 5"])])
        .check("")
        .exits(1);
    folder.mark("f", "--as false-alarm");
    folder.edit("a.c", "void f(int n) {\n  assert(n);\n}\n", "").edit("a.c", "  f(x);\n", "");
    folder.verify(&[("a", "false", &["4>main 5>g 2"])]).run("check results").exits(1);
    assert_eq!(folder.states(), ["a.c:2 new"]);
}

#[test]
fn a_mark_moves_with_its_task_but_not_to_a_task_that_was_there() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE]), ("b", "false", &[TAKE])]).check("").exits(1);
    folder.mark("take", "--as accepted").remove("a.c");
    folder.verify(&[("b", "false", &[TAKE])]).run("check results --out other").exits(1);
    folder.verify(&[("moved", "false", &[TAKE]), ("b", "false", &[TAKE])]).check("").exits(0);
    assert_eq!(folder.states(), ["b.c:5 unchanged", "moved.c:5 unchanged accepted"]);
}

#[test]
fn a_mark_on_a_verdict_without_a_trace_covers_no_bug_that_has_one() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[])]).check("").exits(1);
    folder
        .run(&format!("mark {} --as accepted --reason why", text(&folder.findings()[0]["id"])))
        .exits(0);
    folder.run("check results").exits(0);
    folder.verify(&[("a", "false", &[TAKE])]).run("check results").exits(1);
}

#[test]
fn a_fixed_bug_that_comes_back_is_told() {
    for status in ["", "--status fixed"] {
        let folder = with_two_bugs();
        folder.mark("take", &format!("--as bug {status}")).check("").exits(0);
        folder.verify(&[("a", "false", &[GIVE])]).check("").exits(0);
        folder.check("").exits(0);
        folder.verify(&[("a", "false", &[TAKE, GIVE])]).check("").exits(0);
        assert_has(&folder.summary(), "**Fixed bug is back:**");
        folder.run("check results --baseline baseline.json --fail-on returned").exits(1);
    }
}

#[test]
fn a_pattern_shows_what_it_covers_and_later_findings_are_told() {
    let folder = with_two_bugs();
    let pattern =
        "mark --call main --call ta* --path *.c --property unreach-call --as accepted --reason why";
    assert_snapshot!(folder.run(&format!("{pattern} --dry-run")).exits(0).stdout);
    assert!(!folder.join(FILE).exists());
    folder.run(pattern).exits(0);
    folder.check("").exits(0);
    folder.verify(&[("a", "false", &[TAKE, GIVE, TAKE_AGAIN])]).check("").exits(0);
    assert_eq!(
        folder.states(),
        ["a.c:5 new accepted", "a.c:5 unchanged accepted", "a.c:9 unchanged"]
    );
    assert_has(&folder.summary(), "**New, but marked:**");
}

#[test]
fn every_part_of_a_pattern_must_fit() {
    let folder = Folder::new();
    folder
        .verify(&[("a", "false", &["14>main 16>take 4!raised 5", GIVE]), ("b", "false", &[GIVE])])
        .check("")
        .exits(1);
    for (pattern, covered) in [
        ("--task a", 2),
        ("--task a.c --task b.c", 3),
        ("--path b.*", 1),
        ("--property valid-memsafety", 0),
        ("--hint rais*", 1),
        ("--call give --task b", 1),
        ("--call give --call main", 0),
        ("--call give --call main --comparison partial-include", 2),
        ("--call main --comparison include-with-error", 0),
        ("--call give --comparison equal", 0),
    ] {
        let shown =
            folder.run(&format!("mark {pattern} --as bug --reason why --dry-run")).exits(0).stdout;
        assert_has(&shown, &format!("covers {covered} finding"));
    }
}

#[test]
fn a_known_timeout_passes_but_a_bug_in_that_task_does_not() {
    let folder = Folder::new();
    folder.verify(&[("a", "true", &[])]).check("").exits(0);
    folder.run("mark --task a --as known-unknown --reason slow").exits(0);
    folder.verify(&[("a", "TIMEOUT", &[])]).check("").exits(0);
    folder.verify(&[("a", "false", &[TAKE])]).check("").exits(1);
}

#[test]
fn an_expired_mark_is_not_renewed_in_name_only() {
    let folder = with_two_bugs();
    folder.mark("take", "--as bug --expires 2030-01-02 --today 2030-01-01");
    let again = format!("mark {} --as bug --reason why --today 2030-02-01", folder.id_in("take"));
    folder.run(&again).refuses(&["has expired", "--expires"]);
    folder.run(&format!("{again} --expires 2030-03-01")).exits(0);
}

#[test]
fn a_misspelt_task_is_told_from_one_that_still_has_its_verdict() {
    let folder = Folder::new();
    folder.verify(&[("read", "true", &[])]).check("").exits(0);
    let shown = folder.run("mark --task read --task raed --as known-unknown --reason slow").stdout;
    let notes: Vec<&str> = shown.lines().filter(|line| line.starts_with("No task")).collect();
    assert_eq!(notes, ["No task of the last check fits raed"]);
}

#[test]
fn a_proof_that_is_not_trusted_fixes_nothing() {
    let folder = with_two_bugs();
    folder.run("mark --task a --as untrusted-proof --reason vacuous").exits(0);
    folder.verify(&[("a", "true", &[])]).check("").exits(0);
    assert_eq!(folder.states()[1..], ["a.c:5 undecided no-verdict", "a.c:9 undecided no-verdict"]);
    assert_has(&folder.summary(), "1 proof is not trusted");
    assert!(!folder.summary().contains("Newly proved"));
}

#[test]
fn of_marks_that_disagree_the_one_that_hides_least_wins() {
    let folder = with_two_bugs();
    folder.mark("take", "--as false-alarm").run("mark --call take --as bug --reason real").exits(0);
    folder.check("").exits(0);
    assert_eq!(folder.states()[0], "a.c:5 unchanged bug");
    assert_eq!(folder.standings(), ["disagrees", "disagrees"]);
    assert_has(&folder.summary(), "disagrees with another mark");
}

#[test]
fn a_mark_holds_through_its_last_day() {
    let folder = with_two_bugs();
    folder.mark("take", "--as accepted --expires 2030-05-31 --today 2030-01-01");
    folder.check("--today 2030-05-31").exits(0);
    assert_eq!(folder.states()[0], "a.c:5 unchanged accepted");
    folder.check("--today 2030-06-01").exits(0);
    assert_eq!(folder.states()[0], "a.c:5 unchanged");
    assert_has(&folder.summary(), "1 mark expired");
    folder.run("mark --task a --as bug --reason x --expires 2001-01-01").refuses(&["past"]);
}

#[test]
fn only_evidence_makes_a_mark_stale() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE]), ("b", "false", &[GIVE])]).check("").exits(1);
    folder
        .mark("take", "--as accepted")
        .mark("give", "--as bug --link https://example.org/7 --tag io");
    folder.verify(&[("a", "true", &[]), ("b", "TIMEOUT", &[])]).run("check results").exits(0);
    assert_eq!(folder.standings(), ["stale", "unchecked"]);
    assert_snapshot!(folder.run("marks").exits(0).stdout);
    assert_has(&folder.run("marks --prune").exits(0).stdout, "in take");
    assert_eq!(folder.read(FILE).matches("[mark.").count(), 1);
    assert_has(&folder.read(FILE), "function = \"give\"");
}

#[test]
fn a_mark_is_found_again_after_its_finding_got_another_id() {
    let folder = with_two_bugs();
    let first_id = folder.id_in("take");
    folder.mark("take", "--as bug").edit("a.c", "assert(count < 10)", "if (n) assert(count < 10)");
    folder.run("check results").exits(1);
    assert_ne!(folder.id_in("take"), first_id);
    folder.mark("take", "--as accepted");
    assert_eq!(folder.read(FILE).matches("[mark.").count(), 1);
    folder.run(&format!("unmark {}", folder.id_in("take"))).exits(0);
    assert!(!folder.read(FILE).contains("[mark."));
    folder.run("unmark abc").refuses(&["no mark for `abc`"]);
}

#[test]
fn a_mark_does_not_move_to_a_task_that_was_proved() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE]), ("b", "true", &[])]).check("").exits(1);
    folder.mark("take", "--as accepted").remove("a.c");
    folder.verify(&[("b", "false", &[TAKE])]).run("check results").exits(1);
}

#[test]
fn only_a_baseline_carries_a_mark_through_a_rename() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE])]).check("").exits(1);
    folder.mark("take", "--as accepted").check("").exits(0);
    folder.edit("a.c", "take", "acquire").verify(&[(
        "a",
        "false",
        &[&TAKE.replace("take", "acquire")],
    )]);
    folder.check("").exits(0);
    assert_eq!(folder.states(), ["a.c:5 unchanged accepted"]);
    folder.run("check results").exits(1);
    assert_has(&folder.run("marks").exits(0).stdout, "matches nothing");
}

#[test]
fn a_mark_that_is_given_another_finding_lets_go_of_the_first() {
    let folder = with_two_bugs();
    let (take, give) = (folder.id_in("take"), folder.id_in("give"));
    folder.mark("take", "--as accepted").check("").exits(0);
    folder.remove(FILE).mark("give", "--as accepted").edit(FILE, &give, &take).check("").exits(0);
    assert_eq!(folder.states(), ["a.c:5 unchanged", "a.c:9 unchanged accepted"]);
}

#[test]
fn a_timeout_is_told_even_if_the_only_bug_of_the_task_is_hidden() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE])]).check("").exits(1);
    folder.mark("take", "--as accepted").check("").exits(0);
    folder.verify(&[("a", "TIMEOUT", &[])]).check("").exits(1);
    assert_has(&folder.summary(), "**No verdict:** `a` (unreach-call); the task now times out");
}

#[test]
fn a_pattern_for_files_that_were_not_verified_is_not_stale() {
    let folder = with_two_bugs();
    folder.run("mark --path other/* --as accepted --reason why").exits(0);
    folder.check("").exits(0);
    assert_eq!(folder.standings(), ["unchecked"]);
}

#[test]
fn an_absurd_glob_is_no_panic() {
    let glob = format!("{}{}", "{a,".repeat(2000), "}".repeat(2000));
    with_two_bugs().run(&format!("mark --path {glob} --as bug --reason why")).refuses(&["--path"]);
}
