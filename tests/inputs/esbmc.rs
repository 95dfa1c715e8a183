//! ESBMC's log. We wrote the sample after the form of real ones.

use crate::inputs::results::{outline, sample};
use crate::support::Folder;

#[test]
fn the_log_gives_the_fault_the_stack_and_the_values_and_a_timeout_fixes_nothing() {
    let (folder, log) = (Folder::new(), sample("esbmc/esbmc.log"));
    folder.write("share.c", sample("esbmc/share.c")).write("results/share/esbmc.log", &log);
    folder.check("").exits(1);
    insta::assert_snapshot!(folder.summary());

    let timed_out = log[..log.find("[Counter").unwrap()].to_owned() + "ERROR: Timed out\n";
    folder.write("results/share/esbmc.log", timed_out).check("").exits(1);
    assert_eq!(folder.findings()[0]["state"], "undecided");
}

const COPY: &str = "\
#include <string.h>
void fill(char *to) {
  int size = 9;
  memcpy(to, \"too long\", size);
}
int main(void) {
  char name[4];
  fill(name);
}
";

fn only_finding(counterexample: &str) -> serde_json::Value {
    let log = format!(
        "ESBMC version 7.8.0\nParsing p.c\n[Counterexample]\n\n{counterexample}\nVERIFICATION FAILED\n"
    );
    let folder = Folder::new();
    folder.write("p.c", COPY).write("results/p/esbmc.log", log).check("").exits(1);
    folder.findings().remove(0)
}

#[test]
fn without_a_stack_a_failure_in_the_library_is_inferred_to_be_at_its_call() {
    let finding = only_finding(
        "State 1 file p.c line 3 column 3 function fill thread 0\n----\n  size = 9\n\n\
         Violated property:\n  file /src/c2goto/library/string.c line 280 column 5 function memcpy\n  \
         dereference failure: array bounds violated\n",
    );
    assert_eq!(finding["location"]["line"], 4);
    assert_eq!(finding["location"]["inferred"], true);
}

#[test]
fn an_outermost_frame_without_a_position_is_not_the_message() {
    let finding = only_finding(
        "Violated property:\n  file p.c line 4 column 3 function fill\nStack trace:\n  \
         c:@F@fill at file p.c line 8 column 3 function main\n  c:@F@main\n  \
         dereference failure: array bounds violated\n",
    );
    assert_eq!(finding["property"], "valid-deref");
}

#[test]
fn the_gravest_verdict_of_a_log_counts() {
    let start = "Target: 64-bit little-endian x86_64-unknown-linux with esbmclibc\nParsing p.c\n";
    let failed = "✗ FAILED: 'division by zero at file p.c line 4 column 3 function fill'";
    for (rest, expected) in [
        (
            format!(
                "Checking base case, k = 3\n{failed}\nVERIFICATION FAILED\nVERIFICATION SUCCESSFUL"
            ),
            "p false\n  new no-division-by-zero p.c:4 main>fill",
        ),
        (format!("Checking inductive step, k = 3\n{failed}\nVERIFICATION SUCCESSFUL"), "p true"),
        (format!("VERIFICATION UNKNOWN\n{start}VERIFICATION SUCCESSFUL"), "p unknown unknown"),
        (format!("VERIFICATION SUCCESSFUL\n{start}"), "p unknown cut short"),
    ] {
        let folder = Folder::new();
        folder.write("p.c", COPY).write("results/p/esbmc.log", format!("{start}{rest}\n"));
        folder.check("--fail-on none").exits(0);
        assert_eq!(outline(&folder, "proofwatch-out"), expected, "{rest}");
    }
}
