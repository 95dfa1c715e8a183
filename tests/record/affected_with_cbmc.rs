//! Random edits of random C projects, with `affected` held against what `goto-cc` compiles.

use std::process::Command;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use regex::Regex;

use crate::check::project::assert_has;
use crate::support::{Folder, Outcome};

const PROJECTS: u8 = 2;
const EDITS: usize = 16;
const MODULES: usize = 3;
const FUNCTIONS: usize = 3;
const PROOFS: usize = 4;

const MAKEFILE: &str = "\
include flags.mk
all: p0.log p1.log p2.log p3.log
%.goto: proofs/%_harness.c
\tgoto-cc -Ioverride -Iinclude $(FLAGS) $< $(wildcard src/*.c) --function harness -o $@.0
\tgoto-instrument --remove-function-pointers $@.0 $@.1
\tgoto-instrument --slice-global-inits $@.1 $@.2
\tgoto-instrument --drop-unused-functions $@.2 $@
%.log: %.goto
\t-cbmc $< --no-standard-checks >$@
";

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    /// A statement in a function of `module`. It calls only later modules, so nothing recurses.
    fn statement(&mut self, module: usize) -> String {
        let (number, function) = (self.below(9), self.below(FUNCTIONS));
        let later = module + 1 + self.below(2);
        match self.below(9) {
            0 if later < MODULES => format!("x += f{later}_{function}(x);"),
            1 if module == 0 => "x += hook ? hook(x) : 0;".to_owned(),
            2 => format!("hook = f{}_{function};", MODULES - 1),
            3 => "INSTALL();".to_owned(),
            4 => format!("x += LIMIT{module} + FLAG;"),
            5 => format!("x += global{module} + sizeof(struct s{module});"),
            6 => "x += HERE;".to_owned(),
            _ => format!("x += {number};"),
        }
    }

    fn project(&mut self) -> Folder {
        let folder = Folder::new();
        folder.write("Makefile", MAKEFILE).write("flags.mk", "FLAGS = -DFLAG=1\n");
        folder.write(".gitignore", "*.goto*\n*.log\n");
        let mut all =
            "extern int (*hook)(int);\n#define HERE __LINE__\n#define INSTALL() (hook = f2_0)\n"
                .to_owned();
        for module in 0..MODULES {
            let mut code =
                format!("#include \"all.h\"\n#include \"m{module}.h\"\nint global{module} = 1;\n");
            for function in 0..FUNCTIONS {
                all += &format!("int f{module}_{function}(int x);\n");
                let statement = self.statement(module);
                code += &format!(
                    "int f{module}_{function}(int x) {{\n  {statement}\n  return x;\n}}\n"
                );
            }
            let header = format!("#define LIMIT{module} 1\nstruct s{module} {{ int a[1]; }};\n");
            folder
                .write(&format!("src/m{module}.c"), code)
                .write(&format!("include/m{module}.h"), header);
        }
        folder.write("include/all.h", all).write("src/hook.c", "int (*hook)(int);\n");
        for proof in 0..PROOFS {
            let call = format!("f{}_{}(1)", self.below(MODULES), self.below(FUNCTIONS));
            let text = format!(
                "#include \"all.h\"\nvoid harness(void) {{\n  __CPROVER_assert({call} != -1, \"\");\n}}\n"
            );
            folder.write(&format!("proofs/p{proof}_harness.c"), text);
        }
        folder
    }

    /// A file, and its new text.
    fn edit(&mut self, folder: &Folder) -> (String, String) {
        let (module, function) = (self.below(MODULES), self.below(FUNCTIONS));
        let (code, header) = (format!("src/m{module}.c"), format!("include/m{module}.h"));
        let replaced = |file: &str, from: &str, to: &str| {
            (
                file.to_owned(),
                Regex::new(from).unwrap().replace(&folder.read(file), to).into_owned(),
            )
        };
        match self.below(14) {
            0 => replaced(&header, " 1\n", " 2\n"),
            1 => replaced(&header, r"\[1\]", "[2]"),
            2 => replaced(&code, " = 1;", " = 2;"),
            3 => replaced(&code, "^", "/* A remark. */\n"),
            4 => replaced("flags.mk", "=1", "=2"),
            5 => replaced(&format!("proofs/p{}_harness.c", self.below(PROOFS)), r"\(1\)", "(2)"),
            6 => (format!("override/m{module}.h"), folder.read(&header).replace(" 1\n", " 3\n")),
            7 => (
                "src/new.c".to_owned(),
                "#include \"all.h\"\nvoid new(void) { hook = f2_1; }\n".to_owned(),
            ),
            _ => {
                let start = format!(r"(f{module}_{function}\(int x\) \{{\n).*");
                replaced(&code, &start, &format!("$1  {}", self.statement(module)))
            }
        }
    }
}

/// Each proof's instructions, without the comments that give their positions.
fn programs(folder: &Folder) -> Vec<String> {
    let run = |program: &str, arguments: &[&str]| {
        Outcome::of(Command::new(program).args(arguments).current_dir(folder.path()))
            .exits(0)
            .stdout
    };
    let of_proof = |proof| {
        let binary = format!("p{proof}.goto");
        run("make", &["-B", &binary]);
        let listing = run("goto-instrument", &["--show-goto-functions", &binary]);
        let lines = listing.lines().filter(|line| !line.trim_start().starts_with("//"));
        lines.collect::<Vec<_>>().join("\n")
    };
    (0..PROOFS).map(of_proof).collect()
}

fn with_baseline(dice: &mut Dice) -> Folder {
    let folder = dice.project();
    folder.record("-- make").exits(0);
    folder.run("check results --out nightly --fail-on none").exits(0);
    folder
}

#[test]
#[ignore = "needs CBMC"]
fn every_proof_whose_program_differs_is_affected() {
    let (mut differing, mut left_out) = (0, 0);
    for seed in 0..PROJECTS {
        let mut dice = Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
        let folder = with_baseline(&mut dice);
        let before = programs(&folder);
        for _ in 0..EDITS {
            let (file, text) = dice.edit(&folder);
            let original = std::fs::read(folder.join(&file));
            let affected = folder.write(&file, &text).affected("");
            for (proof, program) in programs(&folder).iter().enumerate() {
                let is_listed = affected.contains(&format!("p{proof}_harness"));
                assert!(is_listed || *program == before[proof], "p{proof} after {file}:\n{text}");
                differing += usize::from(*program != before[proof]);
                left_out += usize::from(!is_listed);
            }
            match original {
                Ok(bytes) => folder.write(&file, bytes),
                Err(_) => folder.remove(&file),
            };
        }
    }
    assert!(
        differing > EDITS / 2 && left_out > EDITS / 2,
        "{differing} differ, {left_out} left out"
    );
}

#[test]
#[ignore = "needs CBMC"]
fn a_full_run_tells_of_a_proof_that_changed_for_a_reason_outside_the_checkout() {
    let folder = super::with_cbmc::project();
    folder.record("-- make").exits(0);
    folder.run("check results --out nightly").exits(0);
    folder.record("-- make -B FLAGS=-DQUICK").exits(0);
    folder.run("check results --baseline nightly --fail-on none").exits(0);
    assert_has(&folder.summary(), "would have left these proofs out");
}
