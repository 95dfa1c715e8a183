//! The sections' counts, in a line.

use std::collections::BTreeSet;

use super::{Cause, Counts, Kind, Row, Section, gate};
use crate::model::diff::{Diff, TaskChange};
use crate::model::inventory::Affected;
use crate::model::mark::{MarkRecord, Standing};
use crate::model::mutant::MutantOutcome;
use crate::output::words::{count, is_or_are};
use crate::output::{Report, questions, unverified};

fn section<'s, 'a>(
    sections: &'s [Section<'a>],
    kind: Kind,
) -> impl Iterator<Item = &'s Section<'a>> {
    sections.iter().filter(move |section| section.kind == kind)
}

fn number(sections: &[Section<'_>], kind: Kind) -> usize {
    section(sections, kind).map(|section| section.count).sum()
}

pub fn headline(sections: &[Section<'_>], report: &Report) -> String {
    let rows = |kind| section(sections, kind).flat_map(|section| &section.rows);
    let part = |number: usize, noun: &str, rest: &str| {
        (number > 0).then(|| format!("{}{rest}", count(number, noun)))
    };
    let of = |kind, noun: &str, rest: &str| part(number(sections, kind), noun, rest);
    // Only the first of these says what it counts: `1 new bug, 1 fixed`.
    let mut has_noun = number(sections, Kind::New) > 0;
    let mut bugs = |kind, state: &str| match number(sections, kind) {
        0 => None,
        bugs if std::mem::replace(&mut has_noun, true) => Some(format!("{bugs} {state}")),
        bugs => Some(format!("{} {state}", count(bugs, "bug"))),
    };
    let has_one_cause = matches!(
        rows(Kind::New).collect::<Vec<_>>()[..],
        [Row::NewBugs(Some(Cause::Line(_)), entries)] if entries.len() > 1
    );
    let has_changed =
        |row: &&Row<'_>| matches!(row, Row::Unverified(task) if unverified::has_changed(task));
    let is_other_program = |row: &Row<'_>| matches!(row, Row::Verifiers { before, after } if (&before.name, &before.version) != (&after.name, &after.version));
    let changed = if rows(Kind::Verifiers).any(is_other_program) { "verifier" } else { "options" };
    let parts = [
        (!gate::loosenings(report).is_empty()).then(|| "the gate is loosened".to_owned()),
        part(report.diff.problems.len(), "missing or unreadable input", ""),
        of(Kind::New, "new bug", if has_one_cause { " from 1 change" } else { "" }),
        of(Kind::Returned, "fixed bug", " back"),
        bugs(Kind::Undecided, "undecided"),
        bugs(Kind::Fixed, "fixed"),
        bugs(Kind::Gone, "no longer reported"),
        of(Kind::ProofsLost, "proof", " lost"),
        of(Kind::Weaker, "weaker proof", ""),
        of(Kind::Edited, "edited proof", ""),
        of(Kind::Stronger, "stronger proof", ""),
        of(Kind::ProofsNew, "new proof", ""),
        of(Kind::ProofsBounded, "new proof", " only up to a bound"),
        of(Kind::ProofsRemoved, "proof", " removed"),
        of(Kind::OtherProofs, "new proof", " that this job does not run"),
        of(Kind::WrongVerdicts, "wrong verdict", ""),
        of(Kind::Unknown, "task", " without a verdict"),
        of(Kind::NotVerifiedAgain, "proof", " not verified again"),
        of(Kind::NotVerifiedYet, "new proof", " not verified yet"),
        of(Kind::Unreached, "unreached statement", ""),
        of(Kind::MissedMutants, "missed mutant", ""),
        part(rows(Kind::Unverified).filter(has_changed).count(), "unverified part", " changed"),
        of(Kind::NewButMarked, "new finding", " covered by marks"),
        of(Kind::NewButExpected, "new finding", " in tasks that are expected to fail"),
        of(Kind::MarksAdded, "mark", " added"),
        part(newly_expired(report), "mark", " expired"),
        (number(sections, Kind::Verifiers) > 0).then(|| format!("{changed} changed")),
        of(Kind::Resources, "large change", " in time or memory"),
        (number(sections, Kind::CoverageDrops) > 0).then(|| "coverage fell".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn background(sections: &[Section<'_>], counts: &Counts, diff: &Diff) -> String {
    let mut sentences = partial_run(diff);
    sentences.push(
        counts.background(number(sections, Kind::Unknown), number(sections, Kind::ProofsBounded)),
    );
    let touched = number(sections, Kind::Touched);
    if touched > 0 {
        sentences.push(format!("This change edits the path of {}.", count(touched, "known bug")));
    }
    if let Some((reached, known)) = questions::tally(&diff.change)
        && number(sections, Kind::Unreached) == 0
    {
        sentences.push(format!("Proofs reach {reached} of {}.", count(known, "changed statement")));
    }
    for (outcome, word) in
        [(MutantOutcome::Caught, "caught"), (MutantOutcome::Undecided, "undecided")]
    {
        let mutants = diff.mutants.iter().filter(|mutant| mutant.outcome == outcome).count();
        if mutants > 0 {
            sentences.push(format!("{} {} {word}.", count(mutants, "mutant"), is_or_are(mutants)));
        }
    }
    sentences.retain(|sentence| !sentence.is_empty());
    sentences.join(" ")
}

/// Such as `14 tasks were verified, and 134 are not affected.`
fn partial_run(diff: &Diff) -> Vec<String> {
    let number = |is_wanted: fn(&&TaskChange) -> bool| diff.tasks.iter().filter(is_wanted).count();
    let verified = number(|task| task.run().is_some());
    let unaffected = number(|task| task.is_left_out() && task.affected.is_none());
    let outdated = number(|task| task.affected == Some(Affected::Already));
    let mut sentences = Vec::new();
    if unaffected > 0 {
        let were = if verified == 1 { "was" } else { "were" };
        let (verified, are) = (count(verified, "task"), is_or_are(unaffected));
        sentences.push(format!("{verified} {were} verified, and {unaffected} {are} not affected."));
    }
    if outdated > 0 {
        sentences.push(format!(
            "{} had no current verdict before this change.",
            count(outdated, "task")
        ));
    }
    sentences
}

fn newly_expired(report: &Report) -> usize {
    let is_expired = |record: &&MarkRecord| record.standing == Standing::Expired;
    let earlier = report.baseline.iter().flat_map(|baseline| &baseline.marks);
    let known: BTreeSet<_> = earlier.filter(is_expired).map(|record| &record.digest).collect();
    let expired = report.diff.marks.iter().filter(is_expired);
    expired.filter(|record| !record.added && !known.contains(&record.digest)).count()
}
