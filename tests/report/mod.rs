//! What goes into report.html. How it looks and behaves is tested in tests/browser.

mod comment;
mod memory;
mod proofs;
mod values;
mod values_with_cbmc;

use std::collections::BTreeMap;

use crate::support::{Folder, Outcome, fixture};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::ZlibDecoder;
use regex::Regex;
use serde_json::{Value, json};

const PAGE: &str = "proofwatch-out/report.html";

struct Page(BTreeMap<String, Value>);

impl Page {
    fn of(html: &str) -> Self {
        let chunk = Regex::new(r#"data-chunk="([^"]*)">([^<]*)<"#).unwrap();
        let unpack = |found: regex::Captures<'_>| {
            let packed = STANDARD.decode(&found[2]).unwrap();
            let data = serde_json::from_reader(ZlibDecoder::new(&packed[..])).unwrap();
            (found[1].replace("&#x2f;", "/"), data)
        };
        Self(chunk.captures_iter(html).map(unpack).collect())
    }

    fn names(&self, kind: &str) -> Vec<&str> {
        self.0.keys().filter_map(|name| name.strip_prefix(kind)?.strip_prefix('/')).collect()
    }

    /// The first chunk of a kind.
    fn the(&self, kind: &str) -> &Value {
        self.0.iter().find(|chunk| chunk.0.starts_with(kind)).unwrap().1
    }
}

/// The fixture, with a snapshot of its base in `before`.
fn project() -> Folder {
    let folder = Folder::copy_of(&fixture("report"));
    folder.run("check base --out before").exits(0);
    folder
}

fn checked(folder: &Folder) -> Page {
    folder.run("check head --baseline before/snapshot.json --html").exits(1);
    Page::of(&folder.read(PAGE))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

#[test]
fn a_trace_has_every_step_with_the_conditions_that_held_and_its_values() {
    let page = checked(&project());
    let steps = &page.the("finding")["steps"];
    assert_eq!(items(steps).count(), 39);
    let held: Vec<_> = items(steps).filter_map(|step| step["held"].as_str()).collect();
    assert_eq!(held[5..], ["i < 6", "!(i < 6)", "sum != 0"]);
    assert_eq!(steps[3]["facts"], json!([{"name": "raw", "value": "0"}]));
    assert_eq!(steps[38]["facts"], json!([{"name": "total", "value": "0"}]));
    assert_eq!(page.names("source"), ["src/lib/meter.c", "src/tank.c"]);
}

#[test]
fn a_proof_has_one_condition_a_line_and_its_invariants_by_scope() {
    let page = checked(&project());
    let proof = page.the("proof");
    let conditions = items(&proof["lines"]).filter(|line| !line["condition"].is_null());
    let conditions = conditions.map(|step| {
        json!([step["line"], step["condition"]["text"], step["condition"]["is_one_way"]])
    });
    assert_eq!(
        conditions.collect::<Value>(),
        json!([
            [8, "level > limit", false],
            [21, "level < limit", false],
            [23, "valve > 0 && valve < 4", false],
            [26, "limit != 0", true],
            [28, "level == limit", true],
        ])
    );
    assert_eq!(
        proof["scopes"][1],
        json!({"name": "main", "common": ["limit == 8"], "alternatives": ["level <= limit", "level == 8"]})
    );
}

#[test]
fn the_call_of_the_error_function_is_no_blind_spot() {
    let page = checked(&project());
    let gaps = items(&page.the("proof")["gaps"]).map(|gap| json!([gap["function"], gap["lines"]]));
    assert_eq!(gaps.collect::<Value>(), json!([["drain", [13, 14, 15, 16]], ["main", [27]]]));
}

#[test]
fn coverage_is_compared_line_by_line_in_functions_that_were_not_edited() {
    let folder = project();
    let tank = |page: Page| page.the("coverage")[0]["files"][1].clone();
    let file = tank(checked(&folder));
    assert_eq!(file["functions"][2]["lines"], json!({"reached": 8, "total": 10}));
    assert_eq!(file["functions"][2]["earlier"], json!({"reached": 9, "total": 10}));
    assert_eq!((&file["lost"], &file["is_edited"]), (&json!([15, 27]), &json!(false)));

    let edited = folder.read("head/coverage.info").replacen("DA:30,1", "DA:30,1\nDA:31,1", 1);
    let file = tank(checked(folder.write("head/coverage.info", edited)));
    assert_eq!((&file["lost"], &file["is_edited"]), (&json!([15]), &json!(true)));
}

#[test]
fn the_other_traces_of_a_finding_are_there_too() {
    let folder = project();
    let witness = folder.read("head/meter.graphml").replace("total == 30", "total == 31");
    let page = checked(folder.write("head/other.graphml", witness));
    let [first, second] = page.names("finding")[..] else { panic!("expected two traces") };
    assert_eq!(second, format!("{first}/2"));
    assert_eq!(page.0[&format!("finding/{second}")]["steps"][36]["facts"][0]["value"], "31");
}

#[test]
fn a_merge_shows_the_steps_that_the_snapshots_keep() {
    let folder = project();
    folder.run("check head --out shard").exits(1);
    folder.run("merge shard --baseline before/snapshot.json --html").exits(1);
    let page = Page::of(&folder.read(PAGE));
    let finding = page.the("finding");
    assert_eq!((&finding["is_excerpt"], &finding["length"]), (&json!(true), &json!(39)));
    assert_eq!(finding["files"], json!(["src/lib/meter.c"]));
    assert_eq!(
        page.the("index")["tasks"][1]["proof"]["removed"][0]["text"],
        "limit == 8 && level <= 9"
    );
}

#[test]
fn a_witness_cannot_get_a_file_that_is_no_program_into_the_page() {
    let folder = project();
    for (file, program) in
        [("head/tank.graphml", "src/tank.c"), ("head/meter.graphml", "src/lib/meter.c")]
    {
        folder.write(file, folder.read(file).replace(program, "deploy.key"));
    }
    folder.write("deploy.key", "private\n".repeat(40));
    folder.write("head/coverage.info", "SF:deploy.key\nDA:1,1\nend_of_record\n");
    let page = checked(&folder);
    assert_eq!(page.names("source"), [""; 0]);
    for shown in [page.the("proof"), &page.the("finding")["steps"], &page.the("finding")["graph"]] {
        assert!(shown.to_string().contains("deploy.key") && !shown.to_string().contains("private"));
    }
}

#[test]
fn a_trace_is_not_shown_on_a_file_that_the_verifier_did_not_see() {
    let folder = project();
    let page = checked(folder.write("src/lib/meter.c", "int main(void) { return 0; }\n"));
    assert_eq!(page.the("finding")["files"], json!([]));
    assert_eq!(page.the("finding")["stale_files"], json!(["src/lib/meter.c"]));
}

#[test]
fn the_bytes_do_not_depend_on_the_threads_or_the_folder() {
    let page = |threads| {
        let folder = Folder::copy_of(&fixture("demo/head"));
        let mut command = folder.command();
        Outcome::of(command.args(["check", "results", "--html"]).env("RAYON_NUM_THREADS", threads))
            .exits(1);
        folder.read(PAGE)
    };
    assert!(page("1") == page("7"));
}

#[test]
fn a_run_without_the_flag_removes_an_earlier_report_but_no_other_file() {
    let folder = project();
    checked(&folder);
    folder.run("check head").exits(1);
    assert!(!folder.join(PAGE).exists());

    folder.write(PAGE, "<h1>Mine</h1>").run("check head").exits(1);
    assert_eq!(folder.read(PAGE), "<h1>Mine</h1>");
}

#[test]
fn inspect_prints_the_page_or_writes_it() {
    let folder = project();
    let printed = folder.run("inspect head/meter.graphml --html").exits(0).stdout;
    assert_eq!(Page::of(&printed).names("finding"), ["1"]);
    folder.run("inspect head/meter.graphml --html --out pages/meter.html").exits(0);
    assert!(folder.read("pages/meter.html") == printed);

    folder.run("inspect head/meter.graphml --html --json").refuses(&["--html", "--json"]);
    folder.run("inspect head/none.graphml --html --out none.html").refuses(&["head/none.graphml"]);
    assert!(!folder.join("none.html").exists());
}
