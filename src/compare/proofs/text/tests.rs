use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use crate::compare::proofs::testing::{HARNESS, Task};
use crate::model::scope_change::{Direction, ScopeChange};

type Edit = (&'static str, &'static str);

const BOUND: &str = "__CPROVER_assume(i < 100);";
const CALL: &str = "int r = get(&b, i);";
const ASSERTION: &str = "assert(r >= -1 && r < 50);";

#[test]
fn every_spelling_of_a_restriction_assumes_more() {
    Task::new().assert_table(&[
        (&[("i < 100", "i < 10")], "AssumesMore"),
        (&[("i < 100", "i < 100 && i != 3")], "AssumesMore"),
        (&[(BOUND, "__CPROVER_assume(i < 100); __CPROVER_assume(b.size > 0);")], "AssumesMore"),
        (&[(BOUND, "__CPROVER_assume(i < 100); if (i == 3) return;")], "AssumesMore"),
        (&[("unsigned i;", "unsigned i = 3;")], "AssumesMore"),
        (&[("b->size <= CAPACITY", "b->size < CAPACITY")], "AssumesMore"),
        (
            &[
                ("void harness", "#define GIVEN(c) __CPROVER_assume(c)\nvoid harness"),
                (BOUND, "GIVEN(i < 2);"),
            ],
            "AssumesMore",
        ),
        (&[("i < 100", "i < 200")], "AssumesLess"),
        (&[(BOUND, "")], "AssumesLess"),
        (&[("i < 100", "i < 100 || i == 500")], "AssumesLess"),
    ]);
}

#[test]
fn an_assertion_that_follows_from_the_old_one_asks_less() {
    Task::new().assert_table(&[
        (&[("r < 50", "r < 60")], "AssertsLess"),
        (&[(" && r < 50", "")], "AssertsLess"),
        (&[("assert(r", "if (i != 7) assert(r"), ("r < 50", "r < 5")], "TextEdited"),
        (&[("assert(r", "if (i == 0) assert(r")], "AssertsLess"),
        (&[("r < 50", "r < 40")], "AssertsMore"),
        (&[(ASSERTION, "assert(r >= -1 && r < 50); assert(r != 7);")], "AssertsMore"),
    ]);
}

#[test]
fn any_other_difference_is_edited() {
    Task::new().assert_table(&[
        (&[("i < 100", "i > 5")], "TextEdited"),
        (&[("r < 50", "r != 3")], "TextEdited"),
        (&[("get(&b, i);", "get(&b, i / 2);")], "TextEdited"),
        (&[(CALL, "b.items++; int r = get(&b, i);")], "TextEdited"),
    ]);
}

#[test]
fn a_stub_is_part_of_the_text() {
    let stub =
        "int fetch(void) {\n  int value;\n  __CPROVER_assume(value < 9);\n  return value;\n}\n";
    let task =
        Task::new().with_file("proofs/stubs/fetch.c", stub).edited(&[("x * 2", "x * fetch()")]);
    task.assert_table(&[
        (&[("value < 9", "value < 2")], "AssumesMore"),
        (&[("value < 9", "value < 20")], "AssumesLess"),
        (&[("value", "chosen")], ""),
    ]);
    let stub = "int fetch(void) {\n  return nondet_int();\n}\n";
    task.with_file("proofs/stubs/fetch.c", stub)
        .assert_table(&[(&[("nondet_int()", "0")], "AssumesMore")]);
}

#[test]
fn a_size_that_is_assumed_and_asserted_is_weaker_only_when_it_falls() {
    let sized =
        [("void harness", "#define N 50\nvoid harness"), ("i < 100", "i < N"), ("r < 50", "r < N")];
    Task::new()
        .edited(&sized)
        .assert_table(&[(&[("N 50", "N 5")], "AssumesMore"), (&[("N 50", "N 90")], "TextEdited")]);
}

const CLOCK: &str = "
pub enum Zone { Utc, Local(i8) }
pub struct Time { seconds: u32, zone: Zone }
impl Time {
    pub fn new(seconds: u32, zone: Zone) -> Self { Self { seconds, zone } }
    pub fn day(&self, limit: Option<u32>) -> u32 { self.seconds / 86400 }
    pub fn advance(&mut self, step: u32) { self.seconds += step; }
}";

const FREE_TIME: &str = "let time: Time = kani::any();";
const FREE_LIMIT: &str = "let limit: Option<u32> = kani::any();";
const FREE_STEP: &str = "let step: u32 = kani::any();";

fn clock() -> Task {
    let calls = "let mut other: Time = kani::any();\nother.advance(step);\ntime.day(limit);";
    Task::in_rust(CLOCK, &[FREE_TIME, FREE_LIMIT, FREE_STEP, calls].join("\n"))
}

#[test]
fn a_value_with_a_constant_in_it_admits_less_than_any_value() {
    let weaker: [&[Edit]; 9] = [
        &[(FREE_TIME, "let time = Time::new(kani::any(), Zone::Utc);")],
        &[(FREE_TIME, "let time = Time { seconds: 0, zone: kani::any() };")],
        &[(FREE_TIME, "let time = Time::new(kani::any(), Zone::Local(kani::any()));")],
        &[("other: Time = kani::any()", "other = Time::new(0, Zone::Utc)")],
        &[(FREE_LIMIT, "let limit = None;")],
        &[(FREE_LIMIT, "let limit = Some(kani::any());")],
        &[(FREE_STEP, "let step = kani::any::<u32>() % 60;")],
        &[(FREE_STEP, ""), ("advance(step)", "advance(1)")],
        &[(FREE_LIMIT, ""), ("day(limit)", "day(None)")],
    ];
    for edits in weaker {
        let (free, fixed) = (clock(), clock().edited(edits));
        assert!(free.changes_to(&fixed).contains("AssumesMore"), "{edits:?}");
        assert!(fixed.changes_to(&free).contains("AssumesLess"), "{edits:?}");
    }
}

#[test]
fn a_value_that_may_still_be_any_value_is_only_edited() {
    clock().assert_table(&[
        (&[(FREE_TIME, "let time = Time::new(kani::any(), kani::any());")], "TextEdited"),
        (
            &[(FREE_TIME, "let time = Time { seconds: kani::any(), zone: kani::any() };")],
            "TextEdited",
        ),
        (&[(FREE_STEP, "let step = convert::<Time>(kani::any());")], "TextEdited"),
        (&[(FREE_STEP, "let step = kani::any::<u32>() ^ 1;")], "TextEdited"),
        (&[("advance(step)", "advance(1)")], "TextEdited"),
    ]);
    let shadowed = "let time: u32 = kani::any(); let time = Time::new(time, Zone::Utc);";
    let direct = "let time = Time::new(kani::any(), Zone::Utc);";
    clock().edited(&[(FREE_TIME, shadowed)]).assert_table(&[(&[(shadowed, direct)], "TextEdited")]);
}

#[test]
fn what_moves_into_a_loop_or_into_a_contract_is_only_edited() {
    let code = "pub fn half(n: u8) -> u8 { n / 2 }";
    let claim = "let result = half(n);\nassert!(result <= n);";
    let task = Task::in_rust(code, &format!("let n: u8 = kani::any();\n{claim}"));
    let promised = [
        ("pub fn half", "#[kani::ensures(|result| *result <= n)]\npub fn half"),
        ("kani::proof", "kani::proof_for_contract(half)"),
        ("assert!(result <= n);", ""),
    ];
    task.assert_table(&[
        (
            &[("let result", "for round in 0..3 {\nlet result"), ("<= n);", "<= n);\n}")],
            "TextEdited",
        ),
        (&promised, "TextEdited"),
        (&promised[2..], "AssertsLess"),
    ]);
    let in_loop = "for (int round = 0; round < 3; round++) assert(r";
    Task::new().assert_table(&[(&[("assert(r", in_loop)], "TextEdited")]);
}

#[test]
fn a_generator_is_compared_like_a_harness() {
    let generator = "#[cfg(kani)]\nimpl kani::Arbitrary for Time {
        fn any() -> Self { Time { seconds: kani::any(), zone: kani::any() } }
    }\npub enum Zone";
    let free = clock().edited(&[("pub enum Zone", generator)]);
    free.assert_table(&[
        (&[("zone: kani::any()", "zone: Zone::Utc")], "AssumesMore"),
        (&[("seconds: kani::any()", "seconds: 0")], "AssumesMore"),
    ]);
    // The harness now spells out what the generator did for it.
    let inlined = "let time = Time { seconds: kani::any(), zone: Zone::Utc };";
    let narrow = free.edited(&[("zone: kani::any()", "zone: Zone::Utc")]);
    narrow.assert_table(&[(&[(FREE_TIME, inlined)], "TextEdited")]);
}

/// Edits that change nothing that the proof does.
const RESPELLINGS: [Edit; 8] = [
    ("  struct buffer b;", "  /* Any buffer. */\n\n  struct buffer b;"),
    ("valid(&b));", "(valid(&b)));"),
    ("valid", "is_valid"),
    ("items", "cells"),
    ("b->size <= CAPACITY", "CAPACITY >= b->size"),
    ("#define CAPACITY 8", "#define CAPACITY (1 << 3)"),
    ("void harness(void) {", "void harness(void)\n{"),
    ("assert(r >= -1 &&", "assert(r >= -1); assert("),
];

/// Edits of what the proof does not use.
const UNRELATED: [Edit; 4] = [
    ("struct buffer {", "#define UNUSED 1\nstruct buffer {"),
    ("int scale(", "int other(int y) { return y + 1; }\nint scale("),
    ("int get(", "struct unused { char c; };\nint get("),
    ("#include", "#ifdef NEVER\n#define assert(c)\n#endif\n#include"),
];

const REAL_EDITS: [Edit; 6] = [
    ("i < 100", "i < 10"),
    ("i < 100", "i < 900"),
    ("r < 50", "r < 70"),
    ("get(&b, i);", "get(&b, i + 1);"),
    ("x * 2", "x * 3"),
    (" != 0 &&", " != 0 && b->size > 1 &&"),
];

/// Each place in the harness where one token can give way to another.
fn mutants() -> Vec<String> {
    let swaps = [
        ("100", "99"),
        ("50", "51"),
        ("-1", "0"),
        (" < ", " <= "),
        (" < ", " > "),
        (" >= ", " == "),
        (" && ", " || "),
        ("unsigned", "int"),
        ("valid(", "!valid("),
        (", i)", ", 0)"),
        ("__CPROVER_assume", "assert"),
        ("assert", "__CPROVER_assume"),
        ("  __CPROVER", "  // __CPROVER"),
        ("  assert", "  // assert"),
    ];
    let places = swaps.into_iter().flat_map(|(from, to)| {
        let replaced = move |(at, _)| [&HARNESS[..at], to, &HARNESS[at + from.len()..]].concat();
        HARNESS.match_indices(from).map(replaced)
    });
    places.collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_unrelated_edit_changes_no_answer(
        edit in select(&REAL_EDITS[..]),
        unrelated in subsequence(&UNRELATED[..], 1..=4),
    ) {
        let (old, new) = (Task::new(), Task::new().edited(&[edit]));
        prop_assert_eq!(old.changes_to(&new), old.changes_to(&new.edited(&unrelated)));
    }

    #[test]
    fn any_edit_of_the_harness_is_told(
        harness in select(mutants()),
        unrelated in subsequence(&UNRELATED[..], 0..=2),
    ) {
        let new = Task::new().with_file("proofs/get_harness.c", &harness).edited(&unrelated);
        prop_assert_ne!(Task::new().changes_to(&new), "", "{}", harness);
    }

    #[test]
    fn an_edit_that_keeps_behaviour_is_never_weaker(edits in subsequence(&RESPELLINGS[..], 1..=8)) {
        let is_weaker = |change: &ScopeChange| change.direction() == Direction::Weaker;
        let new = Task::covered().edited(&edits);
        let changes = Task::covered().compare(&new, |diff, _| diff.changes.clone());
        prop_assert!(!changes.iter().any(is_weaker), "{changes:?}");
    }
}
