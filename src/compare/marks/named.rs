//! Finds the finding that a mark names by its id and its words.

use super::directory::Directory;
use super::{Covered, FindingIndex};
use crate::model::diff::{FindingChange, TaskChange};
use crate::model::finding_name::{FindingName, SiteWords};
use crate::model::property::Property;
use crate::model::state::State;
use crate::read::marks::words::{is_same_expression, statement_of, words_of};

pub fn name_of(task: &TaskChange, finding: &FindingChange) -> FindingName {
    let is_known = !matches!(finding.property, Property::Other(_));
    FindingName {
        id: finding.id.clone(),
        task: globset::escape(&task.key.name),
        property: is_known.then(|| finding.property.clone()),
        words: words_of(&finding.description),
        is_for_whole_statement: false,
    }
}

/// `heirs` got the mark from the baseline: one finding, or the parts that it split into. If the
/// baseline knew the mark, it `is_settled`, and words alone do not move it to a copy of the line.
pub fn covered(
    name: &FindingName,
    heirs: &[FindingIndex],
    is_settled: bool,
    directory: &Directory<'_>,
) -> Covered {
    let search = Search { name, directory, tasks: directory.tasks_named(&name.task) };
    let family = name.property.as_ref().map(Property::family);
    let is_about = |task: &&usize| {
        let checked = &directory.diff.tasks[**task].key.property;
        checked.is_open() || family.as_ref().is_none_or(|family| family.agrees_with(checked))
    };
    let mut tasks = search.tasks.iter().filter(is_about).peekable();
    Covered {
        findings: search.findings(heirs, is_settled),
        tasks: Vec::new(),
        is_conclusive: tasks.peek().is_some() && tasks.all(|task| directory.shows_every_bug(*task)),
    }
}

pub fn has_statement(own: &SiteWords, marked: &SiteWords) -> bool {
    let statement = own.statement.as_deref().or(own.expression.as_deref());
    marked.statement.is_none() || is_same_expression(statement, marked.statement.as_deref())
}

struct Search<'a> {
    name: &'a FindingName,
    directory: &'a Directory<'a>,
    /// The tasks with the name that the mark gives.
    tasks: &'a [usize],
}

impl Search<'_> {
    /// Tries several ways to find the mark's findings, and takes the first that finds any.
    fn findings(&self, heirs: &[FindingIndex], is_settled: bool) -> Vec<FindingIndex> {
        let with_id = self.directory.with_id(&self.name.id);
        // The id of a known finding is handed on, whatever the edits did to its words.
        let is_known = |index: &FindingIndex| self.directory.finding(*index).state != State::New;
        let ways: [&dyn Fn() -> Vec<FindingIndex>; 5] = [
            &|| heirs.iter().copied().filter(|heir| self.is_open(*heir)).collect(),
            &|| Vec::from_iter(with_id.filter(|index| self.has_words(*index))),
            &|| if is_settled { Vec::new() } else { self.by_words() },
            &|| heirs.to_vec(),
            &|| Vec::from_iter(with_id.filter(is_known)),
        ];
        ways.iter().map(|way| way()).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// Nothing, if the words fit several places.
    fn by_words(&self) -> Vec<FindingIndex> {
        // A verdict without a trace has no words, and neither has a trace without positions.
        if self.name.words == SiteWords::default() {
            return Vec::new();
        }
        let candidates = self.directory.with_code(self.name.words.expression.as_deref());
        let fits = |index: &FindingIndex| {
            self.is_open(*index) && (self.has_words(*index) || self.is_check_in_statement(*index))
        };
        let found: Vec<FindingIndex> = candidates.iter().copied().filter(fits).collect();
        let place = |index: FindingIndex| {
            let site = self.directory.finding(index).site.as_ref();
            (index.0, site.map(|site| (&site.file, site.line)))
        };
        let is_part = |index: &FindingIndex| {
            self.is_check_in_statement(*index) && place(*index) == place(found[0])
        };
        if found.len() == 1 || found.iter().all(is_part) { found } else { Vec::new() }
    }

    fn is_open(&self, index: FindingIndex) -> bool {
        !self.directory.finding(index).state.is_absent()
    }

    fn has_task_and_property(&self, index: FindingIndex) -> bool {
        let own = &self.directory.finding(index).property;
        self.tasks.contains(&index.0)
            && self.name.property.as_ref().is_none_or(|marked| marked.agrees_with(own))
    }

    fn has_words(&self, index: FindingIndex) -> bool {
        let (own, marked) = (self.directory.words(index), &self.name.words);
        let has_check = self.directory.finding(index).description.check.is_some();
        self.has_task_and_property(index)
            && !(has_check && self.name.is_for_whole_statement)
            && own.function == marked.function
            && own.through == marked.through
            && own.faults.iter().all(|fault| marked.faults.contains(fault))
            && is_same_expression(own.expression.as_deref(), marked.expression.as_deref())
            && has_statement(own, marked)
    }

    fn is_check_in_statement(&self, index: FindingIndex) -> bool {
        let (description, marked) = (&self.directory.finding(index).description, &self.name.words);
        self.name.is_for_whole_statement
            && description.check.is_some()
            && self.has_task_and_property(index)
            && description.site().map(|site| &site.function) == marked.function.as_ref()
            && is_same_expression(
                statement_of(description).as_deref(),
                marked.expression.as_deref(),
            )
    }
}
