//! The changed line that new findings have in common. It takes neither git nor the old sources.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code_change::Fate;
use super::proofs::{FunctionPair, Versions};
use crate::model::check::FailedCheck;
use crate::model::code::{ClauseKind, DefinitionKind};
use crate::model::finding::{ChangedLine, Edit, Finding};
use crate::model::only;
use crate::model::text::shorten;
use crate::source::SourceTree;
use crate::source::c::tokens;

const MAX_LINE_CHARS: usize = 200;

/// The statements and constants of one task that a change touched.
#[derive(Default)]
pub struct Edits {
    /// The edited statements, by their file and their first line.
    statements: FxHashMap<String, FxHashMap<u32, StatementEdit>>,
    /// The file and the line of each changed constant, by its name.
    constants: FxHashMap<String, (String, u32)>,
    /// The statements that were added, by their function's name and their first line.
    pub added: FxHashSet<(String, u32)>,
    /// The lines of the statements that left each function, by its old name.
    pub removed: FxHashMap<String, Vec<Range<u32>>>,
    /// The new name of each function that has one.
    pub renamed: FxHashMap<String, String>,
}

#[derive(Clone, Copy)]
struct StatementEdit {
    edit: Edit,
    /// Only names or casts in it changed.
    is_slight: bool,
    is_in_proof_code: bool,
    /// If the statement is a condition, this is the last line of its function.
    decides_up_to: u32,
}

/// The calls of functions without a body that other new failures depend on. Such a call gives any
/// value, which explains those failures better than any edit does.
pub struct MissingBodies<'a> {
    calls: FxHashSet<&'a (String, u32)>,
}

/// A changed line that may be a finding's cause.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Suspect {
    file: String,
    line: u32,
    edit: Edit,
}

/// How far-fetched a suspect is. The fields are in order of weight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Doubt {
    only_ran: bool,
    is_slight: bool,
    is_in_proof_code: bool,
    /// It is no condition that the site's own function tests on the way there.
    is_elsewhere: bool,
}

impl Edits {
    pub fn new(versions: &Versions<'_>) -> Self {
        let mut edits = Self::default();
        for pair in &versions.functions.pairs {
            edits.add_removed(pair);
            edits.add_function(pair, pair.old.code.role > versions.subject);
        }
        for (used, _) in &versions.changed_definitions {
            let definition = &used.definition;
            let place = if definition.kind == DefinitionKind::Type {
                None
            } else {
                definition.place.as_ref()
            };
            edits.constants.extend(
                place.map(|place| (definition.name.clone(), (place.file.clone(), place.line))),
            );
        }
        edits
    }

    fn add_removed(&mut self, pair: &FunctionPair<'_>) {
        let (code, Some(alignment)) = (&pair.old.code, pair.alignment()) else { return };
        for index in code.inner_statements().filter(|index| alignment.same(*index).is_none()) {
            let (first, next) = (code.statements[index].line, code.statements[index + 1].line);
            self.removed.entry(code.name.clone()).or_default().push(first..next.max(first + 1));
        }
    }

    fn add_function(&mut self, pair: &FunctionPair<'_>, is_in_proof_code: bool) {
        let (Some(new), Some(alignment)) = (pair.new, pair.alignment()) else { return };
        let code = &new.code;
        if code.name != pair.old.code.name {
            self.renamed.insert(pair.old.code.name.clone(), code.name.clone());
        }
        let conditions: FxHashSet<u32> =
            code.statements.iter().filter_map(|statement| statement.guard).collect();
        let clauses = new.text.syntax.clauses().filter(|(kind, _)| *kind == ClauseKind::Assumes);
        let assumptions: FxHashSet<u32> = clauses.map(|(_, clause)| clause.line).collect();
        let last_line = code.statements.last().map_or(0, |exit| exit.line);
        for index in code.inner_statements() {
            let follows_deletion =
                |before: usize| before > 0 && alignment.forward[before - 1].is_none();
            let (edit, is_slight) = match alignment.backward[index] {
                None => (Edit::Added, false),
                Some((_, Fate::Edited)) => (Edit::Changed, false),
                Some((before, _)) if follows_deletion(before) => (Edit::DeletedBefore, false),
                Some((_, Fate::Moved)) => (Edit::Moved, false),
                Some((_, Fate::Respelled)) => (Edit::Changed, true),
                Some((_, Fate::Kept)) => continue,
            };
            let line = code.statements[index].line;
            self.added.extend((edit == Edit::Added).then(|| (code.name.clone(), line)));
            // It only takes executions away, so no new failure is its doing.
            if edit == Edit::Added && assumptions.contains(&line) {
                continue;
            }
            let of_file = self.statements.entry(code.file.clone()).or_default();
            of_file.entry(line).or_insert(StatementEdit {
                edit,
                is_slight,
                is_in_proof_code,
                decides_up_to: if conditions.contains(&(index as u32)) { last_line } else { 0 },
            });
        }
    }

    /// The least far-fetched suspects of a new finding, the nearest to the failure first.
    pub fn suspects(&self, finding: &Finding, tree: &SourceTree) -> Vec<Suspect> {
        let all = self.on_trail(finding, tree);
        if all.is_empty() && finding.length <= 1 {
            return Vec::from_iter(self.only_edit());
        }
        let least = all.iter().map(|(doubt, _)| *doubt).min();
        all.into_iter()
            .filter(|(doubt, _)| Some(*doubt) == least)
            .map(|(_, suspect)| suspect)
            .collect()
    }

    /// Without a trace, nothing tells which of several edits in other functions is to blame.
    fn only_edit(&self) -> Option<Suspect> {
        let statements = self.statements.iter().flat_map(|(file, edits)| {
            edits.iter().map(move |(line, edited)| (file, *line, edited.edit))
        });
        let all = statements
            .chain(self.constants.values().map(|(file, line)| (file, *line, Edit::Changed)));
        let (file, line, edit) = only(all)?;
        Some(Suspect { file: file.clone(), line, edit })
    }

    /// A line that a known finding depends on, and whose meaning changed.
    pub fn touch(&self, finding: &Finding, tree: &SourceTree) -> Option<ChangedLine> {
        let mut all = self.on_trail(finding, tree).into_iter();
        all.find(|(doubt, _)| !doubt.only_ran && !doubt.is_slight)
            .map(|(_, suspect)| suspect.shown(tree))
    }

    fn on_trail(&self, finding: &Finding, tree: &SourceTree) -> Vec<(Doubt, Suspect)> {
        let decisive = finding.trail.decisive.iter().map(|place| (place, false));
        let mut found = Vec::new();
        for ((file, line), only_ran) in
            decisive.chain(finding.trail.others.iter().map(|place| (place, true)))
        {
            if let Some(edited) = self.statements.get(file).and_then(|edits| edits.get(line)) {
                // What was deleted is not on the trail, so nothing says that it did not matter.
                let only_ran = only_ran && edited.edit != Edit::DeletedBefore;
                let doubt = Doubt {
                    only_ran,
                    is_slight: edited.is_slight,
                    is_in_proof_code: edited.is_in_proof_code,
                    is_elsewhere: !finding.site.as_ref().is_some_and(|site| {
                        site.file.as_ref() == Some(file)
                            && (*line..=edited.decides_up_to).contains(&site.line)
                    }),
                };
                found.push((doubt, Suspect { file: file.clone(), line: *line, edit: edited.edit }));
            }
            let source = (!self.constants.is_empty()).then(|| tree.file(file)).flatten();
            let words =
                source.iter().flat_map(|file| tokens::split(file.line(*line).unwrap_or_default()));
            for (file, line) in words.filter_map(|word| self.constants.get(word)) {
                let doubt = Doubt {
                    only_ran,
                    is_slight: false,
                    is_in_proof_code: false,
                    is_elsewhere: true,
                };
                found.push((
                    doubt,
                    Suspect { file: file.clone(), line: *line, edit: Edit::Changed },
                ));
            }
        }
        found
    }
}

impl<'a> MissingBodies<'a> {
    pub fn new(findings: &[&'a Finding]) -> Self {
        let lacks_body = |finding: &&&Finding| {
            finding.description.check.as_ref().is_some_and(FailedCheck::lacks_body)
        };
        let (calls, others): (Vec<&&Finding>, Vec<_>) = findings.iter().partition(lacks_body);
        let calls: FxHashSet<_> =
            calls.iter().filter_map(|call| call.trail.decisive.first()).collect();
        let needed = others.iter().flat_map(|finding| &finding.trail.decisive);
        Self { calls: needed.filter(|place| calls.contains(place)).collect() }
    }

    pub fn suspects(&self, finding: &Finding) -> Vec<Suspect> {
        let calls = finding.trail.decisive.iter().filter(|place| self.calls.contains(place));
        calls
            .map(|(file, line)| Suspect { file: file.clone(), line: *line, edit: Edit::LacksBody })
            .collect()
    }
}

impl Suspect {
    fn shown(self, tree: &SourceTree) -> ChangedLine {
        let source = tree.file(&self.file);
        let text = source.as_ref().and_then(|file| file.line(self.line)).unwrap_or_default().trim();
        ChangedLine {
            text: shorten(text, MAX_LINE_CHARS),
            file: self.file,
            line: self.line,
            edit: self.edit,
        }
    }
}

/// One cause for each list of suspects: the one that most lists have, else the list's first.
pub fn choose(lists: Vec<Vec<Suspect>>, tree: &SourceTree) -> Vec<Option<ChangedLine>> {
    let mut counts: BTreeMap<Suspect, usize> = BTreeMap::new();
    for list in &lists {
        for suspect in list.iter().collect::<std::collections::BTreeSet<_>>() {
            *counts.entry(suspect.clone()).or_default() += 1;
        }
    }
    let best = |list: Vec<Suspect>| list.into_iter().min_by_key(|suspect| Reverse(counts[suspect]));
    lists.into_iter().map(|list| Some(best(list)?.shown(tree))).collect()
}
