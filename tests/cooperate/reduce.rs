//! Residuals of random programs, judged by running them.

use std::fmt::Write;
use std::process::Command;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::Folder;

const TESTS: u32 = 4;
const FAILED: i32 = 9;
const RUNTIME: &str = "#include <stdlib.h>
int input(void) { return atoi(getenv(\"INPUT\")); }
void reach_error(void) { exit(9); }
void __VERIFIER_assume(int holds) { if (!holds) exit(0); }
";

/// Each bit of the input decides one branch.
fn program(random: &mut TestRng) -> String {
    let mut text = "int input(void);\nvoid reach_error(void);\nint main(void) {\n  int x = input();\n  int sum = 0;\n".to_owned();
    for bit in 0..TESTS {
        writeln!(text, "  if (x & {}) sum = sum + {};", 1 << bit, 1 + random.next_u32() % 5)
            .unwrap();
    }
    text + "  if (sum % 3) reach_error();\n  return 0;\n}\n"
}

/// A tree over the first `depth` branches, whose leaves say whether the rest was verified.
fn automaton(depth: u32, is_verified: &[bool]) -> String {
    let mut text = "OBSERVER AUTOMATON AssumptionAutomaton\nINITIAL STATE S0_0;\n\
        STATE __TRUE :\n TRUE -> GOTO __TRUE;\nSTATE __FALSE :\n TRUE -> GOTO __FALSE;\n"
        .to_owned();
    for level in 0..depth {
        for bits in 0..1_usize << level {
            let [taken, skipped] = [bits | 1 << level, bits].map(|bits| match is_verified[bits] {
                _ if level + 1 < depth => format!("S{}_{bits}", level + 1),
                true => "__TRUE".to_owned(),
                false => "__FALSE".to_owned(),
            });
            let (state, test) = (format!("S{level}_{bits}"), format!("x & {}", 1 << level));
            writeln!(text, "STATE USEFIRST {state} :\n MATCH \"[{test}]\" -> GOTO {taken};\n MATCH \"[!({test})]\" -> GOTO {skipped};\n TRUE -> GOTO {state};").unwrap();
        }
    }
    text + "END AUTOMATON\n"
}

fn failing_inputs(folder: &Folder, source: &str) -> Vec<usize> {
    let mut compiler = Command::new("cc");
    assert!(
        compiler
            .current_dir(folder.path())
            .args([source, "runtime.c", "-o", "test"])
            .status()
            .unwrap()
            .success()
    );
    let fails = |input: &usize| {
        Command::new(folder.join("test")).env("INPUT", input.to_string()).status().unwrap().code()
            == Some(FAILED)
    };
    (0..1 << TESTS).filter(fails).collect()
}

#[test]
fn a_residual_fails_on_exactly_the_inputs_that_fail_and_are_not_verified() {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[19; 32]);
    for _ in 0..10 {
        let depth = 1 + random.next_u32() % TESTS;
        let is_verified: Vec<bool> =
            (0..1 << depth).map(|_| random.next_u32().is_multiple_of(2)).collect();
        let folder = Folder::new();
        folder.write("runtime.c", RUNTIME).write("a.c", program(&mut random));
        folder.write("condition.txt", automaton(depth, &is_verified));
        folder.run("reduce condition.txt --program a.c --out residual.c").exits(0);
        let mut expected = failing_inputs(&folder, "a.c");
        expected.retain(|input| !is_verified[input % is_verified.len()]);
        assert_eq!(
            failing_inputs(&folder, "residual.c"),
            expected,
            "{}",
            folder.read("residual.c")
        );
    }
}
