//! Findings, gathered into the entries that a reader sees.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::check::FailedCheck;
use crate::model::diff::{Diff, FindingChange, TaskChange};
use crate::model::finding::ChangedLine;
use crate::model::property::Property;
use crate::model::state::State;
use crate::model::task::Verdict;

/// The findings that one faulty line makes, in one or many tasks.
pub struct Entry<'a> {
    pub members: Vec<(&'a TaskChange, &'a FindingChange)>,
    /// The baseline has a finding at this site too.
    pub is_known_site: bool,
}

/// What several new bugs have in common, so that they are told as one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause<'a> {
    Line(&'a ChangedLine),
    /// The baseline had no verdict for their tasks, so they may be older than this change.
    NoEarlierVerdict,
}

impl<'a> Entry<'a> {
    pub fn cause(&self) -> Option<Cause<'a>> {
        let had_no_verdict = |(task, finding): &(&TaskChange, &FindingChange)| {
            finding.state == State::New
                && task.previous.as_ref().is_some_and(|run| run.verdict == Verdict::Unknown)
        };
        let line = self.members[0].1.cause().map(Cause::Line);
        line.or_else(|| self.members.iter().all(had_no_verdict).then_some(Cause::NoEarlierVerdict))
    }

    /// Findings in one task are different bugs; those in different tasks need not be.
    pub fn bugs(&self) -> usize {
        self.members.chunk_by(|a, b| a.0.key == b.0.key).map(<[_]>::len).max().unwrap_or(0)
    }
}

pub fn entries(
    diff: &Diff,
    wanted: impl Fn(&TaskChange, &FindingChange) -> bool,
) -> Vec<Entry<'_>> {
    fn place(finding: &FindingChange) -> Option<(Option<&str>, u32)> {
        finding.site.as_ref().map(|site| (site.file.as_deref(), site.line))
    }
    /// One line may hold several faults, as `*p = a / b` does. This tells them apart.
    fn fault(finding: &FindingChange) -> Option<(Property, &str, &str, Option<&FailedCheck>)> {
        let description = &finding.description;
        Some((
            finding.property.family(),
            &description.site()?.text,
            &description.routes.first()?.text,
            description.check.as_ref(),
        ))
    }
    let known: BTreeSet<_> = diff
        .findings()
        .filter(|(_, finding)| finding.state == State::Unchanged)
        .filter_map(|(_, finding)| {
            Some((place(finding).filter(|(file, _)| file.is_some())?, fault(finding)?))
        })
        .collect();
    // An undecided finding has the line numbers of an older commit, so it is known by its check.
    let masked: BTreeSet<_> = diff
        .findings()
        .filter(|(_, finding)| finding.state.is_undecided() && !finding.property.is_leak())
        .filter_map(|(_, finding)| Some((finding.check.as_ref()?, fault(finding)?)))
        .collect();
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (task, finding) in diff.findings().filter(|(task, finding)| wanted(task, finding)) {
        // Without a file, one line number in two tasks is two places.
        let own_task = place(finding).is_none_or(|(file, _)| file.is_none()).then_some(&task.key);
        let status =
            if finding.state.is_undecided() { task.run().map(|run| &run.status) } else { None };
        let why = (finding.state.reason(), finding.mark.as_ref().map(|mark| &mark.name), status);
        let check = finding.description.check.as_ref().map(|check| (&check.faults, &check.subject));
        groups
            .entry((finding.cause(), own_task, place(finding), &finding.property, check, why))
            .or_default()
            .push((task, finding));
    }
    let entry = |members: Vec<_>| {
        let (_, finding): (_, &FindingChange) = members[0];
        let has_masked =
            || finding.check.as_ref().zip(fault(finding)).is_some_and(|key| masked.contains(&key));
        let is_known_site =
            place(finding).zip(fault(finding)).is_some_and(|key| known.contains(&key))
                || finding.state == State::New && has_masked();
        Entry { members, is_known_site }
    };
    let mut entries: Vec<Entry<'_>> = groups.into_values().map(entry).collect();
    entries.sort_by_key(|entry| {
        let is_confirmed = entry.members.iter().any(|(_, finding)| finding.is_confirmed());
        let check = &entry.members[0].1.description.check;
        let lacks_body = check.as_ref().is_some_and(FailedCheck::lacks_body);
        (entry.cause().is_none(), entry.cause(), !lacks_body, !is_confirmed, entry.is_known_site)
    });
    entries
}
