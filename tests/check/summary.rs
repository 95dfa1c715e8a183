//! The comment's size, its remarks on the verifier, and users' templates.

use crate::check::project::{GIVE, TAKE, assert_has, witness};
use crate::support::Folder;

const RESULTS: &str = "results/ci.2030-01-01_10-00-00.results.xml";

#[test]
fn it_drops_traces_and_then_rows_and_says_so() {
    for (bugs, dropped) in [(200, "the traces of"), (2000, "more entries")] {
        let folder = Folder::new();
        for line in 2..2 + bugs {
            let steps = format!("1>main 1>function_with_a_long_name {line}");
            folder.write(&format!("results/{line}.graphml"), witness("a.c", &steps));
        }
        folder.check("").exits(1);
        let summary = folder.summary();
        assert!((30_000..=65_000).contains(&summary.len()), "{} bytes", summary.len());
        assert_has(&summary, &format!("{bugs} new bugs"));
        assert_has(summary.lines().last().unwrap(), dropped);
        assert_eq!(summary.contains("more entries"), bugs == 2000);
    }
}

#[test]
fn one_line_reached_from_many_tasks_is_one_entry() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE]), ("b", "false", &[]), ("c", "false", &[])]);
    for task in ["b", "c"] {
        let name = format!("results/ci.2030-01-01_10-00-00.files/{task}.c/0.graphml");
        let default = "<graphml><key id=\"originfile\"><default>a.c</default></key>";
        folder.write(&name, witness("a.c", TAKE).replace("<graphml>", default));
    }
    folder.check("").exits(1);
    assert_has(&folder.summary(), "1 new bug");
    assert_has(&folder.summary(), "tasks `a`, `b`, `c`");
}

#[test]
fn it_flags_another_verifier_and_large_changes_in_time() {
    let folder = Folder::new();
    folder.verify(&[("a", "true", &[])]).check("").exits(0);
    folder
        .edit(RESULTS, "version=\"1.0\"", "version=\"2.0\" options=\"--deep\"")
        .edit(RESULTS, "12s", "300s");
    folder.check("").exits(0);
    insta::assert_snapshot!(folder.summary());
}

#[test]
fn a_template_replaces_it() {
    let folder = Folder::new();
    folder.write("mine.j2", "{% for bug in new %}{{ bug.function | code }} {% endfor %}");
    folder.verify(&[("a", "false", &[TAKE, GIVE])]).check("--summary-template mine.j2").exits(1);
    assert_eq!(folder.summary(), "`take` `give`\n");

    folder.write("mine.j2", "{{ headlin }}");
    folder.check("--summary-template mine.j2").refuses(&["mine.j2", "undefined"]);
    assert_eq!(folder.summary(), "`take` `give`\n");
}

#[test]
fn the_configuration_cannot_name_a_template_outside_the_source_root() {
    let folder = Folder::new();
    folder
        .write("secret", "hunter2")
        .write("root/proofwatch.toml", "summary-template = '../secret'");
    folder
        .verify(&[("a", "true", &[])])
        .check("--source-root root")
        .refuses(&["outside the source root"]);
    folder
        .write("root/proofwatch.toml", "summary-template = 'mine.j2'")
        .write("root/mine.j2", "mine");
    folder.check("--source-root root").exits(0);
    assert_eq!(folder.summary(), "mine\n");
}
