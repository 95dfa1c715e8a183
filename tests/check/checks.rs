//! CBMC makes the checks that its options ask for, and gives one trace for each that fails.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde_json::{Value, json};

use crate::check::cbmc::at;
use crate::check::project::assert_has;
use crate::support::{Folder, Outcome};

const PROGRAM: &str = "\
#define BOTH(x, y) do { assert(x > 0); assert(y > 0); } while (0)
int a[4], b[4];
int get(int i) { return a[i]; }
int main(void) {
  int x = input(), y = input();
  if (input()) a[x] = 1; else b[y] = 1;
  BOTH(x, y);
  get(x);
  get(y);
}
";
const DEPTH: &str = "**** WARNING: Depth-bounded analysis may yield unsound verification results";

/// A check's id, line and description.
type Check = (&'static str, u32, &'static str);

const IN_A: Check = ("main.array_bounds.1", 6, "array 'a' upper bound in a[(signed long int)x]");
const IN_B: Check = ("main.array_bounds.2", 6, "array 'b' upper bound in b[(signed long int)y]");
const OF_X: Check = ("main.assertion.1", 7, "assertion x > 0");
const OF_Y: Check = ("main.assertion.2", 7, "assertion y > 0");
const IN_GET: Check = ("get.array_bounds.1", 3, "array 'a' upper bound in a[(signed long int)i]");

fn passes((id, line, description): Check) -> Value {
    let place = at(id.split('.').next().unwrap(), line);
    json!({"property": id, "description": description, "status": "SUCCESS", "sourceLocation": place})
}

/// `call` is the line of `main` that calls `get`.
fn fails(check: Check, call: Option<u32>) -> Value {
    let enter = |name, place| json!({"stepType": "function-call", "function": {"displayName": name}, "sourceLocation": place});
    let mut result = passes(check);
    let mut trace = vec![enter("main", json!({}))];
    trace.extend(call.map(|line| enter("get", at("main", line))));
    trace.push(json!({"stepType": "failure", "property": check.0, "reason": check.2, "sourceLocation": result["sourceLocation"]}));
    (result["status"], result["trace"]) = ("FAILURE".into(), trace.into());
    result
}

impl Folder {
    fn check_with_message(&self, message: &str, checks: &[Value]) -> Outcome {
        let has_bug = checks.iter().any(|check| check["status"] == "FAILURE");
        let status = if has_bug { "failure" } else { "success" };
        let results = json!([{"program": "CBMC 6.6.0"}, {"messageText": message}, {"result": checks}, {"cProverStatus": status}]);
        self.write("results/t/cbmc.json", results.to_string()).check("")
    }

    fn check_all(&self, checks: &[Value]) -> Outcome {
        self.check_with_message("", checks)
    }
}

fn with_baseline(checks: &[Value]) -> Folder {
    let folder = Folder::new();
    folder.write("a.c", PROGRAM).check_all(checks).exits(1);
    folder
}

#[test]
fn two_statements_on_a_line_and_two_assertions_in_a_macro_are_two_bugs() {
    for (known, other) in [(IN_A, IN_B), (OF_X, OF_Y)] {
        let line = known.1;
        let folder = with_baseline(&[fails(known, None), passes(other)]);
        folder.check_all(&[fails(known, None), fails(other, None)]).exits(1);
        assert_eq!(folder.states(), [format!("t:{line} new"), format!("t:{line} unchanged")]);
        assert!(!folder.summary().contains("known site"));

        let folder = with_baseline(&[fails(known, None), passes(other)]);
        folder.edit("a.c", "x = input()", "x = 1");
        folder.check_all(&[passes(known), fails(other, None)]).exits(1);
        let gone = format!("t:{line} absent not-reported");
        assert_eq!(folder.states(), [gone, format!("t:{line} new")]);
    }
}

#[test]
fn a_mark_on_a_read_does_not_cover_a_write_of_the_same_element() {
    let folder = with_baseline(&[fails(IN_GET, Some(8))]);
    folder.mark("get", "--as accepted").remove("proofwatch-out");
    folder.edit("a.c", "return a[i];", "a[i] = 7;");
    folder.check_all(&[fails(IN_GET, Some(8))]).exits(1);
}

#[test]
fn a_statement_keeps_its_bug_when_it_gets_a_line_of_its_own() {
    let folder = with_baseline(&[fails(IN_B, None)]);
    folder.edit("a.c", " else ", "\n  else ");
    folder.check_all(&[fails((IN_B.0, 7, IN_B.2), None)]).exits(0);
    assert_eq!(folder.states(), ["t:7 unchanged"]);
}

#[test]
fn another_path_to_a_check_is_new_only_through_a_call_that_the_change_added() {
    let folder = with_baseline(&[fails(IN_GET, Some(8))]);
    folder.check_all(&[fails(IN_GET, Some(9))]).exits(0);
    assert_eq!(folder.states(), ["t:3 unchanged"]);

    folder.edit("a.c", "get(y);", "get(y);\n  get(x + y);");
    folder.check_all(&[fails(IN_GET, Some(10))]).exits(1);
    assert_eq!(folder.states(), ["t:3 new", "t:3 undecided masked"]);
    assert_has(&folder.summary(), "`a.c:10` was added");
    folder.check_all(&[fails(IN_GET, Some(10))]).exits(0);
    folder.edit("a.c", "return a[i];", "return i < 4 ? a[i] : 0;");
    folder.check_all(&[passes(IN_GET)]).exits(0);
    assert_eq!(folder.states()[1..], ["t:3 absent proved", "t:3 absent proved"]);
}

#[test]
fn a_check_that_was_turned_off_fixes_nothing_until_it_is_on_again() {
    let folder = with_baseline(&[fails(IN_GET, Some(8)), passes(OF_X)]);
    folder.check_all(&[passes(OF_X)]).exits(1);
    assert_eq!(folder.states()[1], "t:3 undecided not-checked");
    assert_has(&folder.summary(), "`t` no longer checks array bounds");

    folder.edit("a.c", "a[i]", "a[i & 3]").check_all(&[passes(OF_X)]).exits(0);
    assert_eq!(folder.states()[1], "t:3 undecided not-checked");
    folder.check_all(&[passes(IN_GET), passes(OF_X)]).exits(0);
    assert_eq!(folder.states()[1], "t:3 absent proved");
}

#[test]
fn a_check_that_passes_without_its_description_is_still_the_same_check() {
    let call = ("get.precondition_instance.1", 3, "memcpy destination region writeable");
    let folder = with_baseline(&[fails(call, Some(8)), passes(OF_X)]);
    folder.edit("a.c", "x = input()", "x = 1");
    folder.check_all(&[passes((call.0, call.1, "")), passes(OF_X)]).exits(0);
    assert_eq!(folder.states()[1], "t:3 absent proved");

    folder.check_all(&[passes(OF_X)]).exits(1);
    assert_has(&folder.summary(), "`t` no longer checks calls of the C library");
}

#[test]
fn a_bounded_proof_fixes_only_what_a_bounded_run_found() {
    let folder = with_baseline(&[fails(IN_A, None)]);
    for exit in [1, 0] {
        folder.check_with_message(DEPTH, &[passes(IN_A)]).exits(exit);
        assert_eq!(folder.states()[1], "t:6 undecided not-checked");
    }
    folder.check_with_message(DEPTH, &[fails(IN_A, None)]).exits(0);
    folder.edit("a.c", "x = input()", "x = 1");
    folder.check_with_message(DEPTH, &[passes(IN_A)]).exits(0);
    assert_eq!(folder.states()[1], "t:6 absent proved");
}

#[test]
fn a_run_that_stops_at_its_first_bug_masks_what_a_whole_run_found() {
    let folder = with_baseline(&[fails(IN_A, None), fails(IN_B, None)]);
    let first = json!([{"program": "CBMC 6.6.0"}, fails(IN_A, None), {"cProverStatus": "failure"}]);
    folder.write("results/t/cbmc.json", first.to_string()).check("").exits(0);
    assert_eq!(folder.states(), ["t:6 unchanged", "t:6 undecided masked"]);
}

#[test]
fn a_missing_body_is_named_as_that_of_the_callee() {
    let missing = ("main.no-body.input", 5, "no body for callee input");
    let folder = with_baseline(&[fails(missing, None)]);
    assert_has(&folder.summary(), "`input()` has no body in this proof. Add its source file");
}

#[test]
fn a_check_of_an_unknown_kind_is_not_named_after_its_statement() {
    let folder = with_baseline(&[fails(("main.NaN.1", 6, "NaN on * in x * x"), None)]);
    assert_eq!(folder.findings()[0]["property"], "cbmc-checks");
    let id = folder.id_in("main");
    let marked = folder.run(&format!("mark {id} --as accepted --reason why")).exits(0);
    assert_has(&marked.stdout, "other ways to fail it may go unseen");
}

/// Version 1 knew no checks, so both accesses of one statement were one finding.
#[test]
fn the_parts_of_a_version_1_finding_keep_its_mark_and_one_keeps_its_id() {
    let folder = Folder::new();
    folder.write("a.c", PROGRAM.replace("if (input()) a[x] = 1; else b[y] = 1;", "a[x] = b[y];"));
    let both = [fails(IN_A, None), fails(IN_B, None)];
    folder.check_all(&both).exits(1);
    let mut old = folder.json("proofwatch-out/snapshot.json");
    let task = old["tasks"][0].as_object_mut().unwrap();
    task.remove("scope");
    let findings = task["findings"].as_array_mut().unwrap();
    findings.truncate(1);
    findings[0]["description"].as_object_mut().unwrap().remove("check");
    findings[0]["id"] = "0123456789ab".into();
    let word = json!({"property": "valid-deref", "description": findings[0]["description"].clone(), "task": task["key"]});
    old["version"] = 1.into();
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::default());
    serde_json::to_writer(&mut packer, &word).unwrap();
    let word = URL_SAFE_NO_PAD.encode(packer.finish().unwrap());
    let marks =
        format!("[mark.0123456789ab]\nas = 'accepted'\nreason = 'old'\nfinding = 'v1.{word}'");
    folder
        .write("v1.json", old.to_string())
        .write(".proofwatch/marks.toml", marks)
        .remove("proofwatch-out");

    let reasons = || {
        folder.findings().iter().map(|found| found["mark"]["reason"].clone()).collect::<Vec<_>>()
    };
    folder.run("check results --out alone").exits(0);
    folder.run("check results --baseline v1.json").exits(0);
    assert_eq!(reasons(), ["old", "old"]);
    assert!(folder.findings().iter().any(|found| found["id"] == "0123456789ab"));
    // The next run has only the baseline's word for which findings are marked.
    folder.edit("a.c", "a[x] = b[y];", "a[x] = b[y] + 1;").check_all(&both).exits(0);
    assert_eq!(reasons(), ["old", "old"]);
}
