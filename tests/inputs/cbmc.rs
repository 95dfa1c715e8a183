use insta::assert_snapshot;

use crate::inputs::results::{cbmc, inspect, items, outline, state, substance};
use crate::support::Folder;

/// Checks `results` of `side`, and writes to the folder `side`-out.
fn check(folder: &Folder, side: &str, results: &str, exit: i32) -> String {
    let baseline = if side == "head" { "--baseline base-out/snapshot.json" } else { "" };
    let results = results.split(' ').map(|path| format!("{side}/{path} ")).collect::<String>();
    folder
        .run(&format!("check {results} --source-root {side} --out {side}-out {baseline}"))
        .exits(exit);
    outline(folder, &format!("{side}-out"))
}

#[test]
fn a_starter_kit_tree_gives_a_task_for_each_proof_and_a_finding_for_each_site() {
    assert_snapshot!(check(&cbmc(), "base", "proofs", 1));
}

#[test]
fn json_and_xml_give_the_same_findings() {
    let folder = cbmc();
    assert_eq!(check(&folder, "base", "proofs", 1), check(&folder, "base", "json", 1));
}

#[test]
fn a_log_gives_the_verdict_and_the_violated_line() {
    let folder = cbmc();
    assert_snapshot!("log_with_traces", check(&folder, "base", "log", 1));
    assert_snapshot!("log_without_traces", check(&folder, "base", "bare", 1));
}

#[test]
fn a_log_beside_the_full_results_adds_nothing() {
    let folder = cbmc();
    let alone = check(&folder, "base", "proofs", 1);
    for (proof, logs) in [("many", "bare"), ("walk", "bare"), ("leak", "log"), ("resize", "log")] {
        let log = folder.read(&format!("base/{logs}/{proof}/cbmc.log"));
        folder.write(&format!("base/proofs/{proof}/logs/result.txt"), log);
    }
    assert_eq!(check(&folder, "base", "proofs", 1), alone);
}

#[test]
fn shifted_lines_and_another_syntax_change_nothing_and_a_mended_bug_is_fixed() {
    let folder = cbmc();
    check(&folder, "base", "proofs", 1);
    assert_snapshot!(check(&folder, "head", "json", 0));
}

#[test]
fn a_trace_has_the_real_calls_and_the_inputs() {
    let folder = cbmc();
    let shown = folder.run("inspect base/json/walk/result.json --source-root base --all").exits(0);
    assert_snapshot!(shown.stdout);
}

#[test]
fn results_that_were_cut_short_are_undecided_and_not_a_problem() {
    for (results, file) in [
        ("json", "resize/result.json"),
        ("proofs", "resize/logs/result.xml"),
        ("log", "resize/cbmc.log"),
    ] {
        let folder = cbmc();
        check(&folder, "base", results, 1);
        let path = format!("head/{results}/{file}");
        let whole = folder.read(&path);
        folder.write(&path, &whole[..whole.find("VERIFICATION SUCCESSFUL").unwrap()]);
        let after = check(&folder, "head", results, 1);
        assert!(
            after.contains("resize unknown cut short\n  undecided/no-verdict valid-free"),
            "{after}"
        );
    }
}

#[test]
fn bugs_before_the_cut_count_and_those_after_it_stay_open() {
    let folder = cbmc();
    check(&folder, "base", "json/contract", 1);
    let whole = folder.read("base/json/contract/result.json");
    let last_failure = whole.rfind("\"status\": \"FAILURE\"").unwrap();
    folder.write("head/json/contract/result.json", &whole[..last_failure]);
    check(&folder, "head", "json/contract", 1);
    let snapshot = folder.json("head-out/snapshot.json");
    let findings = items(&snapshot["tasks"]).flat_map(|task| items(&task["findings"]));
    let states: Vec<_> = findings.map(|finding| state(&finding["state"])).collect();
    assert_eq!(states, ["unchanged", "undecided/masked"]);
}

#[test]
fn a_run_that_stops_at_its_first_bug_never_shows_that_another_is_gone() {
    for (results, fate) in [("first", "undecided/masked"), ("json", "undecided/proof-edited")] {
        let folder = cbmc();
        folder.write(
            "base/r/result.json",
            folder.read(&format!("base/{results}/resize/result.json")),
        );
        folder
            .write("head/r/result.json", folder.read(&format!("head/{results}/walk/result.json")));
        check(&folder, "base", "r", 1);
        folder.remove("head/proofs/resize");
        let after = check(&folder, "head", "r", 1);
        assert!(after.contains(&format!("{fate} valid-free")), "{after}");
    }
}

#[test]
fn a_proof_whose_bound_became_too_small_is_lost_and_is_no_bug() {
    let folder = cbmc();
    check(&folder, "base", "proofs/clamp", 0);
    folder
        .write("head/proofs/clamp/logs/result.xml", folder.read("head/proofs/sum/logs/result.xml"));
    check(&folder, "head", "proofs/clamp", 1);
    assert_snapshot!(folder.read("head-out/summary.md"));
}

#[test]
fn without_unwinding_assertions_a_loop_that_was_cut_off_is_no_proof() {
    let folder = cbmc();
    assert_eq!(
        check(&folder, "base", "unsound", 0),
        "quiet true\nverbose unknown bound too small: a loop was cut off without an unwinding assertion"
    );
    for (output, words) in [
        ("summary.md", "1 new proof only up to a bound"),
        ("summary.md", "**Proved only up to a bound:** `quiet`"),
        ("results.sarif", "but only up to its bound"),
        ("junit.xml", "proved only up to its bound"),
    ] {
        assert!(folder.read(&format!("base-out/{output}")).contains(words), "{output}");
    }
    assert_eq!(folder.json("base-out/diff.json")["proofs"][0]["bounded"], true);
    let again = folder.run("check base/unsound --source-root base --baseline base-out").stdout;
    assert!(again.contains("1 task is proved only up to a bound."), "{again}");
}

#[test]
fn a_deleted_proof_is_removed_and_one_that_did_not_run_is_undecided() {
    let folder = cbmc();
    check(&folder, "base", "proofs", 1);
    folder.remove("head/proofs/walk").remove("head/proofs/race/logs");
    let after = check(&folder, "head", "proofs", 1);
    assert!(after.contains("proofs/walk\n  absent/removed"), "{after}");
    assert!(after.contains("proofs/race\n  undecided/not-run"), "{after}");
}

#[test]
fn files_in_one_folder_are_tasks_of_their_own_unless_their_names_say_nothing() {
    let (real, folder) = (cbmc(), Folder::new());
    let proof = real.read("base/json/clamp/result.json");
    for name in
        ["parse_json.json", "parse_xml.cbmc.json", "a/cbmc-output.json", "b/b.json", "b/c.json"]
    {
        folder.write(&format!("r/{name}"), &proof);
    }
    folder.run("check r --out out").exits(0);
    assert_eq!(
        outline(&folder, "out"),
        "a true\nb true\nb/c true\nparse_json true\nparse_xml true"
    );
}

#[test]
fn chatter_around_the_results_is_passed_over_and_a_second_run_is_not() {
    let folder = cbmc();
    check(&folder, "base", "json/walk", 1);
    let clean = substance(&folder, "base-out");
    let [proof, bug] =
        ["clamp", "walk"].map(|task| folder.read(&format!("base/json/{task}/result.json")));
    folder.write(
        "base/json/walk/result.json",
        format!("+ cbmc a.goto\n{proof}\nreal 0m1s\n{bug}done\n"),
    );
    check(&folder, "base", "json/walk", 1);
    assert_eq!(substance(&folder, "base-out")[0]["findings"], clean[0]["findings"]);

    folder.write("base/json/walk/result.json", bug.replacen("},", "},\nwarning: oops\n", 1));
    folder.run("check base/json/walk").refuses(&["walk/result.json", "standard error"]);
}

#[test]
fn documents_that_quote_cbmc_are_not_results() {
    let (real, folder) = (cbmc(), Folder::new());
    folder.write("r/README.md", format!("Run it:\n\n{}", real.read("base/bare/walk/cbmc.log")));
    folder.write("r/notes.md", format!("Run it:\n\n{}", real.read("base/json/walk/result.json")));
    folder.run("check r").refuses(&["no verifier output", "2 other files"]);
}

#[test]
fn older_versions_give_less_and_still_keep_two_checks_apart() {
    let folder = Folder::new();
    folder.write(
        "r/list.xml",
        r#"<cprover><program>CBMC 5.11</program>
        <result property="main.assertion.1" status="FAILURE"/>
        <result property="main.array_bounds.1" status="FAILURE"/>
        <cprover-status>FAILURE</cprover-status></cprover>"#,
    );
    folder.write(
        "r/first.log",
        "CBMC version 5.6 64-bit\nCounterexample:\n\nViolated property:\n  file a b.c line 7 function main\n  \
         array `a' upper bound\n  i < 4\n\nVERIFICATION FAILED\n",
    );
    folder.run("check r --out out").exits(1);
    assert_snapshot!(outline(&folder, "out"));
    assert_eq!(inspect(&folder, "r/first.log")["stated_lines"][0], 7);
}

#[test]
fn a_run_that_failed_says_why() {
    assert_eq!(
        check(&cbmc(), "base", "missing.json", 0),
        "missing unknown error: Failed to open input file 'proof.goto'"
    );
}

#[test]
fn the_starter_kits_dashboard_holds_the_same_tasks() {
    let folder = cbmc();
    let alone = check(&folder, "base", "proofs", 1);
    let copy = "base/proofs/output/litani/runs/0a1b/html/artifacts/walk/test/result.xml";
    folder.write(copy, folder.read("base/proofs/walk/logs/result.xml"));
    assert_eq!(check(&folder, "base", "proofs", 1), alone);
}

#[test]
fn a_run_that_was_killed_before_it_wrote_anything_is_undecided() {
    let folder = Folder::new();
    folder
        .write("r/a/result.xml", "")
        .write("r/b/cbmc.json", "[\n  {\n")
        .write("r/c/result.json", "[]");
    folder.run("check r --out out").exits(0);
    assert_eq!(outline(&folder, "out"), "a unknown cut short\nb unknown cut short");
}

#[test]
fn the_graphml_witness_of_the_same_run_adds_no_finding() {
    let folder = cbmc();
    let alone = check(&folder, "base", "json", 1);
    for proof in ["clamp", "leak", "many", "resize", "sum", "walk"] {
        let witness = folder.read(&format!("base/{proof}.graphml"));
        folder.write(&format!("base/json/{proof}/witness.graphml"), witness);
    }
    assert_eq!(check(&folder, "base", "json", 1), alone);
}
