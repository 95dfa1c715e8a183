//! Real edits of four programs, verified by CBMC, against their known answers.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::check::project::{list, text};
use crate::check::sarif;
use crate::support::Folder;

struct Scenario<'a> {
    folder: &'a Folder,
    program: &'a str,
    name: String,
    expected: Value,
    /// The tasks whose bugs are not told exactly.
    missed: &'a [&'a str],
}

/// Scenarios, each with the tasks that we get wrong. In the first, sliced witnesses lead to a wrong
/// statement. In the second, two bugs become one finding.
const MISSED_IN_PLC: [(&str, &[&str]); 2] =
    [("09-unrelated-call-added", &["trend", "poll"]), ("15-second-bug-same-function", &["poll"])];
/// The witnesses tell its statement, but not which of that statement's lines.
const ON_ONE_OF_SEVERAL_LINES: &str = "derivative@control";

fn each_scenario(program: &str, count: usize, missed: &[(&str, &[&str])], test: fn(&Scenario<'_>)) {
    let folder = Folder::unpacked(&format!("scenarios/{program}.tar.xz"));
    let names = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().file_name());
    let names = names.map(|name| name.into_string().unwrap());
    let names: BTreeSet<_> =
        names.filter(|name| folder.join(name).join("expected.json").exists()).collect();
    assert_eq!(names.len(), count);
    for name in names {
        let missed =
            missed.iter().find(|(known, _)| *known == name).map_or(&[][..], |(_, tasks)| tasks);
        let expected = folder.json(&format!("{name}/expected.json"));
        test(&Scenario { folder: &folder, program, name, expected, missed });
    }
}

impl Scenario<'_> {
    /// The findings by the bug that they show. Each bug must be exactly one finding.
    fn check(&self, side: &str, out: &str, baseline: Option<&str>) -> BTreeMap<String, Value> {
        let name = &self.name;
        let baseline = baseline.map(|out| format!("--baseline {name}/{out}")).unwrap_or_default();
        let root = format!("{name}/{side}");
        let outcome = self.folder.run(&format!(
            "check {root}/results --source-root {root} --out {name}/{out} {baseline}"
        ));
        assert!(outcome.code < 2, "{name}: {}", outcome.stderr);
        let mut bugs = BTreeMap::new();
        for finding in list(&self.diff(out)["findings"]) {
            let label = |witness: &Value| {
                let witness = text(witness).strip_prefix(&format!("{root}/")).unwrap();
                text(&self.expected["witnesses"][side][witness]).to_owned()
            };
            let labels: BTreeSet<String> = list(&finding["witnesses"]).iter().map(label).collect();
            if labels.iter().any(|label| self.is_missed(label)) {
                continue;
            }
            assert!(labels.len() <= 1, "{name}: merged {labels:?}");
            for label in labels {
                assert!(
                    bugs.insert(label.clone(), finding.clone()).is_none(),
                    "{name}: split {label}"
                );
            }
        }
        bugs
    }

    fn is_missed(&self, label: &str) -> bool {
        self.missed.iter().any(|task| label.ends_with(&format!("@{task}")))
    }

    fn is_unchanged(&self, label: &str) -> bool {
        self.expected["bugs"][label]["state"] == "unchanged"
    }

    /// A mark's reason is the label of its bug.
    fn marks_cover_the_unchanged(&self, side: &str, baseline: Option<&str>) {
        for (label, finding) in self.check(side, "marked", baseline) {
            let expected = self.is_unchanged(&label).then_some(label.as_str());
            assert_eq!(finding["mark"]["reason"].as_str(), expected, "{}: {label}", self.name);
        }
    }

    fn diff(&self, out: &str) -> Value {
        self.folder.json(&format!("{}/{out}/diff.json", self.name))
    }

    fn bugs(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.expected["bugs"]
            .as_object()
            .unwrap()
            .iter()
            .filter(|(label, _)| !self.is_missed(label))
    }
}

fn states_and_sites_are_right(scenario: &Scenario<'_>) {
    let (name, base) = (&scenario.name, scenario.check("base", "before", None));
    let head = scenario.check("head", "after", Some("before"));
    let diff = scenario.diff("after");
    for (label, bug) in scenario.bugs() {
        let id = &base.get(label).or(head.get(label)).unwrap()["id"];
        let finding = list(&diff["findings"]).iter().find(|finding| finding["id"] == *id).unwrap();
        assert_eq!(finding["state"], bug["state"], "{name}: {label}");
        assert!(
            head.get(label).is_none_or(|found| found == finding),
            "{name}: {label} lost its id"
        );
        let site = &finding["location"];
        assert_eq!(site["file"], bug["file"], "{name}: {label}");
        if label != ON_ONE_OF_SEVERAL_LINES {
            assert_eq!(site["line"], bug["line"], "{name}: {label}");
        }
    }
    let proof = |row: &Value| {
        let task = text(&row["task"]).rsplit('/').next().unwrap().trim_end_matches(".yml");
        (task.to_owned(), row["state"].clone())
    };
    let proofs: serde_json::Map<_, _> = list(&diff["proofs"]).iter().map(proof).collect();
    assert_eq!(Value::from(proofs), scenario.expected["proofs"], "{name}");
    sarif::assert_valid(scenario.folder, &format!("{name}/after"));

    scenario.check("head", "again", Some("after"));
    assert_eq!(scenario.diff("again")["changed"], false, "{name}");
}

fn marks_cover_exactly_the_unchanged(scenario: &Scenario<'_>) {
    let name = &scenario.name;
    for (label, finding) in scenario.check("base", "before", None) {
        let id = text(&finding["id"]);
        let run = format!("--snapshot {name}/before --source-root {name}/head");
        scenario.folder.run(&format!("mark {id} --as accepted --reason {label} {run}")).exits(0);
    }
    scenario.marks_cover_the_unchanged("head", Some("before"));
    // Without a baseline, a mark may lose its bug to an edit. It must never get another one.
    for (label, finding) in scenario.check("head", "after", None) {
        if let Some(reason) = finding["mark"]["reason"].as_str() {
            assert!(reason == label && scenario.is_unchanged(&label), "{name}: {label}");
        }
    }
}

/// The release with version 1 marked each bug of each side.
fn version_1_marks_follow_their_bugs_both_ways(scenario: &Scenario<'_>) {
    let marks = Folder::unpacked("formats/v1/scenario-marks.tar.xz");
    let name = &scenario.name;
    for (marked, checked) in [("base", "head"), ("head", "base")] {
        let file = marks.read(&format!("{}/{name}/{marked}.toml", scenario.program));
        for side in [marked, checked] {
            scenario.folder.write(&format!("{name}/{side}/.proofwatch/marks.toml"), &file);
        }
        for (label, finding) in scenario.check(marked, "before", None) {
            assert_eq!(finding["mark"]["reason"], label, "{name}");
        }
        scenario.marks_cover_the_unchanged(checked, Some("before"));
    }
}

macro_rules! on_each_program {
    ($($test:ident),*) => {$(
        mod $test {
            #[test]
            fn driver() {
                super::each_scenario("driver", 23, &[], super::$test);
            }

            #[test]
            fn cache() {
                super::each_scenario("cache", 28, &[], super::$test);
            }

            #[test]
            fn tinyfs() {
                super::each_scenario("tinyfs", 23, &[], super::$test);
            }
        }
    )*};
}

on_each_program!(
    states_and_sites_are_right,
    marks_cover_exactly_the_unchanged,
    version_1_marks_follow_their_bugs_both_ways
);

#[test]
fn states_and_sites_are_right_in_plc() {
    each_scenario("plc", 23, &MISSED_IN_PLC, states_and_sites_are_right);
}

#[test]
fn the_scenarios_that_are_missed_hide_nothing_and_fix_nothing_falsely() {
    let folder = Folder::unpacked("scenarios/plc.tar.xz");
    for (name, _) in MISSED_IN_PLC {
        let check = |side: &str, more: &str| {
            folder.run(&format!("check {name}/{side}/results --source-root {name}/{side} {more}"))
        };
        check("base", "--out before --fail-on none").exits(0);
        check("head", "--baseline before --fail-on none").exits(0);
        let expected = folder.json(&format!("{name}/expected.json"));
        let findings = folder.findings();
        for (witness, label) in expected["witnesses"]["head"].as_object().unwrap() {
            if expected["bugs"][text(label)]["state"] == "new" {
                let path = Value::from(format!("{name}/head/{witness}"));
                let finding =
                    findings.iter().find(|finding| list(&finding["witnesses"]).contains(&path));
                assert_eq!(finding.unwrap()["state"], "new", "{name}: {label}");
            }
        }
        let bugs = expected["bugs"].as_object().unwrap().values();
        let fixed = findings.iter().filter(|finding| finding["reason"] == "proved");
        assert!(fixed.count() <= bugs.filter(|bug| bug["state"] == "absent").count(), "{name}");
    }
}
