//! Values from YAML witnesses and from CBMC's own traces.

use crate::replay::witness::{Replayed, SUM};
use crate::support::{Folder, fixture};

const LOOP: &str = "\
int __VERIFIER_nondet_int(void); void reach_error(void);
int main(void) {
  int sum = 0;
  for (int i = 0; i < 2; i++) {
    int digit = __VERIFIER_nondet_int();
    sum = sum * 10 + digit;
  }
  if (sum == 42)
    reach_error();
}
";

/// Each waypoint is a type, a line and a constraint.
fn yaml(program: &str, producer: &str, waypoints: &[(&str, u32, &str)]) -> Replayed {
    let mut text = format!(
        "- entry_type: violation_sequence\n  metadata:\n    format_version: '2.0'\n    \
         producer: {{name: {producer}}}\n    \
         task: {{input_files: [p.c], data_model: LP64, specification: 'G ! call(reach_error())'}}\n  \
         content:\n"
    );
    for (kind, line, value) in waypoints {
        text += &format!(
            "  - segment:\n    - waypoint: {{type: {kind}, action: follow, \
             location: {{file_name: p.c, line: {line}}}, constraint: {{value: '{value}'}}}}\n"
        );
    }
    let folder = Folder::new();
    folder.write("p.c", program).write("witness.yml", text);
    Replayed::of(&folder, &["witness.yml", "--run"])
}

#[test]
fn yaml_gives_results_or_the_values_before_the_next_statement() {
    let results = [
        ("function_return", 4, r"\result == 7"),
        ("function_return", 5, r"\result == 35"),
        ("target", 7, ""),
    ];
    yaml(SUM, "T", &results).is("confirmed", "p.c:7");
    let digits = |line| {
        [("assumption", line, "digit == 4"), ("assumption", line, "digit == 2"), ("target", 9, "")]
    };
    yaml(LOOP, "T", &digits(6)).is("confirmed", "p.c:9");
    yaml(LOOP, "ESBMC", &digits(5)).is("confirmed", "p.c:9");
}

#[test]
fn a_switch_tells_its_value() {
    let program = SUM
        .replace("if (a == 7 && b == 35)", "switch (b) {\ncase 3: break;\ncase 5:")
        .replace("return 0;", "}");
    let replayed = yaml(&program, "T", &[("branching", 6, "5"), ("target", 9, "")]);
    assert_eq!(replayed.is("confirmed", "p.c:9").values(), ["0", "5"]);
}

#[test]
#[ignore = "needs sanitizers"]
fn cbmcs_json_and_xml_traces_are_confirmed() {
    let folder = Folder::copy_of(&fixture("replay"));
    for file in ["pool.json.gz", "pool.xml.gz"] {
        let outcome = folder.run(&format!("check {file} --replay")).exits(1);
        assert!(outcome.stdout.contains("6 new bugs"), "{}", outcome.stdout);
        assert_eq!(
            outcome.stdout.matches("confirmed by execution").count(),
            6,
            "{}",
            outcome.stdout
        );
    }
}

#[test]
fn cbmcs_step_numbers_tell_that_an_untested_allocation_failed() {
    let folder = Folder::copy_of(&fixture("replay"));
    let replayed = Replayed::of(&folder, &["unchecked.graphml", "--property", "valid-deref"]);
    let inputs = replayed.0["inputs"].as_array().unwrap();
    let failed: Vec<_> = inputs
        .iter()
        .filter(|input| input["value"] == "NULL")
        .map(|input| &input["position"])
        .collect();
    assert_eq!(failed, ["pool.c:24"]);
}
