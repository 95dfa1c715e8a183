//! What a proof's build does to it: macros, include folders, options and copied sources.

use serde_json::{Value, json};

use crate::check::project::assert_has;
use crate::support::{Folder, fixture};

const SUM: &str = "results/proofs/sum";

/// The proof `sum` of the README's example, which passes, as if it had run with these `flags`.
fn proof_with(flags: &str) -> Folder {
    let folder = Folder::copy_of(&fixture("frame/base"));
    folder.remove("results/proofs/kind").remove("proofs/kind.c");
    record(&folder, flags);
    edit_checks(&folder, check_the_return_too);
    folder
}

fn record(folder: &Folder, flags: &str) {
    let name = format!("{SUM}/proofwatch-run.json");
    let mut record = folder.json(&name);
    record["command"] =
        format!("cbmc proofs/sum.c --unwind 6 {flags}").split_whitespace().collect();
    record["sources"] = json!({});
    folder.write(&name, record.to_string());
}

fn edit_checks(folder: &Folder, edit: impl Fn(&mut Vec<Value>)) {
    let name = format!("{SUM}/result.json");
    let mut result = folder.json(&name);
    let messages = result.as_array_mut().unwrap().iter_mut();
    messages.filter_map(|message| message.get_mut("result")?.as_array_mut()).for_each(edit);
    folder.write(&name, result.to_string());
}

/// Gives the `return` the checks of the sum, so that no kind of check is lost with those.
fn check_the_return_too(checks: &mut Vec<Value>) {
    let mut copies = checks.clone();
    copies.retain(|check| check["sourceLocation"]["line"] == "14");
    copies.iter_mut().for_each(|check| check["sourceLocation"]["line"] = "15".into());
    checks.extend(copies);
}

fn drop_checks_of_the_sum(checks: &mut Vec<Value>) {
    checks.retain(|check| check["sourceLocation"]["line"] != "14");
}

#[test]
fn a_smaller_macro_in_an_assumption_weakens_wherever_it_is_defined() {
    for (in_source, before, after) in [("", "-DMAX=8", "-D MAX=5"), ("#define MAX 8", "", "")] {
        let folder = proof_with(before);
        folder.edit("proofs/sum.c", "length <= 8", "length <= MAX");
        folder.edit("proofs/sum.c", "<stdlib.h>\n", &format!("<stdlib.h>\n{in_source}"));
        folder.check("--fail-on strict").exits(0);
        record(&folder, after);
        folder.write("proofs/sum.c", folder.read("proofs/sum.c").replace("MAX 8", "MAX 5"));
        folder.check("--fail-on strict").exits(1);
        assert_has(
            &folder.summary(),
            "admits fewer inputs: it now has `5` in place of `8` for `MAX`",
        );
    }
}

#[test]
fn larger_macros_are_told_and_unused_ones_are_only_options() {
    let folder = proof_with("-DMAX=8 -DSLACK=2 -DUNUSED=1");
    folder.edit("proofs/sum.c", "length <= 8", "length <= MAX");
    folder.edit("proofs/sum.c", "malloc(length)", "malloc(length + SLACK)").check("").exits(0);
    record(&folder, "-DMAX=9 -DSLACK=3 -DUNUSED=2");
    folder.check("--fail-on strict").exits(0);
    assert_has(&folder.summary(), "`9` in place of `8` for `MAX`");
    assert_has(&folder.summary(), "`3` in place of `2` for `SLACK`");
    assert!(!folder.summary().contains("for `UNUSED`"));
}

#[test]
fn a_bound_counts_by_its_number_however_it_is_spelled() {
    for (before, after, says) in [
        ("-DMAX=(1<<3)", "-DMAX=(1<<1)", Some("`(1<<1)` in place of `(1<<3)`")),
        ("-DMAX=N -DN=8", "-DMAX=N -DN=5", Some("`5` in place of `8`")),
        ("-DMAX=8", "-DMAX=010u", None),
    ] {
        let folder = proof_with(before);
        folder.edit("proofs/sum.c", "length <= 8", "length <= MAX - 1").check("").exits(0);
        record(&folder, after);
        folder.check("--fail-on strict").exits(says.is_some().into());
        assert_eq!(folder.summary().contains("fewer inputs"), says.is_some(), "{after}");
        assert_has(&folder.summary(), says.unwrap_or_default());
    }
}

#[test]
fn the_command_tells_which_of_two_definitions_counts() {
    let folder = proof_with("");
    let header = |size| format!("#ifdef BIG\n#define MAX 9\n#else\n#define MAX {size}\n#endif\n");
    folder.edit("proofs/sum.c", "<stdlib.h>\n", "<stdlib.h>\n#include \"size.h\"");
    folder.edit("proofs/sum.c", "length <= 8", "length <= MAX");
    folder.write("proofs/size.h", header(8)).check("").exits(0);
    folder.write("proofs/size.h", header(2)).check("").exits(1);
    assert_has(&folder.summary(), "`2` in place of `8` for `MAX` (`size.h:4`)");
}

#[test]
fn a_larger_size_that_is_assumed_and_asserted_weakens_nothing() {
    let folder = proof_with("-DSIZE=8");
    folder.edit("proofs/sum.c", "length <= 8);", "length <= SIZE); assert(length <= SIZE);");
    folder.check("").exits(0);
    record(&folder, "-DSIZE=16");
    folder.check("--fail-on strict").exits(0);
    assert_has(&folder.summary(), "`16` in place of `8` for `SIZE`");
}

#[test]
fn a_header_that_the_proof_does_not_use_excuses_no_lost_check() {
    for (flags, used) in [("-I /elsewhere/ports/a", "ports/a"), ("", "proofs/include")] {
        let folder = proof_with(flags);
        folder.edit("src/frame.h", "#include <stddef.h>", "#include \"config.h\"");
        for place in [used, "unit"] {
            folder.write(&format!("{place}/config.h"), "#define WIDTH 1\n");
        }
        folder.check("").exits(0);
        edit_checks(&folder, drop_checks_of_the_sum);
        folder.edit("unit/config.h", "1", "2").check("--fail-on strict").exits(1);
        assert_has(&folder.summary(), "no longer checks");
    }
}

#[test]
fn an_edit_of_a_type_excuses_a_lost_check_only_where_the_type_is_used() {
    for (type_of_index, exit) in [("width", 0), ("size_t", 1)] {
        let folder = proof_with("");
        folder.edit("src/frame.h", "#include <stddef.h>", "typedef int width;");
        folder.edit("src/frame.c", "(size_t i", &format!("({type_of_index} i")).check("").exits(0);
        edit_checks(&folder, drop_checks_of_the_sum);
        folder.edit("src/frame.h", "int width", "long width").check("").exits(exit);
        assert_eq!(folder.summary().contains("no longer checks pointers"), exit == 1);
    }
}

#[test]
fn allocations_that_no_longer_fail_weaken_a_proof_that_makes_any() {
    for (buffer, exit) in [("malloc(length)", 1), ("storage", 0)] {
        let folder = proof_with("");
        folder.edit("proofs/sum.c", "malloc(length)", buffer).check("").exits(0);
        record(&folder, "--no-malloc-may-fail");
        folder.check("--fail-on strict").exits(exit);
        assert_has(&folder.summary(), "options changed:** now with `--no-malloc-may-fail`");
    }
}

#[test]
fn a_finding_in_a_builds_copy_of_a_source_is_shown_in_the_original() {
    let folder = Folder::copy_of(&fixture("frame/head"));
    let (source, result) = (folder.read("src/frame.c"), "results/proofs/kind/result.json");
    folder.edit(result, "src/frame.c", "proofs/frame.c").remove("results/proofs/sum");
    let copy = source.replacen("int ", "extern int ", 1).replace("frame_sum(", "frame_sum_(");
    let near_stub = source.replacen("return ", "return 1 + ", 1);
    for (text, file) in [(copy, "src"), (near_stub, "proofs"), ("\n".repeat(30), "proofs")] {
        folder.write("proofs/frame.c", text).run("check results").exits(1);
        assert_eq!(folder.findings()[0]["location"]["file"], format!("{file}/frame.c"));
    }
}
