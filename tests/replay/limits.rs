//! A test cannot run on, fill the log, see the CI's variables or leave a process behind.

use std::path::Path;

use crate::replay::witness::{REACH, at, project, replay};
use crate::support::{Folder, Outcome};

/// Runs `code`, and then calls the error function if `condition` holds.
fn running(code: &str, condition: &str) -> Folder {
    let headers =
        "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nvoid reach_error(void);";
    let program =
        format!("{headers}\nint main(void) {{\n{code}\nif ({condition})\nreach_error();\n}}\n");
    project(&program, REACH, &[at(8)])
}

#[test]
fn an_endless_or_sleeping_program_is_stopped() {
    for code in ["for (;;);", "pause();"] {
        replay(&running(code, "1"), "--run --time-limit 1")
            .is("not-reproduced", "stopped after 1 s");
    }
}

#[test]
fn a_flood_of_output_is_stopped_and_never_shown() {
    let folder = running(r#"for (;;) puts("::error::flood");"#, "1");
    let outcome = folder.run("replay w.graphml --run --time-limit 100").exits(0);
    assert!(outcome.stdout.contains("stopped after 16 MB of output"), "{}", outcome.stdout);
    assert!(!outcome.stdout.contains("flood") && outcome.stderr.is_empty());
}

#[test]
fn memory_is_limited() {
    let folder = running("void *(*get)(size_t) = malloc; if (!get(200 << 20)) return 3;", "1");
    replay(&folder, "--run --memory-limit 100").is("not-reproduced", "exit code 3");
    replay(&folder, "--run --memory-limit 400").is("confirmed", "");
}

#[test]
fn neither_the_compiler_nor_the_test_gets_the_environment_or_writes_to_the_checkout() {
    let folder = running(
        r#"fclose(fopen("litter", "w"));"#,
        r#"!getenv("GITHUB_TOKEN") && !getenv("OTHER")"#,
    );
    folder.write("strict", "test -z \"$GITHUB_TOKEN$OTHER\" && exec cc \"$@\"\n");
    std::fs::create_dir(folder.join("tmp")).unwrap();
    let mut command = folder.command();
    command.args(["replay", "w.graphml", "--run", "--cc", "sh strict"]);
    command
        .env("GITHUB_TOKEN", "made-up")
        .env("OTHER", "made-up")
        .env("TMPDIR", folder.join("tmp"));
    assert!(Outcome::of(&mut command).exits(0).stdout.contains("confirmed by execution"));
    assert!(!folder.join("litter").exists());
    assert_eq!(std::fs::read_dir(folder.join("tmp")).unwrap().count(), 0);
}

#[test]
fn a_daemon_is_not_left_behind() {
    let notes = Folder::new();
    let file = notes.join("pid").display().to_string();
    let daemon = format!(
        r#"if (!fork()) {{ setsid(); if (fork()) _exit(0); FILE *f = fopen("{file}~", "w"); fprintf(f, "%d", getpid()); fclose(f); rename("{file}~", "{file}"); sleep(60); _exit(0); }} while (access("{file}", F_OK)) usleep(1000);"#
    );
    replay(&running(&daemon, "1"), "--run").is("confirmed", "");
    assert!(!Path::new("/proc").join(notes.read("pid")).exists());
}
