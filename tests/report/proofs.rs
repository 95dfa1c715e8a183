//! Every output tells what happened to a proof, however many proofs there are.

use serde_json::json;

use super::{PAGE, Page, items};
use crate::support::{Folder, fixture};

const PROOFS: usize = 60;
const CHECK: &str = "check results --baseline before/snapshot.json --html";

/// Each of the `proofs` gets its input from one helper, which has this `statement`.
fn write(folder: &Folder, proofs: usize, statement: &str) {
    folder.write("src/lib.c", "int ratio(int n)\n{\n  GUARD(n);\n  return 100 / n;\n}\n");
    let helper = format!("int any(void)\n{{\n  int n;\n  {statement}\n  return n;\n}}\n");
    folder.write("proofs/any.h", helper);
    let place = json!({"file": "src/lib.c", "function": "ratio", "line": "4"});
    let check = json!({
        "property": "ratio.division-by-zero.1", "description": "division by zero in 100 / n",
        "status": "SUCCESS", "sourceLocation": place,
    });
    let goal = |status: &str, lines: &str| {
        let lines = json!({"src/lib.c": {"ratio": lines}});
        json!({"status": status, "sourceLocation": place, "basicBlockLines": lines})
    };
    let goals = [goal("failed", "3"), goal("satisfied", "2"), goal("satisfied", "3-4")];
    let result =
        json!([{"program": "CBMC 6.6.0"}, {"result": [check]}, {"cProverStatus": "success"}]);
    for number in 0..proofs {
        let harness = "#include \"any.h\"\nint main(void)\n{\n  return ratio(any());\n}\n";
        folder.write(&format!("proofs/p{number}.c"), harness);
        let results = format!("results/proofs/p{number}");
        folder.write(&format!("{results}/result.json"), result.to_string());
        folder.write(
            &format!("{results}/coverage.json"),
            json!([{"program": "CBMC 6.6.0"}, {"goals": goals, "totalGoals": 3}]).to_string(),
        );
    }
}

fn baseline_of(proofs: usize) -> Folder {
    let folder = Folder::new();
    write(&folder, proofs, "__CPROVER_assume(n > 0);");
    folder.run("check results --out before").exits(0);
    folder
}

#[test]
fn many_weaker_proofs_are_one_line_and_one_command_accepts_them() {
    let folder = baseline_of(PROOFS);
    for least in [5, 9] {
        write(&folder, PROOFS, &format!("__CPROVER_assume(n > {least});"));
        folder.run(CHECK).exits(1);
        let comment = folder.read("proofwatch-out/summary.md");
        assert_eq!(comment.matches("**Weaker:** each of 60 proofs").count(), 1, "{comment}");
        let command = comment.split('`').find(|code| code.starts_with("proofwatch mark")).unwrap();
        let words = shlex::split(command).unwrap();
        assert!((0..PROOFS).all(|number| words.contains(&format!("p{number}"))), "{command}");
        folder.run_with(&words[1..].iter().map(String::as_str).collect::<Vec<_>>()).exits(0);
        folder.run(CHECK).exits(0);
        folder.write("before/snapshot.json", folder.read("proofwatch-out/snapshot.json"));
    }
}

#[test]
fn an_edit_is_in_every_output_and_its_function_is_named_once() {
    let folder = baseline_of(1);
    write(&folder, 1, "__CPROVER_assume(n > 0);\n  n = n * n;\n  n = n | 6;");
    let printed = folder.run(CHECK).exits(0).stdout;
    assert!(printed.contains("edited: p0 now has `n = n * n`"), "{printed}");
    assert_eq!(printed.matches("`any`").count(), 1, "{printed}");
    for (file, word) in [
        ("summary.md", "**Edited:**"),
        ("results.sarif", "It is edited"),
        ("junit.xml", "was edited"),
    ] {
        let text = folder.read(&format!("proofwatch-out/{file}"));
        assert!(text.contains(word) && text.contains("n = n | 6"), "{text}");
    }
    let place = &folder.json("proofwatch-out/diff.json")["proofs"][0]["edited"][0]["location"];
    assert_eq!((&place["file"], &place["line"]), (&json!("proofs/any.h"), &json!(5)));
    let page = Page::of(&folder.read(PAGE));
    let change = &page.the("scope")["changes"][0];
    assert_eq!((&change["direction"], &change["lines"]), (&json!("edited"), &json!([5, 5])));
}

#[test]
fn a_line_with_reached_and_unreached_code_is_reached_in_part() {
    let folder = baseline_of(1);
    folder.run("merge before --html").exits(0);
    let page = Page::of(&folder.read(PAGE));
    let lines = &page.the("scope")["lines"]["src/lib.c"];
    assert_eq!(lines["3"], json!({"is_reached": true, "is_partly_reached": true}));
    assert_eq!(lines["4"].get("is_partly_reached"), None);
}

#[test]
fn the_messages_in_cbmcs_xml_are_its_log() {
    let folder = Folder::new();
    let message =
        |kind: &str, text: &str| format!(r#"<message type="{kind}"><text>{text}</text></message>"#);
    let messages = message("STATUS-MESSAGE", "converting SSA") + &message("ERROR", "no model");
    let end = "<cprover-status>ERROR</cprover-status>";
    folder.write(
        "results/add/result.xml",
        format!("<cprover><program>CBMC 6.6.0</program>{messages}{end}</cprover>"),
    );
    folder.run("check results --html --fail-on none").exits(0);
    let page = Page::of(&folder.read(PAGE));
    let task = items(&page.the("index")["tasks"]).next().unwrap();
    assert_eq!(task["run"]["log_tail"], "converting SSA\nno model");
}

#[test]
fn an_unreached_statement_and_a_missed_mutant_are_in_every_output() {
    let folder = Folder::copy_of(&fixture("example/head"));
    folder.write("before/snapshot.json", std::fs::read(fixture("example/baseline.json")).unwrap());
    let printed = folder.run(&format!("{CHECK} --fail-on unreached")).exits(1).stdout;
    let read = |file: &str| folder.read(&format!("proofwatch-out/{file}"));
    for text in [printed, read("summary.md")] {
        for phrase in [
            "1 unreached statement, 1 missed mutant",
            "statements, but not",
            "still pass",
            "gate fails",
        ] {
            assert!(text.contains(phrase), "no {phrase} in {text}");
        }
    }
    for file in ["results.sarif", "code-scanning.sarif"] {
        let run = &folder.json(&format!("proofwatch-out/{file}"))["runs"][0];
        let notes = items(&run["results"]).filter(|result| result["level"] == "note");
        let rule = |note: &serde_json::Value| {
            run["tool"]["driver"]["rules"][note["ruleIndex"].as_u64().unwrap() as usize]["id"]
                .clone()
        };
        assert_eq!(notes.map(rule).collect::<Vec<_>>(), ["unreached-change", "missed-mutant"]);
    }
    assert_eq!(read("gl-code-quality.json").matches(r#""info""#).count(), 2);
    let page = Page::of(&folder.read(PAGE));
    let kinds: Vec<_> = items(page.the("change")).take(2).map(|row| &row["kind"]).collect();
    assert_eq!(kinds, ["unreached", "mutant"]);
}
