//! Verification that is spread over machines, or done in part.

use crate::check::project::{GIVE, Run, TAKE, TAKE_AGAIN, assert_has};
use crate::support::Folder;

const BASE: [Run<'_>; 4] = [
    ("a", "false", &[TAKE, GIVE]),
    ("b", "true", &[]),
    ("c", "false", &[GIVE]),
    ("d", "true", &[]),
];
const HEAD: [Run<'_>; 4] = [
    ("a", "false", &[TAKE, TAKE_AGAIN]),
    ("b", "TIMEOUT", &[]),
    ("c", "true", &[]),
    ("d", "false", &[]),
];

fn sharded() -> Folder {
    let folder = Folder::new();
    folder.verify(&BASE).run("check results --out base").exits(1);
    for (shard, runs) in HEAD.chunks(2).enumerate() {
        folder
            .verify(runs)
            .run(&format!("check results --out shards/{shard} --fail-on none"))
            .exits(0);
    }
    folder
}

#[test]
fn merged_shards_give_what_one_run_gives() {
    let folder = sharded();
    folder.verify(&HEAD).run("check results --baseline base --out whole").exits(1);
    folder.remove("results").run("merge shards --baseline base --shards 2").exits(1);
    for file in ["snapshot.json", "diff.json", "summary.md", "results.sarif", "code-scanning.sarif"]
    {
        assert_eq!(
            folder.read(&format!("proofwatch-out/{file}")),
            folder.read(&format!("whole/{file}"))
        );
    }
}

#[test]
fn a_shard_may_have_been_compared_with_a_baseline_of_its_own() {
    let folder = sharded();
    folder.run("merge shards --baseline base").exits(1);
    let expected = folder.summary();
    for (shard, runs) in HEAD.chunks(2).enumerate() {
        folder
            .verify(runs)
            .run(&format!("check results --out shards/{shard} --baseline base --partial"))
            .exits(1);
    }
    folder.run("merge shards --baseline base").exits(1);
    assert_eq!(folder.summary(), expected);
}

#[test]
fn the_tasks_of_a_missing_shard_are_undecided() {
    let folder = sharded();
    folder.remove("shards/1").run("merge shards --baseline base --fail-on undecided").exits(1);
    assert_eq!(folder.states()[4..], ["c.c:9 undecided not-run", "d.c proof undecided not-run"]);

    folder
        .run("merge shards --baseline base --shards 2")
        .refuses(&["expected 2 shards but found 1"]);
    assert!(folder.summary().contains("proofwatch: 1 missing or unreadable input"));
    assert!(folder.states().iter().all(|row| !row.contains("absent")));
}

#[test]
fn a_damaged_shard_is_named() {
    let folder = sharded();
    folder.write("shards/1/snapshot.json", "{\"version\": 1, \"tas");
    folder.run("merge shards --baseline base").refuses(&["shards/1/snapshot.json"]);
    assert!(folder.states().iter().all(|row| !row.contains("absent")));
}

#[test]
fn shards_with_other_criteria_are_refused() {
    let folder = sharded();
    folder.run("check results --out shards/1 --conversion full").exits(1);
    folder.run("merge shards").refuses(&["shards/1/snapshot.json", "other criteria"]);
}

#[test]
fn a_partial_run_carries_the_other_tasks_and_passes() {
    let folder = Folder::new();
    folder.verify(&BASE).check("").exits(1);
    folder.verify(&BASE[1..2]).check("--partial").exits(0);
    assert_has(&folder.summary(), "no change");
    assert_eq!(folder.sarif_results("code-scanning.sarif").len(), 3);

    // What was left out on purpose still has its verdict to lose.
    folder.verify(&[("d", "TIMEOUT", &[])]).check("--partial").exits(1);
    folder.verify(&BASE).check("").exits(0);
    assert!(folder.states().iter().all(|row| row.ends_with("unchanged")));
}

#[test]
fn neither_an_older_commit_nor_a_copy_stands_in_for_a_shard() {
    let folder = sharded();
    folder.run("check results --out shards/1 --commit c1").exits(1);
    folder
        .run("merge shards --baseline base --commit c2")
        .refuses(&["shards/1/snapshot.json", "commit c1"]);
    assert!(folder.states().iter().all(|row| !row.contains("absent")));

    folder.write("shards/1/snapshot.json", folder.read("shards/0/snapshot.json"));
    folder.run("merge shards --shards 2").refuses(&["expected 2 shards but found 1"]);
}

#[test]
fn a_task_that_one_shard_did_not_finish_keeps_its_known_bugs() {
    let parts: [Run<'_>; 2] = [("a", "false", &[TAKE]), ("a", "TIMEOUT", &[])];
    for order in [[0, 1], [1, 0]] {
        let folder = Folder::new();
        folder.verify(&BASE[..1]).run("check results --out base").exits(1);
        for (part, shard) in parts.into_iter().zip(order) {
            folder
                .verify_into(&format!("parts/{shard}"), &[part])
                .run(&format!("check parts/{shard} --out shards/{shard} --fail-on none"))
                .exits(0);
        }
        for command in ["merge shards", "check parts"] {
            folder.run(&format!("{command} --baseline base")).exits(1);
            assert_eq!(folder.states(), ["a.c:5 unchanged", "a.c:9 undecided masked"]);
            assert_has(&folder.summary(), "left other checks open: `TIMEOUT`");
        }
    }
}
