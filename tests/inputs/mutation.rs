//! Seeded damage to a sample of each format. The fuzz targets search much further.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::inputs::packing::{bzip2, gzip, tar, zip};
use crate::inputs::results::{checkout, items, sample, violations};

const CUTS: usize = 60;
const MUTANTS: usize = 120;
const SPICE: [&str; 16] =
    ["\0", "\n", "\"", "'", "<", ">", "&", "(", ")", "[", "}", "|", ": ", "é", "-1", "4294967295"];

fn mutant(original: &[u8], random: &mut TestRng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..=random.next_u32() % 3 {
        let mut below = |bound: usize| random.next_u32() as usize % bound.max(1);
        let start = below(bytes.len());
        let end = bytes.len().min(start + below(60));
        let (range, replacement) = match below(4) {
            0 => (start..end, Vec::new()),
            1 => (start..start, bytes[start..end].to_vec()),
            2 => (start..end.min(start + 1), vec![below(256) as u8]),
            _ => (start..end.min(start + 1), SPICE[below(SPICE.len())].into()),
        };
        bytes.splice(range, replacement);
    }
    bytes
}

fn cuts(whole: &[u8]) -> impl Iterator<Item = &[u8]> {
    (0..CUTS).map(|part| &whole[..whole.len() * part / CUTS])
}

#[test]
fn a_violation_that_is_cut_short_is_never_a_proof() {
    for (name, text) in violations() {
        let folder = checkout();
        for (index, stump) in cuts(text.as_bytes()).enumerate() {
            folder.write(&format!("r/{index}/{name}"), stump);
        }
        let outcome = folder.run("check r --out out");
        assert!(outcome.code <= 2, "{name}: {}", outcome.stderr);
        assert_eq!(items(&folder.json("out/diff.json")["proofs"]).count(), 0, "{name}");
    }
}

#[test]
fn no_damage_makes_a_reader_panic() {
    let others = [
        "yaml/proof.yml",
        "yaml/race.yml",
        "svlib/proof.svlib",
        "lcov/coverage.info",
        "conditions/AssumptionAutomaton.txt",
    ];
    let texts = violations().into_iter().chain(others.map(|name| (name, sample(name))));
    let mut samples: Vec<_> = texts.map(|(name, text)| (name, text.into_bytes())).collect();
    let witness = sample("yaml/cycle.yml");
    let members = [("witness.yml", witness.as_bytes())];
    samples.extend([("a.zip", zip(&members)), ("a.tar", tar(&members))]);
    samples.extend([("a.tgz", gzip(&tar(&members))), ("a.bz2", bzip2(members[0].1))]);

    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    for (name, whole) in samples {
        let folder = checkout();
        let mutants = (0..MUTANTS).map(|_| mutant(&whole, &mut random));
        for (index, bytes) in mutants.chain(cuts(&whole).map(Vec::from)).enumerate() {
            folder.write(&format!("r/{index}/{name}"), bytes);
        }
        let outcome = folder.run("check r --out out --html");
        assert!(
            outcome.code <= 2 && folder.join("out/report.html").exists(),
            "{name}: {}",
            outcome.stderr
        );
    }
}

#[test]
fn nor_does_damage_to_a_program_a_task_definition_or_a_log() {
    let folder = checkout();
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[9; 32]);
    let (definition, log) = (sample("benchexec/job.yml"), sample("benchexec/job.yml.log"));
    for index in 0..MUTANTS {
        let mut damaged = |text: &str| mutant(text.as_bytes(), &mut random);
        let task = format!("t{index}/job.yml");
        let results = sample("benchexec/ci.results.xml").replacen("../tank.c", &task, 1);
        let own = |path: &str| sample(path).replace("tank.c", &format!("t{index}/tank.c"));
        let script = format!(":input-files t{index}/pump.svlib :producer");
        folder
            .write(&task, damaged(&definition))
            .write(&format!("t{index}/tank.c"), damaged(&sample("yaml/tank.c")))
            .write(&format!("t{index}/pump.svlib"), damaged(&sample("svlib/pump.svlib")))
            .write(&format!("r/{index}/ci.results.xml"), results)
            .write(&format!("r/{index}/ci.logfiles/job.yml.log"), damaged(&log))
            .write(&format!("r/{index}/w.yml"), own("yaml/violation.yml"))
            .write(
                &format!("r/{index}/w.svlib"),
                own("svlib/violation.svlib").replace(":producer", &script),
            );
    }
    folder.run("check r --out out --html").exits(1);
}
