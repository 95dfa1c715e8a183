//! `run --task`, and what a check makes of its record.

use std::os::unix::process::ExitStatusExt;

use super::{PROGRAM, signal, with_fake_cbmc};
use crate::support::{Folder, fixture};

#[test]
fn a_second_run_removes_neither_a_file_of_the_user_nor_a_task_below() {
    let folder = with_fake_cbmc();
    for task in ["a/b", "a", "a"] {
        folder.record(&format!("--task {task} -- cbmc a.c")).exits(0);
    }
    assert!(folder.join("results/a/b/result.json").exists());
    folder.write("results/a/harness.c", "mine");
    folder.record("--task a -- cbmc a.c").refuses(&["did not write", "harness.c"]);
    assert_eq!(folder.read("results/a/harness.c"), "mine");
    assert!(folder.join("results/a/result.json").exists());
}

#[test]
fn two_runs_of_one_task_take_turns() {
    let folder = Folder::new();
    let script = |name: &str| {
        format!("--task a -- sh -c 'mkdir busy || touch clash; sleep 0.3; rmdir busy; echo {name}'")
    };
    let runs = ["one", "two"].map(|name| folder.recorder(&script(name)).spawn().unwrap());
    runs.into_iter().for_each(|mut run| assert!(run.wait().unwrap().success()));
    assert!(!folder.join("clash").exists());
    let (record, log) =
        (folder.read("results/a/proofwatch-run.json"), folder.read("results/a/output.log"));
    assert!(record.contains(&format!("echo {}", log.trim())), "{record}{log}");
}

#[test]
fn an_interrupt_ends_the_verifier_and_what_it_started_and_leaves_no_verdict() {
    for words in ["--task slow --timeout 900 -- cbmc slow.c", "-- sh -c 'cbmc slow.c; true'"] {
        let folder = with_fake_cbmc();
        let mut run = folder.write("slow.c", PROGRAM).recorder(words).spawn().unwrap();
        let verifier = folder.started_process();
        assert!(signal("TERM", run.id()));
        assert_eq!(run.wait().unwrap().signal(), Some(15));
        assert!(!cfg!(target_os = "linux") || !signal("0", verifier), "{words}");
        assert!(folder.verdicts()[0].ends_with("unknown killed"), "{:?}", folder.verdicts());
    }
}

#[test]
fn a_command_that_fails_or_times_out_is_a_task_of_its_own_without_a_verdict() {
    let folder = with_fake_cbmc();
    folder.record("--task get/safety -- cbmc a.c").exits(0);
    folder.record("--task sort/safety --timeout 1 -- sleep 600").exits(0);
    folder.record("--task make -- sh -c 'exit 2'").exits(0);
    folder.record("--task then -- sh -c 'cbmc a.c; cbmc a.c --32; exit 3'").exits(0);
    assert_eq!(
        folder.verdicts(),
        [
            "get/safety true",
            "make unknown error: sh exits with 2",
            "sort/safety unknown TIMEOUT",
            "then unknown error: sh exits with 3"
        ]
    );
}

#[test]
fn a_result_is_stale_once_a_header_changes() {
    for words in ["--task t -- cbmc a.c -I include", "--task t -- sh -c 'cbmc a.c -I include >log'"]
    {
        let folder = with_fake_cbmc();
        folder.write("a.c", format!("#include <outer.h>\n{PROGRAM}"));
        folder
            .write("include/outer.h", "#include \"size.h\"\n")
            .write("include/size.h", "#define N 4\n");
        folder.record(words).exits(0);
        assert_eq!(folder.verdicts(), ["t true"]);
        folder.write("include/size.h", "#define N 5\n");
        assert_eq!(folder.verdicts(), ["t unknown a result older than include/size.h"]);
    }
}

#[test]
fn no_output_has_a_secret_of_the_command_but_its_change_is_seen() {
    let folder = with_fake_cbmc();
    let options = |secret: &str| {
        let command = format!("env KEY={secret} cbmc a.c -DTOKEN={secret} -DN=4 --unwind 2");
        folder.record(&format!("--task define -- {command}")).exits(0);
        folder.record(&format!("--task wrapper -- sh -c 'exit 1' --key {secret}")).exits(0);
        folder.check("--html");
        for output in std::fs::read_dir(folder.join("proofwatch-out")).unwrap() {
            let path = output.unwrap().path();
            assert!(!std::fs::read_to_string(&path).unwrap().contains("made-up"), "{path:?}");
        }
        folder.checked_tasks()[0]["run"]["verifier"]["options"].as_str().unwrap().to_owned()
    };
    let (first, second) = (options("made-up-1"), options("made-up-2"));
    assert!(first.starts_with("-DTOKEN=#") && first.ends_with(" -DN=4 --unwind 2"), "{first}");
    assert_ne!(first, second);
}

#[test]
fn a_secret_in_an_old_baseline_is_not_carried_on() {
    let folder = with_fake_cbmc();
    folder.record("--task old -- cbmc a.c --unwind 2").exits(0);
    folder.check("").exits(0);
    folder.edit(
        "proofwatch-out/snapshot.json",
        "--unwind 2",
        "KEY=made-up cbmc -DT=made-up --unwind 2",
    );
    folder.remove("results").record("--task new -- cbmc a.c --function f").exits(0);
    folder.check("--partial").exits(0);
    let snapshot = folder.read("proofwatch-out/snapshot.json");
    assert!(snapshot.contains("--unwind 2") && !snapshot.contains("made-up"), "{snapshot}");
}

#[test]
fn a_record_of_version_1_opens_whole() {
    let folder = with_fake_cbmc();
    folder.record("--task t -- cbmc a.c").exits(0);
    let frozen = std::fs::read(fixture("formats/record-1/proofwatch-run.json")).unwrap();
    folder.write("results/t/proofwatch-run.json", frozen);
    assert_eq!(folder.verdicts(), ["t unknown a result older than a.c"]);
    let run = &folder.write("a.c", "").checked_tasks()[0]["run"];
    assert_eq!((&run["verdict"], &run["resources"]["cpu_seconds"]), (&"true".into(), &1.25.into()));
    assert!(run["verifier"]["options"].as_str().unwrap().ends_with(" --unwind 4"));
    folder.record("--task t -- cbmc a.c").exits(0);
}
