//! The properties that only a sanitizer shows, and 32-bit programs.

use crate::replay::outcomes::all_types;
use crate::replay::witness::{Replayed, at, project, replay};

/// `code` is line 6, and has the input `n`, a block `p` of two bytes and a struct `s`.
fn running(formula: &str, code: &str, n: &str, flags: &str) -> Replayed {
    let program = format!(
        "#include <stdlib.h>\n\
         int __VERIFIER_nondet_int(void); char *held; struct {{ char a[2], b[9]; }} s;\n\
         int main(void) {{\n\
         int n = __VERIFIER_nondet_int();\n\
         char *p = malloc(2);\n\
         {code}\n\
         free(p);\n}}\n"
    );
    let edges = [at(4).assuming(&format!("n == {n}")), at(6).with("warning", "violation")];
    replay(&project(&program, formula, &edges), &format!("--run {flags}"))
}

#[test]
#[ignore = "needs sanitizers and 32-bit libraries"]
fn each_property_is_confirmed_with_the_right_value_only() {
    let cases = [
        ("G ! overflow", "n += 2147483646;", "signed integer overflow"),
        ("G valid-deref", "p[n] = 1;", "outside a heap block"),
        ("G valid-deref", "s.a[n] = 1;", "index out of bounds"),
        ("G valid-deref", "*(n == 2 ? NULL : p) = 1;", "null or wild pointer"),
        ("G valid-free", "if (n == 2) { free(p); free(p); }", "double free"),
        ("G valid-free", "if (n == 2) free(p + 1);", "not allocated"),
        ("G valid-memtrack", "held = malloc(1); if (n == 2) held = NULL;", "leak"),
        ("G valid-memcleanup", "held = malloc(1); if (n != 2) free(held);", "leak"),
    ];
    for flags in ["", "--data-model ILP32"] {
        for (formula, code, detail) in cases {
            running(formula, code, "2", flags).is("confirmed", detail);
            running(formula, code, "1", flags).is("not-reproduced", "exit code 0");
        }
    }
}

#[test]
#[ignore = "needs sanitizers"]
fn another_kind_of_fault_on_the_line_confirms_nothing() {
    running("G valid-free", "p[n] = 1;", "2", "").is("not-reproduced", "something else");
    let forged = r#"write(2, "ERROR: AddressSanitizer: attempting double-free\n", 48ul);"#;
    running("G valid-free", forged, "2", "").is("not-reproduced", "exit code 0");
}

#[test]
#[ignore = "needs sanitizers"]
fn a_block_that_is_still_held_at_exit_is_not_lost() {
    running("G valid-memtrack", "char *q = malloc(1); exit(0);", "2", "").is("not-reproduced", "");
}

#[test]
#[ignore = "needs sanitizers"]
fn memory_is_limited_under_address_sanitizer() {
    let greedy = "for (;;) memset(malloc(1 << 20), 1, 1ul << 20), usleep(500);";
    running("G valid-free", greedy, "2", "--memory-limit 64 --time-limit 30")
        .is("not-reproduced", "64 MB");
}

#[test]
#[ignore = "needs 32-bit libraries"]
fn the_witnesss_architecture_decides_the_data_model() {
    let folder = all_types(&[
        ["ulong", "unsigned long", "4294967295UL", "v + 1 == 0"],
        ["ulonglong", "unsigned long long", "18446744073709551615ULL", "!~v"],
        ["pointer", "void *", "0", "!v && sizeof v == 4"],
    ]);
    replay(&folder, "--run").is("not-reproduced", "");
    let architecture = r#"<data key="architecture">32bit</data><node id="n0">"#;
    folder.write("w.graphml", folder.read("w.graphml").replace(r#"<node id="n0">"#, architecture));
    assert_eq!(replay(&folder, "--run").is("confirmed", "p.c:7").0["data_model"], "ILP32");
}

#[test]
#[ignore = "needs sanitizers"]
fn a_leak_in_passing_confirms_no_other_memory_error() {
    let code = "((char *)malloc(2))[n] = 0;";
    running("G valid-memsafety", code, "2", "").is("confirmed", "outside a heap block");
    running("G valid-memsafety", code, "1", "").is("not-reproduced", "exit code 0");
}

#[test]
#[ignore = "needs sanitizers"]
fn without_a_property_any_fault_at_the_site_counts() {
    running("", "n += 2147483646;", "2", "").is("confirmed", "overflow");
    running("", "n += 2147483646;", "1", "").is("not-reproduced", "--property");
}
