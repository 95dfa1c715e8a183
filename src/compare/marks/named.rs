//! Names a finding in the words of the sources, and finds the one that a mark names.

use rustc_hash::FxHashMap;

use super::{FindingIndex, Reach, shows_every_bug};
use crate::compare::checkout::Checkout;
use crate::model::check::CheckClass;
use crate::model::description::{Anchor, Description};
use crate::model::diff::{Diff, FindingChange, TaskChange};
use crate::model::finding_name::{FindingName, SiteWords};
use crate::model::property::Property;
use crate::model::state::State;
use crate::model::text::shorten;
use crate::source::c::known_functions::is_generated;
use crate::source::c::spelling::{bare, tidy, without_casts};

/// These keep the command in a comment short. The id tells apart what they leave alike.
const MAX_CALLS: usize = 5;
const MAX_STATEMENT_CHARS: usize = 100;

pub fn name_of(task: &TaskChange, finding: &FindingChange) -> FindingName {
    let is_known = |property: &Property| !matches!(property, Property::Other(_));
    FindingName {
        id: finding.id.clone(),
        task: globset::escape(&task.key.name),
        property: Some(finding.property.clone()).filter(is_known),
        words: words_of(&finding.description),
    }
}

pub fn words_of(description: &Description) -> SiteWords {
    // A tab or a line break would not survive being copied from a comment.
    let given = |text: &str| (!text.is_empty()).then(|| text.replace(char::is_control, " "));
    let statement = |anchor: &Anchor| {
        shorten(&tidy(&without_casts(&anchor.text).join(" ")), MAX_STATEMENT_CHARS)
    };
    let site = description.site();
    let whole_statement = || given(&statement(site?));
    if let Some(check) = &description.check {
        let expression = given(&check.subject).or_else(whole_statement);
        // A condition says all, and the caller of a library is only inferred.
        let is_part = !matches!(check.class, CheckClass::Assertion | CheckClass::Clause)
            && !check.is_in_library;
        let says_more = |whole: &String| !is_same_expression(Some(whole), expression.as_deref());
        return SiteWords {
            function: given(&check.function),
            statement: whole_statement().filter(|whole| is_part && says_more(whole)),
            expression,
            faults: check.faults.clone(),
            through: Vec::new(),
        };
    }
    let route = description.routes.first();
    let mut calls: Vec<_> = route.iter().flat_map(|it| description.anchors_of(it)).collect();
    calls.pop();
    calls.retain(|call| !is_generated(&call.function));
    let last_calls = &calls[calls.len().saturating_sub(MAX_CALLS)..];
    let call_in_words = |call: &&Anchor| {
        let parts = [given(&call.function), given(&statement(call))];
        parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
    };
    SiteWords {
        function: site.and_then(|site| given(&site.function)),
        expression: whole_statement(),
        statement: None,
        faults: Vec::new(),
        through: last_calls.iter().map(call_in_words).filter(|it| !it.is_empty()).collect(),
    }
}

/// Verifiers print one expression with other casts and parentheses, so those do not count.
pub fn is_same_expression(a: Option<&str>, b: Option<&str>) -> bool {
    a.map(bare) == b.map(bare)
}

pub fn has_statement(own: &SiteWords, marked: &SiteWords) -> bool {
    let statement = own.statement.as_deref().or(own.expression.as_deref());
    marked.statement.is_none() || is_same_expression(statement, marked.statement.as_deref())
}

/// A run's findings, by what a mark may know of them.
pub struct Directory<'a> {
    diff: &'a Diff,
    checkout: Checkout<'a>,
    /// The tasks of each name: one for each property and variant.
    tasks: FxHashMap<String, Vec<usize>>,
    by_id: FxHashMap<&'a str, FindingIndex>,
}

impl<'a> Directory<'a> {
    pub fn new(diff: &'a Diff, checkout: Checkout<'a>) -> Self {
        let mut directory =
            Self { diff, checkout, tasks: FxHashMap::default(), by_id: FxHashMap::default() };
        for (task_index, task) in diff.tasks.iter().enumerate() {
            directory.tasks.entry(globset::escape(&task.key.name)).or_default().push(task_index);
            let findings = task.findings.iter().enumerate();
            directory.by_id.extend(findings.map(|(index, it)| (&*it.id, (task_index, index))));
        }
        directory
    }

    /// `heir` is the finding that got the mark from the baseline. A baseline that knew the mark
    /// has settled which finding it is, so there words alone do not move it to a copy of the line.
    pub fn reach(&self, name: &FindingName, heir: Option<FindingIndex>, is_settled: bool) -> Reach {
        let tasks = self.tasks.get(&name.task).map_or(&[][..], Vec::as_slice);
        let with_id = self.by_id.get(&*name.id).copied();
        let fits = |it: &FindingIndex| tasks.contains(&it.0) && has_name(self.finding(*it), name);
        let is_open = |it: &FindingIndex| !self.finding(*it).state.is_absent();
        // The id of a known finding is handed on, whatever the edits did to its words.
        let is_known = |it: &FindingIndex| self.finding(*it).state != State::New;
        let found = heir
            .filter(is_open)
            .or_else(|| with_id.filter(fits))
            .or_else(|| (!is_settled).then(|| self.only_one_with(name, tasks)).flatten())
            .or(heir)
            .or_else(|| with_id.filter(is_known));
        let family = name.property.as_ref().map(Property::family);
        let is_about = |task: &&TaskChange| {
            let checked = &task.key.property;
            checked.is_open() || family.as_ref().is_none_or(|it| it.agrees_with(checked))
        };
        let mut tasks = tasks.iter().map(|it| &self.diff.tasks[*it]).filter(is_about).peekable();
        Reach {
            findings: found.into_iter().collect(),
            tasks: Vec::new(),
            is_conclusive: tasks.peek().is_some()
                && tasks.all(|task| shows_every_bug(task, self.diff, self.checkout)),
        }
    }

    fn only_one_with(&self, name: &FindingName, tasks: &[usize]) -> Option<FindingIndex> {
        // A verdict without a trace has no words, and neither has a trace without positions.
        if name.words == SiteWords::default() {
            return None;
        }
        let findings_of = |&task: &usize| {
            (0..self.diff.tasks[task].findings.len()).map(move |index| (task, index))
        };
        let mut fitting = tasks.iter().flat_map(findings_of).filter(|index| {
            let finding = self.finding(*index);
            !finding.state.is_absent() && has_name(finding, name)
        });
        fitting.next().filter(|_| fitting.next().is_none())
    }

    fn finding(&self, (task, index): FindingIndex) -> &'a FindingChange {
        &self.diff.tasks[task].findings[index]
    }
}

fn has_name(finding: &FindingChange, name: &FindingName) -> bool {
    let has_words = || {
        let (own, marked) = (words_of(&finding.description), &name.words);
        own.function == marked.function
            && own.through == marked.through
            && own.faults.iter().all(|fault| marked.faults.contains(fault))
            && is_same_expression(own.expression.as_deref(), marked.expression.as_deref())
            && has_statement(&own, marked)
    };
    name.property.as_ref().is_none_or(|it| it.agrees_with(&finding.property)) && has_words()
}
