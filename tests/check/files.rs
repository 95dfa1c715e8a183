//! The output folder, the marks file under parallel commands, and input from a pipe.

use std::io::Write;
use std::process::Stdio;

use crate::check::project::{DRIVER, GIVE, TAKE, assert_has, witness};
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
fn a_baseline_in_the_output_folder_is_not_replaced_in_silence() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE])]).check("").exits(1);
    let again = folder.run("check results --baseline proofwatch-out").exits(0);
    assert_has(&again.stderr, "Keep the baseline in another folder");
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
