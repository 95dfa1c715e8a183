//! SARIF against its schema, and against what GitHub demands beyond that.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::check::project::{GIVE, TAKE, TAKE_AGAIN, data, graphml, list, text};
use crate::support::Folder;

/// The OASIS schema, which the serde-sarif crate carries.
static SCHEMA: LazyLock<Validator> = LazyLock::new(|| {
    let metadata = Command::new(env!("CARGO"))
        .args(["metadata", "--offline", "--format-version=1", "--filter-platform=host-tuple"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&metadata.stdout).expect("cargo metadata failed");
    let package = list(&metadata["packages"])
        .iter()
        .find(|package| package["name"] == "serde-sarif")
        .unwrap();
    let path = Path::new(text(&package["manifest_path"])).with_file_name("src/schema.json");
    // Its pattern for language tags has a stray bracket, which strict validators refuse.
    let schema = std::fs::read_to_string(path).unwrap().replace("{2}]?$", "{2}$");
    let schema = serde_json::from_str(&schema).unwrap();
    jsonschema::options().should_validate_formats(true).build(&schema).unwrap()
});

#[track_caller]
pub fn assert_valid(folder: &Folder, out: &str) {
    for name in ["results.sarif", "code-scanning.sarif"] {
        let sarif = folder.json(&format!("{out}/{name}"));
        let errors: Vec<String> =
            SCHEMA.iter_errors(&sarif).map(|error| error.to_string()).collect();
        assert!(errors.is_empty(), "{out}/{name}: {errors:#?}");
    }
    let run = &folder.json(&format!("{out}/code-scanning.sarif"))["runs"][0];
    let mut alerts = BTreeSet::new();
    for result in list(&run["results"]) {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
        assert!(rule["help"]["text"].is_string());
        let location = &result["locations"][0]["physicalLocation"];
        assert!(location["region"]["startLine"].as_u64() > Some(0));
        let uri = text(&location["artifactLocation"]["uri"]);
        let hash = text(&result["partialFingerprints"]["primaryLocationLineHash"]);
        assert!(!uri.is_empty() && !uri.starts_with('/') && !hash.is_empty());
        assert!(alerts.insert((text(&rule["id"]), uri, hash)), "two results make one alert");
    }
}

#[test]
fn the_schema_rejects_a_wrong_file() {
    assert!(!SCHEMA.is_valid(&json!({"version": "2.1.0", "runs": [{"results": []}]})));
}

#[test]
fn the_upload_has_open_findings_only_and_the_archive_everything() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE, GIVE]), ("b", "true", &[])]).check("").exits(1);
    folder.verify(&[("a", "false", &[TAKE, TAKE_AGAIN]), ("b", "true", &[])]).check("").exits(1);
    assert_valid(&folder, "proofwatch-out");
    let states = |file| -> Vec<String> {
        let state = |result: &Value| {
            format!("{} {}", text(&result["baselineState"]), text(&result["level"]))
        };
        folder.sarif_results(file).iter().map(state).collect()
    };
    assert_eq!(
        states("results.sarif"),
        ["unchanged error", "new error", "absent error", "unchanged none"]
    );
    assert_eq!(states("code-scanning.sarif"), [" error", " error"]);
}

#[test]
fn an_option_makes_our_id_the_alert_identity() {
    let folder = Folder::new();
    let hash = || {
        folder.sarif_results("code-scanning.sarif")[0]["partialFingerprints"]["primaryLocationLineHash"].clone()
    };
    folder.verify(&[("a", "false", &[TAKE])]).check("").exits(1);
    let by_line = hash();
    folder.check("--alert-identity fingerprint").exits(0);
    assert_eq!(hash(), format!("{}:1", folder.id_in("take")));
    assert_ne!(hash(), by_line);
}

#[test]
fn each_thread_has_a_flow_and_long_traces_are_trimmed() {
    let folder = Folder::new();
    let step = |index: usize| {
        data("startline", 1 + index % 900)
            + &data("threadId", index % 2)
            + &data("note", format!("step {}", "x".repeat(index % 50)))
    };
    folder.write("results/w.graphml", graphml("a.c", &(0..5000).map(step).collect::<Vec<_>>()));
    folder.check("").exits(1);
    assert_valid(&folder, "proofwatch-out");
    let result = &folder.sarif_results("code-scanning.sarif")[0];
    let flows = list(&result["codeFlows"][0]["threadFlows"]);
    assert_eq!(flows.len(), 2);
    assert!(flows.iter().map(|flow| list(&flow["locations"]).len()).sum::<usize>() <= 100);
}
