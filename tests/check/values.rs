//! The values that a reader is shown, held against those in CBMC's own traces.

use std::collections::BTreeMap;
use std::io::Read;

use serde_json::Value;

use super::project::{assert_has, list, text};
use crate::support::{Folder, fixture};

const HARNESSES: [&str; 8] =
    ["array", "block", "copy", "global", "hidden", "namesake", "pointer", "structure"];

/// The value of each expression that the harness copies to a `seen_` variable.
fn seen(folder: &Folder, harness: &str) -> BTreeMap<String, String> {
    let file =
        std::fs::File::open(folder.join(&format!("results/json/{harness}.json.xz"))).unwrap();
    let mut json = String::new();
    lzma_rust2::XzReader::new(file, false).read_to_string(&mut json).unwrap();
    let output: Value = serde_json::from_str(&json).unwrap();
    let source = folder.read("ring.c");
    let checks = list(&output).iter().flat_map(|message| list(&message["result"]));
    let steps = checks.flat_map(|check| list(&check["trace"]));
    let probe = |step: &Value| {
        let number: usize = text(&step["sourceLocation"]["line"]).parse().unwrap();
        let line = source.lines().nth(number - 1).unwrap();
        let expression = line.split_once(" = ").unwrap().1.trim_end_matches(';');
        (expression.to_owned(), text(&step["value"]["data"]).trim_end_matches('l').to_owned())
    };
    steps.filter(|step| text(&step["lhs"]).starts_with("seen_")).map(probe).collect()
}

/// The values and inputs in a sentence such as "… does not hold, with `a = 1`, `b = 2`. The input is …".
fn shown(printed: &str) -> BTreeMap<String, String> {
    let sentence = printed
        .lines()
        .find(|line| line.contains("does not hold") || line.contains("` is "))
        .unwrap();
    let facts = sentence.split('`').skip(3).step_by(2).filter_map(|fact| fact.split_once(" = "));
    facts.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

#[test]
fn every_value_at_the_violation_is_the_traces() {
    let folder = Folder::copy_of(&fixture("memory"));
    for harness in HARNESSES {
        for format in ["json", "xml"] {
            let check = format!("check results/{format}/{harness}.{format}.xz");
            let shown = shown(&folder.run(&check).exits(1).stdout);
            for (expression, value) in seen(&folder, harness) {
                assert_eq!(shown.get(&expression), Some(&value), "{expression} in {check}");
            }
        }
    }
}

#[test]
fn no_value_is_guessed_where_a_pointer_may_lead_to_two_variables_of_one_name() {
    let folder = Folder::copy_of(&fixture("memory"));
    for format in ["json", "xml"] {
        let printed = folder.run(&format!("check results/{format}/twins.{format}.xz")).stdout;
        assert_has(&printed, "`*target + *other != 11` does not hold");
        assert!(!printed.contains("*other = "), "{printed}");
    }
}

#[test]
fn a_block_is_told_by_its_size_and_its_place() {
    let printed = Folder::copy_of(&fixture("memory")).run("check results/xml/block.xml.xz").stdout;
    assert_has(&printed, "is outside the 6 bytes allocated at ring.c:33");
}

#[test]
fn a_pointer_that_a_callee_moves_under_the_same_name_is_shown_where_it_is_now() {
    let folder = Folder::copy_of(&fixture("memory"));
    let printed = folder.run("check results/xml/walk.xml.xz").stdout;
    assert_has(&printed, "`*cursor = byte 2 of the 3 bytes allocated at ring.c:");
}

#[test]
fn both_threads_of_a_race_show_their_writes() {
    let printed = Folder::copy_of(&fixture("memory")).run("inspect results/race.json.xz").stdout;
    assert_eq!(printed.matches("count = old + 1;  // count = 1").count(), 2, "{printed}");
    assert!(!printed.contains("builtin"), "{printed}");
}
