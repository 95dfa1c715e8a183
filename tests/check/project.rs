//! A small driver with two bugs, and the results that a verifier would leave for it.

use std::fmt::Write;

use serde_json::Value;

use crate::support::{Folder, Outcome};

pub const DRIVER: &str = "\
#include <assert.h>
int count;
void take(int n) {
  count = count + n;
  assert(count < 10);
}
void give(int n) {
  count = count - n;
  assert(count >= 0);
}
void idle(void) {
  count = count * 1;
}
int main(void) {
  idle();
  take(input());
  give(input());
  take(4);
  return 0;
}
";

/// Steps are `LINE`, `LINE>CALLEE`, `LINE<FUNCTION` and `LINE!NOTE`.
pub const TAKE: &str = "14>main 16>take 4 5";
pub const GIVE: &str = "14>main 17>give 8 9";
pub const TAKE_AGAIN: &str = "14>main 18>take 4 5";

pub fn graphml(program: &str, edges: &[String]) -> String {
    let mut text = format!(
        "<graphml><graph>\n<data key=\"witness-type\">violation_witness</data>\n\
         <data key=\"specification\">CHECK( init(main()), LTL(G ! call(reach_error())) )</data>\n\
         <data key=\"programfile\">{program}</data>\n\
         <node id=\"N0\"><data key=\"entry\">true</data></node>\n\
         <node id=\"N{}\"><data key=\"violation\">true</data></node>\n",
        edges.len()
    );
    for (index, data) in edges.iter().enumerate() {
        writeln!(text, "<edge source=\"N{index}\" target=\"N{}\">{data}</edge>", index + 1)
            .unwrap();
    }
    text + "</graph></graphml>\n"
}

pub fn data(key: &str, value: impl std::fmt::Display) -> String {
    format!("<data key=\"{key}\">{value}</data>")
}

pub fn witness(program: &str, steps: &str) -> String {
    let edge = |step: &str| {
        let (line, rest) = step.split_at(step.find(['>', '<', '!']).unwrap_or(step.len()));
        let key = match rest.chars().next() {
            Some('>') => "enterFunction",
            Some('<') => "returnFrom",
            Some(_) => "note",
            None => return data("startline", line),
        };
        data("startline", line) + &data(key, &rest[1..])
    };
    graphml(program, &steps.split_whitespace().map(edge).collect::<Vec<_>>())
}

/// A task's name, BenchExec's status, and the steps of each witness.
pub type Run<'a> = (&'a str, &'a str, &'a [&'a str]);

impl Folder {
    /// Replaces `results/` by what BenchExec leaves. Each task is a copy of the driver.
    pub fn verify(&self, runs: &[Run<'_>]) -> &Self {
        self.verify_into("results", runs)
    }

    pub fn verify_into(&self, folder: &str, runs: &[Run<'_>]) -> &Self {
        if self.join(folder).exists() {
            self.remove(folder);
        }
        let mut xml = "<result benchmarkname=\"ci\" date=\"2030-01-01 10:00:00 UTC\" \
                       tool=\"Prover\" version=\"1.0\">\n"
            .to_owned();
        for (task, status, witnesses) in runs {
            let program = format!("{task}.c");
            if !self.join(&program).exists() {
                self.write(&program, DRIVER);
            }
            let seconds = if status.starts_with("TIMEOUT") { 900 } else { 12 };
            writeln!(
                xml,
                "<run name=\"../{program}\" files=\"[../{program}]\" properties=\"unreach-call\">\
                 <column title=\"status\" value=\"{status}\"/>\
                 <column title=\"cputime\" value=\"{seconds}s\"/></run>"
            )
            .unwrap();
            for (index, steps) in witnesses.iter().enumerate() {
                let file = program.rsplit('/').next().unwrap();
                let name = format!("{folder}/ci.2030-01-01_10-00-00.files/{file}/{index}.graphml");
                self.write(&name, witness(&program, steps));
            }
        }
        self.write(&format!("{folder}/ci.2030-01-01_10-00-00.results.xml"), xml + "</result>\n")
    }

    /// Checks `results/` against the check before it, if there was one.
    pub fn check(&self, options: &str) -> Outcome {
        let last = self.join("proofwatch-out/snapshot.json");
        if !last.exists() {
            return self.run(&format!("check results {options}"));
        }
        std::fs::copy(last, self.join("baseline.json")).unwrap();
        self.run(&format!("check results --baseline baseline.json {options}"))
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = self.read(name);
        assert!(text.contains(old), "no `{old}` in {name}");
        self.write(name, text.replace(old, new))
    }

    pub fn diff(&self) -> Value {
        self.json("proofwatch-out/diff.json")
    }

    pub fn summary(&self) -> String {
        self.read("proofwatch-out/summary.md")
    }

    pub fn findings(&self) -> Vec<Value> {
        list(&self.diff()["findings"]).to_vec()
    }

    /// The first finding whose site is in `function`.
    pub fn id_in(&self, function: &str) -> String {
        let is_there = |finding: &&Value| {
            list(&finding["call_path"]).last().is_some_and(|last| last == function)
        };
        text(&self.findings().iter().find(is_there).unwrap()["id"]).to_owned()
    }

    /// Sorted rows such as `a.c:5 absent proved` and `a.c proof new`.
    pub fn states(&self) -> Vec<String> {
        let diff = self.diff();
        let state = |row: &Value| format!("{} {}", text(&row["state"]), text(&row["reason"]));
        let finding = |row: &Value| {
            let (task, line) = (text(&row["task"]), &row["location"]["line"]);
            format!("{task}:{line} {} {}", state(row).trim(), text(&row["mark"]["as"]))
        };
        let proof = |row: &Value| format!("{} proof {}", text(&row["task"]), state(row));
        let rows = list(&diff["findings"])
            .iter()
            .map(finding)
            .chain(list(&diff["proofs"]).iter().map(proof));
        let mut rows: Vec<String> = rows.map(|row| row.trim().to_owned()).collect();
        rows.sort();
        rows
    }

    pub fn sarif_results(&self, file: &str) -> Vec<Value> {
        list(&self.json(&format!("proofwatch-out/{file}"))["runs"][0]["results"]).to_vec()
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[track_caller]
pub fn assert_has(whole: &str, part: &str) {
    assert!(whole.contains(part), "no `{part}` in:\n{whole}");
}
