//! A Makefile that calls the real `goto-cc`, `goto-instrument` and `cbmc`, under `make -j`.

use crate::support::Folder;

const MAKEFILE: &str = "\
all: get.log put.log
%.goto: proofs/%_harness.c src/buf.c
\tgoto-cc -Isrc $(FLAGS) $^ --function harness -o $@.0
\tgoto-instrument --drop-unused-functions $@.0 $@.1
\tcp $@.1 $@
%.log: %.goto
\t-cbmc $< --unwind 3 >$@
";
const HEADER: &str = "\
#define CAPACITY 8
struct buf { int data[CAPACITY]; unsigned len; };
int buf_get(struct buf *b, unsigned i);
void buf_put(struct buf *b, int value);
";
const CODE: &str = "\
#include \"buf.h\"
int buf_get(struct buf *b, unsigned i) {
  if (i >= b->len)
    return -1;
  return b->data[i] & 255;
}
void buf_put(struct buf *b, int value) {
  if (b->len < CAPACITY)
    b->data[b->len++] = value;
}
";
const GET: &str = "\
#include \"buf.h\"
#include \"given.h\"
void harness(void) {
  struct buf b;
  unsigned i;
  SOUND(b);
#if FAST
  __CPROVER_assume(i != 5);
#endif
  __CPROVER_assert(buf_get(&b, i) < 256, \"a byte\");
}
";
const GIVEN: &str = "\
#define SOUND(b) __CPROVER_assume((b).len <= 8)
#if defined(QUICK) && defined(__GNUC__)
#define FAST 1
#endif
";
const PUT: &str = "\
#include \"buf.h\"
void harness(void) {
  struct buf b;
  int value;
  buf_put(&b, value);
}
";

pub fn project() -> Folder {
    let folder = Folder::new();
    folder.write("Makefile", MAKEFILE).write("src/buf.h", HEADER).write("src/buf.c", CODE);
    folder.write("proofs/get_harness.c", GET).write("proofs/put_harness.c", PUT);
    folder.write("proofs/given.h", GIVEN);
    folder
}

fn make(folder: &Folder, flags: &str) {
    folder.record(&format!("-- make -B -j4 'FLAGS={flags}'")).exits(0);
}

#[test]
#[ignore = "needs CBMC"]
fn each_proof_has_its_files_its_program_and_coverage() {
    let folder = project();
    make(&folder, "");
    assert_eq!(folder.verdicts(), ["proofs/get_harness true", "proofs/put_harness true"]);
    let record = folder.json("results/proofs/get_harness/proofwatch-run.json");
    let keys = |field: &str| record[field].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(
        keys("sources"),
        ["proofs/get_harness.c", "proofs/given.h", "src/buf.c", "src/buf.h"]
    );
    assert_eq!(
        keys("functions"),
        ["__CPROVER__start", "__CPROVER_initialize", "buf_get", "harness"]
    );
    assert_eq!(record["dropped_lines"]["proofs/get_harness.c"], "7-9");
    assert!(record["verifier_version"].as_str().unwrap().starts_with("6."));
    assert!(folder.read("results/proofs/get_harness/coverage.json").contains("satisfied"));

    folder.edit("proofs/given.h", "<= 8", "<= 9");
    assert_eq!(
        folder.verdicts(),
        [
            "proofs/get_harness unknown a result older than proofs/given.h",
            "proofs/put_harness true"
        ]
    );
}

#[test]
#[ignore = "needs CBMC"]
fn a_bug_gets_its_trace_although_the_build_asks_for_none() {
    let folder = project();
    make(folder.edit("src/buf.c", "& 255", "& 511"), "");
    assert!(!folder.read("get.log").contains("Trace for"));
    assert!(folder.read("results/proofs/get_harness/result.json").contains("\"trace\""));
    folder.check("").exits(1);
    assert_eq!(folder.states(), ["proofs/get_harness:10 new", "proofs/put_harness proof new"]);
}

#[test]
#[ignore = "needs CBMC"]
fn a_proof_that_does_not_compile_has_no_verdict() {
    let folder = project();
    folder.edit("proofs/put_harness.c", "int value;", "").record("-- make -k -j4").exits(2);
    let verdicts = folder.verdicts();
    assert_eq!(verdicts[0], "proofs/get_harness true");
    assert!(
        verdicts[1].starts_with("proofs/put_harness unknown goto-cc fails at put_harness.c:5"),
        "{verdicts:?}"
    );
}

#[test]
#[ignore = "needs CBMC"]
fn a_sound_proof_is_not_vacuous_under_paths_or_for_one_property() {
    for option in ["--paths lifo", "--property harness.assertion.1", "--verbosity 2"] {
        let folder = project();
        let command = "cbmc proofs/get_harness.c src/buf.c -Isrc --function harness";
        folder.record(&format!("--task get -- {command} {option}")).exits(0);
        assert!(folder.read("results/get/coverage.json").contains("satisfied"));
        folder.check("--fail-on strict").exits(0);
    }
}

/// How the proof of `get` compares after an `edit` and a build with `flags`: each change's
/// direction and message.
fn changes_after(flags: &str, edit: impl Fn(&Folder)) -> Vec<String> {
    let folder = project();
    make(&folder, "");
    folder.check("").exits(0);
    edit(&folder);
    make(&folder, flags);
    folder.check("");
    changes_of_get(&folder)
}

fn changes_of_get(folder: &Folder) -> Vec<String> {
    let diff = folder.json("proofwatch-out/diff.json");
    let proofs = diff["proofs"].as_array().unwrap();
    let proof = proofs.iter().find(|proof| proof["task"] == "proofs/get_harness").unwrap();
    let of_kind = |kind: &'static str| {
        let changes = proof[kind].as_array().into_iter().flatten();
        changes.map(move |change| format!("{kind}: {}", change["message"].as_str().unwrap()))
    };
    of_kind("weakened").chain(of_kind("edited")).collect()
}

#[test]
#[ignore = "needs CBMC"]
fn a_flag_that_switches_an_assumption_on_and_a_bound_in_a_macro_are_weaker() {
    for flags in ["-DQUICK", "-Wall -Wp,-DQUICK"] {
        assert_eq!(
            changes_after(flags, |_| {}),
            ["weakened: now assumes `i != 5` (`get_harness.c:8`)"]
        );
    }
    let changes = changes_after("", |folder| {
        folder.edit("proofs/given.h", "<= 8", "<= 4");
    });
    assert!(matches!(&changes[..], [only] if only.starts_with("weakened: ")), "{changes:?}");
}

#[test]
#[ignore = "needs CBMC"]
fn a_dead_branch_an_unused_flag_and_shifted_lines_are_no_change() {
    let changes = changes_after("-DUNUSED=3", |folder| {
        let dead = "\n\n#ifdef __APPLE__\n  __CPROVER_assume(i < 2);\n#endif\n  SOUND";
        folder.edit("proofs/get_harness.c", "  SOUND", dead).edit("src/buf.c", "int", "\n\nint");
        // With this, the program as a whole is another one.
        folder.edit("src/buf.c", "& 255", "& 127");
    });
    assert_eq!(changes, [""; 0]);
}

#[test]
#[ignore = "needs CBMC"]
fn a_bound_from_a_header_outside_the_checkout_is_an_edit_unless_cbmc_changed_too() {
    let (folder, outside) = (project(), Folder::new());
    let flags = format!("-include {}", outside.join("config.h").display());
    folder.edit("proofs/given.h", "<= 8", "<= LIMIT");
    outside.write("config.h", "#define LIMIT 8\n");
    make(&folder, &flags);
    folder.check("").exits(0);
    let baseline = folder.read("proofwatch-out/snapshot.json");
    outside.write("config.h", "#define LIMIT 4\n");
    make(&folder, &flags);
    folder.check("").exits(0);
    assert_eq!(
        changes_of_get(&folder),
        [
            "edited: compiles `harness` differently, although its source is the same (`get_harness.c:3`)"
        ]
    );

    folder.write(
        "proofwatch-out/snapshot.json",
        baseline.replace("\"6.", "\"5.").replace("CBMC 6.", "CBMC 5."),
    );
    folder.check("").exits(0);
    assert_eq!(changes_of_get(&folder), [""; 0]);
    assert!(folder.read("proofwatch-out/summary.md").contains("The verifier changed"));
}

#[test]
#[ignore = "needs CBMC"]
fn a_body_that_the_build_removes_is_weaker_even_without_coverage() {
    let folder = project();
    folder.edit("proofs/get_harness.c", "< 256", "< 256 || 1");
    folder.record("--no-coverage -- make -B").exits(0);
    folder.check("").exits(0);
    folder.edit("Makefile", "--drop-unused-functions", "--remove-function-body buf_get");
    folder.edit("Makefile", "--unwind 3", "--unwind 3 --no-standard-checks");
    folder.record("--no-coverage -- make -B").exits(0);
    folder.check("");
    let summary = folder.read("proofwatch-out/summary.md");
    assert!(summary.contains("buf_get"), "{summary}");
}
