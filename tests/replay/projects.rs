//! Harnesses as people write them, built as their projects build them.

use serde_json::json;

use crate::check::project::text;
use crate::support::{Folder, fixture};

fn outcomes(folder: &Folder, results: &str) -> Vec<String> {
    folder.run(&format!("check {results} --replay")).exits(1);
    folder.findings().iter().map(|finding| text(&finding["replay"]["outcome"]).to_owned()).collect()
}

#[test]
#[ignore = "needs sanitizers"]
fn variables_and_blocks_start_with_the_traces_values() {
    let folder = Folder::copy_of(&fixture("memory"));
    let source = folder.read("ring.c");
    for results in ["results/json", "results/xml"] {
        assert_eq!(outcomes(&folder, results), ["confirmed"; 10]);
    }
    assert_eq!(folder.read("ring.c"), source);
}

#[test]
#[ignore = "needs sanitizers"]
fn no_trace_is_confirmed_on_the_mended_program() {
    let folder = Folder::copy_of(&fixture("memory"));
    folder.edit("ring.c", "  assert(", "  assert(1 || ").edit(
        "ring.c",
        "[ring->head] =",
        "[ring->head % 3] =",
    );
    folder.edit("ring.c", "malloc(3)", "malloc(4)");
    assert_eq!(outcomes(&folder, "results/json"), ["not-reproduced"; 10]);
}

#[test]
#[ignore = "needs make"]
fn flags_come_from_a_compilation_database_or_a_makefile() {
    let database =
        json!([{"directory": ".", "file": "ring.c", "command": "cc -DQUOTA=12 -O2 ring.c"}]);
    for (file, content) in [
        ("compile_commands.json", database.to_string()),
        ("Makefile", "PROOF_SOURCES = ring.c\nDEFINES = -DQUOTA=12\n".to_owned()),
    ] {
        let folder = Folder::copy_of(&fixture("memory"));
        folder.edit("ring.c", "quota = 12", "quota = QUOTA");
        assert_eq!(outcomes(&folder, "results/json/pointer.json.xz"), ["not-replayable"]);
        assert_eq!(
            outcomes(folder.write(file, content), "results/json/pointer.json.xz"),
            ["confirmed"]
        );
    }
}

#[test]
#[ignore = "needs sanitizers"]
fn contracts_and_built_ins_compile() {
    let folder = Folder::copy_of(&fixture("memory"));
    let contract = "int cost) __CPROVER_requires(cost > 0 ==> __CPROVER_forall { int k; k != cost || k > 0 }) \
        __CPROVER_assigns(*credit) { __CPROVER_assume(__CPROVER_w_ok(credit, sizeof *credit));";
    folder.edit("ring.c", "int cost) {", contract);
    assert_eq!(outcomes(&folder, "results/json/pointer.json.xz"), ["confirmed"]);
}
