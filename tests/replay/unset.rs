//! Programs that take their input from uninitialized memory, as CBMC's harnesses do.

use crate::replay::witness::{REACH, Replayed, at, project, replay};

/// Runs `code`, and then calls the error function if `fails`.
fn replayed(code: &str, fails: bool) -> Replayed {
    let program = format!(
        "#include <stdlib.h>\n#include <string.h>\n#define CLEAR(x) x = 0\n\
         void reach_error(void); int sink; struct pair {{ int a; char b[2]; }};\n\
         int peek(char *p) {{ if (!p) return 0; return p[0]; }}\n\
         int pass(int n, char *p) {{ return n + peek(p); }}\n\
         void fill(char *p) {{ *p = 1; }}\n\
         char *fresh(void) {{ char *p = malloc(2); return p; }}\n\
         int main(void) {{\n{code}\n\
         if ({})\n reach_error();\n}}\n",
        u8::from(fails)
    );
    replay(&project(&program, REACH, &[at(12)]), "--run")
}

#[test]
fn it_is_named_as_the_missing_value() {
    for (code, named) in [
        ("int low, max; __CPROVER_assume(max > 0);", "max"),
        ("char c; pass(1, &c);", "c"),
        ("char text[2]; sink = peek(text);", "text"),
        ("char text[2]; if (abs(text[0])) sink++;", "text"),
        ("struct pair s; sink = s.a;", "s"),
        ("char *p = malloc(sizeof *p); __CPROVER_assume(p != NULL); pass(1, p);", "the block of p"),
        ("char *p; p = fresh(); sink = *p;", "the block of p"),
    ] {
        replayed(code, false)
            .is("missing-values", &format!("does not give: {named} in main. CBMC's traces"));
    }
}

#[test]
fn memory_that_is_set_first_is_no_input() {
    let code = "int a, b, unused; static int count; char c, text[2]; struct pair s;\
        a = sizeof b; CLEAR(b); fill(&c); fill(s.b); memset(text, 0, 2);\
        char *p = malloc(2), *zeros = calloc(1, 1); for (int i = 0; i < 2; i++) p[i] = 0;\
        sink = a + b + c + count + *s.b + peek(text) + peek(p) + peek(zeros);";
    replayed(code, false).is("not-reproduced", "exit code 0");
}

#[test]
fn a_bug_that_shows_all_the_same_is_confirmed() {
    replayed("int any; sink = any;", true).is("confirmed", "p.c:12");
}
