//! The same input gives the same bytes.

use std::collections::BTreeMap;

use crate::support::{Folder, Outcome};

#[test]
fn outputs_depend_on_neither_threads_nor_file_order_nor_locale() {
    let folder = Folder::unpacked("scenarios/driver.tar.xz");
    let (base, head) = ("22-task-added/base", "22-task-added/head");
    folder.run(&format!("check {base}/results --source-root {base} --out base")).exits(1);
    let files = walkdir::WalkDir::new(folder.join(&format!("{head}/results"))).sort_by_file_name();
    let mut files: Vec<_> = files
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.path().strip_prefix(folder.path()).unwrap().to_owned())
        .collect();

    let mut runs = Vec::new();
    for (threads, locale, zone) in
        [("1", "C", "UTC"), ("2", "de_DE.UTF-8", "Asia/Tokyo"), ("16", "tr_TR", "EST5")]
    {
        let mut command = folder.command();
        command.envs([("RAYON_NUM_THREADS", threads), ("LC_ALL", locale), ("TZ", zone)]);
        command.args(["check", "--baseline", "base/snapshot.json", "--source-root", head]);
        let stdout = Outcome::of(command.args(&files)).exits(1).stdout;
        let mut outputs = BTreeMap::from([("stdout".into(), stdout)]);
        for entry in std::fs::read_dir(folder.join("proofwatch-out")).unwrap().map(Result::unwrap) {
            outputs.insert(entry.file_name(), std::fs::read_to_string(entry.path()).unwrap());
        }
        runs.push(outputs);
        files.reverse();
        files.rotate_left(7);
    }
    assert!(runs[0].len() >= 8);
    assert!(runs[0] == runs[1] && runs[1] == runs[2]);
}

/// A task whose files and evidence are those of the baseline takes its scope from there.
#[test]
fn a_scope_from_the_baseline_is_the_one_that_the_sources_give() {
    let edits = [
        ("src/frame.c", "", ""),
        ("src/frame.c", "#include", "/* Moves every line. */\n#include"),
        ("proofwatch.toml", "", "proof-code = [\"src/*\"]\n"),
    ];
    for (file, from, to) in edits {
        let folder = Folder::copy_of(&crate::support::fixture("frame/head"));
        folder.write("proofwatch.toml", "");
        // With their records, the results would be too old for an edited file.
        for task in ["kind", "sum"] {
            folder.remove(&format!("results/proofs/{task}/proofwatch-run.json"));
        }
        folder.run("check results --out base --fail-on none").exits(0);
        folder.write(file, folder.read(file).replacen(from, to, 1));
        let scopes = |flags: &str| {
            folder.run(&format!("check results --fail-on none {flags}")).exits(0);
            let mut snapshot = folder.json("proofwatch-out/snapshot.json");
            let tasks = snapshot["tasks"].as_array().unwrap().iter();
            (tasks.map(|task| task["scope"].clone()).collect::<Vec<_>>(), snapshot["code"].take())
        };
        let fresh = scopes("");
        assert!(fresh.0.iter().all(|scope| scope["read_from"].is_u64()));
        assert_eq!(scopes("--baseline base"), fresh, "{to}");
    }
}
