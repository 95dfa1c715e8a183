//! Which lines of the sources to show for a difference in a piece of text.

use rustc_hash::FxHashSet;

use super::direction::{Excess, NEW};
use super::lines;
use super::pieces::Piece;
use super::steps::{Origin, Routine};
use crate::compare::proofs::Versions;
use crate::model::code::{ClauseKind, DefinitionKind, Place};
use crate::model::scope::{ContractPurpose, Scope, UsedDefinition};
use crate::model::scope_change::{ScopeChange, TextEdit, TextPart};
use crate::model::text::last_name;
use crate::source::c::tokens;

pub struct Wording<'a> {
    piece: &'a Piece<'a>,
    versions: &'a Versions<'a>,
    /// The piece's statements that read differently, in its helpers too.
    statements: Vec<TextEdit>,
    /// The changed macros and constants behind its statements that read the same.
    definitions: Vec<&'a (&'a UsedDefinition, TextEdit)>,
}

impl<'a> Wording<'a> {
    pub fn new(
        piece: &'a Piece<'a>,
        versions: &'a Versions<'a>,
        changed: &'a [(&'a UsedDefinition, TextEdit)],
    ) -> Self {
        let [old, new] = &piece.versions;
        let mut seen = FxHashSet::default();
        let pairs = old
            .routines
            .iter()
            .enumerate()
            .filter(|(_, routine)| seen.insert(std::ptr::from_ref(routine.syntax)));
        let successor = |(index, routine): (usize, &Routine<'a>)| {
            let name = versions.functions.new_name(routine.name);
            let found = if index == 0 {
                new.routines.first()
            } else {
                new.routines[1..].iter().find(|other| other.name == name)
            };
            Some((*routine, *found?))
                .filter(|(old, new)| old.syntax.meaning() != new.syntax.meaning())
        };
        let edits =
            pairs.filter_map(successor).flat_map(|(old, new)| lines::edits(Some(old), Some(new)));
        let (expanded, mut statements): (Vec<TextEdit>, Vec<TextEdit>) =
            edits.partition(|edit| edit.before == edit.after);
        let macros = || {
            changed.iter().filter(|(used, _)| {
                used.definition.kind == DefinitionKind::Expanded && !expanded.is_empty()
            })
        };
        let mut definitions: Vec<_> = macros()
            .filter(|(used, _)| {
                expanded.iter().any(|edit| names(edit.after.as_deref(), &used.definition.name))
            })
            .collect();
        if definitions.is_empty() {
            definitions = macros().collect();
        }
        if definitions.is_empty() {
            statements.extend(expanded);
        }
        Self { piece, versions, statements, definitions }
    }

    /// Whether the piece calls a function under proof whose parameters changed, and so had to
    /// change.
    pub fn follows_interface(&self) -> bool {
        let routines = self.piece.versions[0].routines.iter().filter_map(|routine| routine.scope);
        let mut callees = routines
            .flat_map(|function| &function.text.calls)
            .flat_map(|call| self.versions.functions.named(&call.name));
        callees.any(|callee| {
            callee.old.code.role <= self.versions.subject && callee.has_other_parameters()
        })
    }

    /// Whether the task proves an `ensures` that it did not. The harness's assertions may have gone
    /// there.
    pub fn proves_new_promise(&self) -> bool {
        let [before, now] = [self.versions.old, self.versions.new].map(|scope| {
            let proved =
                scope.contracts.iter().filter(|own| own.purpose == ContractPurpose::Proved);
            let clauses = proved.flat_map(|contract| contract.syntax.clauses());
            let promises = clauses.filter(|(kind, _)| *kind == ClauseKind::Ensures);
            promises.map(|(_, clause)| clause.expression.digest()).collect::<FxHashSet<u64>>()
        });
        !now.is_subset(&before)
    }

    /// Whether an assertion that left a function under proof is in another one now.
    pub fn has_moved(&self, assertion: Origin<'_>) -> bool {
        let count = |scope: &Scope| {
            let clauses =
                scope.functions.iter().flat_map(|function| function.text.syntax.clauses());
            clauses.filter(|(_, clause)| clause.text == assertion.text).count()
        };
        let has_left = self.statements.iter().any(|edit| {
            edit.before.as_deref() == Some(assertion.text) && edit.before != edit.after
        });
        has_left && count(self.versions.new) >= count(self.versions.old)
    }

    /// `side` has the `excess`, and `word` says what that means.
    pub fn change(
        &self,
        side: usize,
        excess: Excess<'_>,
        word: fn(TextEdit) -> ScopeChange,
    ) -> ScopeChange {
        let [old, new] = if side == NEW {
            [excess.counterpart, Some(excess.origin)]
        } else {
            [Some(excess.origin), excess.counterpart]
        };
        let text = |origin: Option<Origin<'_>>| {
            origin.filter(|origin| !origin.text.is_empty()).map(Origin::condition)
        };
        let mut edit = TextEdit {
            place: new
                .filter(|new| !new.text.is_empty())
                .map(Origin::place)
                .or_else(|| self.place_now(old?)),
            part: if excess.is_guard {
                TextPart::Guard
            } else if excess.origin.is_statement {
                TextPart::Statement { function: excess.origin.function.to_owned() }
            } else {
                TextPart::Condition
            },
            before: text(old),
            after: text(new),
        };
        let own = excess.origin.text;
        let other = &self.piece.versions[1 - side];
        let reads_the_same = other
            .steps
            .iter()
            .map(|step| step.origin)
            .chain(other.guards.iter().map(|guard| guard.origin))
            .any(|origin| origin.text == own);
        if !reads_the_same {
            // The other version's line may be there too, with another conjunct.
            let replaced = self
                .statements
                .iter()
                .find(|line| [&line.before, &line.after][side].as_deref() == Some(own));
            if let Some(line) = replaced.filter(|line| {
                excess.counterpart.is_none()
                    && [&line.after, &line.before][side]
                        .as_deref()
                        .is_some_and(|other| is_alike(own, other))
            }) {
                (edit.before, edit.after) = (line.before.clone(), line.after.clone());
            }
            return word(edit);
        }
        let is_in_helper = |line: &&TextEdit| !matches!(&line.part, TextPart::Statement { function } if function == excess.origin.function);
        let is_named = |line: &&TextEdit| matches!(&line.part, TextPart::Statement { function } if names(Some(own), function));
        let definition =
            self.definitions.iter().find(|(used, _)| names(Some(own), &used.definition.name));
        let line = self
            .statements
            .iter()
            .find(is_named)
            .or_else(|| self.statements.iter().find(is_in_helper));
        let any_definition = if line.is_none() { self.definitions.first() } else { None };
        match (definition.or(any_definition), line) {
            // A limit that the code has too is a part of the code, and the proof follows it.
            (Some((used, edit)), _) if used.is_in_code => {
                ScopeChange::TextEdited { edit: edit.clone() }
            }
            (Some((_, edit)), _) | (None, Some(edit)) => word(edit.clone()),
            (None, None) if edit.before == edit.after && self.statements.len() == 1 => {
                word(self.statements[0].clone())
            }
            (None, None) => word(edit),
        }
    }

    /// The lines that differ and that none of the `known` changes shows.
    pub fn other_edits(&self, known: &[ScopeChange]) -> Vec<TextEdit> {
        let known: Vec<&TextEdit> = known.iter().filter_map(ScopeChange::text_edit).collect();
        let is_shown = |line: &TextEdit| {
            let is_exit = line.before.is_none()
                && line.after.as_deref().is_some_and(|text| text.starts_with("return"));
            known.iter().any(|edit| {
                is_exit && edit.part == TextPart::Guard
                    || line.after.is_some()
                        && edit.place == line.place
                        && (edit.place.is_some() || edit.part == line.part)
                    || line.after.is_none() && edit.before == line.before
            })
        };
        let all = self.statements.iter().chain(self.definitions.iter().map(|(_, edit)| edit));
        let mut edits: Vec<TextEdit> = all.filter(|line| !is_shown(line)).cloned().collect();
        if edits.is_empty() && known.is_empty() {
            let routine = self.piece.versions[NEW].routines[0];
            let (place, part) = (
                Some(Origin::start_of(routine).place()),
                TextPart::Statement { function: routine.name.to_owned() },
            );
            edits.push(TextEdit { place, part, before: None, after: None });
        }
        edits
    }

    /// Where a deleted line was.
    fn place_now(&self, old: Origin<'_>) -> Option<Place> {
        let deletion = self.statements.iter().find(|line| line.before.as_deref() == Some(old.text));
        let root = self.piece.versions[NEW].routines[0];
        let start = root
            .scope
            .map_or_else(|| Place::new(root.file, old.line), |function| function.code.place());
        deletion.and_then(|line| line.place.clone()).or(Some(start))
    }
}

fn names(text: Option<&str>, name: &str) -> bool {
    let name = last_name(name);
    text.is_some_and(|text| tokens::split(text).contains(&name))
}

/// Whether two lines start with the same word, as two assumptions do.
fn is_alike(one: &str, other: &str) -> bool {
    tokens::split(one).first() == tokens::split(other).first()
}
