//! CBMC's real witnesses. With `--nocapture`, these print the figures in docs/replay.md.

#![allow(clippy::print_stdout, reason = "the manual quotes these counts")]

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::Folder;

fn scenarios(folder: &Folder) -> Vec<String> {
    let files = walkdir::WalkDir::new(folder.path()).sort_by_file_name().into_iter().flatten();
    let labels = files.filter(|file| file.file_name() == "expected.json");
    labels.map(|file| file.path().parent().unwrap().display().to_string()).collect()
}

fn confirms_the_sequential_findings(archive: &str, at_least: usize) {
    let folder = Folder::unpacked(archive);
    let mut results: BTreeMap<String, usize> = BTreeMap::new();
    for scenario in scenarios(&folder) {
        folder
            .run(&format!("check {scenario}/head/results --source-root {scenario}/head --replay"))
            .exits(1);
        for finding in folder.json("proofwatch-out/diff.json")["findings"].as_array().unwrap() {
            let replay = &finding["replay"];
            let result = replay["reason"].as_str().or(replay["outcome"].as_str()).unwrap();
            *results.entry(result.to_owned()).or_default() += 1;
        }
    }
    println!("{archive}: {results:?}");
    assert!(results["confirmed"] >= at_least, "{results:?}");
}

#[test]
#[ignore = "needs sanitizers, and takes a minute"]
fn the_driver() {
    confirms_the_sequential_findings("scenarios/driver.tar.xz", 97);
}

#[test]
#[ignore = "needs sanitizers, and takes a minute"]
fn the_cache_server() {
    confirms_the_sequential_findings("scenarios/cache.tar.xz", 194);
}

#[test]
#[ignore = "needs sanitizers"]
fn no_witness_of_a_fixed_bug_is_confirmed_on_the_fixed_program() {
    let mut tried = 0;
    for archive in ["scenarios/driver.tar.xz", "scenarios/cache.tar.xz"] {
        let folder = Folder::unpacked(archive);
        for scenario in scenarios(&folder).into_iter().filter(|name| name.contains("-fixed")) {
            let expected = folder.json(&format!("{scenario}/expected.json"));
            for (witness, bug) in expected["witnesses"]["base"].as_object().unwrap() {
                let bug = &expected["bugs"][bug.as_str().unwrap()];
                // Such a witness may show the bug that took the fixed one's place.
                let is_successor = |new: &Value| {
                    new["state"] == "new"
                        && ["task", "property"].iter().all(|key| new[key] == bug[key])
                        && new["line"].as_i64().unwrap().abs_diff(bug["line"].as_i64().unwrap())
                            <= 5
                };
                if bug["state"] == "absent"
                    && !expected["bugs"].as_object().unwrap().values().any(is_successor)
                {
                    let command = format!(
                        "replay {scenario}/base/{witness} --source-root {scenario}/head --run --json"
                    );
                    let result: Value =
                        serde_json::from_str(&folder.run(&command).exits(0).stdout).unwrap();
                    let has_run = result["outcome"] == "not-reproduced"
                        || result["reason"] == "missing-values";
                    assert!(has_run, "{scenario} {witness}: {result:#}");
                    tried += 1;
                }
            }
        }
    }
    println!("{tried} witnesses of fixed bugs");
    assert!(tried > 5);
}
