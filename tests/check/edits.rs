//! The two promises about identity, on random programs.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::check::program::{Kind, Statement, programs, styles};
use crate::check::project::{list, text};
use crate::support::Folder;

const ADDED: usize = 999;

/// `PROPTEST_CASES` gives a longer run.
fn config() -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(48, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Each witness with the id and the state of its finding.
fn by_witness(folder: &Folder) -> Vec<[String; 3]> {
    let rows = |finding: &Value| -> Vec<_> {
        let row = |witness| {
            [witness, &finding["id"], &finding["state"]].map(|value| text(value).to_owned())
        };
        list(&finding["witnesses"]).iter().map(row).collect()
    };
    let mut all: Vec<_> = folder.findings().iter().flat_map(rows).collect();
    all.sort();
    all
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn edits_that_keep_behaviour_change_no_state(program in programs(), before in styles(), after in styles()) {
        let folder = Folder::new();
        program.verify(&folder, &before);
        folder.check("").exits(1);
        let known = by_witness(&folder);
        prop_assert_eq!(folder.findings().len(), known.len());
        program.verify(&folder, &after);
        folder.check("");
        let unchanged: Vec<_> = known.into_iter().map(|[name, id, _]| [name, id, "unchanged".into()]).collect();
        prop_assert_eq!(by_witness(&folder), unchanged);
    }

    #[test]
    fn an_added_bug_is_new(
        mut program in programs(),
        (before, after) in (styles(), styles()),
        (function, place) in (0..2usize, any::<Index>()),
        number in 0..5u8,
    ) {
        let folder = Folder::new();
        program.verify(&folder, &before);
        folder.check("").exits(1);
        // Numbers below 3 make copies of faulty lines, and 4 a new path to known ones.
        let kind = if number == 4 && function == 0 { Kind::Call(1) } else { Kind::Assert(number) };
        let body = &mut program.0[function];
        let place = place.index(body.len() + 1);
        let has_twin_beside = body[place.saturating_sub(1)..].iter().take(2).any(|other| other.kind == kind);
        body.insert(place, Statement { id: ADDED, kind });
        program.verify(&folder, &after);
        folder.check("").exits(1);
        let (added, old): (Vec<_>, Vec<_>) = by_witness(&folder).into_iter().partition(|row| row[0].contains("-999"));
        // Nothing in the text tells which of two equal lines in a row is the copy.
        let candidates = added.iter().chain(if has_twin_beside { &old[..] } else { &[] });
        prop_assert!(!added.is_empty());
        prop_assert!(candidates.filter(|row| row[2] == "new").count() >= added.len(), "{:?}", added);
    }
}
