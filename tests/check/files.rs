//! The output folder, the marks file under parallel commands, and input from a pipe.

use std::io::Write;
use std::process::Stdio;

use crate::check::project::{DRIVER, GIVE, TAKE, witness};
use crate::support::Folder;

#[test]
fn an_output_that_cannot_be_written_leaves_the_earlier_run_whole() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE])]).check("").exits(1);
    let earlier = (folder.summary(), folder.read("proofwatch-out/snapshot.json"));
    folder.remove("proofwatch-out/junit.xml").write("proofwatch-out/junit.xml/in-the-way", "");
    folder.verify(&[("a", "false", &[TAKE, GIVE])]).check("").refuses(&["junit.xml", "folder"]);
    assert_eq!((folder.summary(), folder.read("proofwatch-out/snapshot.json")), earlier);
}

#[test]
fn a_baseline_in_the_output_folder_is_refused() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE])]).check("").exits(1);
    for baseline in ["proofwatch-out", "./proofwatch-out/snapshot.json"] {
        folder.run(&format!("check results --baseline {baseline}")).refuses(&["copy it elsewhere"]);
    }
}

#[test]
fn no_command_replaces_a_file_that_it_did_not_write() {
    let witness = "results/ci.2030-01-01_10-00-00.files/a.c/0.graphml";
    for (command, file) in [
        ("check results --out out".to_owned(), "out/junit.xml"),
        ("check results --out out".to_owned(), "out/summary.md"),
        ("check results --out out --html".to_owned(), "out/report.html"),
        (format!("inspect {witness} --html --out page.html"), "page.html"),
        (format!("replay {witness} --out out"), "out/harness.c"),
    ] {
        let folder = Folder::new();
        folder.verify(&[("a", "false", &[TAKE])]).write(file, "mine");
        folder.run(&command).refuses(&[file, "no earlier output"]);
        assert_eq!(folder.read(file), "mine");
        folder.remove(file);
        for _ in 0..2 {
            assert!(folder.run(&command).code < 2, "{command}");
        }
    }
}

#[test]
fn parallel_marks_are_all_kept() {
    let folder = Folder::new();
    let start = |number: usize| {
        let words = format!("mark --as weaker --reason on-purpose --task proof{number}");
        folder.command().args(words.split(' ')).stdout(Stdio::null()).spawn().unwrap()
    };
    let children: Vec<_> = (0..12).map(start).collect();
    children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
    assert_eq!(folder.read(".proofwatch/marks.toml").matches("on-purpose").count(), 12);
}

#[test]
fn a_witness_is_read_from_a_pipe() {
    let folder = Folder::new();
    let mut command = folder.write("a.c", DRIVER).command();
    command.args(["check", "/dev/stdin"]).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(witness("a.c", TAKE).as_bytes()).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(folder.states(), ["a.c:5 new"]);
}
