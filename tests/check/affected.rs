//! `affected` and `check --partial`, on stored results of CBMC and Kani.

use std::process::Command;

use serde_json::{Value, json};

use crate::check::project::{assert_has, list};
use crate::inputs::kani;
use crate::support::{Folder, fixture};

const BOTH: &str = "proofs/kind\nproofs/sum\n";

/// Two proofs that pass, with their snapshot in `nightly`.
fn verified(prepare: impl Fn(&Folder)) -> Folder {
    let folder = Folder::copy_of(&fixture("frame/base"));
    prepare(&folder);
    folder.run("check results --out nightly --branch main").exits(0);
    folder.remove("results");
    folder
}

impl Folder {
    pub fn affected(&self, options: &str) -> String {
        self.run(&format!("affected --baseline nightly {options}")).exits(0).stdout
    }

    fn check_sources(&self, options: &str) -> i32 {
        self.run(&format!("check --partial --baseline nightly {options}")).code
    }

    fn git(&self, arguments: &str) -> &Self {
        let mut git = Command::new("git");
        git.current_dir(self.path()).args(["-c", "user.name=a", "-c", "user.email=a@example.com"]);
        assert!(git.args(arguments.split(' ')).output().unwrap().status.success(), "{arguments}");
        self
    }
}

fn add_build(folder: &Folder) {
    folder.write(
        "Makefile",
        "include $(ROOT)/build/flags.mk\nall:\n\tcbmc $(shell cat options) >out.txt\n",
    );
    folder.write("build/flags.mk", "N = 1\n").write("options", "--unwind 6\n");
    folder.write("out.txt", folder.read("results/proofs/sum/result.json"));
    folder.write(".github/workflows/proofs.yml", "run: apt install cbmc=6.6\n");
    folder.write(".github/workflows/docs.yml", "run: mkdocs build\n");
    folder.write("tools/plot.py", "").write("README.md", "").write(".gitignore", "local.mk\n");
}

#[test]
fn a_file_affects_the_proofs_that_it_went_into_or_may_steer() {
    for (file, expected) in [
        ("proofs/sum.c", "proofs/sum\n"),
        ("src/frame.h", BOTH),
        ("Makefile", BOTH),
        ("build/flags.mk", BOTH),
        ("options", BOTH),
        (".github/workflows/proofs.yml", BOTH),
        ("src/added.c", BOTH),
        ("include/stdlib.h", BOTH),
        ("include/other.h", ""),
        (".github/workflows/docs.yml", ""),
        ("tools/plot.py", ""),
        ("README.md", ""),
        ("local.mk", ""),
    ] {
        let folder = verified(add_build);
        folder.remove("out.txt");
        let text = std::fs::read_to_string(folder.join(file)).unwrap_or_default();
        assert_eq!(folder.write(file, text + "\nint more;\n").affected(""), expected, "{file}");
    }
}

#[test]
fn layout_affects_nothing_and_a_deleted_file_does() {
    let folder = verified(add_build);
    folder.edit("src/frame.c", "\n", " // A remark.\r\n").edit("Makefile", "\n", "\r\n");
    assert_eq!(folder.affected(""), "");
    assert_has(&folder.remove("build").affected("--why"), "proofs/sum\tbuild/flags.mk is gone\n");
}

#[test]
fn another_verifier_or_no_usable_baseline_affects_everything() {
    let folder = verified(|_| {});
    assert_eq!(folder.affected("--verifier-version 6.6.0"), "");
    assert_eq!(folder.affected("--verifier-version 6.7.1"), BOTH);

    folder.write(
        "nightly/snapshot.json",
        std::fs::read(fixture("formats/v2/snapshot.json")).unwrap(),
    );
    assert_eq!(folder.affected(""), BOTH);

    folder.write("nightly/snapshot.json", "{").write("proofs/new/new_harness.c", "");
    let outcome = folder.run("affected --baseline nightly --format cbmc").exits(0);
    assert_has(&outcome.stderr, "Every proof is affected");
    assert_eq!(outcome.stdout, "-p new\n");
}

#[test]
fn runners_get_names_and_never_an_empty_list() {
    let folder = verified(|_| {});
    assert_eq!(folder.affected("--format cbmc"), "--help\n");
    assert_eq!(folder.affected("--format matrix"), "{\"include\":[]}\n");
    folder.write("proofs/new/new_harness.c", "").edit("proofs/sum.c", "<= 8", "<= 9");
    assert_eq!(folder.affected("--format cbmc"), "-p new sum\n");
    folder.remove("proofs/sum.c");
    assert_eq!(folder.affected("--why"), "proofs/new\tit is new\n");
}

#[test]
fn shards_are_balanced_by_recorded_times() {
    let folder = verified(|folder| {
        for (proof, seconds) in [("kind", 90), ("sum", 10)] {
            let name = format!("results/proofs/{proof}/proofwatch-run.json");
            let mut record = folder.json(&name);
            record["wall_seconds"] = seconds.into();
            folder.write(&name, record.to_string());
        }
    });
    folder.write("proofs/new/new_harness.c", "").write("Makefile", "");
    let matrix: Value =
        serde_json::from_str(&folder.affected("--format matrix --shards 2")).unwrap();
    let shards: Vec<&Value> =
        list(&matrix["include"]).iter().map(|shard| &shard["arguments"]).collect();
    assert_eq!(shards, [&json!("-p kind sum"), &json!("-p new")]);
}

#[test]
fn a_kani_harness_depends_on_its_crate_and_on_those_that_it_uses() {
    for (file, expected) in [
        ("src/other.rs", "-p middle\n"),
        ("src/table.bin", "-p middle\n"),
        ("used/src/lib.rs", "-p middle\n"),
        ("Cargo.lock", "-p middle\n"),
        ("unused/src/lib.rs", "--version\n"),
        ("notes.txt", "--version\n"),
    ] {
        let folder = kani::project(&kani::passing());
        folder.edit(
            "Cargo.toml",
            "\"middle\"\n",
            "\"middle\"\n[dependencies]\nused.path = \"used\"\n",
        );
        folder
            .write("src/other.rs", "static T: &[u8] = include_bytes!(\"table.bin\");")
            .write("src/table.bin", "");
        for name in ["used", "unused"] {
            folder.write(&format!("{name}/Cargo.toml"), format!("[package]\nname = \"{name}\"\n"));
            folder.write(&format!("{name}/src/lib.rs"), "");
        }
        folder.run("check results --out nightly").exits(0);
        assert_eq!(folder.write(file, "fn f() {}").affected("--format kani"), expected, "{file}");
    }
}

#[test]
fn an_affected_task_without_a_result_is_no_proof() {
    let folder = verified(|_| {});
    assert_eq!(folder.check_sources("results --fail-on strict"), 0);
    assert_eq!(folder.diff()["changed"], false);

    folder.edit("src/frame.c", "frame[3]", "frame[9]");
    assert_eq!((folder.check_sources(""), folder.check_sources("--fail-on strict")), (0, 1));
    assert_has(&folder.summary(), "not verified again");
    // It stays affected until it is verified, also where this run serves as the baseline.
    assert_has(&folder.run("affected --baseline proofwatch-out").stdout, "proofs/kind\n");
}

#[test]
fn the_sources_alone_tell_a_weaker_an_edited_and_a_deleted_proof() {
    let folder = verified(|_| {});
    folder.edit("proofs/sum.c", "<= 8", "<= 2");
    assert_eq!(folder.check_sources(""), 1);
    assert_has(&folder.summary(), "now assumes `length <= 2` in place of `length <= 8`");
    folder.run("mark --as weaker --reason Intended --task sum").exits(0);
    assert_eq!(folder.check_sources(""), 0);

    folder.edit("proofs/sum.c", "<= 2", "<= 8").edit(
        "proofs/sum.c",
        "(frame, length)",
        "(frame, 1)",
    );
    assert_eq!(folder.remove(".proofwatch").check_sources(""), 0);
    assert_has(&folder.summary(), "1 edited proof");

    assert_eq!(folder.remove("proofs/sum.c").check_sources(""), 1);
    assert_has(&folder.summary(), "`frame_sum`");
}

#[test]
fn a_branch_is_not_blamed_for_what_the_default_branch_did_since_the_baseline() {
    let folder = verified(|_| {});
    folder.write(".gitignore", "nightly\nproofwatch-out\n").edit("proofs/sum.c", "<= 8", "<= 2");
    folder.git("init -b main").git("add .").git("commit -m weaken").git("checkout -b topic");
    for options in ["", "--base main"] {
        assert_eq!(folder.check_sources(options), 0);
        assert_eq!(folder.diff()["changed"], false, "{}", folder.summary());
    }
    folder.edit("proofs/sum.c", "<= 2", "<= 1");
    assert_eq!(folder.check_sources(""), 1);
    assert_has(&folder.summary(), "`length <= 1` in place of `length <= 2`");
    folder.run("check --partial --baseline nightly --base absent").refuses(&["`absent`", "fetch"]);
}
