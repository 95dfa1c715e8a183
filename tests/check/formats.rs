//! What users stored with a release opens whole in every later one. Never change the samples.

use serde_json::Value;

use crate::check::manual::in_repository;
use crate::check::project::list;
use crate::support::{Folder, fixture};

/// The demo's head, with the files that version 1 wrote for it.
fn version_1() -> Folder {
    let folder = Folder::copy_of(&fixture("demo/head"));
    let sample = |name: &str| std::fs::read(fixture("formats/v1").join(name)).unwrap();
    folder
        .write("proofwatch.toml", sample("proofwatch.toml"))
        .write("v1.json", sample("snapshot.json"));
    folder.write(".proofwatch/marks.toml", sample("marks.toml"));
    folder
}

fn schema(name: &str) -> jsonschema::Validator {
    let text = std::fs::read(in_repository(&format!("docs/schemas/{name}.json"))).unwrap();
    jsonschema::validator_for(&serde_json::from_slice(&text).unwrap()).unwrap()
}

/// Whether `new` has all that `old` has. It may have more fields.
fn includes(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| includes(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| includes(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn a_version_1_snapshot_is_read_whole() {
    let folder = version_1();
    folder.run("merge v1.json --fail-on none --today 2030-01-01").exits(0);
    let mut old = folder.json("v1.json");
    old["version"] = 3.into();
    for task in old["tasks"].as_array_mut().unwrap() {
        if task.as_object_mut().unwrap().remove("gives_many_traces").is_some() {
            task["run"]["thoroughness"] = "every-bug".into();
        }
    }
    // What a mark covers is said anew in each run.
    for mark in old["marks"].as_array_mut().unwrap() {
        mark.as_object_mut().unwrap().remove("scope");
    }
    assert!(includes(&folder.json("proofwatch-out/snapshot.json"), &old));
}

#[test]
fn fingerprints_have_not_moved_and_version_1_marks_apply() {
    let folder = version_1();
    folder.run("check results --baseline v1.json --today 2030-01-01").exits(0);
    assert_eq!(folder.diff()["changed"], false);
    let findings = |file: &str| -> Vec<[Value; 3]> {
        let snapshot = folder.json(file);
        let all = list(&snapshot["tasks"]).iter().flat_map(|task| list(&task["findings"]));
        all.map(|finding| ["id", "fingerprint", "mark"].map(|key| finding[key].clone())).collect()
    };
    assert!(findings("v1.json").iter().flatten().all(|value| !value.is_null()));
    assert_eq!(findings("proofwatch-out/snapshot.json"), findings("v1.json"));
    folder.run("check results --today 2030-01-01").exits(0);
    assert_eq!(findings("proofwatch-out/snapshot.json"), findings("v1.json"));
}

#[test]
fn a_version_1_mark_is_put_in_words_when_it_is_marked_again() {
    let folder = version_1();
    folder.run("check results --today 2030-01-01").exits(0);
    let count = list(&folder.diff()["marks"]).len();
    let before = folder.read(".proofwatch/marks.toml");
    folder.run("mark 88bf2b95e00e --as accepted --reason why --today 2030-01-01").exits(0);
    let after = folder.read(".proofwatch/marks.toml");
    assert_eq!(after.matches("\"v1.").count() + 1, before.matches("\"v1.").count());
    folder.run("check results --today 2030-01-01").exits(0);
    assert_eq!(list(&folder.diff()["marks"]).len(), count);

    folder.write(".proofwatch/marks.toml", before.replacen("\"v1.", "\"v1.AAAA", 1));
    folder.run("check results").refuses(&["marks.toml", "cut short"]);
}

#[test]
fn a_version_2_snapshot_is_read_whole_and_its_marks_apply() {
    let folder = Folder::copy_of(&fixture("frame/head"));
    let sample = |name: &str| std::fs::read(fixture("formats/v2").join(name)).unwrap();
    folder
        .write("v2.json", sample("snapshot.json"))
        .write(".proofwatch/marks.toml", sample("marks.toml"));
    folder.run("merge v2.json --today 2030-01-01").exits(0);
    // Version 3 keeps scopes in another form, so those are compared by what they say.
    let mut old = folder.json("v2.json");
    old["version"] = 3.into();
    old.as_object_mut().unwrap().remove("code");
    for task in old["tasks"].as_array_mut().unwrap() {
        task.as_object_mut().unwrap().retain(|key, _| !key.starts_with("scope"));
    }
    assert!(includes(&folder.json("proofwatch-out/snapshot.json"), &old));
    let scope = folder.run("scope --snapshot v2.json").exits(0).stdout;
    assert!(scope.contains("length <= HEADER_BYTES") && scope.contains("frame.c:14"), "{scope}");
    assert_eq!(folder.run("scope").exits(0).stdout, scope);
    folder.run("check results --baseline v2.json --today 2030-01-01").exits(0);
    assert_eq!(folder.diff()["changed"], false);
}

#[test]
fn a_version_3_snapshot_is_read_whole_and_shows_no_change() {
    let folder = Folder::copy_of(&fixture("example/head"));
    let sample = |name: &str| std::fs::read(fixture("formats/v3").join(name)).unwrap();
    folder.write("v3.json", sample("snapshot.json")).write("before.json", sample("baseline.json"));
    folder.run("merge v3.json --baseline before.json --fail-on none").exits(0);
    assert!(includes(&folder.json("proofwatch-out/snapshot.json"), &folder.json("v3.json")));
    folder.remove("results/proofwatch-mutants.json");
    folder.run("check results --baseline v3.json --fail-on new,weakened,edited").exits(0);
    assert_eq!(folder.diff()["changed"], false);
}

#[test]
fn a_record_of_version_2_and_mutants_of_version_1_open_whole() {
    let folder = Folder::copy_of(&fixture("example/head"));
    let sample = |name: &str| std::fs::read(fixture("formats").join(name)).unwrap();
    folder
        .write("results/proofs/kind/proofwatch-run.json", sample("record-2/proofwatch-run.json"))
        .write("results/proofwatch-mutants.json", sample("mutants-1/proofwatch-mutants.json"));
    folder.run("check results --fail-on none").exits(0);
    let summary = folder.read("proofwatch-out/summary.md");
    assert!(summary.contains("`frame[1]` becomes `frame[0]`"), "{summary}");
    assert!(folder.read("proofwatch-out/snapshot.json").contains("--unwind 6"));
}

#[test]
fn a_file_of_a_newer_version_is_refused() {
    for (name, old, new) in [
        ("v1.json", "\"version\":1,", "\"version\":9,\"tasks\":7,"),
        ("proofwatch.toml", "version = 1", "version = 9\nnovelty = true"),
        (".proofwatch/marks.toml", "version = 1", "version = 9\nnovelty = true"),
    ] {
        let folder = version_1();
        folder.edit(name, old, new).run("check results --baseline v1.json").refuses(&[
            name,
            "version 9",
            "upgrade",
        ]);
    }
}

#[test]
fn the_published_schemas_are_current_and_fit_real_files() {
    let folder = version_1();
    for name in ["config", "snapshot", "diff"] {
        let published =
            std::fs::read_to_string(in_repository(&format!("docs/schemas/{name}.json"))).unwrap();
        let generated = folder.run(&format!("generate schema {name}")).exits(0).stdout;
        assert!(
            published == generated,
            "run `proofwatch generate schema {name} > docs/schemas/{name}.json`"
        );
    }
    let baseline = fixture("demo/baseline.json");
    folder
        .run_with(&["check", "results", "--fail-on=none", "--baseline", baseline.to_str().unwrap()])
        .exits(0);
    let config: Value = toml_edit::de::from_str(&folder.read("proofwatch.toml")).unwrap();
    for (name, file) in [
        ("config", config),
        ("diff", folder.diff()),
        ("snapshot", folder.json("proofwatch-out/snapshot.json")),
    ] {
        schema(name).validate(&file).unwrap();
        assert!(!schema(name).is_valid(&serde_json::json!({"version": "one"})));
    }
}
