//! Ways in which producers depart from the formats.

use serde_json::json;

use crate::inputs::results::{checkout, inspect, outline, sample};
use crate::support::Folder;

const GOAL: &str = r#"<data key="violation">true</data>"#;

fn graphml(from: &str, to: &str) -> String {
    edited("yaml/violation.graphml", from, to)
}

fn edited(name: &str, from: &str, to: &str) -> String {
    let text = sample(name);
    assert!(text.contains(from), "{from}");
    text.replace(from, to)
}

#[test]
fn a_violation_witness_is_a_finding_whatever_its_graph() {
    let folder = checkout();
    let dead_end = format!(r#"{GOAL}<data key="sink">true</data>"#);
    for (witness, warns) in [
        (graphml(GOAL, ""), true),
        (graphml(GOAL, "").replace("violation_witness", "false_witness"), true),
        (graphml(r#"source="f""#, r#"source="gap""#), true),
        (graphml(GOAL, &dead_end), false),
    ] {
        let run = folder.write("r/witness.graphml", witness).run("check r --out out").exits(1);
        assert_eq!(run.stderr.contains("no path to a violation node"), warns);
        assert_eq!(outline(&folder, "out"), "tank.c false\n  new unreach-call tank.c:9 main>fill");
    }
}

#[test]
fn a_diagram_with_a_type_is_no_proof() {
    let diagram = r#"<graphml><graph><data key="type">tree</data><node id="a"/></graph></graphml>"#;
    Folder::new().write("r/a.graphml", diagram).run("check r").refuses(&["no verifier output"]);
}

#[test]
fn a_witness_appended_to_another_is_not_lost_in_silence() {
    let both =
        graphml("violation_witness", "correctness_witness") + &sample("yaml/violation.graphml");
    checkout().write("r/w.graphml", both).run("check r").refuses(&["w.graphml", "second witness"]);
}

#[test]
fn a_specification_may_be_a_name_or_a_file() {
    let folder = checkout();
    for stated in ["NO-OVERFLOW", "../properties/no-overflow.prp", "['G ! overflow']"] {
        folder.write("w.yml", edited("yaml/violation.yml", "G ! call(reach_error())", stated));
        assert_eq!(inspect(&folder, "w.yml")["property"], "no-overflow", "{stated}");
    }
}

#[test]
fn input_files_and_hashes_may_have_any_shape() {
    let (folder, hash) = (checkout(), "ab".repeat(32));
    for hashes in [hash.clone(), format!("[{hash}]"), format!("[{{tank.c: {hash}}}]")] {
        // The second file is for the full parser.
        for start in ["", "%YAML 1.2\n---\n"] {
            let task = format!("tank.c\n      input_file_hashes: {hashes}");
            let witness = edited("yaml/violation.yml", "[tank.c]", &task);
            let run = folder.write("r/w.yml", start.to_owned() + &witness).run("check r").exits(1);
            assert!(run.stderr.contains("not the ones that were verified"), "{hashes}");
        }
    }
}

#[test]
fn drafts_of_the_yaml_format_are_read() {
    let folder = Folder::new();
    folder.write("r/w.yml", sample("yaml/drafts.yml"));
    let proof = inspect(&folder, "r/w.yml");
    let texts =
        proof["invariant_list"].as_array().unwrap().iter().map(|invariant| &invariant["text"]);
    let expected = ["level >= 0", "amount < 9", "requires level > 0; requires amount > 0"];
    assert_eq!(texts.collect::<Vec<_>>(), expected);
    assert!(!folder.run("check r").exits(0).stderr.contains("does not know"));
}

#[test]
fn a_violation_that_states_no_place_is_a_finding() {
    let folder = checkout();
    for content in ["[]", "[segment: [waypoint: {type: target, location: {line: 0}}]]"] {
        let witness = format!("- entry_type: violation_sequence\n  content: {content}\n");
        folder.write("r/witness.yml", witness).run("check r").exits(1);
        let shown = inspect(&folder, "r/witness.yml");
        assert_eq!((&shown["property"], &shown["stated_lines"]), (&json!("unknown"), &json!([])));
    }
}

#[test]
fn a_witness_without_entries_says_nothing_but_an_unknown_one_is_a_problem() {
    let folder = Folder::new();
    folder.write("r/witness.yml", "[]\n").run("check r").refuses(&["no verifier output"]);
    let unknown = "- entry_type: hunch\n  metadata: {task: {input_file_hashes: {}}}\n";
    folder.write("r/tank.yml", unknown).run("check r").refuses(&["r/tank.yml", "newer format"]);
}

#[test]
fn a_step_of_cbmc_may_have_a_null_location() {
    let step = json!({"stepType": "location-only", "sourceLocation": null});
    let place = json!({"file": "a.c", "line": "7"});
    let failure = json!({"stepType": "failure", "property": "a", "sourceLocation": place});
    let check = json!({"property": "a", "status": "FAILURE", "trace": [step, failure]});
    let result = json!([{"program": "CBMC 5.12"}, {"result": [check]}]).to_string();
    assert_eq!(
        inspect(Folder::new().write("a.json", result), "a.json")["stated_lines"],
        json!([7])
    );
}

#[test]
fn programs_of_one_name_are_told_apart_by_their_witnesses_folders() {
    let folder = Folder::new();
    let witness = graphml("/build/tank.c", "tank.c");
    folder
        .write("r/a/witness.graphml", witness.replace("violation_witness", "correctness_witness"));
    folder.write("r/b/witness.graphml", witness).run("check r --out out").exits(1);
    assert!(outline(&folder, "out").starts_with("a/tank.c true\nb/tank.c false\n"));
    for program in ["tasks/a/tank.c", "tasks/b/tank.c"] {
        folder.write(program, sample("yaml/tank.c"));
    }
    folder.run("check r --out out").exits(1);
    assert_eq!(
        outline(&folder, "out"),
        "tasks/a/tank.c true\ntasks/b/tank.c false\n  new unreach-call tasks/b/tank.c:9 main>fill"
    );
}

#[test]
fn results_without_a_run_are_refused_as_such() {
    let folder = Folder::new();
    folder.write("r/ci.results.xml", r#"<result benchmarkname="ci"/>"#);
    folder.run("check r").refuses(&["results without runs"]);
}
