//! `check --replay`, and replaying a finding by its id.

use insta::assert_snapshot;

use crate::replay::witness::{REACH, SUM, at, graphml, sum};
use crate::support::{Folder, Outcome};

/// Two findings, of which only the later one can be confirmed.
fn two_findings() -> Folder {
    let folder = sum("7", "35");
    let wrong = graphml(REACH, &[at(4).assuming("a == 7"), at(5).assuming("b == 0"), at(7)]);
    folder.write("a.c", SUM).write("results/a.graphml", wrong.replace("p.c", "a.c"));
    folder.write("results/p.graphml", folder.read("w.graphml"));
    folder
}

#[test]
fn nothing_is_run_unless_it_is_asked_for() {
    let folder = two_findings();
    folder.write("spy", "touch compiled\n");
    Outcome::of(folder.command().args(["check", "results"]).env("CC", "sh spy")).exits(1);
    assert!(!folder.join("compiled").exists() && !folder.join("proofwatch-out/replay").exists());
    Outcome::of(folder.command().args(["check", "results", "--replay"]).env("CC", "sh spy"))
        .exits(1);
    assert!(folder.join("compiled").exists());
}

#[test]
fn confirmed_findings_come_first_and_link_their_harness() {
    let folder = two_findings();
    let outcome = folder.run("check results --replay --out out").exits(1);
    let shown = outcome.stdout + &folder.read("out/summary.md");
    let lines: Vec<&str> =
        shown.lines().filter(|line| !line.starts_with("proofwatch mark")).collect();
    assert_snapshot!(lines.join("\n"));
    for file in ["out/results.sarif", "out/code-scanning.sarif"] {
        let first = &folder.json(file)["runs"][0]["results"][0];
        assert!(first["message"]["text"].as_str().unwrap().contains("Confirmed by execution"));
        assert_eq!(first["properties"]["replay"], "confirmed");
        let harness = first["attachments"][0]["artifactLocation"]["uri"].as_str().unwrap();
        assert!(folder.read(&format!("out/{harness}")).contains("35, /* p.c:5 */"));
    }
    let findings = &folder.json("out/diff.json")["findings"];
    assert_eq!(findings[0]["replay"]["outcome"], "not-reproduced");

    folder.run("check results --replay --out again").exits(1);
    assert_eq!(folder.read("again/snapshot.json"), folder.read("out/snapshot.json"));
    folder.run("merge out/snapshot.json --out merged").exits(1);
    assert_eq!(folder.read("merged/summary.md"), folder.read("out/summary.md"));
    assert!(
        folder.join("merged").join(findings[1]["replay"]["harness"].as_str().unwrap()).exists()
    );
}

#[test]
fn in_a_ci_job_the_link_leads_to_the_artifacts() {
    let folder = two_findings();
    let summary = |variables: &[(&str, &str)]| {
        let mut command = folder.command();
        Outcome::of(command.args(["check", "results", "--replay"]).envs(variables.iter().copied()))
            .exits(1);
        folder.read("proofwatch-out/summary.md")
    };
    let github = [
        ("GITHUB_SERVER_URL", "https://forge.example"),
        ("GITHUB_REPOSITORY", "o/r"),
        ("GITHUB_RUN_ID", "5"),
    ];
    assert!(summary(&github).contains("(https://forge.example/o/r/actions/runs/5#artifacts)"));
    let root = folder.path().canonicalize().unwrap();
    let gitlab = [
        ("CI_JOB_URL", "https://forge.example/jobs/5"),
        ("CI_PROJECT_DIR", root.to_str().unwrap()),
    ];
    assert!(
        summary(&gitlab)
            .contains("(https://forge.example/jobs/5/artifacts/file/proofwatch-out/replay/")
    );
}

#[test]
fn known_findings_are_not_run_and_the_budget_is_kept() {
    let folder = two_findings();
    folder.run("check results --replay --replay-budget 0 --out base").exits(1);
    assert_eq!(folder.json("base/diff.json")["findings"][1]["replay"]["reason"], "out-of-time");
    folder.run("check results --replay --baseline base --out head").exits(0);
    assert!(folder.json("head/diff.json")["findings"][1]["replay"].is_null());
}

#[test]
fn a_finding_is_replayed_by_its_id_with_whichever_witness_works() {
    let folder = sum("7", "1");
    folder.write("x.graphml", sum("7", "35").read("w.graphml"));
    folder.run("check w.graphml x.graphml").exits(1);
    let findings = folder.json("proofwatch-out/diff.json")["findings"].clone();
    assert_eq!(findings[0]["traces"], 2);
    let command = format!("replay {} --run", &findings[0]["id"].as_str().unwrap()[..6]);
    assert!(folder.run(&command).exits(0).stdout.contains("confirmed by execution"));
    folder.remove("w.graphml").remove("x.graphml");
    folder.run(&command).refuses(&["w.graphml", "results in place"]);
}

#[test]
fn an_id_is_found_from_a_subfolder() {
    let folder = sum("7", "35");
    folder.write(".git/HEAD", "").write("sub/keep", "");
    folder.run("check w.graphml").exits(1);
    let diff = folder.json("proofwatch-out/diff.json");
    let arguments = ["replay", diff["findings"][0]["id"].as_str().unwrap(), "--run"];
    let outcome = Outcome::of(folder.command().current_dir(folder.join("sub")).args(arguments));
    assert!(outcome.exits(0).stdout.contains("confirmed by execution"));
}

#[test]
fn advice_names_the_command_that_has_the_flag() {
    let folder = sum("7", "35");
    let advises = |reason: &str| {
        folder.run("check w.graphml --replay").exits(1);
        let replay = &folder.json("proofwatch-out/diff.json")["findings"][0]["replay"];
        assert_eq!(replay["reason"], reason);
        assert!(replay["detail"].as_str().unwrap().contains("`proofwatch replay --program`"));
    };
    folder.write("p.c", SUM.replace("== 35", "== limit()"));
    advises("build-failed");
    folder.remove("p.c");
    advises("no-program");
}
