//! Random programs in which CBMC itself says what each expression is worth at each point.
//!
//! The programs copy expressions to `seen`, and conditions to `held` just before they test them.
//! Their functions, parameters and blocks share few names, so that a name rarely tells the variable.

use std::process::Command;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::memory::Shown;
use crate::support::Folder;

const PROGRAMS: u8 = 12;
const FUNCTIONS: usize = 3;
const PRELUDE: &str = "#include <assert.h>
#include <stdlib.h>
#include <string.h>
struct item { int n; int slot[2]; struct item *next; };
int seen, held, g, n;
";
const HARNESS: &str = "int main(void) {
int x;
int n = 1;
struct item s = {2, {3, 4}, 0};
struct item *p = malloc(sizeof *p);
struct item *q = malloc(sizeof *q);
s.next = p;
p->next = q;
q->next = &s;
";

/// The expressions that a function can use.
struct Names {
    numbers: &'static [&'static str],
    items: &'static [&'static str],
    pointers: &'static [&'static str],
}

const IN_HARNESS: Names = Names {
    numbers: &["x", "n", "g", "s.n", "s.slot[1]", "p->n", "q->slot[0]", "p->next->n"],
    items: &["&s", "p", "q", "p->next"],
    pointers: &["p", "q", "s.next", "p->next"],
};
const IN_CALLEE: Names = Names {
    numbers: &["x", "*n", "g", "s->n", "s->slot[1]", "q.n", "s->next->slot[0]"],
    items: &["s", "s->next"],
    pointers: &["s", "s->next"],
};

struct Writer {
    random: TestRng,
    code: String,
}

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn pick(&mut self, names: &[&'static str]) -> &'static str {
        names[self.below(names.len())]
    }

    /// `callees` is how many of the functions it may call.
    fn block(&mut self, names: &Names, callees: usize, depth: usize) {
        for _statement in 0..5 - depth {
            let [number, other] = [self.pick(names.numbers), self.pick(names.numbers)];
            let [item, pointer] = [self.pick(names.items), self.pick(names.pointers)];
            let constant = self.below(90);
            let condition = format!("{number} {} {constant}", self.pick(&["<", ">", "!="]));
            match self.below(if depth < 2 { 10 } else { 7 }) {
                0 => self.code += &format!("{number} = {constant};\n"),
                1 => self.code += &format!("{number} = {other} + {constant};\n"),
                2 => self.code += &format!("{pointer} = {item};\n"),
                3 => {
                    self.code += &format!("memset(({item})->slot, 0, {});\n", 4 + constant % 2 * 4);
                }
                4 => {
                    self.code += &format!(
                        "held = {condition};\nif ({condition}) {{\n__CPROVER_assume(g != 99999);\n}}\n"
                    );
                }
                5 | 6 if callees > 0 => {
                    let callee = self.below(callees);
                    self.code +=
                        &format!("g = f{callee}({item}, &{number}, {other}, {});\n", callee % 2);
                }
                5 | 6 => self.code += &format!("({number})++;\n"),
                7 => self.nest(&format!("{{\nint x = {constant};"), names, callees, depth),
                8 => self.nest("for (int x = 0, i = 0; i < 2; i++) {", names, callees, depth),
                _ => self.nest(
                    &format!("held = {condition};\nif ({condition}) {{"),
                    names,
                    callees,
                    depth,
                ),
            }
            for probed in [number, other, self.pick(names.numbers)] {
                self.code += &format!("seen = {probed};\n");
            }
        }
    }

    fn nest(&mut self, head: &str, names: &Names, callees: usize, depth: usize) {
        self.code += &format!("{head}\n");
        self.block(names, callees.min(1), depth + 1);
        self.code += "}\n";
    }

    fn program(seed: u8) -> String {
        let mut writer = Self {
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]),
            code: PRELUDE.to_owned(),
        };
        for function in 0..FUNCTIONS {
            writer.code +=
                &format!("static int f{function}(struct item *s, int *n, int x, int again) {{\n");
            writer.code +=
                &format!("struct item q = *s;\nif (again)\nf{function}(s, &x, q.n, 0);\n");
            writer.block(&IN_CALLEE, function.min(1), 2 - function.min(1));
            writer.code += "return x;\n}\n";
        }
        writer.code += HARNESS;
        writer.block(&IN_HARNESS, FUNCTIONS, 0);
        writer.block(&IN_HARNESS, FUNCTIONS, 0);
        writer.code + "assert(0);\n}\n"
    }
}

/// Returns how many probes there are, and for how many of them the page has a value.
fn check_probes(shown: &Shown, program: &str) -> (usize, usize) {
    let lines: Vec<&str> = program.lines().collect();
    let (mut probes, mut known, mut held) = (0, 0, None);
    for (row, step) in shown.steps().iter().enumerate() {
        let Some(line) = step["line"].as_u64().map(|number| lines[number as usize - 1]) else {
            continue;
        };
        let stated = step["facts"][0]["value"].as_str();
        if let Some(probed) = line.strip_prefix("seen = ") {
            let value = shown.value(probed.trim_end_matches(';'), row);
            assert!(value.is_none() || value == stated, "{value:?} for {step} in\n{program}");
            (probes, known) = (probes + 1, known + usize::from(value.is_some()));
        } else if line.starts_with("held = ") {
            held = Some(stated.unwrap() == "1");
        } else if line.starts_with("if (") && line != "if (again)" {
            let outcome = step["branch"].as_bool();
            assert!(outcome.is_none() || outcome == held, "{step} in\n{program}");
            (probes, known) = (probes + 1, known + usize::from(outcome.is_some()));
        }
    }
    (probes, known)
}

#[test]
#[ignore = "needs CBMC"]
fn no_value_and_no_branch_contradicts_the_trace() {
    let mut tallies = [("json", 0, 0), ("xml", 0, 0)];
    for seed in 0..PROGRAMS {
        let (folder, program) = (Folder::new(), Writer::program(seed));
        folder.write("main.c", &program);
        for (format, probes, known) in &mut tallies {
            let options = format!("main.c --no-standard-checks --unwind 4 --trace --{format}-ui");
            let output =
                Command::new("cbmc").args(options.split(' ')).current_dir(folder.path()).output();
            let result = format!("result.{format}");
            folder.write(&result, output.unwrap().stdout);
            let shown = Shown::of(&folder, &result);
            let tally = check_probes(&shown, &program);
            (*probes, *known) = (*probes + tally.0, *known + tally.1);
            if *format == "xml" {
                shown.assert_writes_are_in(&folder.read(&result));
            }
        }
    }
    // A page that showed nothing would contradict nothing. Of a number that `memset` writes, CBMC
    // gives only the bytes, and an address may mean two variables.
    let is_mostly_known =
        |(_, probes, known): &(&str, usize, usize)| *probes > 0 && known * 100 >= probes * 85;
    assert!(tallies.iter().all(is_mostly_known), "{tallies:?}");
}
