//! The marks file as people edit and merge it.

use std::process::Command;

use crate::check::marks::{FILE, with_two_bugs};
use crate::check::project::assert_has;

const BY_HAND: &str = "\
# Ours.
version = 1

# Until the rewrite.
[mark.zeta]
as = 'accepted'   # agreed
reason = '''
[mark.not-a-table]
# -- f
'''
paths = ['legacy/*']
expires = 2999-01-01

[mark.alpha]
reason = 'slow'
as = 'known-unknown'
tasks = ['big*']
";

#[test]
fn comments_order_and_line_ends_survive() {
    for line_end in ["\n", "\r\n"] {
        let folder = with_two_bugs();
        let before = BY_HAND.replace('\n', line_end);
        folder.write(FILE, &before).mark("take", "--as bug").mark("give", "--as bug");
        folder.mark("take", "--as accepted --status rejected");
        assert_has(&folder.run("marks").exits(0).stdout, "4 marks");
        for function in ["take", "give"] {
            folder.run(&format!("unmark {}", &folder.id_in(function)[..6])).exits(0);
        }
        assert_eq!(folder.read(FILE), before.replace("version = 1", "version = 2"));
    }
}

#[test]
fn marking_again_keeps_other_keys_and_comments() {
    let folder = with_two_bugs();
    folder.mark("take", "--as bug --link https://example.org/7").edit(
        FILE,
        "as = \"bug\"",
        "as = \"bug\" # sure",
    );
    folder.mark("take", "--as accepted");
    assert_has(&folder.read(FILE), "as = \"accepted\" # sure\n");
    assert_has(&folder.read(FILE), "link = \"https://example.org/7\"");
}

#[test]
fn unmark_takes_the_comment_on_the_mark_along() {
    let folder = with_two_bugs();
    folder.write(FILE, BY_HAND).run("unmark zeta").exits(0);
    assert!(folder.read(FILE).starts_with("# Ours.\nversion = 1\n\n[mark.alpha]"));
}

#[test]
fn git_merges_marks_that_two_branches_add() {
    let folder = with_two_bugs();
    folder.run("mark --task none --as bug --reason first").exits(0);
    let base = folder.read(FILE);
    for (branch, function) in [("ours", "take"), ("theirs", "give")] {
        folder.write(FILE, &base).mark(function, "--as bug").write(branch, folder.read(FILE));
    }
    folder.write("base", base);
    let merge = Command::new("git")
        .current_dir(folder.path())
        .args(["merge-file", "ours", "base", "theirs"])
        .status();
    assert!(merge.unwrap().success());
    folder.write(FILE, folder.read("ours")).run("check results").exits(0);
}

#[test]
fn a_mistake_is_shown_and_the_file_is_neither_used_nor_rewritten() {
    for (old, new, line, hint) in [
        ("'accepted'", "'acepted'", "line 6", "false-alarm"),
        ("paths", "path", "line 11", "unknown field"),
        ("paths = ['legacy/*']\n", "", "line 5", "covers nothing"),
        ("legacy/*", "legacy/[", "line 11", "unclosed"),
        ("2999-01-01", "'soon'", "line 12", "a date"),
        ("reason = 'slow'", "reason = ''", "line 14", "say why"),
        ("tasks = ['big*']", "calls = ['f']", "line 14", "for tasks"),
        ("tasks = ['big*']", "finding = 'v1.abc'", "line 17", "cut short"),
        ("[mark.alpha]", "[mark.zeta]", "line 14", "duplicate"),
        ("# Ours.", "<<<<<<< HEAD", "line 1", "<<<<<<<"),
    ] {
        let folder = with_two_bugs();
        let broken = folder.write(FILE, BY_HAND).edit(FILE, old, new).read(FILE);
        let mark = format!("mark {} --as bug --reason why", folder.id_in("take"));
        for command in ["check results --out next", &mark, "unmark zeta", "marks --prune"] {
            folder.run(command).refuses(&["marks.toml", line, hint]);
        }
        assert_eq!(folder.read(FILE), broken);
        assert!(!folder.join("next").exists());
    }
}

#[test]
fn any_reason_stays_text() {
    let folder = with_two_bugs();
    let reason = "\"\"\" '''\n[mark.x] `</details>` @all\n::error::\u{1b}[2J";
    folder
        .run_with(&["mark", &folder.id_in("take"), "--as", "accepted", "--reason", reason])
        .exits(0);
    folder.check("").exits(0);
    assert_eq!(folder.diff()["marks"][0]["reason"], reason);
    let shown = folder.summary() + &folder.run("marks").exits(0).stdout;
    assert!(!shown.contains("\n::error") && !shown.contains('\x1b'));
    assert_has(&folder.summary(), "`` \"\"\" ''' [mark.x] `</details>` @all");
}
