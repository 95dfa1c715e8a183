use insta::assert_snapshot;
use serde_json::json;

use crate::inputs::results::{checkout, inspect, items, outline, sample, substance};
use crate::support::Folder;

fn with(witnesses: &[&str]) -> Folder {
    let folder = checkout();
    for name in witnesses {
        folder.write(&format!("r/{name}"), sample(&format!("yaml/{name}")));
    }
    folder
}

/// A witness whose only waypoints have the types and positions in `waypoints`.
fn sequence(waypoints: &[(&str, &str)]) -> String {
    let segment = |(kind, position): &(&str, &str)| {
        format!("  - segment:\n    - waypoint: {{type: {kind}, location: {{{position}}}}}\n")
    };
    let sample = sample("yaml/violation.yml");
    let head = &sample[..sample.find("  - segment").unwrap()];
    head.to_owned() + &waypoints.iter().map(segment).collect::<String>()
}

#[test]
fn each_kind_of_witness_is_shown() {
    for name in ["violation.yml", "race.yml", "cycle.yml", "proof.yml"] {
        let shown = with(&[name]).run(&format!("inspect r/{name} --all")).exits(0).stdout;
        assert_snapshot!(name, shown);
    }
}

#[test]
fn without_sources_a_witness_still_gives_its_line_and_function() {
    let folder = Folder::new();
    folder
        .write("witness.yml", sample("yaml/violation.yml"))
        .write("race.yml", sample("yaml/race.yml"));
    let site = &inspect(&folder, "witness.yml")["site"];
    assert_eq!((&site["line"], &site["function"]), (&json!(5), &json!("__VERIFIER_assert")));
    let race = inspect(&folder, "race.yml");
    assert_eq!((&race["stated_lines"], &race["threads"]), (&json!([6, 11]), &json!(3)));
}

#[test]
fn contracts_and_ghosts_are_kept_but_are_no_invariants() {
    let folder = with(&["proof.yml"]);
    assert_eq!(inspect(&folder, "r/proof.yml")["invariants"], 3);
    folder.run("check r --out out").exits(0);
    assert_eq!(
        items(&folder.json("out/snapshot.json")["tasks"][0]["proof"]["invariants"]).count(),
        6
    );
}

#[test]
fn a_bug_in_both_formats_is_one_finding() {
    let folder = with(&["violation.yml", "violation.graphml"]);
    folder.run("check r --out out").exits(1);
    assert_eq!(outline(&folder, "out"), "tank.c false\n  new unreach-call tank.c:9 main>fill");
    assert_eq!(items(&folder.json("out/diff.json")["findings"][0]["witnesses"]).count(), 2);
}

#[test]
fn a_lone_target_joins_the_one_bug_that_it_fits() {
    for call in ["18", "21"] {
        let folder = checkout();
        folder.write(
            "r/witness.graphml",
            sample("yaml/violation.graphml").replace(">21<", &format!(">{call}<")),
        );
        folder.write("r/witness.yml", sequence(&[("target", "line: 5")]));
        folder.run("check r --out out").exits(1);
        assert_eq!(items(&folder.json("out/diff.json")["findings"]).count(), 1, "called in {call}");
    }
}

#[test]
fn a_switch_of_format_makes_no_bug_new() {
    for (before, after) in [("graphml", "yml"), ("yml", "graphml")] {
        for has_sources in [true, false] {
            let folder = with(&["violation.yml", "violation.graphml"]);
            if !has_sources {
                // Nothing then tells who called the assert helper, so the witness must.
                folder
                    .remove("tank.c")
                    .write("r/violation.yml", sequence(&[("target", "line: 9")]));
            }
            folder.run(&format!("check r/violation.{before} --out a")).exits(1);
            folder
                .run(&format!("check r/violation.{after} --out b --baseline a/snapshot.json"))
                .exits(0);
            assert!(
                folder.read("b/summary.md").contains("no change"),
                "{}",
                folder.read("b/summary.md")
            );
        }
    }
}

#[test]
fn another_call_of_the_faulty_function_is_another_finding() {
    let folder = with(&["violation.graphml"]);
    folder.write("r/other.yml", sequence(&[("function_enter", "line: 18"), ("target", "line: 5")]));
    folder.run("check r --out out").exits(1);
    assert_eq!(items(&folder.json("out/diff.json")["findings"]).count(), 2);
}

#[test]
fn the_callee_is_read_from_the_program() {
    let folder = Folder::new();
    folder
        .write("tank.c", "int main() {\n  if (outer(inner(/* ) */ \")\"),\n      1)) last();\n}\n");
    for (position, callee) in [
        ("line: 2, column: 30", "inner"),
        ("line: 3, column: 8", "outer"),
        ("line: 3, column: 16", "last"),
        ("line: 2", "inner"),
    ] {
        folder.write("w.yml", sequence(&[("function_enter", position), ("target", "line: 4")]));
        assert_eq!(inspect(&folder, "w.yml")["steps"][0]["calls"], callee, "{position}");
    }
}

#[test]
fn a_conjunction_becomes_single_values() {
    let folder = checkout();
    for (constraint, values) in [
        ("( (a == 1) && (b == (2U)) )", "a = 1, b = 2U"),
        ("(a == 1) && !(b && c)", "a = 1, !(b && c)"),
        ("a == 1 && b == 2 || c", "a == 1 && b == 2 || c"),
    ] {
        let witness =
            sample("yaml/violation.yml").replace("amount == 4", &format!("'{constraint}'"));
        assert_eq!(inspect(folder.write("w.yml", witness), "w.yml")["steps"][1]["values"], values);
    }
}

#[test]
fn key_order_documents_and_json_syntax_change_nothing() {
    let folder = checkout();
    folder
        .write("r/witness.yml", sequence(&[("target", "line: 9")]))
        .run("check r --out a")
        .exits(1);
    let sorted = json!([{
        "content": [{"segment": [{"waypoint": {"location": {"line": 9}, "type": "target"}}]}],
        "entry_type": "violation_sequence",
        "metadata": {
            "producer": {"name": "Demo", "version": "1.10"},
            "task": {"input_files": ["tank.c"], "specification": "G ! call(reach_error())", "data_model": "32bit"},
        },
    }]);
    let second = format!(
        "---\n- entry_type: invariant_set\n...\n---\n{}",
        sequence(&[("target", "line: '9'")])
    );
    for text in [sorted.to_string(), format!("%YAML 1.2\n---\n{sorted:#}"), second] {
        folder.write("r/witness.yml", text).run("check r --out b").exits(1);
        assert_eq!(substance(&folder, "b"), substance(&folder, "a"));
    }
}

#[test]
fn an_unknown_entry_is_a_warning_and_never_a_proof() {
    let folder = checkout();
    folder.write("r/witness.yml", sample("yaml/violation.yml") + "- entry_type: hunch\n");
    assert!(folder.run("check r").exits(1).stderr.contains("a type that proofwatch does not know"));
    folder.write("r/witness.yml", "- entry_type: hunch\n");
    folder.run("check r").refuses(&["r/witness.yml", "newer format"]);
}

#[test]
fn a_damaged_witness_is_a_problem_and_other_yaml_is_unrelated() {
    let folder = checkout();
    let whole = sample("yaml/violation.yml");
    for (damaged, cause) in [
        ("", "empty or cut short"),
        ("entry_type: violation_sequence\n", "not valid YAML for a witness"),
        ("- entry_ty", "empty or cut short"),
        (&whole[..whole.rfind("  - segment").unwrap()], "neither a target line nor a cycle"),
        (&whole.replace("line: 14,", "line: [14,"), "line 15"),
    ] {
        folder.write("r/witness.yml", damaged).run("check r").refuses(&["r/witness.yml", cause]);
    }
    folder.write("r/witness.yml", "format_version: '2.0'\ninput_files: tank.c\n");
    folder.write("r/books.yml", "- entry_type: article\n  year: 1999\n");
    folder.run("check r").refuses(&["no verifier output", "2 other files"]);
}

#[test]
fn invariants_without_a_specification_prove_nothing() {
    let proof = sample("yaml/proof.yml");
    for (key, verdict) in [("specification", "true"), ("remark", "unknown")] {
        let folder = checkout();
        folder.write("results/witness.yml", proof.replace("specification", key));
        folder.check("--fail-on none").exits(0);
        assert_eq!(
            folder.json("proofwatch-out/snapshot.json")["tasks"][0]["run"]["verdict"],
            verdict
        );
    }
}

#[test]
fn invariants_prove_nothing_beside_statistics_that_say_unknown() {
    for (result, verdict) in [("TRUE.", "true"), ("UNKNOWN, incomplete analysis.", "unknown")] {
        let folder = checkout();
        folder.write("results/witness.yml", sample("yaml/proof.yml"));
        folder.write("results/Statistics.txt", format!("Verification result: {result}\n"));
        folder.check("--fail-on none").exits(0);
        let snapshot = folder.json("proofwatch-out/snapshot.json");
        assert_eq!(snapshot["tasks"][0]["run"]["verdict"], verdict);
    }
}
