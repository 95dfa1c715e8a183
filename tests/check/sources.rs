//! Finding the sources, and doing without them.

use crate::check::project::{DRIVER, TAKE, assert_has, data, graphml, list, witness};
use crate::support::Folder;

fn site(folder: &Folder) -> String {
    let location = &folder.findings()[0]["location"];
    format!("{}:{}", location["file"].as_str().unwrap(), location["line"])
}

#[test]
fn paths_of_another_machine_resolve_into_the_source_root() {
    for program in ["/ci/job7/lib/a.c", "C:\\agent\\lib\\a.c", "../../lib/a.c"] {
        let folder = Folder::new();
        folder
            .write("lib/a.c", DRIVER)
            .write("test/a.c", "")
            .write("results/w", witness(program, TAKE));
        assert_eq!(folder.check("").exits(1).stderr, "");
        assert_eq!(site(&folder), "lib/a.c:5");
    }
}

#[test]
fn line_markers_lead_back_to_the_original_file() {
    for marker in ["#line 102 \"lib/real.c\"", "# 102 \"/build/lib/real.c\" 2"] {
        let folder = Folder::new();
        folder
            .write("a.i", DRIVER.replace("#include <assert.h>", marker))
            .write("lib/real.c", "\n".repeat(200));
        folder.write("results/w", witness("a.i", TAKE)).check("").exits(1);
        assert_eq!(site(&folder), "lib/real.c:105");
    }
}

#[test]
fn a_call_stack_is_rebuilt_from_lines_and_marked_as_inferred() {
    let folder = Folder::new();
    folder.write("a.c", DRIVER).write("results/w", witness("a.c", "15 8 9")).check("").exits(1);
    assert_eq!(list(&folder.findings()[0]["call_path"]), ["main", "give"]);
    assert_has(&folder.summary(), "give(input());  // inferred");
    assert_has(&folder.read("proofwatch-out/results.sarif"), "inferred");
}

#[test]
fn the_log_of_a_run_with_one_witness_names_the_line() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &["14>main 15"])]);
    let log = "a.c function give\n[give.assertion.1] line 9 assertion count >= 0: FAILURE\n";
    folder.write("results/ci.2030-01-01_10-00-00.logfiles/a.c.log", log).check("").exits(1);
    assert_eq!(site(&folder), "a.c:9");
}

#[test]
fn missing_stale_and_foreign_sources_give_one_warning_and_stable_findings() {
    let stale = format!("<graph>{}", data("programhash", "a".repeat(64)));
    for (program, header, warning) in [
        ("gone.c", "<graph>", "were not found"),
        ("a.c", stale.as_str(), "not the ones that were verified"),
        ("A.java", "<graph>", "are neither C nor Rust"),
    ] {
        let folder = Folder::new();
        folder.write("a.c", DRIVER).write("A.java", DRIVER);
        for name in ["results/1", "results/2"] {
            folder.write(name, witness(program, TAKE).replace("<graph>", header));
        }
        let stderr = folder.check("").exits(1).stderr;
        assert_has(&stderr, warning);
        assert_eq!(stderr.matches("warning:").count(), 1);
        assert_eq!(list(&folder.findings()[0]["call_path"]), ["main", "take"]);
        folder.check("").exits(0);
    }
}

#[test]
fn nothing_outside_the_source_root_is_read() {
    let folder = Folder::new();
    folder.write("secret.c", DRIVER.replace("count", "password")).write("root/other.c", "");
    for program in ["../secret.c".to_owned(), folder.join("secret.c").display().to_string()] {
        folder
            .write("results/w", witness(&program, TAKE))
            .run("check results --source-root root")
            .exits(1);
        assert!(!folder.read("proofwatch-out/snapshot.json").contains("password"));
    }
}

#[test]
fn a_function_that_was_there_before_is_not_another_one_renamed() {
    let (old, other) =
        ("void old(int n) {\n  assert(n);\n}\n", "void other(int n) {\n  assert(n);\n}\n");
    for (before, expected) in [(old.to_owned(), 0), (format!("{old}{other}"), 1)] {
        let folder = Folder::new();
        folder.write("a.c", format!("int main(void) {{\n  old(x);\n}}\n{before}"));
        folder.write("results/w", witness("a.c", "1>main 2>old 5")).check("").exits(1);
        folder.write("a.c", format!("int main(void) {{\n  other(x);\n}}\n{other}"));
        folder.write("results/w", witness("a.c", "1>main 2>other 5")).check("").exits(expected);
    }
}

#[test]
fn only_a_new_name_of_the_programs_own_is_a_rename() {
    let header = "struct s { int len; int cap; };\nint readers, writers;\n#define MAX 9\n";
    for (old, new, renames_in_header, expected) in [
        ("strcpy", "strcat", false, 1),
        ("INT_MAX", "CHAR_MIN", false, 1),
        ("readers", "writers", true, 1),
        ("len", "cap", true, 1),
        ("readers", "viewers", true, 0),
        ("len", "length", true, 0),
        ("MAX", "LIMIT", true, 0),
    ] {
        let folder = Folder::new();
        folder.write("include/lib/s.h", header).write("results/w", witness("a.c", "2>main 3"));
        folder.write("a.c", "#include <lib/s.h>\nint main(void) {\n  assert(strcpy(p->len, readers, INT_MAX) < MAX + 1);\n}\n");
        folder.check("").exits(1);
        folder.edit(
            "a.c",
            &if old == "MAX" { " MAX".into() } else { old.to_owned() },
            &format!(" {new}"),
        );
        if renames_in_header {
            folder.edit("include/lib/s.h", old, new);
        }
        assert_eq!(folder.check("").code, expected, "{old} to {new}");
    }
}

#[test]
fn without_sources_the_same_line_of_another_file_is_another_bug() {
    let folder = Folder::new();
    for (file, expected) in [("/a/net.c", 1), ("/b/net.c", 0), ("/b/disk.c", 1)] {
        let step = |line| data("originfile", file) + &data("startline", line);
        folder
            .write("results/w", graphml("all.i", &[step(40), step(50)]))
            .check("")
            .exits(expected);
    }
}

#[test]
fn hidden_files_other_than_c_are_not_quoted() {
    for (name, is_quoted) in [(".git/config", false), (".env", false), (".build/a.i", true)] {
        let folder = Folder::new();
        folder
            .write(name, "token = hunter2;\n")
            .write("results/w", witness(name, "1"))
            .check("")
            .exits(1);
        assert_eq!(
            folder.read("proofwatch-out/snapshot.json").contains("hunter2"),
            is_quoted,
            "{name}"
        );
    }
}

#[test]
fn a_race_shows_the_call_path_of_the_site_that_it_shows() {
    let folder = Folder::new();
    let access = |thread, function, line| {
        let step = data("threadId", thread) + &data("startline", line);
        [step.clone() + &data("enterFunction", function), step + &data("warning", "writes count")]
    };
    let steps = [access(1, "take", 4), access(2, "give", 8)].concat();
    folder.write("a.c", DRIVER).write("results/w", graphml("a.c", &steps)).check("").exits(1);
    assert_eq!(site(&folder), "a.c:4");
    assert_eq!(list(&folder.findings()[0]["call_path"]), ["main", "take"]);
}
