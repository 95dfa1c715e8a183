//! The values that the page and the sentence show for CBMC's traces of fixtures/values.

use std::io::Read;

use super::memory::Shown;
use crate::support::{Folder, fixture};

type Values = &'static [(&'static str, &'static str)];

const FORMATS: [&str; 2] = ["json", "xml"];
/// Each harness, with what holds at its violation and how its sentence ends.
const HARNESSES: [(&str, Values, &str); 17] = [
    ("heap_callee", &[("acct->balance", "-1")], "The input is `amount = 101`."),
    ("cleared", &[("a->limit", "0")], "with `a->balance = 0`, `a->limit = 0`."),
    ("walk", &[("a->val", "7"), ("cur->val", "1"), ("cur->next->val", "7")], "with `a->val = 7`."),
    ("shadow", &[("x", "1")], "with `x = 1`."),
    ("agg", &[("buf[0]", "9"), ("buf[1]", "6"), ("s.balance", "1")], "`s.balance = 1`."),
    ("args", &[("length", "123456"), ("flags", "3")], "`n = 123456`."),
    ("chars", &[("open", "'('"), ("sep", "','"), ("n", "42")], "with `n = 42`."),
    ("floats", &[("tiny", "1.000000e-30")], "."),
    ("rec", &[("n", "3"), ("r", "6")], "with `r = 6`."),
    ("retval", &[("i", "10")], "with `i = 10`. The input is `in = 22`."),
    ("bigarr", &[("pkt[20]", "8")], "`pkt[20] = 8`."),
    (
        "heapin",
        &[("a->balance", "78"), ("g_count", "1")],
        "The inputs are `a->balance = 78`, `a->limit = 77`.",
    ),
    (
        "members",
        &[("head", "&list.head"), ("tail", "&list.tail"), ("slot->limit", "3")],
        "`slot->limit = 3`.",
    ),
    ("unused", &[("n", "9")], "with `n = 9`. The input is `size = 8`."),
    ("included", &[("step", "5")], "`step = 5`."),
    ("branches", &[("acc", "35")], "The input is `v = 3`."),
    (
        "ring",
        &[("s.by_kind[2]", "10"), ("s.by_kind[3]", "9"), ("q.count", "0")],
        "The input is `special = 200`.",
    ),
];

fn shown(folder: &Folder, harness: &str, format: &str) -> Shown {
    Shown::of(folder, &format!("results/{harness}.{format}.xz"))
}

#[test]
fn every_value_is_the_traces_and_has_a_name_of_the_sources() {
    let folder = Folder::copy_of(&fixture("values"));
    for (harness, at_violation, ending) in HARNESSES {
        let file = std::fs::File::open(folder.join(&format!("results/{harness}.xml.xz"))).unwrap();
        let mut xml = String::new();
        lzma_rust2::XzReader::new(file, false).read_to_string(&mut xml).unwrap();
        for format in FORMATS {
            let shown = shown(&folder, harness, format);
            for (expression, value) in at_violation {
                let found = shown.value(expression, shown.steps().len() - 1);
                assert_eq!(found, Some(*value), "{expression} in {harness}.{format}");
            }
            assert!(shown.sentence.ends_with(ending), "{harness}.{format}: {}", shown.sentence);
            assert!(harness == "floats" || shown.assert_writes_are_in(&xml) > 0);
            let all = format!("{}{}", shown.trace["steps"], shown.trace["memory"]["objects"]);
            for internal in ["tmp_", "malloc_size", "return_value", "dynamic_object", "!0@"] {
                assert!(!all.contains(internal), "{internal} in {harness}.{format}");
            }
        }
    }
}

#[test]
fn two_blocks_from_one_line_and_a_member_of_a_block_have_their_own_names() {
    let folder = Folder::copy_of(&fixture("values"));
    for format in FORMATS {
        let last = |harness: &str, pointer: &str| {
            let shown = shown(&folder, harness, format);
            shown.value(pointer, shown.steps().len() - 1).unwrap().to_owned()
        };
        assert_eq!(
            last("walk", "cur"),
            "byte 0 of the 1st block of 16 bytes allocated at values.c:23"
        );
        assert_eq!(
            last("walk", "a"),
            "byte 0 of the 2nd block of 16 bytes allocated at values.c:23"
        );
        assert_eq!(
            last("members", "slot"),
            "member slot[7] of the 72 bytes allocated at values.c:118"
        );
    }
}

#[test]
fn a_branch_that_leaves_no_step_has_the_outcome_that_its_values_give() {
    let folder = Folder::copy_of(&fixture("values"));
    for format in FORMATS {
        let shown = shown(&folder, "branches", format);
        let outcomes = |line: u64| {
            let steps = shown.steps().iter().filter(|step| step["line"] == line);
            steps.filter_map(|step| step["branch"].as_bool()).collect::<Vec<_>>()
        };
        assert_eq!(outcomes(20), [false, true, false]);
        assert_eq!(outcomes(22), [false, true]);
        assert_eq!([outcomes(26), outcomes(29)], [[true], [true]]);
    }
}

#[test]
fn a_thread_has_its_own_variables_and_none_of_the_librarys() {
    let folder = Folder::copy_of(&fixture("values"));
    for format in FORMATS {
        let shown = shown(&folder, "race", format);
        let objects = super::items(&shown.trace["memory"]["objects"]);
        let mut names: Vec<&str> = objects.map(|object| object["name"].as_str().unwrap()).collect();
        names.sort_unstable();
        names.retain(|name| *name != "unused");
        assert_eq!(names, ["count", "first", "old", "old", "second"]);
        assert_eq!(shown.value("count", shown.steps().len() - 1), Some("1"));
    }
}

#[test]
fn a_file_of_any_name_has_its_text_once_a_program_includes_it() {
    let folder = Folder::copy_of(&fixture("values"));
    assert_eq!(
        shown(&folder, "included", "xml").steps().last().unwrap()["text"],
        "assert(step != 5);"
    );
    assert!(super::Page::of(&folder.read(super::PAGE)).names("source").contains(&"steps.gen"));
}

#[test]
fn a_checkout_in_which_the_failing_line_is_blank_is_not_the_verified_one() {
    let folder = Folder::copy_of(&fixture("values"));
    folder.write("values.c", folder.read("values.c").replace("  assert(x == 2);", ""));
    assert_eq!(shown(&folder, "shadow", "xml").trace["stale_files"][0], "values.c");
}
