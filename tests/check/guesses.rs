//! Sites that CBMC's witnesses stop short of, and edits that only look like a known bug moving.

use crate::check::project::{data, graphml, witness};
use crate::support::Folder;

/// Each step is a line and CBMC's instruction number. The run goes straight on to `failing`.
fn stopping_short(steps: &[(u32, u32)], failing: u32) -> String {
    let edges: Vec<_> = steps.iter().map(|step| data("startline", step.0)).collect();
    let text = graphml("a.c", &edges).replace("G ! call(reach_error())", "G valid-deref");
    let instructions = steps.iter().map(|step| step.1).chain([failing]);
    instructions.enumerate().fold(text, |text, (node, number)| {
        text.replace(&format!("\"N{node}\""), &format!("\"{number}.{number}\""))
    })
}

#[test]
fn a_statement_can_fail_after_its_increment() {
    let source =
        "char *out;\nint main(void) {\n  int n = input();\n  out[n++] = 1;\n  *out = 2;\n}\n";
    for (failing, state) in [(11, "a.c:4 new"), (19, "a.c:5 new")] {
        let folder = Folder::new();
        folder.write("a.c", source).write("results/w", stopping_short(&[(3, 3), (4, 5)], failing));
        folder.check("").exits(1);
        assert_eq!(folder.states(), [state]);
    }
}

#[test]
fn witnesses_that_fail_far_apart_are_two_bugs_even_with_one_guess() {
    let source = "int *a, *b;\nvoid get(void) { *a = 1; }\nvoid put(void) { *b = 1; }\n\
                  void (*table[])(void) = { get, put };\nint main(void) {\n  table[input()]();\n}\n";
    let folder = Folder::new();
    folder.write("a.c", source);
    for (name, failing) in [("null", 40), ("freed", 42)] {
        folder.write(&format!("results/{name}"), stopping_short(&[(6, 3)], failing));
    }
    folder.check("").exits(1);
    assert_eq!(folder.findings().len(), 1);
    folder.write("results/other", stopping_short(&[(6, 3)], 80)).check("").exits(1);
    assert_eq!(folder.findings().len(), 2);
    folder.check("").exits(0);
}

#[test]
fn a_new_handler_with_the_bug_that_another_one_lost_is_new() {
    let program = |get: &str, put: &str, table: &str| {
        format!(
            "void get(int n) {{ {get} }}\n{put}\nvoid (*table[])(int) = {{ {table} }};\n\
             int main(void) {{\n  table[input()](input());\n}}\n"
        )
    };
    let folder = Folder::new();
    folder.write("a.c", program("assert(n);", "", "get"));
    folder.write("results/w", witness("a.c", "4>main 5>get 1")).check("").exits(1);
    folder.write("a.c", program("log(n);", "void put(int n) { assert(n); }", "get, put"));
    folder.write("results/w", witness("a.c", "4>main 5>put 2")).check("").exits(1);
    assert_eq!(folder.states(), ["a.c:1 undecided masked", "a.c:2 new"]);
}
