//! The proof's own text. Each difference in it is weaker, stronger or edited, and edited is the
//! answer whenever in doubt.

mod condition;
mod direction;
mod fixed_values;
mod inputs;
mod lines;
mod members;
mod normal;
mod pieces;
mod steps;
#[cfg(test)]
mod tests;
mod unfold;
mod values;
mod variables;
mod wording;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::direction::{Difference, NEW, OLD};
use self::pieces::{Piece, PieceKind, TaskVersion, VersionNames};
use self::wording::Wording;
use super::Versions;
use crate::model::code::{Place, Syntax};
use crate::model::scope::{FunctionScope, Scope};
use crate::model::scope_change::{ScopeChange, TextEdit, TextPart};

#[derive(Default)]
pub struct TextChanges {
    pub changes: Vec<ScopeChange>,
    /// The proof may have stopped to admit some input.
    pub edits_inputs: bool,
    /// Where the baseline has assertions that the proof may no longer make.
    pub edited_assertions: Vec<Place>,
}

pub fn changes(versions: &Versions<'_>) -> TextChanges {
    let mut found = TextChanges::default();
    if versions.has_same_compiled_program() {
        return found;
    }
    if versions.old.is_outline_only
        || versions.old.functions.is_empty()
        || versions.new.functions.is_empty()
    {
        found.add_edits(members::without_trees(versions));
        return found;
    }
    found.add_edits(versions.recompiled_functions());
    let definitions = &versions.changed_definitions;
    found.add_edits(members::of_definitions(versions, definitions));
    if trees(versions.old).eq(trees(versions.new)) {
        return found;
    }
    let sides = [true, false].map(|is_old| TaskVersion::new(versions, is_old));
    let pieces = pieces::all(versions, &sides);
    for piece in pieces.iter().filter(|piece| !piece.is_same()) {
        found.compare(piece, &sides, &Wording::new(piece, versions, definitions));
    }
    let written_out: FxHashSet<*const FunctionScope> =
        pieces.iter().flat_map(Piece::functions).map(std::ptr::from_ref).collect();
    found.add_edits(members::added_and_removed(versions, &written_out));
    found.keep_one_word_for_each_edit();
    found
}

/// The tree of each function and contract, with its name. If these are equal, so is the proof's
/// text.
fn trees(scope: &Scope) -> impl Iterator<Item = (&String, &Arc<Syntax>)> {
    let of_functions =
        scope.functions.iter().map(|function| (&function.code.name, &function.text.syntax));
    of_functions
        .chain(scope.contracts.iter().map(|contract| (&contract.function, &contract.syntax)))
}

impl TextChanges {
    fn add_edits(&mut self, edits: Vec<TextEdit>) {
        self.edits_inputs |= !edits.is_empty();
        self.changes.extend(edits.into_iter().map(|edit| ScopeChange::TextEdited { edit }));
    }

    fn compare(
        &mut self,
        piece: &Piece<'_>,
        sides: &[TaskVersion<'_, '_>; 2],
        wording: &Wording<'_>,
    ) {
        let shares_all_variables = piece.kind == PieceKind::Clauses { has_code_changed: false };
        let [old_names, new_names] =
            sides.each_ref().map(|side| VersionNames { side, shares_all_variables });
        let forms = normal::forms(piece.versions.each_ref(), [&old_names, &new_names]);
        let mut assumptions = direction::of_assumptions(&forms, piece.kind != PieceKind::Harness);
        let mut assertions = direction::of_assertions(&forms);
        if piece.versions[OLD].loops() != piece.versions[NEW].loops() {
            (assumptions, assertions) = (assumptions.without_loops(), assertions.without_loops());
        }
        let lost = direction::lost_assertions(&forms);
        let has_same_effects = direction::have_same_effects(&forms);
        self.edited_assertions.extend(lost.iter().map(|origin| origin.place()));

        let is_unclear = piece.kind == PieceKind::Unclear || wording.follows_interface();
        if is_unclear && !matches!(assumptions, Difference::Same) {
            assumptions = Difference::Different;
        }
        let is_now_promised = piece.kind == PieceKind::Harness
            && matches!(assertions, Difference::More(OLD, _))
            && wording.proves_new_promise();
        let is_in_changed_code = piece.kind == PieceKind::Clauses { has_code_changed: true };
        if is_in_changed_code && lost.iter().all(|origin| wording.has_moved(*origin)) {
            // New code comes with its assertions, and code that moves takes them along.
            assertions = Difference::Same;
        } else if (is_unclear || is_in_changed_code || is_now_promised)
            && !matches!(assertions, Difference::Same)
        {
            assertions = Difference::Different;
        }
        let is_narrower = matches!(assumptions, Difference::More(NEW, _));
        let is_wider = matches!(assumptions, Difference::More(OLD, _));
        self.edits_inputs |= is_narrower
            || matches!(assumptions, Difference::Different)
            || !has_same_effects && !is_wider;

        let has_other_edits = !has_same_effects
            || [&assumptions, &assertions]
                .iter()
                .any(|outcome| matches!(outcome, Difference::Different));
        let mut changes = Vec::new();
        if let Difference::More(side, excess) = assumptions {
            let word = if side == NEW {
                |edit| ScopeChange::AssumesMore { edit }
            } else {
                |edit| ScopeChange::AssumesLess { edit }
            };
            changes.extend(excess.into_iter().map(|excess| wording.change(side, excess, word)));
        }
        if let Difference::More(side, excess) = assertions {
            let word = if side == NEW {
                |edit| ScopeChange::AssertsMore { edit }
            } else {
                |edit| ScopeChange::AssertsLess { edit }
            };
            changes.extend(excess.into_iter().map(|excess| wording.change(side, excess, word)));
        }
        if is_wider || !has_same_effects {
            // A larger size loosens the assertions that name it, and gives them more to hold for.
            for change in &mut changes {
                if let ScopeChange::AssertsLess { edit } = change
                    && matches!(edit.part, TextPart::Definition { .. })
                {
                    *change = ScopeChange::TextEdited { edit: edit.clone() };
                }
            }
        }
        if has_other_edits {
            changes.extend(
                wording
                    .other_edits(&changes)
                    .into_iter()
                    .map(|edit| ScopeChange::TextEdited { edit }),
            );
        }
        self.changes.extend(changes);
    }

    /// One edit of a predicate changes what is assumed and what is asserted. The gravest word wins.
    fn keep_one_word_for_each_edit(&mut self) {
        self.changes.sort();
        let mut seen = FxHashSet::default();
        self.changes.retain(|change| {
            let edit = change
                .text_edit()
                .map(|edit| (edit.place.clone(), edit.before.clone(), edit.after.clone()));
            seen.insert(edit)
        });
    }
}
