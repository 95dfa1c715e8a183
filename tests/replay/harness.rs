//! What is written without running anything.

use insta::assert_snapshot;

use crate::replay::witness::{REACH, SUM, at, graphml, project, replay, sum};
use crate::support::Folder;

#[test]
fn writes_a_harness_a_script_and_a_test_suite() {
    let folder = sum("(7)", "35U");
    let outcome = folder.run("replay w.graphml --out out").exits(0);
    let root = folder.path().canonicalize().unwrap();
    let files = ["harness.c", "build.sh", "test-suite/metadata.xml", "test-suite/testcase-1.xml"];
    let texts = files.map(|name| format!("--- {name}\n{}", folder.read(&format!("out/{name}"))));
    let all = outcome.stdout + &texts.concat();
    assert_snapshot!(
        all.replace(root.to_str().unwrap(), "ROOT").replace(env!("CARGO_PKG_VERSION"), "VERSION")
    );
    assert!(replay(&folder, "").0["outcome"].is_null());
}

#[test]
fn reads_constants_as_verifiers_spell_them() {
    let spellings = [
        ("(int)(-5L)", "-5"),
        ("0x1F", "31"),
        ("017", "15"),
        ("'\\n'", "10"),
        ("(-2147483647 - 1)", "-2147483648"),
        ("4294967295U", "-1"),
        ("true", "1"),
    ];
    for (spelling, value) in spellings {
        assert_eq!(replay(&sum(spelling, "1"), "").values(), [value, "1"], "{spelling}");
    }
}

#[test]
fn refuses_a_value_that_its_type_cannot_hold() {
    replay(&sum("7", "4294967331"), "").is("missing-values", "cannot hold");
}

#[test]
fn chooses_a_value_from_bounds_and_branches() {
    let program = "int __VERIFIER_nondet_int(void);\nvoid reach_error(void);\nint main(void) {\n\
        int a = __VERIFIER_nondet_int();\n\
        int b = __VERIFIER_nondet_int();\n\
        if (b < -3)\n\
        if (__VERIFIER_nondet_int())\n\
        reach_error();\n}\n";
    let edges = [at(4).assuming("10 < a && a != 12"), at(6).taking(true), at(7), at(8)];
    let replayed = replay(&project(program, REACH, &edges), "");
    assert_eq!(replayed.values(), ["11", "-4", "1"]);
    assert!(replayed.0["inputs"].as_array().unwrap().iter().all(|input| input["chosen"] == true));
}

#[test]
fn does_not_take_a_later_value_of_the_variable_for_the_input() {
    let program = SUM.replace("int b = __VERIFIER_nondet_int();", "int b = 35; a++;");
    let folder = project(&program, REACH, &[at(4), at(6).assuming("a == 7;"), at(7)]);
    assert_eq!(replay(&folder, "").values(), ["0"]);
}

#[test]
fn no_text_of_a_witness_reaches_the_generated_files() {
    let marker = "MARKER";
    let edges = [
        at(4).returning("__VERIFIER_nondet_int", "7 }; int MARKER[] = {"),
        at(5).returning("__VERIFIER_nondet_int(void){} int MARKER", "35"),
        at(5).returning("__VERIFIER_nondet_int", "MARKER()").with("sourcecode", "*/ MARKER /*"),
        at(7).with("enterFunction", "*/\n#include <MARKER>"),
    ];
    let folder = project(SUM, REACH, &edges);
    replay(&folder, "");
    for file in ["out/harness.c", "out/build.sh", "out/test-suite/testcase-1.xml"] {
        assert!(!folder.read(file).contains(marker), "{}", folder.read(file));
    }
}

#[test]
fn without_the_program_the_harness_has_the_named_results() {
    let folder = Folder::new();
    folder.write("w.graphml", graphml(REACH, &[at(4).returning("__VERIFIER_nondet_uchar", "200")]));
    let replayed = replay(&folder, "--run").is("no-program", "--program");
    assert_eq!(replayed.values(), ["200"]);
    assert!(folder.read("out/harness.c").contains("unsigned char __VERIFIER_nondet_uchar(void)"));
}

#[test]
fn threads_and_termination_are_not_replayable() {
    let threaded = SUM.replace("return 0;", "pthread_create(0, 0, 0, 0);");
    replay(&project(&threaded, REACH, &[at(7)]), "--run").is("threads", "schedule");
    replay(&project(SUM, "F end", &[at(7)]), "--run").is("property", "No test");
}

#[test]
fn mistakes_are_explained() {
    let folder = sum("7", "35");
    folder.run("replay p.c").refuses(&["p.c", "not a witness"]);
    folder.run("replay w.graphml --program gone.c").refuses(&["gone.c", "--program"]);
    folder.run("replay w.graphml --trace 2").refuses(&["no trace 2"]);
    folder.run("replay w.graphml --cflags '").refuses(&["--cflags", "quote"]);
    folder.run("replay abc123").refuses(&["snapshot.json"]);
    folder.write(
        "proof.graphml",
        graphml(REACH, &[]).replace("violation_witness", "correctness_witness"),
    );
    folder.run("replay proof.graphml").refuses(&["proof.graphml", "only a violation witness"]);
    assert!(!folder.join("proofwatch-out").exists());
}

#[test]
fn tells_apart_the_declarators_of_one_line() {
    let program = SUM.replace(";\n  int b", ", b");
    let one_by_one = [at(4).assuming("a == 7;"), at(4).assuming("a == 7; b == 35;"), at(6)];
    for edges in [&one_by_one[..], &one_by_one[1..]] {
        assert_eq!(replay(&project(&program, REACH, edges), "").values(), ["7", "35"]);
    }
}
