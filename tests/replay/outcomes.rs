//! What is confirmed and what is not, with nothing but a C compiler.

use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::replay::witness::{Edge, REACH, Replayed, SUM, at, graphml, project, replay, sum};
use crate::support::{Folder, Outcome};

const INT: &str = "__VERIFIER_nondet_int";

#[test]
fn the_right_values_are_confirmed() {
    replay(&sum("7", "35"), "--run").is("confirmed", "in main at p.c:7");
}

proptest! {
    #![proptest_config(Config { cases: 6, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_wrong_value_is_never_confirmed(b in prop_oneof![33..38i64, any::<i64>()]) {
        prop_assume!(b != 35);
        prop_assert_ne!(&replay(&sum("7", &b.to_string()), "--run").0["outcome"], "confirmed");
    }
}

#[test]
fn the_fixed_program_is_not_confirmed_and_no_false_alarm_is_claimed() {
    let folder = sum("7", "35");
    let elsewhere = Folder::new();
    elsewhere.write("fixed.c", SUM.replace("b == 35", "b != b")).write("same.c", SUM);
    let program = |name| format!("--run --program {}", elsewhere.join(name).display());
    replay(&folder, &program("same.c")).is("confirmed", "same.c:7");
    replay(&folder, &program("fixed.c")).is("not-reproduced", "exit code 0");
    let text = folder.run(&format!("replay w.graphml {}", program("fixed.c"))).exits(0).stdout;
    assert!(text.contains("The bug may still be real") && !text.contains("false alarm"), "{text}");
}

#[test]
fn a_missing_value_is_named_as_the_reason() {
    let folder = project(SUM, REACH, &[at(4).returning(INT, "7"), at(7)]);
    replay(&folder, "--run").is("missing-values", "no value for 1 input");
}

#[test]
fn another_site_or_another_caller_is_another_bug() {
    let program = "int __VERIFIER_nondet_int(void); void reach_error(void);\n\
        void lock(int held, int tries) {\n\
          if (held + tries > 1) reach_error();\n}\n\
        void reset(void) {\n lock(1, 1);\n}\n\
        void stop(void) {\n lock(1, 1);\n}\n\
        int main(void) {\n\
          int command = __VERIFIER_nondet_int();\n\
          if (command == 1) reset();\n\
          if (command == 2) stop();\n\
          if (command == 3) reach_error();\n}\n";
    let with = |value| {
        let edges = [
            at(12).returning(INT, value),
            at(13).with("enterFunction", "reset"),
            at(6).with("enterFunction", "lock"),
            at(3),
        ];
        replay(&project(program, REACH, &edges), "--run")
    };
    with("1").is("confirmed", "in lock at p.c:3, called from reset");
    with("2").is("not-reproduced", "in lock at p.c:3, called from stop");
    with("3").is("not-reproduced", "in main at p.c:15");
}

#[test]
fn the_programs_own_error_function_is_seen_whatever_it_does() {
    for definition in [
        "void reach_error(void) {}",
        "static void reach_error(void) { for (;;); }",
        "void __assert_fail(const char *, const char *, unsigned, const char *); void reach_error(void) { __assert_fail(\"0\", \"p.c\", 2, \"\"); }",
    ] {
        let folder = sum("7", "35");
        folder.write("p.c", SUM.replace("extern void reach_error(void);", definition));
        replay(&folder, "--run").is("confirmed", "p.c:7");
    }
}

#[test]
fn a_crash_or_a_message_is_no_call_of_the_error_function() {
    for instead in ["abort();", "{ puts(\"reach_error() was called\"); exit(107); }"] {
        let folder = sum("7", "35");
        folder.write("p.c", SUM.replace("    reach_error();", instead));
        replay(&folder, "--run").is("not-reproduced", "without showing");
    }
}

#[test]
fn values_go_to_their_own_calls_when_the_witness_skips_some() {
    let program = "int __VERIFIER_nondet_int(void); void reach_error(void);\n\
        int noise(void) { return __VERIFIER_nondet_int(); }\n\
        int main(void) {\n\
          noise();\n\
          int a = __VERIFIER_nondet_int();\n\
          for (int i = 0; i < a; i++) noise();\n\
          if (__VERIFIER_nondet_int() == 9)\n\
            reach_error();\n}\n";
    let folder =
        project(program, REACH, &[at(5).returning(INT, "2"), at(7).returning(INT, "9"), at(8)]);
    assert_eq!(
        replay(&folder, "--run").is("confirmed", "p.c:8").values(),
        ["0", "2", "0", "0", "9"]
    );
}

#[test]
fn arguments_get_their_values_in_the_order_of_the_source() {
    let program = "int __VERIFIER_nondet_int(void); void reach_error(void);\n\
        int less(int a, int b) { return a < b; }\n\
        int main(void) {\n\
          if (less(__VERIFIER_nondet_int(), __VERIFIER_nondet_int()))\n\
            reach_error();\n}\n";
    let folder =
        project(program, REACH, &[at(4).returning(INT, "1"), at(4).returning(INT, "2"), at(5)]);
    replay(&folder, "--run").is("confirmed", "p.c:5");
}

/// Each is a suffix, its C type, a witness's value and a test of `v` that only that value passes.
pub fn all_types(types: &[[&str; 4]]) -> Folder {
    let mut program =
        "typedef unsigned short word; typedef word port_t; void reach_error(void);\n".to_owned();
    program.extend(
        types.iter().map(|[name, c, ..]| format!("extern {c} __VERIFIER_nondet_{name}(void); ")),
    );
    program += "\nint main(void) {\n";
    let mut edges: Vec<Edge> = Vec::new();
    for (line, [name, c, value, test]) in (4..).zip(types) {
        program += &format!("{{ {c} v = __VERIFIER_nondet_{name}(); if (!({test})) return 0; }}\n");
        edges.push(at(line).assuming(&format!("v == ({value});")));
    }
    edges.push(at(4 + types.len() as u32));
    project(&(program + "reach_error();\n}\n"), REACH, &edges)
}

#[test]
fn every_type_gets_its_exact_value() {
    let folder = all_types(&[
        ["bool", "_Bool", "1", "v"],
        ["char", "signed char", "-128", "v == -128"],
        ["uchar", "unsigned char", "255", "v == 255"],
        ["short", "short", "-32768", "v == -32768"],
        ["ushort", "unsigned short", "65535U", "v == 65535"],
        ["uint", "unsigned", "4294967295U", "v == ~0u"],
        ["long", "long", "-9223372036854775808L", "v == -9223372036854775807L - 1"],
        ["size_t", "unsigned long", "18446744073709551615UL", "v == ~0ul"],
        ["longlong", "long long", "-5000000000LL", "v == -5000000000LL"],
        ["int128", "__int128", "-18446744073709551617", "v == -((__int128)1 << 64) - 1"],
        ["uint128", "unsigned __int128", "340282366920938463463374607431768211455", "!~v"],
        ["float", "float", "1.401298464324817E-45", "v > 0 && v / 2 == 0"],
        ["double", "double", "-0x1.8p+1", "v == -3"],
        ["nan", "double", "+NAN", "v != v"],
        ["inf", "float", "-INFINITY", "v < -3.4e38"],
        ["zero", "double", "-0.0", "1 / v < 0"],
        ["pchar", "char *", "(char *)4096", "v == (char *)4096"],
        ["port", "port_t", "8080", "v == 8080"],
    ]);
    replay(&folder, "--run").is("confirmed", "p.c:22");
}

#[test]
fn the_verifiers_other_functions_are_defined() {
    let program = "void reach_error(void); int nondet_key(void);\n\
        void start(void) {\n\
          char bytes[2] = { 1, 1 };\n\
          __VERIFIER_nondet_memory(bytes, 2ul); __VERIFIER_atomic_begin();\n\
          int key = nondet_key();\n\
          __CPROVER_assume(key > 3);\n\
          __CPROVER_assert(bytes[1], \"is set\");\n}\n";
    let with = |key| {
        let folder = Folder::new();
        let witness =
            graphml(REACH, &[at(5).assuming(key), at(7)]).replace("init(main", "init(start");
        folder.write("p.c", program).write("w.graphml", witness);
        replay(&folder, "--run")
    };
    with("key == 4").is("confirmed", "a failed assertion in start at p.c:7");
    with("key == 3").is("missing-values", "assumption that does not hold in start at p.c:6");
}

const TWO_BLOCKS: &str = "#include <stdlib.h>\nvoid reach_error(void);\nint main(void) {\n\
    char *a = malloc(1);\n\
    char *b = malloc(1);\n\
    if (!a)\n return 0;\n\
    if (b == NULL)\n reach_error();\n}\n";

#[test]
fn an_allocation_fails_where_the_witness_says_so() {
    for edges in [
        vec![at(5).returning("malloc", "0"), at(9)],
        vec![at(5).assuming("b == ((void *)0);"), at(9)],
        vec![at(6).taking(false), at(8).taking(true), at(9)],
        vec![at(9)],
    ] {
        let folder = project(TWO_BLOCKS, REACH, &edges);
        replay(&folder, "--run").is("confirmed", "after 1 failed allocation");
        assert!(
            folder.read("out/harness.c").contains("WORKS, /* p.c:4 */\n        FAILS, /* p.c:5 */")
        );
    }
    let succeeds = project(TWO_BLOCKS, REACH, &[at(5).assuming("b == &block;"), at(9)]);
    replay(&succeeds, "--run").is("not-reproduced", "exit code 0");
}

#[test]
fn the_script_builds_a_program_of_several_files_with_the_users_flags() {
    let folder = sum("7", "35");
    folder.write("p.c", SUM.replace("== 35", "== limit()"));
    folder
        .write("-o d/$(limit).c", "#include <limit.h>\nint limit(void) { return LIMIT + MORE; }\n");
    folder.write("include/limit.h", "#define LIMIT 30\n");
    replay(&folder, "--run").is("build-failed", "limit");

    let flags = [
        "--program",
        "p.c",
        "--program=-o d/$(limit).c",
        "--cflags",
        "-Iinclude -DMORE='2 + 3' -O2",
    ];
    let outcome =
        folder.run_with(&[&["replay", "w.graphml", "--run", "--out", "out"], &flags[..]].concat());
    assert!(outcome.exits(0).stdout.contains("confirmed by execution"));
    let built = Outcome::of(Command::new("sh").arg(folder.join("out/build.sh"))).exits(0);
    assert!(built.stdout.contains("gdb -ex 'break reach_error' -ex run"), "{}", built.stdout);
    let output =
        Command::new(folder.join("out/replay")).current_dir(folder.path()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "reach_error() was called\n");
}

#[test]
fn the_users_macros_and_headers_do_not_reach_the_harness() {
    let folder = sum("7", "35");
    folder.write("stubs/stdio.h", "#error\n").write("forced.h", "#define values\n");
    let flags = "-Dstatic= -D next=0 -I stubs -include forced.h";
    Replayed::of(&folder, &["w.graphml", "--run", "--out", "out", "--cflags", flags])
        .is("confirmed", "p.c:7");
    Outcome::of(Command::new("sh").arg(folder.join("out/build.sh")).arg("-Dconst=0")).exits(0);
    let output =
        Command::new(folder.join("out/replay")).current_dir(folder.path()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "reach_error() was called\n");
}

#[test]
fn a_failed_assumption_is_no_normal_exit() {
    for assume in ["__VERIFIER_assume", "__CPROVER_assume"] {
        let folder = sum("7", "35");
        folder.write("p.c", SUM.replace("  if (", &format!("  {assume}(a > b); if (")));
        replay(&folder, "--run")
            .is("not-reproduced", "assumption that does not hold in main at p.c:6");
    }
}

#[test]
fn line_directives_are_followed() {
    let program = SUM.replace("int main", "#line 100 \"driver.c\"\nint main");
    let folder =
        project(&program, REACH, &[at(5).assuming("a == 7"), at(6).assuming("b == 35"), at(8)]);
    replay(&folder, "--run").is("confirmed", "driver.c:104");
}

#[test]
fn what_the_machine_lacks_is_the_reason() {
    let folder = sum("7", "35");
    replay(&folder, "--run --cc no-such-compiler").is("no-compiler", "--cc");
    folder.write("plain", "case \"$*\" in *-m32* | *-fsanitize*) exit 1 ;; esac\nexec cc \"$@\"\n");
    let with_plain = |flags: &[&str]| {
        Replayed::of(&folder, &[&["w.graphml", "--run", "--cc", "sh plain"], flags].concat())
    };
    with_plain(&["--data-model", "ILP32"]).is("no-32-bit-libraries", "gcc-multilib");
    folder.write("w.graphml", graphml("G ! overflow", &[at(6)]));
    with_plain(&[]).is("no-sanitizer", "runtime libraries");
}

#[test]
fn a_skipped_call_does_not_keep_the_value_that_ended_the_run_early() {
    let program = SUM.replace("  int b", "  if (a) return 0; int b").replace("a == 7 && ", "");
    let folder = project(&program, REACH, &[at(5).returning(INT, "35"), at(7)]);
    let hidden = program.replace("int a = __VERIFIER_nondet_int()", "int a = next()");
    folder.write(
        "p.c",
        hidden.replacen(
            "extern void",
            "int next(void) { return __VERIFIER_nondet_int(); } extern void",
            1,
        ),
    );
    assert_eq!(replay(&folder, "--run").is("confirmed", "p.c:7").values(), ["0", "35"]);
}

#[test]
fn a_very_long_witness_keeps_all_its_values() {
    let program = SUM
        .replace(
            "int a = __VERIFIER_nondet_int();",
            "int a = 0; while (__VERIFIER_nondet_int()) a++;",
        )
        .replace("a == 7", "a == 51000");
    let mut edges: Vec<Edge> = (0..51_000).map(|_| at(4).returning(INT, "1")).collect();
    edges.extend([at(4).returning(INT, "0"), at(5).returning(INT, "35"), at(7)]);
    let replayed = replay(&project(&program, REACH, &edges), "--run").is("confirmed", "p.c:7");
    assert_eq!(replayed.values().len(), 51_002);
}

#[test]
fn a_witness_may_name_the_test_that_guards_the_error_call() {
    let edges =
        [at(4).returning(INT, "7"), at(5).returning(INT, "35"), at(6).with("warning", "fails")];
    replay(&project(SUM, REACH, &edges), "--run").is("confirmed", "p.c:7");
}
